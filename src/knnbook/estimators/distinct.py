"""Grouping equal rows, and equal labels."""

from typing import NamedTuple

import numpy as np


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


def groups_of(labels: np.ndarray) -> list[np.ndarray]:
    """The positions of each label that occurs, in order."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
