"""The annular filter: which training rows a query may be coded by."""

from typing import NamedTuple

import numpy as np

from knnbook.estimators.kernels import kernel
from knnbook.estimators.search import NeighborIndex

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
        return Balls(*fill_balls(self.columns, self.centres, centre, radius))

    def accumulated(self, Q: np.ndarray) -> Balls:
        """The other reading: each further centre adds its ball to those before it."""
        kept = []
        for y in Q:
            distances, inside = (
                squared_distances(self.centres, y),
                np.zeros(self.columns.shape[1], bool),
            )
            for c in np.argsort(distances, kind="stable"):
                inside |= (
                    squared_distances(self.columns, self.centres[:, c].copy())
                    <= WIDTH * distances[c]
                )
                if inside.sum() >= self.least:
                    break
            else:
                inside[:] = True
            kept.append(np.flatnonzero(inside))
        return Balls.listing(kept)


def seed_centres(X: np.ndarray, m: int, rng: np.random.RandomState) -> np.ndarray:
    """k-means++ seeding with no Lloyd steps: ``m`` distinct rows, or as many as there are."""
    return X[_seed(X.T.copy(), rng.random_sample(m))]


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
def _seed(columns: np.ndarray, draws: np.ndarray) -> np.ndarray:
    chosen = np.empty(len(draws), np.intp)
    gaps = np.ones(columns.shape[1])
    total = float(len(gaps))
    for c in range(len(draws)):
        if total == 0:
            return chosen[:c]
        left = draws[c] * total
        for i in range(len(gaps)):
            if gaps[i] > 0:
                chosen[c], left = i, left - gaps[i]
                if left < 0:
                    break
        new, total = squared_distances(columns, columns[:, chosen[c]].copy()), 0.0
        for i in range(len(gaps)):
            gaps[i] = min(gaps[i], new[i]) if c else new[i]
            total += gaps[i]
    return chosen


@kernel()
def choose_centres(
    centres: np.ndarray, reach: np.ndarray, Q: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    centre, radius = np.zeros(len(Q), np.intp), np.empty(len(Q))
    for q in range(len(Q)):
        distances, radius[q] = squared_distances(centres, Q[q]), np.inf
        for c in range(len(reach)):
            # A later centre must be nearer by more than rounding.
            if reach[c] <= WIDTH * distances[c] < radius[q] * (1 - 1e-12):
                centre[q], radius[q] = c, WIDTH * distances[c]
    return centre, radius


@kernel()
def fill_balls(
    columns: np.ndarray, centres: np.ndarray, centre: np.ndarray, radius: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sort the rows around each centre once: each of its queries' balls is then a prefix."""
    n, first, used = columns.shape[1], 0, 0
    rows = np.empty(len(centre) * n, np.intp)  # only the part that is written takes memory
    starts, sizes = np.empty(len(centre), np.intp), np.empty(len(centre), np.intp)
    while first < len(centre):
        stop, widest, size = first, 0.0, 0
        while stop < len(centre) and centre[stop] == centre[first]:
            widest, stop = max(widest, radius[stop]), stop + 1
        distances = squared_distances(columns, centres[:, centre[first]].copy())
        for i in range(n):
            rows[used + size] = i
            size += distances[i] <= widest
        ball = rows[used : used + size]
        _sort(ball, distances)
        for q in range(first, stop):
            low, high = 0, size
            while low < high:
                middle = (low + high) // 2
                low, high = (
                    (middle + 1, high) if distances[ball[middle]] <= radius[q] else (low, middle)
                )
            starts[q], sizes[q] = used, low
        first, used = stop, used + size
    return rows[:used], starts, sizes


@kernel()
def _sort(rows: np.ndarray, distances: np.ndarray) -> None:
    """A stable radix sort: the bits of a float that is not negative sort as its value does."""
    keys, source, target = distances.view(np.int64), rows, np.empty_like(rows)
    places = np.empty(257, np.intp)
    for shift in range(0, 64, 8):
        places[:] = 0
        for row in source:
            places[(keys[row] >> shift & 255) + 1] += 1
        for place in range(256):
            places[place + 1] += places[place]
        for row in source:
            digit = keys[row] >> shift & 255
            target[places[digit]] = row
            places[digit] += 1
        source, target = target, source
