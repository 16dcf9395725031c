"""The graphs that k-LS3C is compared with. Points are rows; ``None`` marks an invalid graph."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import nnls
from scipy.spatial.distance import pdist, squareform
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lars_path

from knnbook.estimators.kls3c.clusterer import by_rows, symmetrised
from knnbook.estimators.search import NeighborIndex

MAX_GAP = 0.01  # a solver has converged if it is proved within this share of the optimum
ROUNDING = 1e-6  # LRR and SR are solved to about this accuracy, so a smaller weight is no edge
RELATIVE_ROUNDING = 1e-12  # beside the largest of some numbers, a smaller one is lost in their sum


def knn_graph(X: np.ndarray, k: int) -> sparse.csr_array:
    """Equal weights on each point's k nearest others."""
    indices = NeighborIndex(X).others(k)[1]
    return symmetrised(by_rows(np.full(indices.shape, 1 / k), indices))


def clr_weights(X: np.ndarray, k: int) -> sparse.csr_array:
    """The initial graph of Nie, Wang, Jordan and Huang (2016): a_j ∝ e_{k+1} − e_j."""
    distances, indices = NeighborIndex(X).others(k + 1)
    margins = distances[:, k:] - distances[:, :k]
    margins[~margins.any(axis=1)] = 1
    return by_rows(margins / margins.sum(axis=1, keepdims=True), indices[:, :k])


def gaussian_graph(X: np.ndarray, sigma: float) -> sparse.csr_array | None:
    """The full graph exp(−d²/(2σ²))."""
    weights = squareform(np.exp(-pdist(X, "sqeuclidean") / (2 * sigma**2)))
    return graph_of(weights, RELATIVE_ROUNDING * weights.max())


def graph_of(Z: np.ndarray | None, noise: float = ROUNDING) -> sparse.csr_array | None:
    """(|Z| + |Z|ᵀ)/2 without entries at the level of rounding; invalid if most points have no edge.

    A point with no edge gets a loop, and so is a piece by itself.
    """
    if Z is None:
        return None
    weights = (np.abs(Z) + np.abs(Z).T) / 2
    weights[weights <= noise] = 0
    alone = np.count_nonzero(weights, axis=1) == (weights.diagonal() > 0)
    if alone.mean() > 0.5:
        return None
    weights[alone, alone] = weights.max()
    return sparse.csr_array(weights / weights.max())


def low_rank(X: np.ndarray, lam: float, steps: int = 500) -> np.ndarray | None:
    """LRR: min ‖Z‖_* + lam·‖E‖₂,₁ with Xᵀ = XᵀZ + E, by inexact ALM (Liu et al., 2013).

    With Xᵀ = U·S·Vᵀ, Z is V·C for the C that minimises ‖C‖_* + lam·‖S·F‖₂,₁ with C + F = Vᵀ.
    In this form the iteration copes with features of very different sizes.
    """
    V, s = _row_space(X)
    target, s = V.T, s[:, None]
    F, Y, mu = np.zeros_like(target), np.zeros_like(target), 1.0
    for _ in range(steps):
        C = _shrink_spectrum(target - F + Y / mu, 1 / mu)
        last_Y, last_F = Y, F
        Y = _into_ellipsoid(Y + mu * (target - C), lam * s)
        F = target - C - (Y - last_Y) / mu
        infeasible, moved = np.linalg.norm(target - C - F), mu * np.linalg.norm(F - last_F)
        if max(infeasible, moved) < ROUNDING:
            break
        # Keep the two residuals of a size (Boyd et al., 2011, section 3.4.1).
        if infeasible > 3 * moved:
            mu *= 1.5
        elif moved > 3 * infeasible:
            mu /= 1.5
    cost = np.linalg.norm(target - F, "nuc") + lam * np.linalg.norm(s * F, axis=0).sum()
    bound = np.vdot(Y, target) / max(np.linalg.norm(Y, 2), 1)
    converged = bound >= (1 - MAX_GAP) * cost
    # In a graph of rank one every cut is as good as any other.
    return V @ C if converged and np.linalg.matrix_rank(C, ROUNDING) > 1 else None


