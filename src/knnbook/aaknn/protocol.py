"""The paper's protocol: repeated 70/30 splits, random λ, and how a vote is scored."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.preprocessing import MinMaxScaler, Normalizer, StandardScaler

from knnbook.core.intervals import Interval, over_splits
from knnbook.datasets.tables import load
from knnbook.estimators.aaknn.classifier import AAKNNClassifier

SCALERS = {"min-max": MinMaxScaler, "z-score": StandardScaler, "unit length": Normalizer}
STABLE = ((1, 7), (0.01, 5))  # the ranges of λ₁ and λ₂ that §3.1 recommends
NEIGHBORS = 7  # the K that Figure 1 draws


class Split(NamedTuple):
    number: int
    X: np.ndarray
    y: np.ndarray  # classes are numbered from 0
    Q: np.ndarray
    truth: np.ndarray
    lambda1: float
    lambda2: float

    def aaknn(self, **changes: Any) -> AAKNNClassifier:
        """``paper_aaknn`` on this split, with its λ, and its number as the seed."""
        own = {"lambda1": self.lambda1, "lambda2": self.lambda2, "random_state": self.number}
        return paper_aaknn(self.X, self.y, **own | changes)


def paper_aaknn(
    X: np.ndarray, y: np.ndarray, lambda1: float, lambda2: float, **changes: Any
) -> AAKNNClassifier:
    """AAKNN fitted as we read the paper, but for ``changes``. Nothing is left to a default."""
    n = len(X)
    settings: dict[str, Any] = {
        "sigma": 1.0,
        "use_filter": True,
        "n_centers": min(int(np.ceil(4 * n**0.5)), n),
        "min_candidates": int(np.ceil(n**0.5)),
        "balls": "replace",
        "voters": "all",
        "ties": "all",
        "empty": "knn",
        "n_neighbors": min(NEIGHBORS, n),
        "random_state": 0,
    }
    return AAKNNClassifier(lambda1, lambda2, **settings | changes).fit(X, y)


def each_split(
    dataset: str,
    splits: int,
    seed: int,
    scaling: str = "min-max",
    ranges: Sequence[Sequence[float]] = STABLE,
) -> Iterator[Split]:
    """Stratified splits, scaled on the training rows, each with λ uniform in ``ranges``."""
    if splits < 1:
        raise ValueError(f"splits must be at least 1; got {splits}.")
    X, labels = load(dataset)
    y = np.unique(labels, return_inverse=True)[1]
    rng = np.random.default_rng(seed)
    splitter = StratifiedShuffleSplit(splits, test_size=0.3, random_state=seed)
    for number, (train, test) in enumerate(splitter.split(X, y)):
        scaled = SCALERS[scaling]().fit(X[train]).transform(X)
        lambda1, lambda2 = (rng.uniform(low, high) for low, high in ranges)
        yield Split(number, scaled[train], y[train], scaled[test], y[test], lambda1, lambda2)


def accuracy(shares: np.ndarray, truth: np.ndarray | np.integer) -> float:
    return float(100 * np.mean(shares.argmax(axis=1) == truth))


def _against_rest(shares: np.ndarray, truth: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The ROC corners of each class against the rest; of two classes, the rarer alone."""
    counts = np.bincount(truth)
    for label in [counts.argmin()] if len(counts) == 2 else np.flatnonzero(counts):
        level = np.unique(-shares[:, label].round(6), return_inverse=True)[1]  # undo tie-breaks
        false, true = (
            np.bincount(level, side).cumsum() for side in (truth != label, truth == label)
        )
        yield np.r_[0, false / false[-1]], np.r_[0, true / true[-1]]


def auc(shares: np.ndarray, truth: np.ndarray) -> float:
    """The area under the ROC curve of the vote shares, in percent, averaged over classes."""
    return float(100 * np.mean([np.trapezoid(y, x) for x, y in _against_rest(shares, truth)]))


def roc(shares: np.ndarray, truth: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """That curve's true positive rate at the false positive rates of ``grid``."""
    return np.mean([np.interp(grid, x, y) for x, y in _against_rest(shares, truth)], axis=0)


def best_landmarks(table: pd.DataFrame) -> pd.DataFrame:
    """Keep each set's LC-KNN with the best test accuracy, as the paper does."""
    means = table.groupby(["dataset", "method", "landmarks"])["accuracy"].mean()
    winners = means.groupby(["dataset", "method"]).idxmax().tolist()
    return table[table.set_index(means.index.names).index.isin(winners)]


def lead(table: pd.DataFrame, column: str, these: Sequence[str], those: Sequence[str]) -> Interval:
    """By how much the lowest of ``these`` methods leads the highest of ``those``, over the sets."""
    scores = table.pivot_table(column, "split", "method")
    means = scores.mean()
    return over_splits(scores[means[list(these)].idxmin()] - scores[means[list(those)].idxmax()])


def leads(
    table: pd.DataFrame, column: str, these: Sequence[str], those: Sequence[str]
) -> dict[str, Interval]:
    """``lead`` on each set."""
    sets = table.groupby("dataset", sort=False)
    return {str(name): lead(rows, column, these, those) for name, rows in sets}
