"""What the classifiers that tune themselves share: class weights and a leave-one-out sample."""

from typing import NamedTuple

import numpy as np
from sklearn.utils.class_weight import compute_class_weight

from knnbook.core.neighbors import NeighborIndex

SAMPLE = 2000


class LeftOut(NamedTuple):
    """Some training rows, and for each its nearest other rows and their squared distances."""

    rows: np.ndarray
    distances: np.ndarray
    indices: np.ndarray


def leave_out(index: NeighborIndex, k: int) -> LeftOut:
    """Up to ``SAMPLE`` rows with their ``k`` nearest among all the other rows."""
    n = len(index.X)
    rows = np.sort(np.random.default_rng(0).permutation(n)[:SAMPLE])
    distances, indices = index.query(index.X[rows], k + 1)
    own = indices == rows[:, None]
    own[:, -1] |= ~own.any(axis=1)
    return LeftOut(rows, distances[~own].reshape(-1, k), indices[~own].reshape(-1, k))


def class_weights(
    class_weight: dict | str | None, classes: np.ndarray, y: np.ndarray
) -> np.ndarray:
    """A weight for each of ``classes``; ``y`` holds positions in it."""
    return compute_class_weight(class_weight, classes=classes, y=classes[y])