def _into_ellipsoid(G: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Project each column on ‖y / axes‖ ≤ 1, by Newton's method on the secular equation."""
    t = np.zeros(G.shape[1])
    for _ in range(50):
        squares = (axes * G / (axes**2 + t)) ** 2
        norm = np.sqrt(squares.sum(axis=0))
        if norm.max() < 1 + 1e-9:
            break
        t += np.maximum(norm - 1, 0) * norm**2 / ((squares / (axes**2 + t)).sum(axis=0) + 1e-300)
    return G * axes**2 / (axes**2 + t)


def sparse_codes(X: np.ndarray, lams: Sequence[float]) -> list[np.ndarray | None]:
    """SR: for each lam, row i minimises ½‖x_i − Σ_{j≠i} z_j·x_j‖² + lam·‖z‖₁.

    One homotopy path for each point, in the row space, serves every lam.
    """
    V, s = _row_space(X)
    points, n = V * s, len(X)
    unit = 1e6 / min(lams)  # lifts the path far above the absolute tolerances of `lars_path`
    # Where several codes are optimal, this chooses among them, so that rounding does not.
    tilt = 1 + 1e-4 * np.random.default_rng(0).random(n)
    codes = np.zeros((len(lams), n, n))
    for i in range(n):
        others = np.delete(np.arange(n), i)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            knots, _, path = lars_path(
                points[others].T * tilt[others],
                unit * points[i],
                method="lasso",
                alpha_min=1e6 / len(s),
                max_iter=2000,
            )
        at = np.interp(-np.asarray(lams), -knots * len(s) / unit, np.arange(len(knots)))
        low, high = path[:, np.floor(at).astype(int)], path[:, np.ceil(at).astype(int)]
        codes[:, i, others] = (low + at % 1 * (high - low)).T * tilt[others] / unit
    return [_mended(points, Z, lam) for Z, lam in zip(codes, lams, strict=True)]


def _mended(X: np.ndarray, Z: np.ndarray, lam: float) -> np.ndarray | None:
    """Solve again the few rows whose path went astray, as happens on badly scaled features.

    A Lasso's dual is a least-distance problem, which non-negative least squares solves.
    """
    doubtful = _unproved(X, Z, lam)
    for i in doubtful if len(doubtful) < len(X) / 5 else []:
        others, size = np.delete(np.arange(len(X)), i), np.linalg.norm(X[i])
        signed = np.vstack([X[others], -X[others]])
        excess = (signed @ X[i] - lam) / size
        w = nnls(np.vstack([signed.T, excess]), np.eye(X.shape[1] + 1)[-1], maxiter=10**5)[0]
        z = np.subtract(*np.split(size * w / max(1 - excess @ w, 1e-12), 2))
        tries = np.array([Z[i, others], z])
        Z[i, others] = tries[_costs(X[i] - tries @ X[others], tries, lam).argmin()]
    return Z if len(_unproved(X, Z, lam)) <= len(X) / 20 else None  # rounding spoils some proofs


def _unproved(X: np.ndarray, Z: np.ndarray, lam: float) -> np.ndarray:
    """The rows with a large duality gap."""
    R = X - Z @ X
    pull = np.abs(R @ X.T)
    np.fill_diagonal(pull, 0)
    dual = R / np.maximum(pull.max(axis=1, keepdims=True) / lam, 1)
    return np.flatnonzero((dual * (X - dual / 2)).sum(axis=1) < (1 - MAX_GAP) * _costs(R, Z, lam))


def _costs(residuals: np.ndarray, Z: np.ndarray, lam: float) -> np.ndarray:
    return (residuals**2).sum(axis=1) / 2 + lam * np.abs(Z).sum(axis=1)


def _row_space(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    V, s, _ = np.linalg.svd(X, full_matrices=False)
    kept = s > RELATIVE_ROUNDING * s[0]
    return V[:, kept], s[kept]


def _shrink_spectrum(M: np.ndarray, by: float) -> np.ndarray:
    """Lower every singular value of a wide matrix, through its small Gram matrix."""
    squares, U = np.linalg.eigh(M @ M.T)
    return U * (1 - by / np.sqrt(np.maximum(squares, by**2))) @ (U.T @ M)
