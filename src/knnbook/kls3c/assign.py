"""From an embedding to labels: k-means as in the paper, or a repeatable search for a low cut."""

import numpy as np
from numba import njit
from scipy import sparse
from scipy.linalg import polar

from knnbook.core.threads import map_blocks

MAX_STEPS = 100
SURPLUS = (0, 3, 6)
MARGIN = 1.25


def kmeans(points: np.ndarray, n_clusters: int, rng: np.random.RandomState) -> np.ndarray:
    """One run from a k-means++ start (Arthur and Vassilvitskii, 2007)."""
    labels, nearest = np.zeros(len(points), dtype=np.intp), np.full(len(points), np.inf)
    pick = rng.randint(len(points))
    for label in range(n_clusters):
        distances = ((points - points[pick]) ** 2).sum(axis=1)
        labels[distances < nearest] = label
        nearest = np.minimum(nearest, distances)
        running = nearest.cumsum()
        pick = int(running.searchsorted(rng.uniform() * running[-1]))
    _lloyd(np.require(points, np.float64, "CW"), labels)
    return labels


def lowest_cut(graph: sparse.csr_array, points: np.ndarray, n_clusters: int) -> np.ndarray:
    """Cluster the first ``n_clusters`` columns of ``points``, unless more of them do better.

    Along a long thin cluster a slow wave can lie lower in the spectrum than the step between two
    clusters. So the graph is also cut into too many parts, with further eigenvectors, and the
    parts are merged. That answer wins if its normalised cut is lower by the factor ``MARGIN``.
    """
    answers = []
    for parts in sorted({min(n_clusters + more, points.shape[1]) for more in SURPLUS}):
        labels = _repeatable_kmeans(points[:, :parts])
        flows = _flows(graph.indptr, graph.indices, graph.data, labels, parts)
        cluster, cut = _merge(flows, n_clusters)
        shortfall = n_clusters - 1 - cluster.max()
        answers.append(((shortfall, cut * (MARGIN if answers else 1)), cluster[labels]))
    return min(answers, key=lambda answer: answer[0])[1]


def _repeatable_kmeans(points: np.ndarray) -> np.ndarray:
    """One cluster per column, fitted on a fixed sample and started from a pivoted QR.

    The start is that of Damle, Minden and Ying (2019).
    """
    n, c = points.shape
    size = 4000 + 100 * c
    rows = np.random.default_rng(0).integers(n, size=size) if n > size else slice(None)
    sample = np.array(points[rows], dtype=np.float64, order="C")
    rest, axes, picks = np.einsum("ij,ij->i", sample, sample), np.zeros((c, c)), []
    for j in range(c):
        picks.append(rest.argmax())
        axis = sample[picks[-1]] - axes.T @ (axes @ sample[picks[-1]])
        axes[j] = axis / (np.linalg.norm(axis) or 1)
        rest -= (sample @ axes[j]) ** 2
    labels = np.abs(sample @ polar(sample[picks].T)[0]).argmax(axis=1)
    centres, offsets = _lloyd(sample, labels)
    if n <= size:
        return labels
    nearest = map_blocks(lambda b: (points[b] @ centres.T - offsets).argmax(axis=1), n, 16384)
    return np.concatenate(nearest)


def _merge(flows: np.ndarray, n_clusters: int) -> tuple[np.ndarray, float]:
    """Merge the pair that lowers the normalised cut most, until ``n_clusters`` parts are left."""
    members = np.eye(len(flows))[flows.any(axis=1)]
    while True:
        table = members @ flows @ members.T
        inner, volume = table.diagonal(), table.sum(axis=1)
        kept = inner / volume
        if len(members) <= n_clusters:
            return members.argmax(axis=0), float((1 - kept).sum())
        together = (inner + inner[:, None] + 2 * table) / (volume + volume[:, None])
        gain = together - kept - kept[:, None]
        np.fill_diagonal(gain, -np.inf)
        i, j = np.unravel_index(gain.argmax(), gain.shape)
        members[i] += members[j]
        members = np.delete(members, j, axis=0)


@njit(cache=True, nogil=True)
def _flows(
    starts: np.ndarray, columns: np.ndarray, weights: np.ndarray, labels: np.ndarray, parts: int
) -> np.ndarray:
    """The total weight of the edges from each part to each."""
    flows = np.zeros((parts, parts))
    for i in range(len(labels)):
        for e in range(starts[i], starts[i + 1]):
            flows[labels[i], labels[columns[e]]] += weights[e]
    return flows


def _lloyd(points: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Improve ``labels`` in place. A point's cluster maximises centre·point − offset."""
    c = labels.max() + 1
    for _ in range(MAX_STEPS):
        sizes, centres = np.bincount(labels, minlength=c), np.zeros((c, points.shape[1]))
        _add_rows(points, labels, centres)
        centres /= np.maximum(sizes, 1)[:, None]
        offsets = np.where(sizes > 0, (centres**2).sum(axis=1) / 2, np.inf)
        nearest = (points @ centres.T - offsets).argmax(axis=1)
        moved = np.count_nonzero(nearest != labels)
        labels[:] = nearest
        if moved <= len(points) // 1000:
            break
    return centres, offsets


@njit(cache=True, nogil=True)
def _add_rows(points: np.ndarray, labels: np.ndarray, sums: np.ndarray) -> None:
    for i in range(len(points)):
        for f in range(points.shape[1]):
            sums[labels[i], f] += points[i, f]
