"""Finding rows that differ only by a little noise, so that they can count as one."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from knnbook.estimators.distinct import Distinct
from knnbook.estimators.search import NeighborIndex, Neighbors

REACH = 30  # times the usual distance to a nearest row: enough to span the thin edge of a clump
LONG_LINKS = 0.01  # the tails of a smooth cluster give a smaller share of links beyond that
LARGEST = 0.25  # of an average cluster; a larger clump may be a cluster with a shape of its own
TIGHT = 1 / 3  # of the way to the next clump; the pieces of a broken curve are longer
STRAYS = 0.05  # the share of rows that may lie further from their clump's first row


def has_long_links(squares: np.ndarray) -> bool:
    """Whether many of these squared distances to neighbours are far above the usual."""
    return bool(np.mean(~_short(squares)) > LONG_LINKS)


def _short(squares: np.ndarray) -> np.ndarray:
    return squares <= REACH**2 * np.median(squares[:, 0])


def without_near_copies(
    rows: Distinct, X: np.ndarray, neighbors: Neighbors, n_clusters: int
) -> Distinct:
    """Count each tight clump of the distinct rows ``X`` as one row, if the data is made of such.

    That is how rounded values look once a little noise is added. Other data is left as it is.
    """
    squares, indices = neighbors
    short = _short(squares)
    starts = np.r_[0, short.sum(axis=1).cumsum()]
    links = sparse.csr_array((np.ones(starts[-1]), indices[short], starts), shape=(len(X),) * 2)
    count, clump = connected_components(links, directed=False)
    counts = np.bincount(clump, rows.counts)
    if count <= n_clusters or counts.max() > LARGEST * counts.sum() / n_clusters:
        return rows
    leaders = np.unique(clump, return_index=True)[1]
    spread = ((X - X[leaders[clump]]) ** 2).sum(axis=1)
    room = NeighborIndex(X[leaders]).others(1)[0][clump, 0]
    if np.mean(spread > TIGHT**2 * room) > STRAYS:
        return rows
    return Distinct(rows.first[leaders], clump[rows.place], counts.astype(np.intp))
