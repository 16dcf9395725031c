"""The corpus, segmented once, and what each stage makes of each test document."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from knnbook.cache import cached
from knnbook.datasets.fudan import fudan_table
from knnbook.estimators.text.classifier import ProgressiveTextClassifier, read_all
from knnbook.estimators.text.segment import count_words
from knnbook.estimators.text.thresholds import FULL, final_stage
from knnbook.mdp3wd.settings import paper_model


class Split(NamedTuple):
    """The arguments of ``fit_counts``."""

    counts: list[csr_array]
    lengths: np.ndarray
    y: np.ndarray  # classes by number, in the order of ``Corpus.classes``

    def take(self, rows: np.ndarray) -> "Split":
        return Split([c[rows] for c in self.counts], self.lengths[:, rows], self.y[rows])


class Corpus(NamedTuple):
    train: Split
    test: Split
    classes: list[str]


def check_name(dataset: str) -> None:
    if dataset != "fudan":
        raise ValueError(f"The corpus must be 'fudan', got {dataset!r}.")


def load_corpus(dataset: str, repeats: bool = False, headers: bool = False) -> Corpus:
    """Word counts in the order of ``load_fudan``, optionally with what that leaves out."""
    check_name(dataset)

    def segment() -> tuple:
        table = fudan_table()
        y, classes = pd.factorize(table["label"], sort=True)
        header = count_words(table["header"].tolist()), table["header"].str.len().to_numpy()
        return Split(*read_all(table), y), header, table[["split", "repeat"]], list(classes)

    whole, (words, length), table, classes = cached(__name__, "segmented", segment)
    if headers:  # they open the file, so every stage would read them
        whole = Split([c + words for c in whole.counts], whole.lengths + length, whole.y)
    kept = table[~table["repeat"] | repeats]
    train, test = (whole.take(kept.index[kept["split"] == s].to_numpy()) for s in ("train", "test"))
    return Corpus(train, test, classes)


class Readings(NamedTuple):
    """Every stage's answer for every document (stages x documents), to try thresholds on."""

    label: np.ndarray
    membership: np.ndarray
    lengths: np.ndarray
    truth: np.ndarray
    thresholds: np.ndarray

    def at(self, thresholds: Any) -> "Readings":
        """With other thresholds: one pair (alpha, beta) for both stages, or a pair for each."""
        return self._replace(thresholds=np.broadcast_to(thresholds, (FULL, 2)))

    @property
    def stage(self) -> np.ndarray:
        return final_stage(self.membership, self.thresholds)

    @property
    def prediction(self) -> np.ndarray:
        return np.choose(self.stage, self.label)

    def points(self, stage: int | None = None) -> np.ndarray:
        """100 for each document that the cascade, or one stage alone, gets right; else 0."""
        return 100.0 * ((self.prediction if stage is None else self.label[stage]) == self.truth)

    def summary(self) -> dict[str, float]:
        read = np.choose(self.stage, self.lengths).sum() / self.lengths[FULL].sum()
        return {"accuracy": self.points().mean(), "read_percent": 100 * read}


def read_through(model: ProgressiveTextClassifier, test: Split) -> Readings:
    answers = (stage.judge(c) for stage, c in zip(model.stages_, test.counts, strict=True))
    label, membership, _ = map(np.array, zip(*answers, strict=True))
    return Readings(label, membership, test.lengths, test.y, model.thresholds_)


def readings(dataset: str, model: ProgressiveTextClassifier) -> Readings:
    """The readings of a model that is not yet fitted, which pages share."""

    def compute() -> Readings:
        train, test, _ = load_corpus(dataset)
        return read_through(model.fit_counts(*train), test)

    return cached(__name__, [dataset, repr(model.get_params())], compute)


def paper_readings(dataset: str, n_neighbors: int, alpha: float, beta: float) -> Readings:
    return readings(dataset, paper_model(n_neighbors, alpha, beta))
