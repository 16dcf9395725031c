"""The method as the paper prints it. Slow, and kept to test and to time the fast path against."""

import numpy as np
from scipy.spatial.distance import pdist, squareform

ZERO = 1e-4  # reweighting never reaches zero, so a weight this far below the largest counts as one
FLOOR = 1e-8  # and so does any under this, or a code could never be empty
TINY = 1e-14  # stands for a smaller weight in a step, which divides by it
SETTLED = 1e-6  # the relative change at which we stop; the paper gives none


def laplacian(X: np.ndarray, sigma: float = 1.0) -> np.ndarray:
    """L = D − S over the features, with S_ab = exp(−‖X[:, a] − X[:, b]‖² / σ)."""
    S = np.exp(-squareform(pdist(X.T, "sqeuclidean")) / sigma)
    return np.diag(S.sum(axis=1)) - S


def objective(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, lambda1: float, lambda2: float, sigma: float = 1.0
) -> float:
    """‖Xᵀw − y‖² + λ₁‖w‖₁ + λ₂ wᵀX L Xᵀw."""
    z = X.T @ w
    return float(
        (z - y) @ (z - y) + lambda1 * np.abs(w).sum() + lambda2 * z @ laplacian(X, sigma) @ z
    )


def annular_filter(X: np.ndarray, centres: np.ndarray, y: np.ndarray, least: int) -> np.ndarray:
    """The rows in the ball of the nearest centre whose ball holds ``least``; else every row."""
    for centre in sorted(centres, key=lambda c: np.linalg.norm(c - y)):
        kept = np.flatnonzero(np.linalg.norm(X - centre, axis=1) <= 2 * np.linalg.norm(centre - y))
        if len(kept) >= least:
            return kept
    return np.arange(len(X))


def reweighted_step(
    gram: np.ndarray, target: np.ndarray, w: np.ndarray, lambda1: float
) -> np.ndarray:
    """w ← (XXᵀ + λ₂XLXᵀ + λ₁ diag(1 / 2|w|))⁻¹ X y, where ``gram`` is the first two terms."""
    return np.linalg.solve(gram + np.diag(lambda1 / (2 * np.maximum(np.abs(w), TINY))), target)


def algorithm_1(
    X: np.ndarray,
    y: np.ndarray,
    lambda1: float,
    lambda2: float,
    sigma: float = 1.0,
    max_steps: int = 1000,
) -> np.ndarray:
    """Reweighted least squares, from the ridge solution: weights of ½ make D the identity."""
    gram, target = X @ X.T + lambda2 * X @ laplacian(X, sigma) @ X.T, X @ y
    w = reweighted_step(gram, target, np.full(len(X), 0.5), lambda1)
    for _ in range(max_steps):
        previous, w = w, reweighted_step(gram, target, w, lambda1)
        if np.linalg.norm(w - previous) <= SETTLED * np.linalg.norm(previous):
            break
    return w


def support(w: np.ndarray) -> np.ndarray:
    """Which weights count as non-zero, along the last axis. A code may also shrink to nothing."""
    return np.abs(w) >= np.maximum(ZERO * np.abs(w).max(axis=-1, keepdims=True), FLOOR)
