"""The paper's solver, stopped after a set number of steps. ``reference.code`` says it plainly.

Here all points take each step together. They are the last axis of every array, so that the
processor can work on several at once.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from knnbook.estimators.kernels import kernel


def stopped_codes(
    X: np.ndarray, indices: np.ndarray, lams: Sequence[float], steps: int, squared: bool
) -> Iterator[np.ndarray]:
    """For each λ, the weights of every point on its neighbours ``indices``."""
    neighbours = X[indices]
    gram = neighbours @ neighbours.transpose(0, 2, 1)
    products = np.einsum("pjf,pf->jp", neighbours, X)
    distances = np.linalg.norm(neighbours - X[:, None], axis=2).T ** (2 if squared else 1)
    # Both products have the same largest eigenvalue.
    smaller = gram if indices.shape[1] <= X.shape[1] else neighbours.transpose(0, 2, 1) @ neighbours
    lipschitz = 2 * np.linalg.eigvalsh(smaller)[:, -1]
    lipschitz[lipschitz == 0] = 1  # every neighbour is at the origin, so any step will do
    curvature = np.ascontiguousarray(2 * gram.T / lipschitz)
    for lam in lams:
        pull = np.ascontiguousarray((2 * products - lam * distances) / lipschitz)
        yield _descend(curvature, pull, steps).T


@kernel(fastmath={"contract"})
def _descend(curvature: np.ndarray, pull: np.ndarray, steps: int) -> np.ndarray:
    """A step against the gradient leads from a to a + pull − curvature·a."""
    k, n = pull.shape
    a = np.full((k, n), 1 / k)
    ahead, v, c = a.copy(), np.empty((k, n)), 1.0
    for _ in range(steps):
        for i in range(k):
            for p in range(n):
                v[i, p] = ahead[i, p] + pull[i, p]
            for j in range(k):
                for p in range(n):
                    v[i, p] -= curvature[i, j, p] * ahead[j, p]
        theta = _thresholds(v)
        previous_c, c = c, (1 + np.sqrt(1 + 4 * c * c)) / 2
        momentum = (previous_c - 1) / c
        for i in range(k):
            for p in range(n):
                projected = max(v[i, p] - theta[p], 0.0)
                ahead[i, p] = projected + momentum * (projected - a[i, p])
                a[i, p] = projected
    return a


@kernel(error_model="numpy")
def _thresholds(v: np.ndarray) -> np.ndarray:
    """For each column, the θ at which Σ(v − θ)₊ = 1, by Newton's method from the left."""
    k, n = v.shape
    theta, rising = np.full(n, -np.inf), n
    while rising:
        total, count, rising = np.zeros(n), np.zeros(n), 0
        for i in range(k):
            for p in range(n):
                above = 1.0 if v[i, p] > theta[p] else 0.0
                total[p] += above * v[i, p]
                count[p] += above
        for p in range(n):
            root = (total[p] - 1) / count[p]
            rising += root > theta[p]
            theta[p] = max(root, theta[p])
    return theta
