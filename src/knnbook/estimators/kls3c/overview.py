"""The data seen from afar: a small weighted graph of landmarks, at the best of several widths.

Nearest neighbours see only the finest scale. There, rounded values are islands, and chance gaps
along a line look like borders. A wider kernel passes over both.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.preprocessing import normalize

from knnbook.estimators.kls3c.assign import repeatable_kmeans
from knnbook.estimators.kls3c.spectral import SMALL
from knnbook.estimators.seeding import spread_seeds
from knnbook.estimators.threads import map_blocks

LANDMARKS = 80  # and PER_CLUSTER more for each cluster, to outline its shape
PER_CLUSTER = 4
ROWS_PER_LANDMARK = 16  # in the sample: enough to weigh each landmark to about a quarter
BULK = 0.75  # a cluster's radius is the distance that takes in this share of an average cluster
WIDTHS = (1 / 16, 1 / 4, 1, 4)  # the kernels tried: squared width over that squared radius
SHARPNESS = 3.0  # a kernel falls to exp(−3), or 5 %, at its width
LEAST_RATE = 1e-3  # a lower eigenvalue is as good as zero, so a step among such means nothing
BLOCK = 2048  # rows labelled at a time: their distances to the landmarks stay in the cache


class Overview(NamedTuple):
    """Landmarks that stand for the data, and their graph at one width."""

    centres: np.ndarray
    mass: np.ndarray  # each landmark's share of the rows
    widths: np.ndarray  # each landmark's squared width
    graph: np.ndarray  # normalised: its highest eigenvalue is 1
    gap: float  # the Laplacian's eigenvalue after the clusters' own, over the last of those

    def labels(self, X: np.ndarray, n_clusters: int) -> np.ndarray | None:
        """Cluster the landmarks spectrally, and let those near each row of ``X`` vote on it.

        None if some cluster wins no row.
        """
        vectors = normalize(np.linalg.eigh(self.graph)[1][:, -n_clusters:])
        votes = np.eye(n_clusters)[repeatable_kmeans(vectors)] * self.mass[:, None]
        origin = self.mass @ self.centres  # products of far-off points would lose their digits
        centres = self.centres - origin

        def vote(b: slice) -> np.ndarray:
            squares = (centres**2).sum(axis=1) - 2 * (X[b] - origin) @ centres.T
            squares -= squares.min(axis=1, keepdims=True)
            widths = self.widths[squares.argmin(axis=1)]
            return (_gaussian(squares, widths) @ votes).argmax(axis=1)

        labels = np.concatenate(map_blocks(vote, len(X), BLOCK))
        return labels if np.bincount(labels, minlength=n_clusters).all() else None


def clearest_overview(X: np.ndarray, counts: np.ndarray, n_clusters: int) -> Overview | None:
    """The overview with the largest gap, of distinct rows ``X`` with ``counts`` copies each.

    None if there are too few landmarks to tell.
    """
    centres, mass, scatter = _landmarks(X, counts, LANDMARKS + PER_CLUSTER * n_clusters)
    if len(mass) <= n_clusters:
        return None
    squares = squareform(pdist(centres, "sqeuclidean"))
    near, far = _reaches(squares, mass, [SMALL / n_clusters, BULK / n_clusters])
    to_next = np.partition(squares, 1)[:, 1]
    radius = np.median(np.maximum(far, to_next))
    if radius == 0:  # the rows differ only in their last digits
        return None
    overviews = []
    for share in WIDTHS:
        widths = share * radius + scatter + near  # `near` lets outliers reach the rest
        graph = _graph(squares, mass, widths)
        rates = 1 - np.linalg.eigvalsh(graph)[::-1]
        gap = rates[n_clusters] / (rates[n_clusters - 1] + LEAST_RATE)
        overviews.append(Overview(centres, mass, widths, graph, gap))
    return max(overviews, key=lambda overview: overview.gap)


def _landmarks(X: np.ndarray, counts: np.ndarray, size: int) -> tuple[np.ndarray, ...]:
    """Split a sample into cells: each one's mean, share of the rows, and variance."""
    rng, most = np.random.default_rng(0), ROWS_PER_LANDMARK * size
    if len(X) > most:
        drawn = rng.integers(counts.sum(), size=most)
        counts = np.bincount(counts.cumsum().searchsorted(drawn, side="right"))
    sample = np.flatnonzero(counts)
    points, weights = X[sample], counts[sample] / counts.sum()
    _, cell = spread_seeds(points.T.copy(), weights, weights.argmax(), rng.random(size - 1))
    members = sparse.csr_array((weights, (cell, np.arange(len(cell)))))
    mass = np.bincount(cell, weights)
    centres = members @ points / mass[:, None]
    return centres, mass, members @ ((points - centres[cell]) ** 2).sum(axis=1) / mass


def _reaches(squares: np.ndarray, mass: np.ndarray, shares: list[float]) -> list[np.ndarray]:
    """For each share, the squared distance from each landmark within which that much mass lies."""
    order = squares.argsort(axis=1)
    held, rows = mass[order].cumsum(axis=1), np.arange(len(mass))
    return [squares[rows, order[rows, (held >= share).argmax(axis=1)]] for share in shares]


def _graph(squares: np.ndarray, mass: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """Each landmark shares its mass among all, by their mass and a Gaussian of its own width."""
    pull = mass * _gaussian(squares, widths)
    flow = pull * (mass / pull.sum(axis=1))[:, None]
    graph = flow + flow.T
    root = np.sqrt(graph.sum(axis=1))
    return graph / root / root[:, None]


def _gaussian(squares: np.ndarray, widths: np.ndarray) -> np.ndarray:
    # The floor keeps out subnormal numbers, which are slow.
    return np.exp(np.maximum(squares * (-SHARPNESS / widths[:, None]), -50))
