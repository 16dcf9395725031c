"""The lowest eigenvectors of a graph Laplacian, L·x = λ·mass·x, beyond those of eigenvalue 0.

Eigenvalue 0 has one vector for each connected piece. Solvers are unreliable on such a repeated
eigenvalue, and its vectors are known, so they are projected out. Small graphs are solved
densely. Large ones are solved on their coarsest version, then refined level by level with
LOBPCG (Knyazev, 2001), preconditioned by the multigrid.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from knnbook.core.threads import map_blocks
from knnbook.kls3c.multigrid import Level, coarsen, cycle

DENSE_NODES = 128
MAX_STEPS = 60
ROWS = 8192
TOLERANCE = 5e-4

Eigenpairs = tuple[np.ndarray, np.ndarray]


def lowest_eigenpairs(
    graph: sparse.csr_array,
    mass: np.ndarray,
    piece: np.ndarray,
    count: int,
    spare: int,
    dense: bool = False,
) -> Eigenpairs:
    """The lowest ``count`` pairs, then rougher estimates of ``spare`` more if the graph has them.

    The vectors have unit mass-norm. Spare ones speed convergence, so they cost little.
    """
    n, wanted = len(mass), count + spare
    width = wanted + -wanted % 4  # suits the processor
    coarsest = max(DENSE_NODES, 6 * width + 2 * piece.max())
    if dense or n <= coarsest:
        values, vectors = _dense(graph.toarray(), mass, piece)
        return values[:wanted], vectors[:, :wanted]

    place = np.empty(n, dtype=np.intp)  # numbers neighbours alike, for the processor's cache
    place[reverse_cuthill_mckee(graph, symmetric_mode=True)] = np.arange(n)
    edges = graph.indptr.astype("u4"), graph.indices.astype("u4"), graph.data.astype("f4")
    levels, groups = coarsen(Level(edges, mass, piece).merged(place), coarsest)
    last = levels[-1]
    weights = sparse.csr_array(last.edges[::-1], shape=(len(last.mass),) * 2, dtype=float)
    values, vectors = _dense(weights.toarray(), last.mass.astype(float), last.piece)
    inverse = vectors / np.maximum(values, 1e-10) @ vectors.T
    X = vectors[:, :width].astype(np.float32)
    for depth in reversed(range(len(groups))):
        solve = partial(cycle, levels[depth:], groups[depth:], inverse)
        X = X.take(groups[depth], axis=0)
        values, X = _lobpcg(levels[depth], solve, X, count, width, 1 if depth else MAX_STEPS)
    return values[:wanted], X[place, :wanted]


def _dense(weights: np.ndarray, mass: np.ndarray, piece: np.ndarray) -> Eigenpairs:
    """Every pair; the pieces' own vectors are lifted to the top of the spectrum and dropped."""
    root, total = np.sqrt(mass), np.bincount(piece, mass)
    L = (np.diag(weights.sum(axis=1)) - weights) / root / root[:, None]
    null = root / np.sqrt(total[piece])
    L += (3 * L.diagonal().max()) * (piece == piece[:, None]) * null * null[:, None]
    values, vectors = np.linalg.eigh(L)
    return values[: -len(total)], vectors[:, : -len(total)] / root[:, None]


def _lobpcg(
    level: Level,
    solve: Callable[[np.ndarray], np.ndarray],
    X: np.ndarray,
    count: int,
    width: int,
    steps: int,
) -> Eigenpairs:
    """Improve X until its first ``count`` eigenvalues err by little beside the next one."""
    n = len(X)
    mass, total = level.mass[:, None], np.bincount(level.piece, level.mass)
    shares = (level.mass / total[level.piece]).astype(np.float32)
    piece_means = sparse.csc_array((shares, level.piece, np.arange(n + 1)))
    if X.shape[1] < width:  # a star collapses to too few nodes to supply them all
        noise = np.random.default_rng(0).standard_normal((n, width), dtype=np.float32)
        X = np.hstack([X, noise - (piece_means @ noise)[level.piece]])
    values, mix = _ritz(level, X, width)
    X, previous = X @ mix, X[:, :0]
    for _ in range(steps):
        R = level.laplacian(X, slice(0, n))
        R -= mass * X * values.astype(np.float32)
        W = solve(R)
        errors = np.einsum("ij,ij->j", R, W)[:count]
        del R
        if errors.max(initial=0) <= TOLERANCE * values[count] + 1e-13:
            break
        W -= (piece_means @ W).take(level.piece, axis=0)
        W -= X @ (X.T @ (mass * W))
        basis = np.hstack([X, W, previous])
        del X, W
        values, mix = _ritz(level, basis, width)
        X, previous = basis @ mix, basis[:, width:] @ mix[width:]
        del basis
    return values, X


def _ritz(level: Level, basis: np.ndarray, width: int) -> Eigenpairs:
    """The lowest eigenvalues within the span of ``basis``, and the mixes that give them."""

    def products(b: slice) -> np.ndarray:
        images = level.laplacian(basis, b), level.mass[b, None] * basis[b]
        return np.array([basis[b].T @ image for image in images], dtype=float)

    energy, overlap = np.sum(map_blocks(products, len(basis), ROWS), axis=0)
    scale = 1 / np.sqrt(overlap.diagonal() + 1e-60)
    sizes, axes = np.linalg.eigh(overlap * scale * scale[:, None])
    sound = sizes > 1e-5  # float32 cannot tell the other directions from nothing
    axes = scale[:, None] * axes[:, sound] / np.sqrt(sizes[sound])
    values, mix = np.linalg.eigh(axes.T @ energy @ axes, UPLO="U")
    return values[:width], (axes @ mix[:, :width]).astype(np.float32)
