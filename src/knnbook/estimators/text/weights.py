"""From word counts to TF-IDF vectors of unit length."""

from collections.abc import Collection
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.feature_selection import chi2

from knnbook.estimators.text.characters import composed
from knnbook.estimators.text.segment import count_words

# stop_words="auto" drops the terms that are common, faint and spread over the classes. They take
# most of the search's time. The numbers were chosen on the training split of the Fudan corpus.
COMMON = 0.1  # the share of the documents that hold the term
CHEAP = 200  # a term in no more documents than this costs too little to be worth dropping
FAINT = 0.05  # its typical weight; it then adds FAINT**2 to a cosine. Short texts have none so low
TELLING = 3  # a term that is this many times as frequent in one class as in the rest is kept


def _hashes(words: Collection[str]) -> np.ndarray:
    counts = count_words(list(map(composed, words)))
    # An entry that is cut in two never occurs as a word, and its halves may be good words.
    return counts[counts.sum(axis=1) == 1].indices


def _idle(vectors: csr_array, y: np.ndarray) -> np.ndarray:
    """Whether each term is common, faint and spread over the classes."""
    df = np.bincount(vectors.indices, minlength=vectors.shape[1])
    squares = np.bincount(vectors.indices, vectors.data**2, len(df))
    idle = (df > max(COMMON * len(y), CHEAP)) & (squares < FAINT**2 * df)
    terms = np.flatnonzero(idle)
    held = vectors[:, terms] > 0
    for label, size in zip(*np.unique(y, return_counts=True), strict=True):
        inside = held[y == label].sum(axis=0)
        outside = df[terms] - inside
        idle[terms[inside * (len(y) - size) > TELLING * outside * size]] = False
    return idle


class TermWeights:
    """Weight (1 + ln tf) (1 + ln((1 + n) / (1 + df))), as scikit-learn's sublinear TF-IDF.

    Stop words are dropped, and then all but the ``max_features`` terms whose weights have the
    largest chi-squared against the classes.
    """

    def __init__(
        self, stop_words: str | Collection[str] | None, max_features: int | None, sublinear_tf: bool
    ) -> None:
        self.drops_faint = isinstance(stop_words, str)  # "auto"
        self.stop_hashes = _hashes(() if stop_words is None or self.drops_faint else stop_words)
        self.max_features, self.sublinear_tf = max_features, sublinear_tf

    def fit(self, counts: csr_array, y: np.ndarray) -> Self:
        terms, df = np.unique(counts.indices, return_counts=True)
        usable = ~np.isin(terms, self.stop_hashes)
        self.terms = pd.Index(terms[usable].astype(np.int64))
        self.idf = (1 + np.log((1 + len(y)) / (1 + df[usable]))).astype(np.float32)
        if self.drops_faint:
            self._keep(~_idle(self.transform(counts), y))
        if self.max_features and len(self.terms) > self.max_features and np.ptp(y):
            score = chi2(self.transform(counts), y)[0]
            self._keep(np.sort(np.argsort(-score, kind="stable")[: self.max_features]))
        return self

    def _keep(self, chosen: np.ndarray) -> None:
        self.terms, self.idf = self.terms[chosen], self.idf[chosen]

    def transform(self, counts: csr_array) -> csr_array:
        columns = self.terms.get_indexer(counts.indices)
        known = np.flatnonzero(columns >= 0)
        columns, tf = columns[known].astype(np.int32), counts.data[known]
        starts = np.searchsorted(known, counts.indptr).astype(np.int32)
        weights = (1 + np.log(tf) if self.sublinear_tf else tf) * self.idf[columns]
        sizes = np.diff(starts)
        norms = np.sqrt(np.add.reduceat(weights**2, starts[:-1][sizes > 0]))
        weights /= np.repeat(norms, sizes[sizes > 0])
        return csr_array((weights, columns, starts), shape=(len(sizes), len(self.terms)))
