"""A point as a convex combination of its neighbours, solved exactly by an active set."""

import numpy as np

from knnbook.estimators.kernels import kernel
from knnbook.estimators.threads import map_blocks

TOLERANCE = 1e-12  # a slope this small beside the objective's terms is rounding
TINY = 1e-300  # neighbours whose mean squared distance is less coincide with their query
BLOCK = 2**16  # entries of Gram matrices held at a time: they stay in the processor's cache
FIRM_RIDGE = 0.05  # from here up, a Gram matrix in units of its mean diagonal is far from singular

solver_kernel = kernel(fastmath={"reassoc", "contract"}, error_model="numpy")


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
    weights, k = np.empty(indices.shape), indices.shape[1]

    def work(b: slice) -> None:
        H, means = gram_matrices(Q[b], X, indices[b], 1.0)
        diagonal = np.einsum("qjj->qj", H)  # a view
        coincide = means[:, None] < TINY  # then a ridge alone is left, which shares the weight
        distances = diagonal if squared else np.sqrt(diagonal / np.maximum(means, TINY)[:, None])
        costs = lam / 2 * distances
        diagonal += np.where(coincide, 1.0, ridge)
        weights[b] = minimise_on_simplex(H, costs, mostly_positive(lam, ridge))

    map_blocks(work, len(Q), BLOCK // k**2 + 1)
    return weights


def mostly_positive(lam: float, ridge: float) -> bool:
    """Whether the ridge, which spreads the weight, is firm and outweighs ``lam``."""
    return bool(ridge >= max(lam, FIRM_RIDGE))


@kernel(inline="always")
def _fill_offset(z: np.ndarray, row: np.ndarray, query: np.ndarray, power: float) -> None:
    for f in range(len(z)):
        z[f] = row[f] - query[f]
    if power == 0.5:  # a square root is many times quicker than a power
        for f in range(len(z)):
            z[f] = np.copysign(np.sqrt(abs(z[f])), z[f])
    elif power != 1:
        for f in range(len(z)):
            z[f] = np.copysign(abs(z[f]) ** power, z[f])


@solver_kernel
def gram_matrices(
    Q: np.ndarray, X: np.ndarray, indices: np.ndarray, power: float
) -> tuple[np.ndarray, np.ndarray]:
    """The products of each query's offsets x_j − q, in units of their mean square, and that mean.

    Each entry of an offset is raised to ``power``, with its sign kept. NumPy's ``matmul`` needs
    every query's offsets in memory first, and takes several times as long in all.
    """
    (n, k), d = indices.shape, X.shape[1]
    H, means, offsets = np.empty((n, k, k)), np.empty(n), np.empty((k, d))
    for q in range(n):
        mean = 0.0
        for i in range(k):
            _fill_offset(offsets[i], X[indices[q, i]], Q[q], power)
            for j in range(i + 1):
                product = 0.0
                for f in range(d):
                    product += offsets[i, f] * offsets[j, f]
                H[q, i, j] = product
            mean += H[q, i, i] / k
        means[q] = mean
        for i in range(k):
            for j in range(i + 1):
                H[q, i, j] = H[q, j, i] = 0.0 if mean < TINY else H[q, i, j] / mean
    return H, means


@solver_kernel
def minimise_on_simplex(H: np.ndarray, c: np.ndarray, from_all: bool) -> np.ndarray:
    """For each Gram matrix ``H[q]``, the weights a ≥ 0, Σa = 1 that minimise aᵀHa + 2cᵀa.

    ``from_all`` starts from every point, not from one. That is quicker where most weights end up
    positive, and needs H to be definite. SciPy's nearest call, ``nnls``, takes one problem at a
    time, and a factor of H.
    """
    n, k = c.shape
    weights = np.zeros((n, k))
    L, p, support = np.empty((k, k)), np.empty((2, k)), np.empty(k, np.intp)
    for q in range(n):
        if from_all:
            size = _start_from_all(H[q], c[q], weights[q], L, p, support)
        else:
            size = _start_from_one(H[q], c[q], weights[q], support)
        if size < k:
            _descend(H[q], c[q], weights[q], L, p, support, size)
    return weights


@kernel(inline="always")
def _start_from_one(H: np.ndarray, c: np.ndarray, a: np.ndarray, support: np.ndarray) -> int:
    """Put all the weight on the best vertex. Returns the size of the support."""
    best = 0
    for j in range(len(c)):
        if H[j, j] + 2 * c[j] < H[best, best] + 2 * c[best]:
            best = j
    a[best], support[0] = 1.0, best
    return 1


@kernel(fastmath={"contract"}, error_model="numpy")  # its sums are too short to gain by reordering
def _start_from_all(
    H: np.ndarray, c: np.ndarray, a: np.ndarray, L: np.ndarray, p: np.ndarray, support: np.ndarray
) -> int:
    """Solve as if weights could be negative, and drop the points whose are, until none is."""
    size, factored, least = len(c), 0, c.min()
    for j in range(size):
        support[j] = j
    while True:
        _factor(H, 0.0, support, factored, size, L)
        for i in range(size):
            p[0, i] = least - c[support[i]]  # a constant changes nothing, and this one saves digits
        _solve_summing_to_one(L, size, p, 0.0)
        kept = factored = 0
        for i in range(size):
            if p[0, i] > 0:
                support[kept] = support[i]
                kept += 1
                factored += kept == i + 1  # rows of L stay good up to the first point dropped
        if kept == size:
            for i in range(size):
                a[support[i]] = p[0, i]
            return size
        size = kept


@solver_kernel
def _descend(
    H: np.ndarray, c: np.ndarray, a: np.ndarray, L: np.ndarray, p: np.ndarray, support: np.ndarray,
    size: int,
) -> None:  # fmt: skip
    """Bring in the steepest point until none lowers the objective.

    The gradient stays level over the support, whose points stay affinely independent: a
    newcomer that depends on them meets no curvature, so it pushes one of them out first.
    """
    # Added to all of H, this changes nothing on the simplex, and makes H definite on the support.
    shift, factored = H[support[0], support[0]], 0
    for _ in range(50 * len(c)):  # far more steps than it takes, should rounding make it cycle
        new, slope = _steepest(H, c, a, support, size)
        if new < 0:
            break
        while size:
            _factor(H, shift, support, factored, size, L)
            for i in range(size):
                p[0, i] = H[support[i], new] + shift
            # p[0] becomes what each point of the support gives up per unit of the newcomer.
            curvature = _solve_summing_to_one(L, size, p, H[new, new] + shift)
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
        support[size] = new
        size += 1


@kernel(inline="always")
def _steepest(
    H: np.ndarray, c: np.ndarray, a: np.ndarray, support: np.ndarray, size: int
) -> tuple[int, float]:
    """The unused point whose gradient is furthest below the support's, or -1."""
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
        if support[i] == best:  # its weight fell to exactly 0, and its slope is only rounding
            best = -1
    return best, steepest


@kernel(inline="always")
def _factor(
    H: np.ndarray, shift: float, support: np.ndarray, start: int, stop: int, L: np.ndarray
) -> None:
    """Those rows of the Cholesky factor of H + shift on the support, with the diagonal inverted."""
    for i in range(start, stop):
        for j in range(i + 1):
            value = whole = H[support[i], support[j]] + shift
            for m in range(j):
                value -= L[i, m] * L[j, m]
            # A pivot that rounding has wiped out counts as the last digit of its entry.
            L[i, j] = value * L[j, j] if j < i else 1 / np.sqrt(max(value, 1e-16 * whole))


@kernel(inline="always")
def _solve_summing_to_one(L: np.ndarray, size: int, p: np.ndarray, constant: float) -> float:
    """Minimise xᵀLLᵀx − 2bᵀx + constant where Σx = 1. x replaces b in ``p[0]``.

    Returns the minimum. By Lagrange, LLᵀx = b + multiplier·1. Below, u = L⁻¹b and v = L⁻¹1.
    """
    least, uv, vv = constant, 0.0, 0.0
    for i in range(size):
        u, v = p[0, i], 1.0
        for m in range(i):
            u, v = u - L[i, m] * p[0, m], v - L[i, m] * p[1, m]
        u, v = u * L[i, i], v * L[i, i]
        p[0, i], p[1, i] = u, v
        least, uv, vv = least - u * u, uv + u * v, vv + v * v
    multiplier = (1 - uv) / vv
    for i in range(size - 1, -1, -1):
        x = p[0, i] + multiplier * p[1, i]
        for m in range(i + 1, size):
            x -= L[m, i] * p[0, m]
        p[0, i] = x * L[i, i]
    return least + multiplier * (1 - uv)
