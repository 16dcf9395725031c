"""The textbook's spectral step, in two halves: a graph is embedded once and clustered many times.

``KLS3C(join=False)`` makes one such run. The study of readings makes half a million, for which a
call of that estimator, or of scikit-learn's ``KMeans``, is far too slow.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee
from scipy.sparse.linalg import LinearOperator, eigsh

from knnbook.estimators.kernels import kernel

FEW = 25  # with at most this many points to a cluster, a dense eigensolver is the quicker
FULL = 0.1  # as it is if this share of all pairs are linked
SHIFT = 1e-9  # makes a Laplacian invertible, and is far above its rounding
TOLERANCE = 1e-6  # of the eigenvectors; k-means cannot see a smaller error
MAX_STEPS = 100  # of k-means, as in Matlab, which the paper used
# With unit rows, a point is equally far from all the points of other pieces. Rounding must not
# settle such ties, so a later centre has to be nearer by this share, far above rounding error.
TIE = 1e-9


class Embedding(NamedTuple):
    """Point i lies at ``places[place[i]]``."""

    places: np.ndarray
    place: np.ndarray
    pieces: float


def embed(graph: sparse.csr_array, c: int, normalised: bool) -> Embedding:
    """The c lowest eigenvectors or, if the graph has c pieces or more, a vector for each piece."""
    n, degrees = graph.shape[0], graph.sum(axis=1)
    mass = degrees if normalised else np.ones(n)
    # On a symmetric graph the strong components are the pieces, and need no transpose.
    pieces, piece = connected_components(graph, connection="strong")
    own = np.diag(np.bincount(piece, mass) ** -0.5)
    if pieces >= c:
        return Embedding(own, piece, pieces)
    root = np.sqrt(mass)[:, None]
    if n <= FEW * c or graph.nnz >= FULL * n * n:
        vectors = _lowest((np.diag(degrees) - graph.toarray()) / root / root.T, c)
    else:
        known = own[piece] * root
        vectors = np.hstack([known, _next_lowest(graph, degrees, mass, known, c - pieces)])
    return Embedding(np.ascontiguousarray(vectors / root), np.arange(n), pieces)


def _lowest(laplacian: np.ndarray, count: int) -> np.ndarray:
    """LAPACK's quick drivers, for a few eigenvectors, can fail where an eigenvalue is repeated.

    The default one then returns no vectors. This one raises an error, and does so very seldom.
    """
    try:
        return linalg.eigh(laplacian, subset_by_index=[0, count - 1], driver="evx")[1]
    except linalg.LinAlgError:
        return np.linalg.eigh(laplacian).eigenvectors[:, :count]


def _next_lowest(
    graph: sparse.csr_array, degrees: np.ndarray, mass: np.ndarray, known: np.ndarray, count: int
) -> np.ndarray:
    """The lowest eigenvectors beyond the ``known`` ones, as the highest of the inverse.

    Renumbered, a neighbour graph is a narrow band, which is quick to factor. On a few hundred
    points that is two to three times as fast as ``eigsh(sigma=...)`` or the library's multigrid.
    """
    n, order = len(mass), reverse_cuthill_mckee(graph, symmetric_mode=True)
    place, known = np.argsort(order), known[order]
    rows, columns = np.arange(n).repeat(np.diff(graph.indptr)), graph.indices
    offsets = np.abs(place[rows] - place[columns])
    band = np.zeros((offsets.max() + 1, n), order="F")  # row i holds the i-th diagonal
    first = np.minimum(place[rows], place[columns])
    band[offsets, first] = -graph.data / np.sqrt(mass[rows] * mass[columns])
    band[0] += (degrees / mass)[order] + SHIFT
    factor = linalg.cholesky_banded(band, lower=True, check_finite=False)

    def inverse(x: np.ndarray) -> np.ndarray:
        x = linalg.lapack.dpbtrs(factor, x - known @ (x @ known), lower=True)[0]
        return x - known @ (x @ known)

    start = np.random.default_rng(0).random(n)  # any start leads to the same vectors
    operator, basis = LinearOperator((n, n), inverse, dtype=float), 2 * count + 6  # the quickest
    return eigsh(operator, count, ncv=basis, tol=TOLERANCE, v0=start)[1][place]


def cluster(embedding: Embedding, c: int, unit_rows: bool, runs: int, seed: int) -> np.ndarray:
    """The labels of each run of k-means, as rows.

    With more pieces than clusters, any c mixtures of the pieces' vectors are as low as any others.
    An eigensolver returns whichever its rounding favours. Here each run draws its own.
    """
    rng, (places, place, pieces) = np.random.default_rng(seed), embedding
    starts, counts = rng.random((runs, c)), np.bincount(place).astype(float)
    if pieces > c:
        places = places @ np.linalg.qr(rng.standard_normal((runs, len(places), c)))[0]
    if unit_rows:
        places = places / np.linalg.norm(places, axis=-1, keepdims=True)
    each_run = places if pieces > c else [places] * runs
    labels = [kmeans(own, counts, start) for own, start in zip(each_run, starts, strict=True)]
    return np.array(labels)[:, place]


@kernel()
def kmeans(points: np.ndarray, counts: np.ndarray, start: np.ndarray) -> np.ndarray:
    """One run on points that each stand ``counts`` times, from a k-means++ start.

    ``start`` has a uniform random number for each cluster (Arthur and Vassilvitskii, 2007).
    """
    (n, d), c = points.shape, len(start)
    columns = points.T.copy()
    labels, nearest, chances = np.zeros(n, np.intp), np.full(n, np.inf), counts
    for label in range(c):
        running = np.cumsum(chances)
        pick = np.searchsorted(running, start[label] * running[-1])
        _claim(columns, points[pick], label, labels, nearest)
        chances = counts * nearest
    for _ in range(MAX_STEPS):
        sums, sizes, before = np.zeros((c, d)), np.zeros(c), labels.copy()
        for p in range(n):
            sizes[labels[p]] += counts[p]
            for f in range(d):
                sums[labels[p], f] += counts[p] * points[p, f]
        nearest[:] = np.inf
        for used in np.flatnonzero(sizes):
            _claim(columns, sums[used] / sizes[used], used, labels, nearest)
        if np.array_equal(labels, before):
            break
    return labels


@kernel(fastmath={"contract"})
def _claim(
    columns: np.ndarray, centre: np.ndarray, label: int, labels: np.ndarray, nearest: np.ndarray
) -> None:
    """Give ``label`` to the points for which ``centre`` is the nearest so far."""
    d, n = columns.shape
    squares = np.zeros(n)
    for f in range(d):
        for p in range(n):
            squares[p] += np.square(columns[f, p] - centre[f])
    for p in range(n):
        labels[p] = label if squares[p] < (1 - TIE) * nearest[p] else labels[p]
        nearest[p] = min(squares[p], nearest[p])
