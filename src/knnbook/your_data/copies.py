"""Which rows must share a fold, so that none is tested on a copy of itself."""

from typing import NamedTuple
from unicodedata import category

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from knnbook.datasets.readers.columns import MOST_LEVELS
from knnbook.estimators.distinct import distinct_rows
from knnbook.estimators.text.characters import signs
from knnbook.estimators.text.segment import count_words

FOLDS = 5  # the usual number: each model is fitted on four fifths of the rows
CHANCE = 0.15  # shuffled rows may differ in this share more ways, by chance or by related columns
CROWDED = 5  # rows for each combination of values, at which few new rows have a new one


class Groups(NamedTuple):
    groups: np.ndarray  # for each labelled row, a number that it shares with its copies
    remark: str


def of_rows(X: pd.DataFrame, y: np.ndarray) -> Groups:
    """Rows with the same features are copies, unless so few values are bound to repeat."""
    codes = np.column_stack([pd.factorize(column)[0] for _, column in X.items()])
    rows = distinct_rows(codes)
    repeats = len(X) - len(rows.first)
    if (
        repeats
        and (X.select_dtypes("number").nunique() <= MOST_LEVELS).all()
        and _natural(codes, y)
    ):
        remark = (
            f"{repeats:,} of the {len(X):,} labelled rows repeat an earlier one. That is to be "
            "expected of columns with so few values, so each counts as a case of its own."
        )
        return Groups(np.arange(len(X)), remark)
    return grouped(rows.first[rows.place], "rows")


def _natural(codes: np.ndarray, y: np.ndarray) -> bool:
    """Whether rows repeat about as often once each column is shuffled within each class."""
    rows, rng = np.column_stack([codes, y]), np.random.default_rng(0)
    shuffled = np.vstack([rng.permuted(rows[y == label], axis=0) for label in np.unique(y)])
    ways, by_chance = (len(distinct_rows(each).first) for each in (rows, shuffled))
    return by_chance - ways <= CHANCE * min(ways, len(y) - ways) or CROWDED * by_chance <= len(y)


def words_of(texts: pd.Series) -> csr_array:
    """Each text's words as the text classifier counts them, but without any punctuation."""
    marks = {ord(sign): " " for sign in signs() if category(sign).startswith("P")}
    return count_words([text.translate(marks) for text in texts])


def same_words(words: csr_array) -> np.ndarray:
    """For each text, a number that it shares with those that have the same words as often."""
    rows = map(slice, words.indptr[:-1], words.indptr[1:])
    keys = [words.indices[row].tobytes() + words.data[row].tobytes() for row in rows]
    return pd.factorize(np.array(keys, object))[0]


def grouped(groups: np.ndarray, what: str) -> Groups:
    """Equal rows that would overfill a fold are a common case, and are not held together."""
    common = np.bincount(groups)[groups] > len(groups) / FOLDS
    groups = np.where(common, groups.max() + 1 + np.arange(len(groups)), groups)
    remarks = []
    if repeats := len(groups) - len(np.unique(groups)):
        remarks.append(
            f"{repeats:,} of the {len(groups):,} labelled {what} are copies of an earlier one, "
            f"which leaves {len(groups) - repeats:,} distinct. Copies share a fold, so the scores "
            f"are for new {what}."
        )
    if common.any():
        remarks.append(
            f"{common.sum():,} {what} repeat too often to fit in one fold, so each counts as a "
            "case of its own."
        )
    return Groups(groups, " ".join(remarks))


def folds(y: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Deal each class's groups into the folds in turn. Classes of any size are allowed."""
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    order = rng.permutation(len(first))
    order = order[np.argsort(y[first][order], kind="stable")]
    return (order.argsort() % FOLDS)[group]
