"""What a reader should know beside the advice. Each remark is Markdown, or empty if not due."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from knnbook.datasets.readers.telling import MOST_QUOTED, quoted
from knnbook.report import literal

MOST_CODES = 3  # at either end of a column, such as 97, 98 and 99 in a survey
SPARSE = 10  # a column with about so few values may have wide gaps by nature


def missed_classes(y: pd.Series, predicted: pd.Series, balanced: bool) -> str:
    """The classes of which under half were found while they were held out, the worst first."""
    tally = (predicted == y)[y != ""].groupby(y).agg(["sum", "size", "mean"]).sort_values("mean")
    missed = [
        f"{found:,} of the {rows:,} rows of {literal(quoted([str(name)]))}"
        for name, found, rows, share in tally.itertuples()
        if share < 0.5
    ]
    if not missed:
        return ""
    which = "a class" if len(missed) == 1 else f"{len(missed)} classes"
    text = f"**It misses most of {which}.** It finds {', '.join(missed[:MOST_QUOTED])}."
    if not balanced and tally["size"].max() > 2 * tally["size"].min():
        text += " If small classes matter as much as large ones, set `balanced` to True."
    return text


def extreme_values(X: pd.DataFrame) -> str:
    """Values such as -999 that recur far from the rest of their columns."""
    far = {name: _far_out(column.to_numpy()) for name, column in X.select_dtypes("number").items()}
    cells = pd.DataFrame([(n, v) for n in far for v in far[n]], columns=["column", "value"])
    counts = cells["value"].value_counts()
    return "\n\n".join(
        f"**Check the value {value:.10g}.** It lies far from all others, in {count:,} cells of "
        f"{literal(quoted(cells['column'][cells['value'] == value].unique()))}. If it stands for a "
        "missing value, empty those cells and run again: as a number, it distorts every distance."
        for value, count in counts[counts > 1].head(3).items()
    )


def _far_out(values: np.ndarray) -> np.ndarray:
    """The cells that lie farther from the rest than the rest are wide."""
    distinct = np.unique(values[~np.isnan(values)])
    for low, high in product(range(MOST_CODES, -1, -1), repeat=2):
        rest = distinct[low : max(len(distinct) - high, 0)]
        if len(rest) > 1:
            reach = (rest[-1] - rest[0]) * (1 + SPARSE / len(rest))
            first, last = rest[0] - reach, rest[-1] + reach
            if distinct.searchsorted(first) == low and (distinct > last).sum() == high:
                return values[(values < first) | (values > last)]
    return values[:0]


def unknown_words(words: csr_array, copies: np.ndarray, labelled: np.ndarray) -> str:
    """Texts with no word that a different, labelled text has. ``words`` counts each text's."""
    word = np.unique(words.indices, return_inverse=True)[1]
    text = np.repeat(copies, np.diff(words.indptr))
    row = np.repeat(np.arange(len(copies)), np.diff(words.indptr))
    taught = np.flatnonzero(labelled)[np.unique(copies[labelled], return_index=True)[1]]
    others = np.bincount(word, np.isin(row, taught))[word] - np.isin(text, copies[labelled])
    unknown = np.bincount(row, others, len(copies)) == 0
    if not unknown.any():
        return ""
    return (
        f"**{unknown.sum():,} of the {len(copies):,} texts have no known word**, "
        f"{(unknown & ~labelled).sum():,} of them without a label. They share no word with another "
        "labelled text, so a method that reads words can only name the commonest class."
    )
