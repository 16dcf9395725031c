"""Progressive text classification by three-way decisions (Ma, Huang and Jiang 2023)."""

from collections import Counter
from numbers import Integral, Real
from time import perf_counter
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin, _fit_context, clone
from sklearn.utils import Tags, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils._param_validation import HasMethods, Interval, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from knnbook.mdp3wd.neighbours import NeighbourVote
from knnbook.mdp3wd.records import STAGES, as_records, read
from knnbook.mdp3wd.segment import SEGMENTERS, count_words
from knnbook.mdp3wd.stage import EstimatorJudge, Stage
from knnbook.mdp3wd.thresholds import FULL, cheapest, mean_value, next_stage, pedrycz
from knnbook.mdp3wd.weights import TermWeights

MOST_HELD_OUT = 10_000


def read_all(X: Any, segmenter: str = "compiled") -> tuple[list[csr_array], np.ndarray]:
    """For each stage, the word counts and the length of all that has been read by its end."""
    records, lengths = as_records(X), []
    counts: list[csr_array] = []
    for stage in range(len(STAGES)):
        texts, added = read(records, stage)
        new = count_words(texts, segmenter)
        counts.append(counts[-1] + new if counts else new)
        lengths.append(added)
    return counts, np.cumsum(lengths, axis=0)


