"""Progressive text classification by three-way decisions (Ma, Huang and Jiang 2023)."""

import warnings
from collections.abc import Collection
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from knnbook.estimators.parameters import (
    COUNT,
    Checked,
    HasMethods,
    Range,
    StrOptions,
)
from knnbook.estimators.text.index import Judgement, NeighbourVote, Queries, precedence
from knnbook.estimators.text.records import (
    FIELDS,
    STAGES,
    as_records,
    as_table,
    field_of,
    read,
    unread_columns,
)
from knnbook.estimators.text.segment import SEGMENTERS, count_words
from knnbook.estimators.text.stage import EstimatorJudge, Stage
from knnbook.estimators.text.thresholds import (
    FULL,
    SKIP,
    HeldOut,
    cheapest,
    mean_value,
    next_stage,
    pedrycz,
)
from knnbook.estimators.text.weights import TermWeights
from knnbook.estimators.vote import Tally

MOST_HELD_OUT = 10_000  # enough to know an accuracy to half a point; more only slow the fit


def read_all(
    X: Any, segmenter: str = "compiled", last: int = FULL
) -> tuple[list[csr_array], np.ndarray]:
    """For each stage up to ``last``, the word counts and the length of all read by its end."""
    records, lengths = as_records(X), []
    counts: list[csr_array] = []
    for stage in range(last + 1):
        texts, added = read(records, stage)
        new = count_words(texts, segmenter)
        counts.append(counts[-1] + new if counts else new)
        lengths.append(added)
    return counts, np.cumsum(lengths, axis=0)


def _content_keys(counts: csr_array) -> np.ndarray:
    """A hash of each row's words and their counts."""
    terms = counts.indices.astype(np.uint64) * counts.data.astype(np.uint64)
    sums = np.append(np.uint64(0), terms.cumsum())  # these wrap around, as a hash may
    return np.diff(sums[counts.indptr])


