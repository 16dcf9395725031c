"""What the cascade is compared with. Each is a last stage: it is given the full text."""

from typing import Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from knnbook.estimators.text.index import InvertedIndex, Judgement, Queries
from knnbook.estimators.text.stage import EstimatorJudge, Stage
from knnbook.estimators.vote import vote_neighbours


class RoughSetVote:
    """Rough-set KNN, reconstructed from the paper's account of Yang and Zhang (2017).

    Around each class's centroid, the lower region is the largest ball that holds no training
    document of another class, and the upper region the smallest that holds all of its own. A
    document in one lower region is labelled at once. Any other goes to KNN among the classes
    whose upper regions hold it, or among all if none does.
    """

    def __init__(self, n_neighbors: int) -> None:
        self.n_neighbors = n_neighbors

    def fit(self, vectors: csr_array, y: np.ndarray) -> Self:
        self.labels, self.classes = np.sort(y), np.unique(y)
        members = y[:, None] == self.classes
        self.indexes = [InvertedIndex(vectors[own]) for own in members.T]
        self.centroids = normalize((vectors.T @ members.astype(np.float32)).T).T.copy()
        cosines = vectors @ self.centroids
        self.lower = np.where(members, 0, cosines).max(axis=0)
        self.upper = np.where(members, cosines, 1).min(axis=0)
        return self

    def regions(self, vectors: csr_array) -> tuple[np.ndarray, np.ndarray]:
        """Whether each document is in each class's lower region, and in its upper region."""
        cosines = vectors @ self.centroids
        return cosines > self.lower, cosines >= self.upper

    def judge(self, vectors: csr_array) -> Judgement:
        lower, upper = self.regions(vectors)
        certain = lower.sum(axis=1) == 1
        searched = (upper | ~upper.any(axis=1, keepdims=True)) & ~certain[:, None]
        k, first = self.n_neighbors, 0
        shape = len(certain), len(self.classes), k
        rows, cosines = np.zeros(shape, int), np.zeros(shape, np.float32)
        for c, (index, asked) in enumerate(zip(self.indexes, searched.T, strict=True)):
            found, cosines[asked, c] = index.search(Queries(vectors[asked]), k)
            rows[asked, c], first = first + found, first + index.size
        pooled = [a.reshape(len(certain), -1) for a in (rows, cosines)]
        nearest = np.argsort(-pooled[1], axis=1, kind="stable")[:, :k]
        rows, cosines = (np.take_along_axis(a, nearest, axis=1) for a in pooled)
        shares, voted = vote_neighbours(-cosines, rows, self.labels, self.labels[-1] + 1, cosines)
        label = np.where(certain, self.classes[lower.argmax(axis=1)], voted)
        return Judgement(label, np.where(certain, 1.0, shares.max(axis=1)))


def baseline(name: str, knn: Stage, counts: csr_array, y: np.ndarray) -> Stage:
    """A method on the features of ``knn``, the last stage of a fitted cascade."""
    if name == "KNN":
        return knn
    models = {
        "Rough-set KNN": RoughSetVote(knn.model.n_neighbors),
        "Linear SVM": EstimatorJudge(LinearSVC(random_state=0)),
    }
    return Stage(knn.weights, models[name]).fit_model(counts, y)
