"""Joining the connected pieces of a graph by the distances between their points."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial.distance import squareform
from scipy.stats import rankdata

from knnbook.estimators.distinct import groups_of
from knnbook.estimators.search import NeighborIndex

MOST_PIECES = 256  # every two pieces are compared, so more are first joined to their nearest
SAMPLE = 4096  # rows of all the pieces together, which bounds the cost of those comparisons


def join_pieces(
    X: np.ndarray, piece: np.ndarray, counts: np.ndarray, n_clusters: int, small: float
) -> np.ndarray:
    """Single linkage of the pieces, without its last ``n_clusters - 1`` merges.

    Merges that take in fewer than ``small`` rows are kept, however late, if others can be
    undone instead. Distances are taken between evenly spread samples of the pieces.
    """
    while piece.max() >= max(MOST_PIECES, 8 * n_clusters):  # far more than the clusters need
        first = np.unique(piece, return_index=True)[1]
        distances, nearest = NeighborIndex(X[first]).others(1)
        closer = np.argsort(distances[:, 0], kind="stable")[: len(first) // 2]
        piece = _joined(len(first), closer, nearest[closer, 0])[piece]
    left, right = _spanning_tree([X[rows] for rows in _samples(piece)])
    sizes, group, weighty = np.bincount(piece, counts), np.arange(len(left) + 1), []
    for ends in zip(left, right, strict=True):
        a, b = group[list(ends)]
        weighty.append(min(sizes[a], sizes[b]) >= small)
        sizes[a] += sizes[b]
        group[group == b] = a
    kept = np.argsort(weighty, kind="stable")[: len(group) - n_clusters]
    return _joined(len(group), left[kept], right[kept])[piece]


def _spanning_tree(samples: list[np.ndarray]) -> np.ndarray:
    """The two ends of each edge of the pieces' minimum spanning tree, shortest first."""
    gaps = []
    for p, sample in enumerate(samples[:-1]):
        later = samples[p + 1 :]
        distances = NeighborIndex(sample).query(np.vstack(later), 1)[0][:, 0]
        gaps.append(np.minimum.reduceat(distances, np.cumsum([0, *map(len, later[:-1])])))
    ranks = rankdata(np.concatenate(gaps), "ordinal")  # SciPy reads a gap of 0 as no edge
    tree = minimum_spanning_tree(squareform(ranks)).tocoo()
    return np.array(tree.coords)[:, tree.data.argsort()]


def adopt_pieces(X: np.ndarray, piece: np.ndarray, labels: np.ndarray) -> None:
    """Give each piece whose label is -1 the label of the nearest labelled point."""
    known, unknown = np.flatnonzero(labels >= 0), np.flatnonzero(labels < 0)
    stray = np.unique(piece[unknown], return_inverse=True)[1]
    distances, nearest = NeighborIndex(X[known]).query(X[unknown], 1)
    order = np.argsort(distances[:, 0], kind="stable")
    closest = order[np.unique(stray[order], return_index=True)[1]]
    labels[unknown] = labels[known[nearest[closest, 0]]][stray]


def _samples(piece: np.ndarray) -> list[np.ndarray]:
    members = groups_of(piece)
    return [rows[:: 1 + len(rows) * len(members) // SAMPLE] for rows in members]


def _joined(n: int, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    links = sparse.coo_array((np.ones(len(left)), (left, right)), shape=(n, n))
    return connected_components(links, directed=False)[1]
