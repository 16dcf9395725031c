"""How the paper's method is set up and run: its settings, the corpus, and each stage's answers."""

import re
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import stopwordsiso
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from knnbook.datasets import fudan
from knnbook.estimators.text.characters import signs
from knnbook.estimators.text.classifier import ProgressiveTextClassifier, read_all
from knnbook.estimators.text.segment import count_words
from knnbook.estimators.text.thresholds import BND, FULL, final_stage, region

K = 4  # the paper's number of neighbours


@cache
def paper_stop_words() -> tuple[str, ...]:
    """The Chinese list of stopwords-iso, the English list of scikit-learn, and every sign."""
    listed = stopwordsiso.stopwords("zh") | ENGLISH_STOP_WORDS
    words = {re.sub(r"[\W_]", " ", entry) for entry in listed}  # some are bracketed, as [①] is
    return (*sorted(words), *signs())


def paper_model(
    n_neighbors: int, alpha: float | None, beta: float | None, **changes: Any
) -> ProgressiveTextClassifier:
    """The paper's cascade, with every setting named, so that a changed default moves no verdict."""
    model = ProgressiveTextClassifier(
        n_neighbors,
        alpha=alpha,
        beta=beta,
        rule="tolerance",  # this and the next have no effect while alpha is given
        tolerance=0.005,
        estimator=None,
        membership="similarity",
        stop_words=paper_stop_words(),
        max_features=20_000,
        sublinear_tf=True,
        segmenter="compiled",
        random_state=0,
    )
    return model.set_params(**changes)


class Counted(NamedTuple):
    """The arguments of ``fit_counts``."""

    counts: list[csr_array]
    lengths: np.ndarray
    y: np.ndarray  # classes by number, in the order of ``Corpus.classes``

    def take(self, rows: np.ndarray) -> "Counted":
        return Counted([c[rows] for c in self.counts], self.lengths[:, rows], self.y[rows])


class Corpus(NamedTuple):
    train: Counted  # without its repeats
    test: Counted
    repeat: np.ndarray  # whether each test document repeats an earlier one
    classes: list[str]


def check_name(dataset: str) -> None:
    if dataset != "fudan":
        raise ValueError(f"The corpus must be 'fudan', got {dataset!r}.")


@cache
def load_corpus(dataset: str, headers: bool) -> Corpus:
    """Word counts, optionally with those of the headers that ``load_fudan`` leaves out."""
    check_name(dataset)
    table = fudan.fudan_table()
    y, classes = pd.factorize(table["label"], sort=True)
    whole = Counted(*fudan.from_table(read_all), y)
    if headers:  # they open the file, so every stage would read them
        words, length = count_words(table["header"].tolist()), table["header"].str.len().to_numpy()
        whole = Counted([c + words for c in whole.counts], whole.lengths + length, whole.y)
    test, repeat = (table["split"] == "test").to_numpy(), table["repeat"].to_numpy()
    return Corpus(whole.take(~test & ~repeat), whole.take(test), repeat[test], list(classes))


class Answers(NamedTuple):
    """Every stage's answer for every document (stages x documents), to try thresholds on."""

    label: np.ndarray
    membership: np.ndarray
    lengths: np.ndarray
    truth: np.ndarray
    thresholds: np.ndarray

    def at(self, thresholds: Any) -> "Answers":
        """With other thresholds: one pair (alpha, beta) for both stages, or a pair for each."""
        return self._replace(thresholds=np.broadcast_to(thresholds, (FULL, 2)))

    @property
    def stage(self) -> np.ndarray:
        return final_stage(self.membership, self.thresholds)

    @property
    def reached(self) -> np.ndarray:
        """Whether each stage classifies each document. A title in NEG passes the summary by."""
        unsure = region(self.membership[0], *self.thresholds[0]) == BND
        return np.array([np.ones_like(unsure), unsure, self.stage == FULL])

    @property
    def prediction(self) -> np.ndarray:
        return np.choose(self.stage, self.label)

    def points(self, stage: int | None = None) -> np.ndarray:
        """100 for each document that the cascade, or one stage alone, gets right; else 0."""
        return 100.0 * ((self.prediction if stage is None else self.label[stage]) == self.truth)

    @property
    def characters(self) -> np.ndarray:
        return np.choose(self.stage, self.lengths)

    @property
    def read_percent(self) -> float:
        return 100 * self.characters.sum() / self.lengths[FULL].sum()


def read_through(model: ProgressiveTextClassifier, test: Counted) -> Answers:
    return Answers(*model.judge_counts(test.counts), test.lengths, test.y, model.thresholds_)
