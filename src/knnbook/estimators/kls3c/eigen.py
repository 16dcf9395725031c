"""The lowest eigenvectors of a graph Laplacian, L·x = λ·mass·x, beyond those of eigenvalue 0.

Eigenvalue 0 has one vector for each connected piece. Solvers are unreliable on such a repeated
eigenvalue, and its vectors are known, so they are projected out. Small graphs are solved
densely. Large ones are solved on their coarsest version, then refined level by level by block
steepest descent, preconditioned by the multigrid.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from knnbook.estimators.kls3c.multigrid import Level, coarsen, cycle
from knnbook.estimators.threads import map_blocks

DENSE_NODES = 200  # up to here, a dense solver is quicker than setting up the multigrid
COARSEST = 128  # nodes of the level that is solved densely, in a few milliseconds
NODES_PER_VECTOR = 6  # on that level, so that it can show the shape of each wanted vector
LANES = 4  # float32 numbers in a vector instruction: a few more columns, to fill one, are free
MAX_STEPS = 100  # a guard: a handful is usual
BLOCK = 150_000  # entries that one thread takes at a time: they stay in the processor's cache

Eigenpairs = tuple[np.ndarray, np.ndarray]


def lowest_eigenpairs(
    graph: sparse.csr_array,
    mass: np.ndarray,
    piece: np.ndarray,
    count: int,
    spare: int,
) -> Eigenpairs:
    """The lowest ``count`` pairs, then rougher estimates of ``spare`` more if the graph has them.

    The vectors have unit mass-norm. Spare ones speed convergence, so they cost little.
    """
    n, wanted = len(mass), count + spare
    width = LANES * math.ceil(wanted / LANES)
    coarsest = max(COARSEST, NODES_PER_VECTOR * width + 2 * piece.max())
    if n <= max(DENSE_NODES, coarsest):
        values, vectors = _dense(graph.toarray(), mass, piece)
        return values[:wanted], vectors[:, :wanted]

    place = np.empty(n, dtype=np.intp)  # numbers neighbours alike, for the processor's cache
    place[reverse_cuthill_mckee(graph, symmetric_mode=True)] = np.arange(n)
    edges = graph.indptr.astype("u4"), graph.indices.astype("u4"), graph.data.astype("f4")
    levels, groups = coarsen(Level(edges, mass, piece).merged(place), coarsest)
    last = levels[-1]
    starts, columns, weights = last.edges
    size = len(last.mass)
    small = sparse.csr_array((weights, columns, starts), shape=(size, size), dtype=float)
    values, vectors = _dense(small.toarray(), last.mass.astype(float), last.piece)
    inverse = vectors / np.maximum(values, 1e-10) @ vectors.T  # a lower value is rounding
    values, X = values[:width], vectors[:, :width].astype(np.float32)
    for depth in reversed(range(len(groups))):
        solve = partial(cycle, levels[depth:], groups[depth:], inverse)
        X = X.take(groups[depth], axis=0)
        steps = 1 if depth else MAX_STEPS  # a coarse level only has to give the next a start
        values, X = _refine(levels[depth], solve, values, X, count, width, steps)
    return values[:wanted], X[place, :wanted]


def _dense(weights: np.ndarray, mass: np.ndarray, piece: np.ndarray) -> Eigenpairs:
    """Every pair; the pieces' own vectors are lifted to the top of the spectrum and dropped."""
    root, total = np.sqrt(mass), np.bincount(piece, mass)
    L = (np.diag(weights.sum(axis=1)) - weights) / root / root[:, None]
    null = root / np.sqrt(total[piece])
    # No eigenvalue exceeds twice the largest diagonal entry.
    L += (3 * L.diagonal().max()) * (piece == piece[:, None]) * null * null[:, None]
    values, vectors = np.linalg.eigh(L)
    return values[: -len(total)], vectors[:, : -len(total)] / root[:, None]


def _refine(
    level: Level,
    solve: Callable[[np.ndarray], np.ndarray],
    values: np.ndarray,
    X: np.ndarray,
    count: int,
    width: int,
    steps: int,
) -> Eigenpairs:
    """Improve ``width`` pairs until the first ``count`` values err by little beside the next."""
    n = len(X)
    tolerance = 1e-7 if n <= 1000 else 3e-4  # a small graph can afford to be exact
    shares = (level.mass / np.bincount(level.piece, level.mass)[level.piece]).astype(np.float32)
    piece_means = sparse.csc_array((shares, level.piece, np.arange(n + 1)))
    for _ in range(steps):
        if X.shape[1] < width:  # a star collapses to too few nodes to supply them all
            W = np.random.default_rng(0).standard_normal((n, width), dtype=np.float32)
        else:
            R = level.laplacian(X, slice(0, n), values.astype(np.float32))
            W = solve(R)
            errors = np.einsum("ij,ij->j", R, W)[:count]
            del R
            # The second term is as near as float32 vectors can come to an eigenvalue of 0.
            if errors.sum() <= count * (tolerance * values[count] + 1e-13):
                break
        values, X = _ritz(level, values, X, W, piece_means @ W, width)
    return values, X


def _ritz(
    level: Level, values: np.ndarray, X: np.ndarray, W: np.ndarray, means: np.ndarray, width: int
) -> Eigenpairs:
    """The lowest pairs within the span of X, whose ``values`` are known, and of W."""
    n, mass, rows = len(X), level.mass[:, None], BLOCK // width + 1

    def centre(b: slice) -> np.ndarray:
        W[b] -= means.take(level.piece[b], axis=0)
        return X[b].T @ (mass[b] * W[b])

    def separate(b: slice) -> None:
        W[b] -= X[b] @ shared

    def products(b: slice) -> tuple[np.ndarray, ...]:
        image = level.laplacian(W, b)
        return X[b].T @ image, W[b].T @ image, W[b].T @ (mass[b] * W[b])

    def combine(b: slice) -> None:
        W[b] = X[b] @ old + W[b] @ new

    # Make W orthogonal to the pieces' own vectors and to X, and then solve the small problem.
    shared = np.sum(map_blocks(centre, n, rows), axis=0)
    map_blocks(separate, n, rows)
    parts = zip(*map_blocks(products, n, rows), strict=True)
    cross, energy, overlap = (np.sum(part, axis=0, dtype=float) for part in parts)
    # float32 cannot tell from nothing a direction that is so small beside the original W.
    scale = 1 / np.sqrt(overlap.diagonal() + 1e-3 * (shared**2).sum(axis=0) + 1e-60)
    sizes, axes = np.linalg.eigh(overlap * scale * scale[:, None])
    axes = scale[:, None] * axes[:, sizes > 1e-4] / np.sqrt(sizes[sizes > 1e-4])
    cross = cross @ axes
    lowest, mix = np.linalg.eigh(
        np.block([[np.diag(values), cross], [cross.T, axes.T @ energy @ axes]])
    )
    old = mix[: len(values), :width].astype(np.float32)
    new = (axes @ mix[len(values) :])[:, :width].astype(np.float32)
    map_blocks(combine, n, rows)
    return lowest[:width], W
