"""The annular filter: which training rows a query may be coded by."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from knnbook.estimators.kernels import kernel
from knnbook.estimators.search import NeighborIndex
from knnbook.estimators.seeding import spread_seeds

# Squared radius over squared distance to the centre. The excess keeps a row that lies on the
# boundary inside it, however the two distances were rounded.
WIDTH = 4 * (1 + 1e-9)


class Balls(NamedTuple):
    """Query ``q`` keeps ``rows[starts[q]:][:sizes[q]]``. Queries at one centre share a start."""

    rows: np.ndarray
    starts: np.ndarray
    sizes: np.ndarray

    def of(self, query: int) -> np.ndarray:
        return self.rows[self.starts[query] :][: self.sizes[query]]

    @classmethod
    def listing(cls, kept: list[np.ndarray]) -> "Balls":
        sizes = np.array([len(rows) for rows in kept])
        return cls(np.concatenate(kept), np.cumsum(sizes) - sizes, sizes)

    @classmethod
    def everything(cls, n_rows: int, n_queries: int) -> "Balls":
        return cls(np.arange(n_rows), np.zeros(n_queries, np.intp), np.full(n_queries, n_rows))


class AnnularFilter:
    """Keeps the rows x with d(c, x) ≤ 2 d(c, y), for the nearest centre c that keeps ``least``.

    If no centre does, it keeps every row. One number is stored per centre: how far its ball must
    reach to hold ``least`` rows.
    """

    def __init__(self, index: NeighborIndex, centres: np.ndarray, least: int) -> None:
        self.columns, self.centres = index.X.T.copy(), centres.T.copy()
        self.least = least
        self.reach = index.query(centres, least)[0][:, -1].copy()

    def choose(self, Q: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each query's centre and squared radius; the radius is infinite if no ball will do."""
        return choose_centres(self.centres, self.reach, Q)

    def balls(self, centre: np.ndarray, radius: np.ndarray) -> Balls:
        """The balls that ``choose`` described. Neighbouring queries at one centre share work."""
        return fill_balls(self.columns, self.centres, centre, radius)

    def nearest_first(self, y: np.ndarray) -> Iterator[tuple[float, np.ndarray]]:
        """For each centre c, nearest first: d(c, y)² and the rows of its ball, however few."""
        n, distances = self.columns.shape[1], squared_distances(self.centres, y)
        for c in np.argsort(distances, kind="stable"):
            rows, spare = np.empty(n, np.intp), np.empty(n)
            size = _ball(self.columns, self.centres, c, WIDTH * distances[c], rows, spare)
            yield distances[c], rows[:size]

    def accumulated(self, Q: np.ndarray) -> Balls:
        """The other reading: each further centre adds its ball to those before it."""
        return Balls.listing([self._union(y) for y in Q])

    def _union(self, y: np.ndarray) -> np.ndarray:
        inside = np.zeros(self.columns.shape[1], bool)
        for _, rows in self.nearest_first(y):
            inside[rows] = True
            if inside.sum() >= self.least:
                return np.flatnonzero(inside)
        return np.arange(len(inside))


def seed_centres(X: np.ndarray, m: int, rng: np.random.RandomState) -> np.ndarray:
    """k-means++ seeding with no Lloyd steps: ``m`` distinct rows, or as many as there are."""
    draws = rng.random_sample(m)
    seeds, _ = spread_seeds(X.T.copy(), np.ones(len(X)), int(draws[0] * len(X)), draws[1:])
    return X[seeds]


@kernel(fastmath={"contract"})
def squared_distances(columns: np.ndarray, point: np.ndarray) -> np.ndarray:
    """From ``point`` to each point of ``columns`` (features × points)."""
    total = np.zeros(columns.shape[1])
    for f in range(len(point)):
        column, x = columns[f], point[f]
        for i in range(len(total)):
            total[i] += (column[i] - x) ** 2
    return total


@kernel()
def choose_centres(
    centres: np.ndarray, reach: np.ndarray, Q: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each query, the nearest centre whose ball extends to its ``reach``, and the radius²."""
    centre, radius = np.zeros(len(Q), np.intp), np.empty(len(Q))
    for q in range(len(Q)):
        distances, radius[q] = squared_distances(centres, Q[q]), np.inf
        for c in range(len(reach)):
            # A later centre must be nearer by more than rounding.
            if reach[c] <= WIDTH * distances[c] < radius[q] * (1 - 1e-12):
                centre[q], radius[q] = c, WIDTH * distances[c]
    return centre, radius


def fill_balls(
    columns: np.ndarray, centres: np.ndarray, centre: np.ndarray, radius: np.ndarray
) -> Balls:
    """Sort the rows around each centre once: each of its queries' balls is then a prefix."""
    rows, distances, edges, run = _widest_balls(columns, centres, centre, radius)
    # NumPy's default sort is several times quicker than its stable one, or than numba's.
    orders = [distances[start:stop].argsort() for start, stop in pairwise(edges.tolist())]
    sizes = _arrange(rows, distances, edges, np.concatenate(orders), run, radius)
    return Balls(rows, edges[run], sizes)


@kernel()
def _widest_balls(
    columns: np.ndarray, centres: np.ndarray, centre: np.ndarray, radius: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """One ball for each run of queries at a centre.

    Returns their rows and distances end to end, the edges between them, and each query's run.
    """
    most = len(centre) * columns.shape[1]  # only the part that is written takes memory
    rows, distances = np.empty(most, np.intp), np.empty(most)
    edges, run, widest = [0], np.empty(len(centre), np.intp), 0.0
    for q in range(len(centre)):
        run[q], widest = len(edges) - 1, max(widest, radius[q])
        if q + 1 == len(centre) or centre[q + 1] != centre[q]:
            used = edges[-1]
            size = _ball(columns, centres, centre[q], widest, rows[used:], distances[used:])
            edges.append(used + size)
            widest = 0.0
    return rows[: edges[-1]], distances[: edges[-1]], np.array(edges), run


@kernel()
def _arrange(
    rows: np.ndarray, distances: np.ndarray, edges: np.ndarray, orders: np.ndarray,
    run: np.ndarray, radius: np.ndarray,
) -> np.ndarray:  # fmt: skip
    """Put each ball in its order, equally far rows by number. Returns each query's size."""
    for b in range(len(edges) - 1):
        part = slice(edges[b], edges[b + 1])
        order, ball, far = orders[part], rows[part], distances[part]
        given_rows, given_distances, first_tied = ball.copy(), far.copy(), 0
        for i in range(len(ball)):
            ball[i], far[i] = given_rows[order[i]], given_distances[order[i]]
        for i in range(1, len(ball) + 1):
            if i == len(ball) or far[i] != far[first_tied]:
                if i - first_tied > 1:
                    ball[first_tied:i].sort()
                first_tied = i
    sizes = np.empty(len(run), np.intp)
    for q, b in enumerate(run):
        sizes[q] = np.searchsorted(distances[edges[b] : edges[b + 1]], radius[q], side="right")
    return sizes


@kernel()
def _ball(
    columns: np.ndarray, centres: np.ndarray, c: int, radius: float, rows: np.ndarray,
    distances: np.ndarray,
) -> int:  # fmt: skip
    """List and count the rows within the squared ``radius`` of centre ``c``."""
    size = 0
    for i, distance in enumerate(squared_distances(columns, centres[:, c].copy())):
        rows[size], distances[size] = i, distance  # the next overwrites it unless it is inside
        size += distance <= radius
    return size