class ProgressiveTextClassifier(ClassifierMixin, Checked):
    """Classify Chinese or English documents, reading each no further than is needed.

    The stages read the title; then also the abstract and keywords; then everything. At each, the
    membership of a class is its share of the summed cosine of the nearest training documents.
    A best membership of at least alpha is accepted, one of at most beta goes straight to the
    full text, and any other goes on by one stage.

    ``X`` is a pandas or polars table with any of the columns title, abstract, keywords and body,
    or a list of texts. A column may also have one of the names that the ``your_data`` notebooks
    know, such as text or 正文, in any case. A warning names any other column of text, and any
    fitted column that is missing later. A paragraph of the body stands in for a missing title or
    abstract.

    Parameters
    ----------
    n_neighbors : int, optional
        By default 10, or the root of the number of training documents if that is less. Documents
        that tie for the last places share them equally.
    alpha, beta : float, optional
        Fixed thresholds. Without ``alpha``, ``rule`` chooses it. Without ``beta``, only a
        membership of 0 goes straight to the full text.
    rule : {"tolerance", "pedrycz", "mean", "full"}
        How to choose each stage's thresholds on held-out training documents: to read least
        within ``tolerance``, or by one of two rules for shadowed sets, which also set beta.
        "full" accepts nothing early, so every document is read to its end.
    tolerance : float
        The held-out accuracy that may be given up, against reading everything or against the
        best thresholds if those do better. 0.005 is half a point.
    estimator : classifier, optional
        Cloned for each stage, in place of the neighbours. The membership is then its largest
        probability, or tanh of the lead of its best score.
    membership : {"similarity", "vote"}
        Whether neighbours count by their cosine or equally.
    stop_words : "auto", list or set of str, or None
        Words to leave out. "auto" uses no list. It drops only words that are common throughout a
        large corpus of long documents and weigh next to nothing in them, and none if there is an
        ``estimator``. A list is folded as the text is; an entry of several words, such as "don't",
        never matches. None keeps every word.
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
    feature_names_in_ : ndarray
        The fitted table's columns, if their names are strings.
    thresholds_ : ndarray of shape (2, 2)
        (alpha, beta) at the title and at the summary. A stage with infinite ones is skipped.
    stages_ : list of Stage
    order_ : ndarray
        The training rows, in the order in which the stages hold them.
    """

    _allowed_values = {
        "n_neighbors": [COUNT, None],
        "alpha": [Range(Real, 0, 1, closed="right"), None],
        "beta": [Range(Real, 0, 1, closed="left"), None],
        "rule": [StrOptions({"tolerance", "pedrycz", "mean", "full"})],
        "tolerance": [Range(Real, 0, 1, closed="both")],
        "estimator": [HasMethods(["fit", "predict"]), None],
        "membership": [StrOptions({"similarity", "vote"})],
        "stop_words": [StrOptions({"auto"}), list, tuple, set, frozenset, np.ndarray, None],
        "max_features": [COUNT, None],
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
        stop_words: str | Collection[str] | None = "auto",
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
        self.stop_words = stop_words
        self.max_features = max_features
        self.sublinear_tf = sublinear_tf
        self.segmenter = segmenter
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Read every document whole, fit the three stages, and choose the thresholds."""
        self._check_parameters()
        if self.alpha is not None and (self.beta or 0) >= self.alpha:
            raise ValueError(f"beta must be below alpha={self.alpha}, got beta={self.beta}.")
        if self.rule != "tolerance" and (self.alpha, self.beta) != (None, None):
            raise ValueError(
                f"rule={self.rule!r} chooses alpha and beta, so they must be None, "
                f"got alpha={self.alpha} and beta={self.beta}."
            )
        if self.stop_words is not None and not all(isinstance(w, str) for w in self.stop_words):
            raise ValueError(f"stop_words must hold only strings, got {self.stop_words!r:.80}.")
        table = as_table(X)
        self.fit_counts(*read_all(table, self.segmenter), y)
        self._report_columns(table)
        self._columns = list(table.columns)
        return self

    @property
    def feature_names_in_(self) -> np.ndarray:
        if {type(name) for name in self._columns} != {str}:
            raise AttributeError("feature_names_in_ needs a fitted table with named columns.")
        return np.array(self._columns, dtype=object)

    def _report_columns(self, table: pd.DataFrame, stacklevel: int = 4) -> None:
        """Warn of fitted fields that the table lacks, and of new text that no stage reads."""
        if list(table.columns) == [0]:  # bare texts are whole documents
            return
        given = {None, *map(field_of, table.columns)}
        if missing := [name for name in self._columns if field_of(name) not in given]:
            message = f"X lacks the fitted columns {missing}, so they count as empty."
            warnings.warn(message, stacklevel=stacklevel)
        new = table.loc[:, ~table.columns.isin(self._columns)]
        if unread := unread_columns(new, self.classes_):
            message = f"The text in {unread} is not read. Drop it, or name it one of {FIELDS}."
            warnings.warn(message, stacklevel=stacklevel)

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
        self._columns = []
        # In an order that comes from their content, the rows give one model however they came.
        ranks = np.argsort(precedence(counts[FULL], y))[y]
        self.order_ = np.lexsort((ranks, *map(_content_keys, counts)))
        counts, lengths, y = (
            [c[self.order_] for c in counts],
            lengths[:, self.order_],
            y[self.order_],
        )
        self.stages_ = [self._stage(s, len(y)).fit(counts[s], y) for s in range(len(STAGES))]
        if not len(self.stages_[FULL].weights.terms):
            raise ValueError("X has no usable term: only stop words, punctuation or nothing.")
        self.thresholds_ = self._thresholds(counts, lengths, y)
        return self

    def judge_counts(self, counts: list[csr_array]) -> Judgement:
        """Every stage's answer (stages x documents) on the counts of ``read_all``."""
        check_is_fitted(self)
        answers = (stage.judge(c) for stage, c in zip(self.stages_, counts, strict=True))
        return Judgement(*map(np.array, zip(*answers, strict=True)))

    def _stage(self, stage: int, n: int) -> Stage:
        max_features = self.max_features if stage == FULL else None
        stop_words = self.stop_words
        if isinstance(stop_words, str) and self.estimator is not None:
            stop_words = None  # "auto" only saves the time of a search for neighbours
        weights = TermWeights(stop_words, max_features, self.sublinear_tf)
        if self.estimator is not None:
            estimator = clone(self.estimator)
            parameters = estimator.get_params().items()
            unseeded = [
                n for n, value in parameters if n.endswith("random_state") and value is None
            ]
            estimator.set_params(**dict.fromkeys(unseeded, self.random_state))
            shapes = [n for n, _ in parameters if n.endswith("decision_function_shape")]
            estimator.set_params(**dict.fromkeys(shapes, "ovr"))  # a score by class, not by pair
            return Stage(weights, EstimatorJudge(estimator, self.classes_))
        k = self.n_neighbors or min(10, int(n**0.5))
        if k >= n:
            raise ValueError(f"n_neighbors must be below the {n} training documents, got {k}.")
        return Stage(weights, NeighbourVote(k, by_count=self.membership == "vote"))

    def _thresholds(
        self, counts: list[csr_array], lengths: np.ndarray, y: np.ndarray
    ) -> np.ndarray:
        if self.alpha is not None:
            return np.array([(self.alpha, self.beta or 0)] * FULL, dtype=float)
        if self.rule == "full":
            return np.array([SKIP] * FULL)

        def trial(rows: np.ndarray, groups: np.ndarray) -> HeldOut:
            rows = rows[:MOST_HELD_OUT]
            stages = zip(self.stages_, counts, strict=True)
            answers = (stage.held_out(c, y, rows, groups) for stage, c in stages)
            labels, memberships = map(np.array, zip(*answers, strict=True))
            return HeldOut(memberships, labels == y[rows], lengths[:, rows])

        rows = check_random_state(self.random_state).permutation(len(y))
        trials = [trial(rows, np.arange(len(y)))]
        if self.rule != "tolerance":
            rule = pedrycz if self.rule == "pedrycz" else mean_value
            return np.array([rule(m) for m in trials[0].memberships[:FULL]])
        # A document's copies make every stage look right. New text has none, so the thresholds
        # must also hold with all the copies left out.
        texts = np.unique(_content_keys(counts[FULL]), return_inverse=True)[1]
        distinct = rows[~pd.Series(texts[rows]).duplicated()]
        if 1 < len(distinct) < len(y):
            trials.append(trial(distinct, texts))
        return cheapest(trials, self.tolerance, self.beta or 0)

    def _cascade(self, X: Any, with_shares: bool = False) -> tuple[np.ndarray, ...]:
        """The columns of ``decide``, with classes and stages by number, and the classes' shares."""
        check_is_fitted(self)
        table = as_table(X)
        records = as_records(table)
        self._report_columns(table)
        label, stage, characters = np.zeros((3, len(records)), int)
        membership, rows = np.zeros(len(records)), np.arange(len(records))
        shares = np.zeros((len(records), len(self.classes_) if with_shares else 0))
        counts: Any = None
        for s, model in enumerate(self.stages_):
            texts, lengths = read([records[row] for row in rows], s)
            new = count_words(texts, self.segmenter)
            counts = counts + new if s else new
            characters[rows] += lengths
            due = stage[rows] == s  # NEG titles pass the summary by
            here = rows[due]
            if s == FULL or np.isfinite(self.thresholds_[s, 0]):
                label[here], membership[here] = model.judge(_rows(counts, due))
            if s < FULL:
                stage[here] = next_stage(s, membership[here], *self.thresholds_[s])
            going_on = stage[rows] > s
            if with_shares and not going_on.all():
                shares[rows[~going_on]] = model.shares(_rows(counts, ~going_on))
            if not going_on.any():
                break
            rows, counts = rows[going_on], _rows(counts, going_on)
        return label, stage, membership, characters, shares

    def predict(self, X: Any) -> np.ndarray:
        """The class given at the stage where each document's reading stops."""
        label = self._cascade(X)[0]
        return self.classes_[label]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's share at the stage where reading stops. The largest is ``predict``'s."""
        label, *_, shares = self._cascade(X, with_shares=True)
        # An SVC, for one, may predict a class that its scores do not put first.
        shares[np.arange(len(label)), label] = shares.max(axis=1)
        return Tally(shares / shares.sum(axis=1, keepdims=True), label).probabilities()

    def decide(self, X: Any) -> pd.DataFrame:
        """Each document's ``label``, last ``stage``, ``membership`` and ``characters_read``."""
        label, stage, membership, characters, _ = self._cascade(X)
        columns = {
            "label": self.classes_[label],
            "stage": np.array(STAGES)[stage],
            "membership": membership,
            "characters_read": characters,
        }
        return pd.DataFrame(columns, X.index if isinstance(X, pd.DataFrame | pd.Series) else None)

    def neighbors(self, X: Any, stage: str = "full") -> tuple[np.ndarray, np.ndarray]:
        """The cosines and row numbers of each document's nearest training documents at a stage.

        ``stage`` is "title", "summary" or "full". Both arrays are documents x ``n_neighbors``,
        nearest first. Rows are counted from 0, in the order given to ``fit``. If too few documents
        share a word, the places left over hold a cosine of 0 and the row -1. Of documents that
        tie for the last places, only enough are listed to fill them.
        """
        check_is_fitted(self)
        if stage not in STAGES:
            raise ValueError(f"stage must be one of {STAGES}, got {stage!r}.")
        s, table = STAGES.index(stage), as_table(X)
        weights, knn = self.stages_[s].weights, self.stages_[s].model
        if not isinstance(knn, NeighbourVote):
            raise ValueError(f"Only estimator=None has neighbours, got {self.estimator!r}.")
        self._report_columns(table, stacklevel=3)
        vectors = weights.transform(read_all(table, self.segmenter, last=s)[0][s])
        if not vectors.nnz:  # a stage with no terms has no index either
            shape = len(table), knn.n_neighbors
            return np.zeros(shape, np.float32), np.full(shape, -1)
        rows, cosines = knn.index.search(Queries(vectors), knn.n_neighbors)
        return cosines, np.where(cosines > 0, self.order_[rows], -1)


def _rows(counts: csr_array, chosen: np.ndarray) -> csr_array:
    return counts if chosen.all() else counts[chosen]
