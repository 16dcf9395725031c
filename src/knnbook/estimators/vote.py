"""Voting, with ties that depend neither on the names of classes nor on the order of rows."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import ClassifierMixin
from sklearn.utils import gen_batches
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from knnbook.estimators.distinct import run_numbers
from knnbook.estimators.parameters import Checked

TIED = 2.5e-10  # shares this close differ only by the rounding of their weights
MOST_SHARES = 2**18  # queries × classes that are counted at a time, where only winners are wanted


class Tally(NamedTuple):
    """The result of a vote for each query. With no voters, every share is 0."""

    shares: np.ndarray  # queries × classes
    winners: np.ndarray  # class numbers

    def fill_empty(self, other: "Tally") -> None:
        """Take the rows of ``other``, in order, for the queries that had no voters."""
        empty = self.empty()
        self.shares[empty], self.winners[empty] = other

    def empty(self) -> np.ndarray:
        return self.shares.sum(axis=1) == 0

    def probabilities(self) -> np.ndarray:
        """The shares, but that a winner which ``argmax`` would miss is raised by the last bit."""
        shares = self.shares.copy()
        missed = np.flatnonzero(shares.argmax(axis=1) != self.winners)
        shares[missed, self.winners[missed]] = np.nextafter(shares[missed].max(axis=1), 1)
        return shares


def vote(ballots: sparse.csr_array, distances: np.ndarray, y: np.ndarray, n_classes: int) -> Tally:
    """Count the weights in each row of ``ballots`` (queries × training rows) by class.

    ``distances`` runs beside ``ballots.data``. Of classes that tie, the one with the nearest voter
    wins.
    """
    n_queries = ballots.shape[0]
    query = np.repeat(np.arange(n_queries), np.diff(ballots.indptr))
    label = y[ballots.indices]
    totals = np.bincount(label * n_queries + query, ballots.data, n_queries * n_classes)
    totals = totals.reshape(n_classes, n_queries).T  # NumPy is slow to reduce many short rows
    sums = totals.sum(axis=1, keepdims=True)
    shares = totals / np.where(sums > 0, sums, 1)
    winners = shares.argmax(axis=1)
    leading = (shares > 0) & (shares >= shares.max(axis=1, keepdims=True) - TIED)
    if leading.sum(axis=1).max(initial=0) <= 1:
        return Tally(shares, winners)
    # Of the ballots for tied classes, take each query's nearest, and then its earliest row.
    tied = np.flatnonzero((leading.sum(axis=1) > 1)[query] & leading[query, label])
    tied = tied[np.lexsort((ballots.indices[tied], distances[tied], query[tied]))]
    nearest = tied[np.unique(query[tied], return_index=True)[1]]
    winners[query[nearest]] = label[nearest]
    return Tally(shares, winners)


def vote_neighbours(
    distances: np.ndarray,
    indices: np.ndarray,
    y: np.ndarray,
    n_classes: int,
    weights: np.ndarray | None = None,
) -> Tally:
    """``vote`` for the same number of neighbours in each row; one vote each by default."""
    n_queries, k = indices.shape
    data = np.ones(indices.size) if weights is None else weights.ravel()
    starts = np.arange(n_queries + 1) * k
    ballots = sparse.csr_array((data, indices.ravel(), starts), shape=(n_queries, len(y)))
    return vote(ballots, distances.ravel(), y, n_classes)


def batches(n_queries: int, n_classes: int) -> Iterator[slice]:
    """Slices of the queries, each so short that its ``Tally`` takes little memory."""
    return gen_batches(n_queries, MOST_SHARES // n_classes + 1)


def _interleave(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Reorder each run of equal rows so that any first few have the classes in proportion."""
    run = run_numbers(X)
    _, first, group, size = np.unique(
        run * len(y) + y, return_index=True, return_inverse=True, return_counts=True
    )
    return np.lexsort(((np.arange(len(y)) - first[group] + 0.5) / size[group], run))


class VotingClassifier(ClassifierMixin, Checked):
    """A classifier in which training rows vote. Subclasses give ``_fit`` and ``_tally``.

    The rows are kept sorted by their features, first column first. Of rows at the same distance
    the earlier counts as nearer, so their given order never matters.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Store the training rows."""
        self._check_parameters()
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        rows = self._points(rows)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        order = np.lexsort((codes, *rows.T[::-1]))
        self._X = np.ascontiguousarray(rows[order])
        self._order = order[_interleave(self._X, codes[order])]
        self._y = codes[self._order]
        self._fit()
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Each class's share of the vote."""
        return self._tally(self._queries(X)).probabilities()

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class with the largest share; in a tie, the one with the nearest voter."""
        Q = self._queries(X)
        winners = [self._tally(Q[b]).winners for b in batches(len(Q), len(self.classes_))]
        return self.classes_[np.concatenate(winners)]

    def _queries(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self._points(validate_data(self, X, dtype=np.float64, order="C", reset=False))

    def _points(self, rows: np.ndarray) -> np.ndarray:
        """The rows, in a form whose Euclidean distances are those of the classifier's metric."""
        return rows

    def _fit(self) -> None:
        raise NotImplementedError

    def _tally(self, Q: np.ndarray) -> Tally:
        raise NotImplementedError
