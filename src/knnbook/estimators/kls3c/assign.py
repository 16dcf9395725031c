"""From an embedding to labels: k-means as in the paper, or a repeatable search for a low cut."""

import numpy as np
from scipy import sparse
from scipy.linalg import polar

from knnbook.estimators.kernels import kernel
from knnbook.estimators.threads import map_blocks

MAX_STEPS = 100
MARGIN = 1.4


def surplus(n: int) -> tuple[int, ...]:
    """How many parts too many to try. A small graph is noisier, and can afford more tries."""
    return (0, 2, 4, 6, 10, 14) if n <= 3000 else (0, 3, 6)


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
    _lloyd(np.require(points, np.float64, ["C", "W"]), labels, 0)
    return labels


def lowest_cut(graph: sparse.csr_array, points: np.ndarray, n_clusters: int) -> np.ndarray:
    """Cluster the first ``n_clusters`` columns of ``points``, unless more of them do better.

    Along a long thin cluster a slow wave can lie lower in the spectrum than the step between two
    clusters. So the graph is also cut into too many parts, with further eigenvectors, and the
    parts are merged. That answer wins if its normalised cut is lower by the factor ``MARGIN``.
    """
    sizes = sorted({min(n_clusters + more, points.shape[1]) for more in surplus(len(points))})

    def attempt(b: slice) -> tuple[int, float, np.ndarray]:
        labels = repeatable_kmeans(points[:, : sizes[b.start]])
        flows = _flows(graph.indptr, graph.indices, graph.data, labels, sizes[b.start])
        cluster, cut = _merge(flows, n_clusters)
        return n_clusters - 1 - cluster.max(), cut * (MARGIN if b.start else 1), cluster[labels]

    return min(map_blocks(attempt, len(sizes), 1), key=lambda answer: answer[:2])[2]


def repeatable_kmeans(points: np.ndarray) -> np.ndarray:
    """One cluster per column, fitted on a fixed sample and started from a pivoted QR.

    The start is that of Damle, Minden and Ying (2019).
    """
    n, c = points.shape
    size = 3000 + 50 * c
    rows = (
        np.sort(np.random.default_rng(0).choice(n, size, replace=False))
        if n > size
        else slice(None)
    )
    sample = np.array(points[rows], dtype=np.float64, order="C")
    rest, axes, picks = np.einsum("ij,ij->i", sample, sample), np.zeros((c, c)), []
    for j in range(c):
        picks.append(rest.argmax())
        axis = sample[picks[-1]] - axes.T @ (axes @ sample[picks[-1]])
        axes[j] = axis / (np.linalg.norm(axis) or 1)
        rest -= (sample @ axes[j]) ** 2
    labels = np.abs(sample @ polar(sample[picks].T)[0]).argmax(axis=1)
    centres, offsets = _lloyd(sample, labels, len(sample) // 500)
    if n <= size:
        return labels
    centres, offsets = centres.astype(points.dtype), offsets.astype(points.dtype)
    blocks = np.array_split(points, n // 8192 + 1)
    return np.concatenate([(block @ centres.T - offsets).argmax(axis=1) for block in blocks])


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


@kernel()
def _flows(
    starts: np.ndarray, columns: np.ndarray, weights: np.ndarray, labels: np.ndarray, parts: int
) -> np.ndarray:
    """The total weight of the edges from each part to each."""
    flows = np.zeros((parts, parts))
    for i in range(len(labels)):
        for e in range(starts[i], starts[i + 1]):
            flows[labels[i], labels[columns[e]]] += weights[e]
    return flows


def _lloyd(points: np.ndarray, labels: np.ndarray, settled: int) -> tuple[np.ndarray, np.ndarray]:
    """Improve ``labels`` in place, until no more than ``settled`` of them change.

    Returns centres and offsets: a point's cluster maximises centre·point − offset.
    """
    c = labels.max() + 1
    sums = np.zeros((c, points.shape[1]))
    _add_rows(points, labels, sums)
    for _ in range(MAX_STEPS):
        sizes = np.bincount(labels, minlength=c)
        centres = sums / np.maximum(sizes, 1)[:, None]
        offsets = np.where(sizes > 0, (centres**2).sum(axis=1) / 2, np.inf)
        if _move(points, points @ centres.T, offsets, labels, sums) <= settled:
            break
    return centres, offsets


@kernel()
def _add_rows(points: np.ndarray, labels: np.ndarray, sums: np.ndarray) -> None:
    for i in range(len(points)):
        for f in range(points.shape[1]):
            sums[labels[i], f] += points[i, f]


@kernel()
def _move(
    points: np.ndarray,
    products: np.ndarray,
    offsets: np.ndarray,
    labels: np.ndarray,
    sums: np.ndarray,
) -> int:
    """Move each point to its best cluster, keep ``sums`` up to date, and count the moves."""
    moved = 0
    for i in range(len(points)):
        best = old = labels[i]
        top = products[i, old] - offsets[old]
        for j in range(len(offsets)):
            if products[i, j] - offsets[j] > top:
                best, top = j, products[i, j] - offsets[j]
        if best != old:
            labels[i] = best
            moved += 1
            for f in range(points.shape[1]):
                sums[old, f] -= points[i, f]
                sums[best, f] += points[i, f]
    return moved
