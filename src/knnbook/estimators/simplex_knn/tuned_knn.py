"""KNN with K and the weighting cross-validated: the baseline that our classifier must beat."""

import numpy as np

from knnbook.estimators.simplex_knn.leave_one_out import (
    Ballots,
    Sample,
    SelfTuningClassifier,
    nearest_others,
)

KS = (1, 3, 5, 7, 9, 11, 15, 21, 31, 45, 65)
SAMPLE = 1000  # left-out rows: enough to measure an accuracy to about one point


class TunedKNN(SelfTuningClassifier):
    """KNN with the K of ``KS`` and the weighting that have the best leave-one-out accuracy.

    One search serves every candidate, and only a sample of the rows is left out in turn. The
    choice is in ``n_neighbors_`` and ``weights_`` ("uniform" or "distance"); a tie goes to the
    larger K. ``class_weight`` multiplies both the votes and the accuracy of each class. Equal rows
    count as one neighbour, and are left out together.
    """

    def __init__(self, *, class_weight: dict | str | None = None) -> None:
        self.class_weight = class_weight

    def _tune(self) -> tuple[Sample, Ballots] | None:
        self.n_neighbors_, self.weights_ = 1, "uniform"
        X = self._copies.points
        ks = [k for k in reversed(KS) if k < len(X)]
        if not ks:
            return None
        sample = self._sample(SAMPLE)
        distances, indices = nearest_others(self._index, X[sample.points], sample.points, ks[0])

        def ballots(k: int, weights: str) -> Ballots:
            return Ballots(distances[:, :k], indices[:, :k], _votes(distances[:, :k], weights))

        def accuracy(choice: tuple[int, str]) -> float:
            winners = self._count(ballots(*choice), self.class_weight_).winners
            return round(sample.worth[winners == sample.labels].sum(), 6)

        choices = [(k, weights) for k in ks for weights in ("distance", "uniform")]
        self.n_neighbors_, self.weights_ = max(choices, key=accuracy)
        return sample, ballots(self.n_neighbors_, self.weights_)

    def _votes(self, Q: np.ndarray, distances: np.ndarray, indices: np.ndarray) -> np.ndarray:
        return _votes(distances, self.weights_)


def _votes(squared: np.ndarray, weights: str) -> np.ndarray:
    votes = np.ones(squared.shape)
    if weights == "distance":
        # Relative to the nearest row, so a row that coincides with the query takes the whole vote.
        votes = np.sqrt(np.divide(squared[:, :1], squared, votes, where=squared > 0))
    return votes / votes.sum(axis=1, keepdims=True)
