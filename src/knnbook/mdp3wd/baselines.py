"""Rough-set KNN, reconstructed from the paper's account of Yang and Zhang (2017).

Each class has a certain region: the largest ball around its centroid in which at least ``purity``
per cent of the training documents are its own. A document in just one such region is labelled at
once. Any other goes to KNN.
"""

from typing import Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from knnbook.estimators.text.index import Judgement, NeighbourVote

UNCERTAIN = -1


def centroids(vectors: csr_array | np.ndarray, y: np.ndarray) -> np.ndarray:
    """A unit vector for each class (terms x classes)."""
    members = np.eye(y.max() + 1, dtype=np.float32)[y]
    return normalize(vectors.T @ members, axis=0)


def certain_regions(cosines: np.ndarray, y: np.ndarray, purity: float) -> np.ndarray:
    """Each region's least cosine, from those of the training documents to the centroids."""
    if not 50 < purity <= 100:
        raise ValueError(f"purity must be above 50 and at most 100, got {purity}.")
    order = np.argsort(-cosines, axis=0)
    own = np.cumsum(y[order] == np.arange(cosines.shape[1]), axis=0)
    inside = np.arange(1, len(y) + 1)[:, None]
    pure = 100 * own >= purity * inside
    return np.where(pure, np.take_along_axis(cosines, order, axis=0), np.inf).min(axis=0)


def shortcut(cosines: np.ndarray, regions: np.ndarray) -> np.ndarray:
    """The class of the one region that holds each document, or ``UNCERTAIN``."""
    inside = cosines >= regions
    return np.where(inside.sum(axis=1) == 1, inside.argmax(axis=1), UNCERTAIN)


class RoughSetVote:
    """The whole method, as the judge of a last stage."""

    def __init__(self, n_neighbors: int, purity: float) -> None:
        self.knn, self.purity = NeighbourVote(n_neighbors), purity

    def fit(self, vectors: csr_array, y: np.ndarray) -> Self:
        self.knn.fit(vectors, y)
        self.centroids = centroids(vectors, y)
        self.regions = certain_regions(vectors @ self.centroids, y, self.purity)
        return self

    def judge(self, vectors: csr_array) -> Judgement:
        label = shortcut(vectors @ self.centroids, self.regions)
        membership, rest = np.ones(len(label)), label == UNCERTAIN
        if rest.any():
            label[rest], membership[rest] = self.knn.judge(vectors[rest])
        return Judgement(label, membership)
