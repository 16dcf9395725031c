"""Exact nearest neighbours: a k-d tree in few dimensions, a screened product in many.

Both measure a distance as the float64 sum of squared differences, and only ever skip a row
whose distance is proved too large.
"""

from collections.abc import Iterable
from contextlib import nullcontext
from threading import Lock

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import ArrayLike

from knnbook.estimators.kernels import kernel
from knnbook.estimators.threads import map_blocks
from knnbook.estimators.top_k import offer

TREE_DIMENSIONS = 7
LEAF = 24
QUERY_BLOCK = 256
TILE = 256 * 1024  # float32 products held at a time: they stay in the processor's cache
CELL = 400
STRIDE = 64  # comparisons gathered in the bits of one integer

Neighbors = tuple[np.ndarray, np.ndarray]


class NeighborIndex:
    """The rows of ``X``, ready for Euclidean search.

    Searches return ``(squared_distances, indices)``, each queries × k, sorted by distance and
    then by row index: a tie goes to the lower index.
    """

    def __init__(self, X: ArrayLike) -> None:
        self.X = _as_rows(X, "X")
        self._engine = _Tree(self.X) if self.X.shape[1] <= TREE_DIMENSIONS else _Screen(self.X)

    def query(self, Q: ArrayLike, k: int) -> Neighbors:
        """The ``k`` nearest rows to each row of ``Q``."""
        Q = _as_rows(Q, "Q")
        if Q.shape[1] != self.X.shape[1]:
            raise ValueError(f"Q must have {self.X.shape[1]} columns, got {Q.shape[1]}.")
        found = _blank(len(Q), k, len(self.X))
        self._engine.query(Q, *found)
        return found

    def others(self, k: int) -> Neighbors:
        """The ``k`` nearest other rows to each row. Its duplicates count; the row does not."""
        found = _blank(len(self.X), k, len(self.X) - 1)
        self._engine.others(*found)
        return found


def _as_rows(X: ArrayLike, name: str) -> np.ndarray:
    X = np.require(X, np.float64, ["C", "W", "E"])
    if X.ndim != 2:
        raise ValueError(f"{name} must have two dimensions, got shape {X.shape}.")
    if X.size and not (X.min() > -1e150 and X.max() < 1e150):
        raise ValueError(
            f"{name} must be finite and within ±1e150, got values from {X.min()} to {X.max()}."
        )
    return X


def _blank(n: int, k: int, most: int) -> Neighbors:
    if not 1 <= k <= most:
        raise ValueError(f"k must be from 1 to {most}, got {k}.")
    return np.full((n, k), np.inf), np.full((n, k), -1, dtype=np.intp)


