"""Keeping the k nearest rows seen so far, from inside a compiled search."""

import numpy as np

from knnbook.estimators.kernels import kernel

Neighbors = tuple[np.ndarray, np.ndarray]  # distances and rows, each queries × k


def blank(n_queries: int, k: int) -> Neighbors:
    """Lists in which any row will find a place."""
    return np.full((n_queries, k), np.inf), np.full((n_queries, k), -1, dtype=np.intp)


@kernel(inline="always")
def offer(distances: np.ndarray, rows: np.ndarray, query: int, distance: float, row: int) -> None:
    """Insert ``row`` in the list of ``query``, if it belongs there; the last entry drops out.

    ``distances`` and ``rows`` are queries × k, sorted by distance and then by row. To keep the
    largest similarities, offer their negatives.
    """
    last = place = distances.shape[1] - 1
    while place >= 0 and (
        distance < distances[query, place]
        or (distance == distances[query, place] and row < rows[query, place])
    ):
        if place < last:
            distances[query, place + 1] = distances[query, place]
            rows[query, place + 1] = rows[query, place]
        place -= 1
    if place < last:
        distances[query, place + 1] = distance
        rows[query, place + 1] = row
