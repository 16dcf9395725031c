"""AAKNN's vote under every reading, some of which the library's classifier does not offer."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from knnbook.aaknn.baselines import KNN
from knnbook.aaknn.protocol import Reading, kept_rows
from knnbook.core.splits import Split
from knnbook.estimators.aaknn.filter import Balls
from knnbook.estimators.aaknn.solver import Codes, solve
from knnbook.estimators.vote import vote

ROUNDING = 1e-12  # products this close are equal but for the order of their sums


class Answers(NamedTuple):
    """For each query."""

    shares: np.ndarray  # of the vote, by class
    coded: np.ndarray  # whether its code gave it any voters
    weights: np.ndarray  # how many of its weights are not zero


class FilteredQueries:
    """The queries of one split, filtered once and then answered at any λ."""

    def __init__(self, split: Split, reading: Reading, seed: int) -> None:
        self.split, self.reading = split, reading
        kept = kept_rows(split, reading, seed)
        self.kept = kept.toarray()
        self.balls = Balls.listing(np.split(kept.indices.astype(np.intp), kept.indptr[1:-1]))
        self.distances = cdist(split.Q, split.X, "sqeuclidean")
        self.fallback = self._fallback()

    def answer(self, lambda1: float, lambda2: float) -> Answers:
        X, Q = self.split.X, self.split.Q
        codes = solve(X, Q, self.balls, lambda1, lambda2, self.reading.kernel_width)
        shares = self._shares(*self._ballots(codes))
        coded = shares.sum(axis=1) > 0
        weights = np.bincount(codes.queries, codes.weights != 0, len(Q))
        return Answers(np.where(coded[:, None], shares, self.fallback), coded, weights)

    def _ballots(self, codes: Codes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The query, the training row and the size of each vote."""
        votes = np.ones(len(codes.rows))
        if self.reading.voters == "weighted":
            # Copies of a row may differ in class. They share the weight that one of them took.
            keys = codes.queries * len(self.split.X) + self._originals[codes.rows]
            _, group, copies = np.unique(keys, return_inverse=True, return_counts=True)
            votes = (np.bincount(group, np.abs(codes.weights)) / copies)[group]
        if self.reading.voters == "positive":
            votes *= codes.signs > 0
        if self.reading.ties == "vertex":
            votes *= codes.weights != 0
        queries, rows = codes.queries[votes > 0], codes.rows[votes > 0]
        if self.reading.voters == "nearest":
            places = np.arange(len(queries)) - np.searchsorted(queries, queries)
            rows = self._nearest_first[queries, places]
        return queries, rows, votes[votes > 0]

    @cached_property
    def _originals(self) -> np.ndarray:
        return np.unique(self.split.X, axis=0, return_inverse=True)[1]

    @cached_property
    def _nearest_first(self) -> np.ndarray:
        return np.where(self.kept, self.distances, np.inf).argsort(axis=1, kind="stable")

    def _fallback(self) -> np.ndarray:
        """The shares that stand in for an empty code."""
        _, X, y, Q, _ = self.split
        if self.reading.empty == "knn":
            return KNN(self.reading.n_neighbors).fit(X, y).predict_proba(Q)
        if self.reading.empty == "majority":
            return np.bincount(y) / len(y)
        # Near w = 0, a step of Algorithm 1 multiplies wᵢ by 2|xᵢ·y| / λ₁. So the weights of the
        # rows with the largest product outlast all the others.
        products = np.where(self.kept, np.abs(Q @ X.T), -1)
        queries, rows = np.nonzero(products >= products.max(axis=1, keepdims=True) * (1 - ROUNDING))
        return self._shares(queries, rows, np.ones(len(rows)))

    def _shares(self, queries: np.ndarray, rows: np.ndarray, votes: np.ndarray) -> np.ndarray:
        starts = np.searchsorted(queries, np.arange(len(self.kept) + 1))
        ballots, y = sparse.csr_array((votes, rows, starts), self.kept.shape), self.split.y
        return vote(ballots, self.distances[queries, rows], y, y.max() + 1).probabilities()
