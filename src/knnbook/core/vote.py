"""Voting, with ties that depend neither on the names of classes nor on the order of rows."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

TIE_MARGIN = 1e-9


def vote(
    ballots: sparse.csr_array, distances: np.ndarray, y: np.ndarray, n_classes: int
) -> np.ndarray:
    """Each class's share of the weights in each row of ``ballots`` (queries × training rows).

    ``distances`` runs beside ``ballots.data``. Of classes that tie, the one with the nearest voter
    gains ``TIE_MARGIN``, so that the largest share is always the prediction. A row with no voters
    is all zero.
    """
    n_queries = ballots.shape[0]
    query = np.repeat(np.arange(n_queries), np.diff(ballots.indptr))
    label = y[ballots.indices]
    totals = np.bincount(query * n_classes + label, ballots.data, n_queries * n_classes)
    shares = _normalise(totals.reshape(n_queries, n_classes))
    leading = shares >= shares.max(axis=1, keepdims=True) - TIE_MARGIN / 4
    tied = np.flatnonzero((leading.sum(axis=1) > 1)[query] & leading[query, label])
    if not len(tied):
        return shares
    tied = tied[np.lexsort((ballots.indices[tied], distances[tied], query[tied]))]
    nearest = tied[np.unique(query[tied], return_index=True)[1]]
    shares[query[nearest], label[nearest]] += TIE_MARGIN
    return _normalise(shares)


def vote_neighbours(
    distances: np.ndarray,
    indices: np.ndarray,
    y: np.ndarray,
    n_classes: int,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """``vote`` for the same number of neighbours in each row; one vote each by default."""
    n_queries, k = indices.shape
    data = np.ones(indices.size) if weights is None else weights.ravel()
    starts = np.arange(n_queries + 1) * k
    ballots = sparse.csr_array((data, indices.ravel(), starts), shape=(n_queries, len(y)))
    return vote(ballots, distances.ravel(), y, n_classes)


def _normalise(totals: np.ndarray) -> np.ndarray:
    sums = totals.sum(axis=1, keepdims=True)
    return totals / np.where(sums > 0, sums, 1)


def _interleave(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Reorder each run of equal rows so that any first few have the classes in proportion."""
    run = np.cumsum(np.r_[False, (X[1:] != X[:-1]).any(axis=1)])
    _, first, group, size = np.unique(
        run * len(y) + y, return_index=True, return_inverse=True, return_counts=True
    )
    return np.lexsort(((np.arange(len(y)) - first[group] + 0.5) / size[group], run))


class VotingClassifier(ClassifierMixin, BaseEstimator):
    """A classifier in which training rows vote. Subclasses give ``_fit`` and ``_shares``.

    The rows are kept sorted by their features, first column first. Of rows at the same distance
    the earlier counts as nearer, so their given order never matters.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Store the training rows."""
        self._validate_params()
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        order = np.lexsort((codes, *rows.T[::-1]))
        self._X = np.ascontiguousarray(rows[order])
        self._order = order[_interleave(self._X, codes[order])]
        self._y = codes[self._order]
        self._fit()
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Each class's share of the vote."""
        return self._shares(self._queries(X))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class with the largest share; in a tie, the one with the nearest voter."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def _queries(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, order="C", reset=False)

    def _fit(self) -> None:
        raise NotImplementedError

    def _shares(self, Q: np.ndarray) -> np.ndarray:
        raise NotImplementedError