class ProgressiveTextClassifier(ClassifierMixin, BaseEstimator):
    """Classify Chinese or English documents, reading each no further than is needed.

    The stages read the title; then also the abstract and keywords; then everything. At each, the
    membership of a class is its share of the summed cosine of the nearest training documents.
    A best membership of at least alpha is accepted, one of at most beta goes straight to the
    full text, and any other goes on by one stage.

    ``X`` is a table with any of the columns title, abstract, keywords and body, or a list of
    texts. A paragraph of the body stands in for a missing title or abstract.

    Parameters
    ----------
    n_neighbors : int, optional
        By default 10, or the root of the number of training documents if that is less.
    alpha, beta : float, optional
        Fixed thresholds. Without ``alpha``, ``rule`` chooses it. Without ``beta``, only a
        membership of 0 goes straight to the full text.
    rule : {"tolerance", "pedrycz", "mean"}
        How to choose each stage's thresholds on held-out training documents: to read least
        within ``tolerance``, or by one of two rules for shadowed sets, which also set beta.
    tolerance : float
        The held-out accuracy that may be given up, against reading everything or against the
        best thresholds if those do better. 0.005 is half a point.
    estimator : classifier, optional
        Cloned for each stage, in place of the neighbours. The membership is then its largest
        probability, or tanh of the lead of its best score.
    membership : {"similarity", "vote"}
        Whether neighbours count by their cosine or equally.
    max_features : int or None
        How many terms the full-text stage keeps, by chi-squared.
    sublinear_tf : bool
        Whether a term's count c is replaced by 1 + ln c.
    segmenter : {"compiled", "rjieba", "jieba"}
        Three implementations of one segmentation, fastest first.
    random_state : int, RandomState or None
        Draws the held-out documents (at most 10,000) and their folds, and seeds an unseeded
        ``estimator``.

    Attributes
    ----------
    classes_ : ndarray
    thresholds_ : ndarray of shape (2, 2)
        (alpha, beta) at the title and at the summary. A stage with infinite ones is skipped.
    stages_ : list of Stage
    """

    _parameter_constraints: dict = {
        "n_neighbors": [Interval(Integral, 1, None, closed="left"), None],
        "alpha": [Interval(Real, 0, 1, closed="right"), None],
        "beta": [Interval(Real, 0, 1, closed="left"), None],
        "rule": [StrOptions({"tolerance", "pedrycz", "mean"})],
        "tolerance": [Interval(Real, 0, 1, closed="both")],
        "estimator": [HasMethods(["fit", "predict"]), None],
        "membership": [StrOptions({"similarity", "vote"})],
        "max_features": [Interval(Integral, 1, None, closed="left"), None],
        "sublinear_tf": ["boolean"],
        "segmenter": [StrOptions(set(SEGMENTERS))],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_neighbors: int | None = None,
        *,
        alpha: float | None = None,
        beta: float | None = None,
        rule: str = "tolerance",
        tolerance: float = 0.005,
        estimator: BaseEstimator | None = None,
        membership: str = "similarity",
        max_features: int | None = 20_000,
        sublinear_tf: bool = True,
        segmenter: str = "compiled",
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.alpha = alpha
        self.beta = beta
        self.rule = rule
        self.tolerance = tolerance
        self.estimator = estimator
        self.membership = membership
        self.max_features = max_features
        self.sublinear_tf = sublinear_tf
        self.segmenter = segmenter
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags

    @_fit_context(prefer_skip_nested_validation=False)
    def fit(self, X: Any, y: Any) -> Self:
        """Read every document whole, fit the three stages, and choose the thresholds."""
        if self.alpha is not None and (self.beta or 0) >= self.alpha:
            raise ValueError(f"beta must be below alpha={self.alpha}, got beta={self.beta}.")
        if self.rule != "tolerance" and (self.alpha, self.beta) != (None, None):
            raise ValueError(
                f"rule={self.rule!r} chooses alpha and beta, so they must be None, "
                f"got alpha={self.alpha} and beta={self.beta}."
            )
        return self.fit_counts(*read_all(X, self.segmenter), y)

    def fit_counts(self, counts: list[csr_array], lengths: np.ndarray, y: Any) -> Self:
        """Fit on the output of ``read_all``, so that many models can share one segmentation."""
        missing = pd.isna(np.asarray(y, dtype=object)).sum()
        y = column_or_1d(y, warn=True)
        check_consistent_length(lengths[0], y)
        if len(y) < 2 or missing:
            raise ValueError(
                f"y must label two or more documents, with no label missing, got {len(y)} "
                f"documents and {missing} missing labels."
            )
        check_classification_targets(y)
        self.classes_, y = np.unique(y, return_inverse=True)
        self.stages_ = [self._stage(s, len(y)).fit(counts[s], y) for s in range(len(STAGES))]
        if not len(self.stages_[FULL].weights.terms):
            raise ValueError("X has no usable term: only stop words, punctuation or nothing.")
        self.thresholds_ = self._thresholds(counts, lengths, y)
        return self

    def _stage(self, stage: int, n: int) -> Stage:
        weights = TermWeights(self.max_features if stage == FULL else None, self.sublinear_tf)
        if self.estimator is not None:
            estimator = clone(self.estimator)
            parameters = estimator.get_params().items()
            unseeded = [
                n for n, value in parameters if n.endswith("random_state") and value is None
            ]
            estimator.set_params(**dict.fromkeys(unseeded, self.random_state))
            return Stage(weights, EstimatorJudge(estimator))
        k = self.n_neighbors or min(10, int(n**0.5))
        if k >= n:
            raise ValueError(f"n_neighbors must be below the {n} training documents, got {k}.")
        return Stage(weights, NeighbourVote(k, by_count=self.membership == "vote"))

    def _thresholds(
        self, counts: list[csr_array], lengths: np.ndarray, y: np.ndarray
    ) -> np.ndarray:
        if self.alpha is not None:
            return np.array([(self.alpha, self.beta or 0)] * FULL, dtype=float)
        rows = check_random_state(self.random_state).permutation(len(y))[:MOST_HELD_OUT]
        held_out = (s.held_out(c, y, rows) for s, c in zip(self.stages_, counts, strict=True))
        if self.rule != "tolerance":
            rule = pedrycz if self.rule == "pedrycz" else mean_value
            return np.array([rule(next(held_out).membership) for _ in range(FULL)])
        labels, memberships, _ = map(np.array, zip(*held_out, strict=True))
        right = labels == y[rows]
        return cheapest(memberships, right, lengths[:, rows], self.tolerance, self.beta or 0)

    def cascade(self, X: Any, cost: Counter | None = None) -> tuple[np.ndarray, ...]:
        """The columns of ``decide`` as arrays, with classes and stages by number.

        ``cost`` is given the seconds of segmentation and the number of similarities computed.
        """
        check_is_fitted(self)
        records, cost = as_records(X), Counter() if cost is None else cost
        label, stage, characters = np.zeros((3, len(records)), int)
        membership, rows = np.zeros(len(records)), np.arange(len(records))
        counts: Any = None
        for s, model in enumerate(self.stages_):
            start = perf_counter()
            texts, lengths = read([records[row] for row in rows], s)
            new = count_words(texts, self.segmenter)
            counts = counts + new if s else new
            cost["segmentation"] += perf_counter() - start  # type: ignore[assignment]
            characters[rows] += lengths
            due = stage[rows] == s  # NEG titles pass the summary by
            here = rows[due]
            if s == FULL or np.isfinite(self.thresholds_[s, 0]):
                label[here], membership[here], computed = model.judge(_rows(counts, due))
                cost["similarities"] += computed
            if s < FULL:
                stage[here] = next_stage(s, membership[here], *self.thresholds_[s])
            going_on = stage[rows] > s
            if not going_on.any():
                break
            rows, counts = rows[going_on], _rows(counts, going_on)
        return label, stage, membership, characters

    def predict(self, X: Any) -> np.ndarray:
        """The class given at the stage where each document's reading stops."""
        label = self.cascade(X)[0]
        return self.classes_[label]

    def decide(self, X: Any) -> pd.DataFrame:
        """Each document's ``label``, last ``stage``, ``membership`` and ``characters_read``."""
        label, stage, membership, characters = self.cascade(X)
        columns = {
            "label": self.classes_[label],
            "stage": np.array(STAGES)[stage],
            "membership": membership,
            "characters_read": characters,
        }
        return pd.DataFrame(columns, X.index if isinstance(X, pd.DataFrame | pd.Series) else None)


def _rows(counts: csr_array, chosen: np.ndarray) -> csr_array:
    return counts if chosen.all() else counts[chosen]
