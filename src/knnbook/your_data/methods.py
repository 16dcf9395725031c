"""The classifiers that are compared. Each learns from some rows, and answers for others."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from knnbook.datasets.readers.table import folded
from knnbook.estimators.aaknn.classifier import AAKNNClassifier
from knnbook.estimators.simplex_knn.classifier import SimplexKNNClassifier
from knnbook.estimators.simplex_knn.tuned_knn import TunedKNN
from knnbook.estimators.text.classifier import ProgressiveTextClassifier
from knnbook.estimators.threads import n_threads

TREE_ROWS = 10_000  # a tree learns from a sample of no more, which bounds its time
TREE_VALUES = 1_000_000  # rows times classes, which bounds its memory
TERMS = 100_000  # characters and pairs: an SVM holds a weight for each of them and each class

# From training rows, their classes by number, and queries, to a `prediction` for each query.
Method = Callable[[pd.DataFrame, np.ndarray, pd.DataFrame], pd.DataFrame]


def for_tables(seed: int, balanced: bool) -> dict[str, Method]:
    weights = "balanced" if balanced else None
    return {
        "Tuned KNN": partial(_vote, TunedKNN(class_weight=weights), False),
        "Simplex KNN": partial(_vote, SimplexKNNClassifier(class_weight=weights), False),
        "AAKNN": partial(_vote, AAKNNClassifier(random_state=seed), balanced),
        "Random forest": partial(_forest, seed, balanced),
    }


def _vote(model: Any, weigh: bool, X: pd.DataFrame, y: np.ndarray, Q: pd.DataFrame) -> pd.DataFrame:
    """With ``weigh``, each class's votes are divided by its size."""
    model = clone(model).fit(X, y)
    shares = model.predict_proba(Q)
    if weigh:
        shares = shares / np.bincount(y)[model.classes_]
    columns = {
        "prediction": model.classes_[shares.argmax(axis=1)],
        "vote_share": shares.max(axis=1) / shares.sum(axis=1),
    }
    return pd.DataFrame(columns, Q.index)


def _forest(
    seed: int, balanced: bool, X: pd.DataFrame, y: np.ndarray, Q: pd.DataFrame
) -> pd.DataFrame:
    rows = min(len(y), TREE_ROWS, TREE_VALUES // len(np.unique(y)))
    forest = RandomForestClassifier(max_samples=rows, n_jobs=n_threads(), random_state=seed)
    return _vote(forest, balanced, X, y, Q)


def for_texts(texts: pd.Series, seed: int, balanced: bool) -> dict[str, Method]:
    """``texts`` holds each document whole, under the index of the rows that a method is given."""
    svm = LinearSVC(class_weight="balanced" if balanced else None, random_state=seed)
    cascade = partial(ProgressiveTextClassifier, random_state=seed)
    return {
        "KNN": partial(_decide, cascade(rule="full")),
        "Linear SVM": partial(_decide, cascade(rule="full", estimator=svm)),
        "Character SVM": _by_characters(texts, svm),
        "MDP-3WD": partial(_decide, cascade()),
        "SVM cascade": partial(_decide, cascade(estimator=svm)),
    }


def _decide(model: Any, X: pd.DataFrame, y: np.ndarray, Q: pd.DataFrame) -> pd.DataFrame:
    return clone(model).fit(X, y).decide(Q).rename(columns={"label": "prediction"})


def _by_characters(texts: pd.Series, svm: LinearSVC) -> Method:
    """An SVM on characters and their pairs. They are counted once, and weighted for each fold."""
    counter = CountVectorizer(
        analyzer="char", ngram_range=(1, 2), preprocessor=folded, dtype=np.float32
    )
    counts = counter.fit_transform(texts)

    def answers(X: pd.DataFrame, y: np.ndarray, Q: pd.DataFrame) -> pd.DataFrame:
        seen, asked = (counts[texts.index.get_indexer(rows.index)] for rows in (X, Q))
        holders = seen.getnnz(axis=0)
        commonest = np.argsort(-holders, kind="stable")[: min(TERMS, np.count_nonzero(holders))]
        seen, asked = seen[:, np.sort(commonest)], asked[:, np.sort(commonest)]
        found = pd.DataFrame({"prediction": np.bincount(y).argmax(), "stage": "full"}, Q.index)
        found["membership"], found["characters_read"] = 0.0, Q.map(len).sum(axis=1)
        known = asked.getnnz(axis=1) > 0
        if known.any() and np.ptp(y):
            model = make_pipeline(TfidfTransformer(sublinear_tf=True), clone(svm)).fit(seen, y)
            scores = model.decision_function(asked[known])
            scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
            second, best = np.sort(scores, axis=1)[:, -2:].T
            found.loc[known, "prediction"] = model.classes_[scores.argmax(axis=1)]
            found.loc[known, "membership"] = np.tanh(best - second)
        return found

    return answers
