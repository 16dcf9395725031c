"""One stage of the cascade: term weights, and a judge that names a class and its membership."""

from copy import deepcopy
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyClassifier
from sklearn.utils import gen_batches, get_tags

from knnbook.estimators.text.index import Judgement, NeighbourVote, precedence
from knnbook.estimators.text.weights import TermWeights

FOLDS = 5  # scikit-learn's usual number
BATCH = 1000  # documents judged at a time, because some classifiers need them dense


class EstimatorJudge:
    """Any scikit-learn classifier as a judge.

    The membership is its largest probability or, if it gives none, tanh of the lead of its best
    score over the second. A classifier with neither is always certain. It is given the labels in
    ``classes``, not their numbers, because its parameters may name them.
    """

    def __init__(self, estimator: BaseEstimator, classes: np.ndarray) -> None:
        self.estimator, self.classes = estimator, classes

    def _input(self, vectors: csr_array) -> Any:
        return vectors if get_tags(self.model).input_tags.sparse else vectors.toarray()

    def fit(self, vectors: csr_array, y: np.ndarray) -> Self:
        self.model = clone(self.estimator) if len(set(y)) > 1 else DummyClassifier()
        self.model.fit(self._input(vectors), self.classes[y])
        return self

    def _scores(self, X: Any) -> np.ndarray:
        scores = self.model.decision_function(X)
        return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores

    def _judge(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        if hasattr(self.model, "predict_proba"):
            shares = self.model.predict_proba(X)
            return self.model.classes_[shares.argmax(axis=1)], shares.max(axis=1)
        if not hasattr(self.model, "decision_function"):
            return self.model.predict(X), np.ones(X.shape[0])
        second, best = np.sort(self._scores(X), axis=1)[:, -2:].T
        return self.model.predict(X), np.tanh(best - second)

    def judge(self, vectors: csr_array) -> Judgement:
        parts = [self._judge(self._input(vectors[b])) for b in gen_batches(vectors.shape[0], BATCH)]
        labels, memberships = map(np.concatenate, zip(*parts, strict=True))
        return Judgement(self.classes.searchsorted(labels), memberships.astype(float))

    def shares(self, vectors: csr_array) -> np.ndarray:
        X = self._input(vectors)
        if hasattr(self.model, "predict_proba"):
            return self.model.predict_proba(X)
        if hasattr(self.model, "decision_function"):
            return softmax(self._scores(X), axis=1)
        return self.model.predict(X)[:, None] == self.model.classes_


class Stage:
    """Classifies word counts. A document with no known term gets the commonest class and 0."""

    def __init__(self, weights: TermWeights, model: Any) -> None:
        self.weights, self.model = weights, model

    def fit(self, counts: csr_array, y: np.ndarray) -> Self:
        self.weights.fit(counts, y)
        return self.fit_model(counts, y)

    def fit_model(self, counts: csr_array, y: np.ndarray) -> Self:
        """Fit the model alone, on weights that are fitted already."""
        self.commonest, self.prior = precedence(counts, y)[0], np.bincount(y) / len(y)
        if len(self.weights.terms):
            self.model.fit(self.weights.transform(counts), y)
        return self

    def judge(self, counts: csr_array, *groups_left_out: np.ndarray) -> Judgement:
        vectors = self.weights.transform(counts)
        known = np.diff(vectors.indptr) > 0
        if not vectors.nnz:
            return Judgement(np.full(len(known), self.commonest), np.zeros(len(known)))
        label, membership = self.model.judge(vectors, *groups_left_out)
        membership = membership * known
        return Judgement(np.where(membership > 0, label, self.commonest), membership)

    def shares(self, counts: csr_array) -> np.ndarray:
        """Documents x classes. With no known term, they are the classes' shares in training."""
        vectors, shares = self.weights.transform(counts), np.tile(self.prior, (counts.shape[0], 1))
        known = np.flatnonzero(np.diff(vectors.indptr))
        for start in range(0, len(known), BATCH):
            rows = known[start : start + BATCH]
            shares[rows] = self.model.shares(vectors[rows])
        return shares

    def held_out(
        self, counts: csr_array, y: np.ndarray, rows: np.ndarray, groups: np.ndarray
    ) -> Judgement:
        """Judge some of the training rows, given in random order, each as if its group were new.

        Neighbours leave each group out in turn. Any other model is refitted on five folds, each
        time with every class, which its parameters may name. A class that lies wholly in one fold
        therefore stays in, and its rows get a membership of 0.
        """
        if isinstance(self.model, NeighbourVote):
            return self.judge(counts[rows], groups, groups[rows])
        label, membership = np.zeros(len(rows), int), np.zeros(len(rows))
        by_class = np.argsort(np.argsort(precedence(counts, y))[y[rows]], kind="stable")
        for fold in (by_class[i::FOLDS] for i in range(min(FOLDS, len(rows)))):
            rest = ~np.isin(groups, groups[rows[fold]])
            rest |= ~np.isin(y, y[rest])
            new = fold[~rest[rows[fold]]]
            stage = deepcopy(self).fit(counts[rest], y[rest])
            label[new], membership[new] = stage.judge(counts[rows[new]])
        return Judgement(label, membership)