class _Tree:
    """A balanced k-d tree in arrays: node ``i`` has the children ``2i`` and ``2i + 1``."""

    def __init__(self, X: np.ndarray) -> None:
        nodes = 2 << (max(len(X) - 1, 0) // LEAF).bit_length()
        self.points, self.rows = X.copy(), np.arange(len(X))
        self.boxes = np.empty((nodes, 2, X.shape[1]))
        self.spans = np.zeros((nodes, 3), dtype=np.intp)  # start, stop, lowest row
        _grow(self.points, self.rows, self.boxes, self.spans)

    def query(self, Q: np.ndarray, distances: np.ndarray, indices: np.ndarray) -> None:
        self._search(Q, np.arange(len(Q)), False, distances, indices)

    def others(self, distances: np.ndarray, indices: np.ndarray) -> None:
        self._search(self.points, self.rows, True, distances, indices)

    def _search(self, Q: np.ndarray, slots: np.ndarray, own: bool, *found: np.ndarray) -> None:
        tree = self.points, self.rows, self.boxes, self.spans
        map_blocks(lambda b: _descend(*tree, Q[b], slots[b], own, *found), len(Q), 1024)


@kernel()
def _grow(points: np.ndarray, rows: np.ndarray, boxes: np.ndarray, spans: np.ndarray) -> None:
    """Halve each node across its widest side, reordering ``points`` and ``rows``."""
    spans[1, 1] = len(points)
    for node in range(1, len(spans)):
        start, stop, lowest = spans[node, 0], spans[node, 1], len(points)
        axis, widest = 0, 0.0
        for f in range(points.shape[1]):
            low, high = np.inf, -np.inf
            for j in range(start, stop):
                low, high = min(low, points[j, f]), max(high, points[j, f])
                lowest = min(lowest, rows[j])
            boxes[node, 0, f], boxes[node, 1, f] = low, high
            if high - low > widest:
                axis, widest = f, high - low
        spans[node, 2] = lowest
        if 2 * node < len(spans):
            middle = (start + stop) // 2
            _select(points, rows, axis, start, stop - 1, middle)
            spans[2 * node, 0], spans[2 * node, 1] = start, middle
            spans[2 * node + 1, 0], spans[2 * node + 1, 1] = middle, stop


@kernel()
def _select(points: np.ndarray, rows: np.ndarray, f: int, low: int, high: int, rank: int) -> None:
    """Hoare's selection on (coordinate ``f``, row), so that duplicates split by row."""
    while low < high:
        i, j = low, high
        pivot = low + (low + high) * 2654435761 % 4294967291 % (high - low + 1)
        value, row = points[pivot, f], rows[pivot]
        while i <= j:
            while points[i, f] < value or (points[i, f] == value and rows[i] < row):
                i += 1
            while points[j, f] > value or (points[j, f] == value and rows[j] > row):
                j -= 1
            if i <= j:
                for g in range(points.shape[1]):
                    points[i, g], points[j, g] = points[j, g], points[i, g]
                rows[i], rows[j] = rows[j], rows[i]
                i, j = i + 1, j - 1
        if j < rank:
            low = i
        if rank < i:
            high = j


@kernel()
def _descend(
    points: np.ndarray,
    rows: np.ndarray,
    boxes: np.ndarray,
    spans: np.ndarray,
    Q: np.ndarray,
    slots: np.ndarray,
    own: bool,
    distances: np.ndarray,
    indices: np.ndarray,
) -> None:
    """Search the tree depth first, nearer child first; query ``q`` fills row ``slots[q]``."""
    stack, gaps = np.empty(64, np.intp), np.empty(64)
    last = distances.shape[1] - 1
    for q in range(len(Q)):
        i, top, worst = slots[q], 1, np.inf
        stack[0], gaps[0] = 1, 0.0
        while top:
            top -= 1
            node = stack[top]
            if gaps[top] > worst or (gaps[top] == worst and spans[node, 2] > indices[i, last]):
                continue
            if 2 * node < len(spans):
                left = right = 0.0
                for f in range(Q.shape[1]):
                    x = Q[q, f]
                    left += (x - min(max(x, boxes[2 * node, 0, f]), boxes[2 * node, 1, f])) ** 2
                    right += (
                        x - min(max(x, boxes[2 * node + 1, 0, f]), boxes[2 * node + 1, 1, f])
                    ) ** 2
                stack[top], gaps[top] = 2 * node + (left <= right), max(left, right)
                stack[top + 1], gaps[top + 1] = 2 * node + (left > right), min(left, right)
                top += 2
                continue
            for j in range(spans[node, 0], spans[node, 1]):
                distance = 0.0
                for f in range(Q.shape[1]):
                    distance += (Q[q, f] - points[j, f]) ** 2
                if distance <= worst and not (own and rows[j] == i):
                    offer(distances, indices, i, distance, rows[j])
                    worst = distances[i, last]


class _Screen:
    """Lower bounds on all distances from a float32 product; the few that pass are measured.

    Rows are centred, scaled and clipped (which only shortens distances). The product of
    ``(q, |q|², 1)`` and ``(-2x, 1, |x|²)`` is their squared distance; both norms are shrunk by
    more than its worst rounding error.
    """

    def __init__(self, X: np.ndarray) -> None:
        sample = X[:: len(X) // 64 + 1]
        self.X, self.centre = X, np.median(sample, axis=0)
        spreads = np.abs(sample - self.centre).max(axis=1)
        self.scale = 1 / max(np.median(spreads[spreads > 0]), 1e-100) if spreads.any() else 1.0
        # In sorted data every row could be nearer than the last, and so need measuring.
        self.rows = np.random.default_rng(0).permutation(len(X))
        self.right = self._lifted(X, self.rows, True)

    def query(self, Q: np.ndarray, *found: np.ndarray) -> None:
        def work(b: slice) -> None:
            queries = np.arange(b.start, b.stop)
            left, width = self._lifted(Q, queries, False), TILE // len(queries)
            for start in range(0, len(self.X), width):
                tile = slice(start, start + width)
                bounds = left @ self.right[tile].T
                _sift(bounds, self.scale**2, Q, queries, self.X, self.rows[tile], False, *found)

        map_blocks(work, len(Q), QUERY_BLOCK)

    def others(self, *found: np.ndarray) -> None:
        """Search within compact cells, then once between each two that are within reach."""
        X, cells, place = self.X, self._cells(), self.rows.argsort()
        locks = [Lock() for _ in cells]

        def meet(a: int, partners: Iterable[int]) -> None:
            left = self._lifted(X, cells[a], False)
            for b in partners:
                bounds = left @ self.right.take(place[cells[b]], axis=0).T
                with locks[a], locks[b] if b != a else nullcontext():
                    _sift(bounds, self.scale**2, X, cells[a], X, cells[b], True, *found)

        map_blocks(lambda a: meet(a.start, [a.start]), len(cells), 1)
        near = _within_reach(X, cells, np.sqrt(found[0][:, -1]))
        map_blocks(lambda a: meet(a.start, np.flatnonzero(near[a.start])), len(cells), 1)

    def _cells(self) -> list[np.ndarray]:
        """Rows grouped by a rough k-means. Only speed depends on how good it is."""
        Z, n = self.right[:, :-2], len(self.X)
        sample = Z[: n // 8 + 1]
        centres = sample[: n // CELL + 1]

        def nearest(points: np.ndarray) -> np.ndarray:
            offsets = (centres**2).sum(axis=1) / 2
            blocks = map_blocks(
                lambda b: (points[b] @ centres.T - offsets).argmax(1), len(points), 2048
            )
            return np.concatenate(blocks)

        for _ in range(2):
            centres = np.array([sample[rows].mean(axis=0) for rows in groups_of(nearest(sample))])
        groups = [np.sort(self.rows[rows]) for rows in groups_of(nearest(Z))]
        return [cell for g in groups for cell in np.array_split(g, len(g) // (2 * CELL) + 1)]

    def _lifted(self, X: np.ndarray, rows: np.ndarray, right: bool) -> np.ndarray:
        out = np.empty((len(rows), X.shape[1] + 2), dtype=np.float32)
        _lift(X, rows, self.centre, self.scale, right, out)
        return out


def groups_of(labels: np.ndarray) -> list[np.ndarray]:
    """The positions of each label that occurs, in order."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def _within_reach(X: np.ndarray, cells: list[np.ndarray], radii: np.ndarray) -> np.ndarray:
    """Which cells a < b may hold neighbours, judged along the line between their centres."""
    centres = np.array([X[cell].mean(axis=0) for cell in cells])

    def extents(a: slice) -> np.ndarray:
        cell, lines = cells[a.start], centres - centres[a]
        gaps, offsets = np.linalg.norm(lines, axis=1), X[cell] - centres[a]
        along = lines / np.maximum(gaps, 1e-140)[:, None] @ offsets.T
        slack = 1e-8 * (gaps + np.sqrt(np.vdot(offsets, offsets))) + 1e-140
        return np.array(
            [gaps - slack - along.max(axis=1), (along + radii[cell]).max(axis=1) + slack]
        )

    room, reach = np.stack(map_blocks(extents, len(cells), 1), axis=1)
    return np.triu((reach >= room.T) | (room <= reach.T), 1)


@kernel(fastmath={"reassoc"})
def _lift(
    X: np.ndarray, rows: np.ndarray, centre: np.ndarray, scale: float, right: bool, out: np.ndarray
) -> None:
    d = X.shape[1]
    factor = -2.0 if right else 1.0
    for i in range(len(rows)):
        row, norm = rows[i], 0.0
        for f in range(d):
            z = min(max((X[row, f] - centre[f]) * scale, -1e14), 1e14)
            out[i, f] = factor * z
            norm += z * z
        out[i, d + right] = norm * (1 - (d + 8) * 2.0**-22) - 1e-30
        out[i, d + 1 - right] = 1


@kernel(fastmath={"reassoc"})
def _sift(
    bounds: np.ndarray,
    unit: float,
    Q: np.ndarray,
    queries: np.ndarray,
    X: np.ndarray,
    rows: np.ndarray,
    own: bool,
    distances: np.ndarray,
    indices: np.ndarray,
) -> None:
    """Measure the pairs whose bound is below the current k-th distance.

    If ``own``, the queries are rows too, and one measurement serves both ends of a pair. A point
    that already has k duplicates, all earlier than the rows on offer, needs none of them.
    """
    last, same = distances.shape[1] - 1, own and queries[0] == rows[0]
    lowest_query, lowest_row = queries.min(), rows.min()
    limits = np.full(len(rows), -np.inf, dtype=np.float32)
    for j in range(len(rows) if own else 0):
        if distances[rows[j], last] > 0 or indices[rows[j], last] > lowest_query:
            limits[j] = distances[rows[j], last] * unit
    for q in range(len(queries)):
        i, stop = queries[q], q if same else len(rows)
        settled = distances[i, last] == 0 and indices[i, last] < lowest_row
        limit = np.float32(-np.inf if settled else distances[i, last] * unit)
        for start in range(0, stop, STRIDE):
            first, count = np.uintp(start), np.uintp(min(STRIDE, stop - start))
            passed = np.int64(0)
            for j in range(count):
                bound = bounds[q, first + j]
                passed |= np.int64((bound <= limit) | (bound <= limits[first + j])) << np.int64(j)
            while passed:
                at = start + trailing_zeros(passed)  # type: ignore[call-arg]
                passed &= passed - 1
                if bounds[q, at] > max(limit, limits[at]):
                    continue
                row, distance = rows[at], 0.0
                for f in range(X.shape[1]):
                    distance += (Q[i, f] - X[row, f]) ** 2
                offer(distances, indices, i, distance, row)
                limit = np.float32(distances[i, last] * unit)
                if own:
                    offer(distances, indices, row, distance, i)
                    limits[at] = distances[row, last] * unit
        if same:
            limits[q] = limit
