"""A point as a convex combination of its neighbours, solved exactly by an active set."""

import numpy as np

from knnbook.estimators.kernels import kernel
from knnbook.estimators.threads import map_blocks

TOLERANCE = 1e-12


def simplex_codes(
    Q: np.ndarray,
    X: np.ndarray,
    indices: np.ndarray,
    lam: float,
    ridge: float = 0.0,
    squared: bool = True,
) -> np.ndarray:
    """For each row q of ``Q``, the weights a ≥ 0, Σa = 1 on ``X[indices[q]]`` that minimise

        ‖Σ_j a_j·(x_j − q)‖² + lam·Σ_j a_j·‖x_j − q‖² + ridge·mean_j ‖x_j − q‖²·‖a‖².

    With ``squared=False`` the second term has plain distances, so ``lam`` has the data's unit.
    Neighbours that all coincide with q share the weight equally.
    """
    Q, X = (np.require(rows, np.float64, ["C", "W", "E"]) for rows in (Q, X))
    indices = np.require(indices, np.intp, ["C", "W", "E"])
    if len(indices) != len(Q) or Q.shape[1] != X.shape[1] or indices.shape[1] == 0:
        raise ValueError(
            "Q, X and indices must have shapes (m, d), (n, d) and (m, k ≥ 1), "
            f"got {Q.shape}, {X.shape} and {indices.shape}."
        )
    if indices.size and not 0 <= indices.min() <= indices.max() < len(X):
        raise ValueError(
            f"indices must be from 0 to {len(X) - 1}, got {indices.min()} to {indices.max()}."
        )
    weights = np.zeros(indices.shape)
    terms = float(lam), float(ridge), bool(squared)
    map_blocks(lambda b: _code(Q[b], X, indices[b], *terms, weights[b]), len(Q), 512)
    return weights


@kernel(fastmath={"reassoc", "contract"})
def _code(
    Q: np.ndarray,
    X: np.ndarray,
    indices: np.ndarray,
    lam: float,
    ridge: float,
    squared: bool,
    weights: np.ndarray,
) -> None:
    """Write each problem as min a'Ha + 2c'a, in units of the mean squared distance."""
    k, d = indices.shape[1], X.shape[1]
    D, H, c = np.empty((k, d)), np.empty((k, k)), np.empty(k)
    L, p, support = np.empty((k, k)), np.empty((2, k)), np.empty(k, np.intp)
    for q in range(len(Q)):
        mean = 0.0
        for i in range(k):
            row = indices[q, i]
            for f in range(d):
                D[i, f] = X[row, f] - Q[q, f]
            for j in range(i + 1):
                product = 0.0
                for f in range(d):
                    product += D[i, f] * D[j, f]
                H[i, j] = product
            mean += H[i, i] / k
        if mean < 1e-300:
            weights[q] = 1 / k
            continue
        for i in range(k):
            c[i] = lam / 2 * ((H[i, i] if squared else np.sqrt(H[i, i])) / mean)
            for j in range(i + 1):
                H[i, j] = H[j, i] = H[i, j] / mean
            H[i, i] += ridge
        _minimise(H, c, weights[q], L, p, support)


@kernel(error_model="numpy")
def _minimise(
    H: np.ndarray, c: np.ndarray, a: np.ndarray, L: np.ndarray, p: np.ndarray, support: np.ndarray
) -> None:
    """From the best vertex, bring in the steepest neighbour until none lowers the objective.

    The gradient stays level over the support, whose points stay affinely independent: a
    newcomer that depends on them meets no curvature, so it pushes one of them out first.
    """
    k, new, size, factored = len(c), 0, 0, 0
    for j in range(k):
        if H[j, j] + 2 * c[j] < H[new, new] + 2 * c[new]:
            new = j
    a[new], shift = 1.0, H[new, new]
    for _ in range(50 * k):
        support[size] = new
        size += 1
        new, slope = _steepest(H, c, a, support, size)
        if new < 0:
            break
        while size:
            curvature = _direction(H, shift, support, size, factored, new, L, p)
            step, leaving = -slope / curvature if curvature > 0 else np.inf, -1
            for i in range(size):
                if p[0, i] > 0 and a[support[i]] <= step * p[0, i]:
                    step, leaving = a[support[i]] / p[0, i], i
            for i in range(size):
                a[support[i]] = max(a[support[i]] - step * p[0, i], 0.0)
            a[new] += step
            factored = size
            if leaving < 0:
                break
            a[support[leaving]], slope = 0.0, min(slope + step * curvature, 0.0)
            size, factored = size - 1, leaving
            for i in range(leaving, size):
                support[i] = support[i + 1]


@kernel(inline="always")
def _steepest(
    H: np.ndarray, c: np.ndarray, a: np.ndarray, support: np.ndarray, size: int
) -> tuple[int, float]:
    """The unused neighbour whose gradient is furthest below the support's, or -1."""
    level, reach = c[support[0]], 0.0
    for i in range(size):
        s = support[i]
        level += H[support[0], s] * a[s]
        reach += H[s, s] * a[s]
    best, steepest = -1, -TOLERANCE * (reach + abs(level))
    for j in range(len(c)):
        if a[j] == 0:
            slope = c[j] - level
            for i in range(size):
                slope += H[j, support[i]] * a[support[i]]
            if slope < steepest:
                best, steepest = j, slope
    for i in range(size):
        if support[i] == best:
            best = -1
    return best, steepest


@kernel(inline="always")
def _direction(
    H: np.ndarray,
    shift: float,
    support: np.ndarray,
    size: int,
    factored: int,
    new: int,
    L: np.ndarray,
    p: np.ndarray,
) -> float:
    """Put in ``p[0]`` what the support gives up per unit of ``new``; return the curvature.

    ``L`` is the Cholesky factor of H + shift on the support, good for ``factored`` rows. The
    shift changes nothing on the simplex, and makes that matrix definite. The diagonal of ``L``
    is stored inverted.
    """
    for i in range(factored, size):
        for j in range(i + 1):
            value = whole = H[support[i], support[j]] + shift
            for m in range(j):
                value -= L[i, m] * L[j, m]
            L[i, j] = value * L[j, j] if j < i else 1 / np.sqrt(max(value, 1e-16 * whole))
    curvature, cross, ones = H[new, new] + shift, 0.0, 0.0
    for i in range(size):
        u, v = H[support[i], new] + shift, 1.0
        for m in range(i):
            u, v = u - L[i, m] * p[0, m], v - L[i, m] * p[1, m]
        u, v = u * L[i, i], v * L[i, i]
        p[0, i], p[1, i] = u, v
        curvature, cross, ones = curvature - u * u, cross + u * v, ones + v * v
    multiplier = (1 - cross) / ones
    for i in range(size - 1, -1, -1):
        u = p[0, i] + multiplier * p[1, i]
        for m in range(i + 1, size):
            u -= L[m, i] * p[0, m]
        p[0, i] = u * L[i, i]
    return curvature + multiplier * (1 - cross)
