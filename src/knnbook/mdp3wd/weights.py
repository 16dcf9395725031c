"""From word counts to TF-IDF vectors of unit length."""

from functools import cache
from typing import Self

import numpy as np
import pandas as pd
import stopwordsiso
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.feature_selection import chi2

from knnbook.mdp3wd.segment import count_words


def stop_words() -> list[str]:
    """The Chinese list of stopwords-iso and the English list of scikit-learn."""
    return sorted(stopwordsiso.stopwords("zh") | ENGLISH_STOP_WORDS)


@cache
def _stop_hashes() -> np.ndarray:
    counts = count_words(stop_words())
    # An entry that is cut in two never occurs as a word, and its halves may be good words.
    return counts[counts.sum(axis=1) == 1].indices


class TermWeights:
    """Weight (1 + ln tf) (1 + ln((1 + n) / (1 + df))), as scikit-learn's sublinear TF-IDF.

    Stop words are dropped, and then all but the ``max_features`` terms whose weights have the
    largest chi-squared against the classes.
    """

    def __init__(self, max_features: int | None = None, sublinear_tf: bool = True) -> None:
        self.max_features, self.sublinear_tf = max_features, sublinear_tf

    def fit(self, counts: csr_array, y: np.ndarray) -> Self:
        terms, df = np.unique(counts.indices, return_counts=True)
        usable = ~np.isin(terms, _stop_hashes())
        self.terms = pd.Index(terms[usable].astype(np.int64))
        self.idf = (1 + np.log((1 + len(y)) / (1 + df[usable]))).astype(np.float32)
        if self.max_features and len(self.terms) > self.max_features and np.ptp(y):
            score = chi2(self.transform(counts), y)[0]
            best = np.sort(np.argsort(-score, kind="stable")[: self.max_features])
            self.terms, self.idf = self.terms[best], self.idf[best]
        return self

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
