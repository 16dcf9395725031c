"""Grouping equal rows, and equal labels."""

from typing import NamedTuple

import numpy as np
from scipy import sparse


class Distinct(NamedTuple):
    first: np.ndarray  # for each distinct row, the position of its first copy
    place: np.ndarray  # for each row of the table, the number of its distinct row
    counts: np.ndarray  # for each distinct row, the number of its copies


def distinct_rows(X: np.ndarray) -> Distinct:
    """As ``np.unique(X, axis=0)``, but sorted along one fixed direction, which is faster.

    Like that, the order does not depend on the order of ``X``.
    """
    direction = np.random.default_rng(0).standard_normal(X.shape[1])
    heights = np.einsum("ij,j->i", X, direction)  # BLAS may round equal rows differently
    order = np.argsort(heights)
    starts = np.r_[True, np.diff(heights[order]) != 0]
    ties = np.flatnonzero(~starts)
    if (X[order[ties]] != X[order[ties - 1]]).any():  # rounding gave unequal rows one height
        order = np.lexsort(X.T)
        starts[1:] = (X[order[1:]] != X[order[:-1]]).any(axis=1)
    place = np.empty(len(X), dtype=np.intp)
    place[order] = starts.cumsum() - 1
    return Distinct(np.minimum.reduceat(order, np.flatnonzero(starts)), place, np.bincount(place))


def run_numbers(X: np.ndarray) -> np.ndarray:
    """A number for each of the sorted rows ``X``, which equal rows share."""
    return np.cumsum(np.r_[False, (X[1:] != X[:-1]).any(axis=1)])


class Copies:
    """Sorted rows and their class numbers, with equal rows merged into one *point*.

    The classes of its copies divide a point between them. Each such *part* has a ``point``, a
    ``label``, a ``size`` in rows and a ``share``. With no copies, points and parts are the rows.
    """

    def __init__(self, X: np.ndarray, y: np.ndarray) -> None:
        self.place = run_numbers(X)  # for each row, its point
        self.counts = np.bincount(self.place)  # for each point, its copies
        self.points = X if len(self.counts) == len(X) else X[self.counts.cumsum() - 1]
        pairs = self.place * len(y) + y
        _, first, self.size = np.unique(pairs, return_index=True, return_counts=True)
        self.point, self.label = self.place[first], y[first]
        self.share = self.size / self.counts[self.point]
        self.divided = len(self.point) > len(self.points)  # whether any copies differ in class
        self._starts = np.r_[0, np.bincount(self.point).cumsum()]

    def parts(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The parts of each of ``points`` in turn, and how many each has."""
        starts = self._starts[points]
        sizes = self._starts[points + 1] - starts
        return np.arange(sizes.sum()) + np.repeat(starts + sizes - sizes.cumsum(), sizes), sizes

    def shares(self, points: np.ndarray) -> np.ndarray:
        """Points × classes: how each of ``points`` is divided."""
        return sparse.csr_array((self.share, self.label, self._starts))[points].toarray()


def groups_of(labels: np.ndarray) -> list[np.ndarray]:
    """The positions of each label that occurs, in order."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
