"""Timed runs. Each starts from the raw text of the test documents; fitting is not timed."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import resample

from knnbook.datasets.fudan import load_fudan
from knnbook.estimators.text.records import FIELDS, as_records
from knnbook.estimators.text.segment import count_words
from knnbook.estimators.text.thresholds import FULL
from knnbook.mdp3wd.baselines import baseline
from knnbook.mdp3wd.corpus import Split, load_corpus
from knnbook.mdp3wd.settings import paper_model

Method = Callable[[pd.DataFrame, str, Counter], None]


def _sample(y: np.ndarray, size: int, seed: int) -> np.ndarray:
    """Row numbers of a stratified sample, or of all if there are too few."""
    size = min(size, len(y))
    return resample(np.arange(len(y)), n_samples=size, replace=False, stratify=y, random_state=seed)


def _methods(train: Split, baselines: Sequence[str], **settings: Any) -> dict[str, Method]:
    model = paper_model(**settings).fit_counts(*train)
    knn = model.stages_[FULL]
    stages = {name: baseline(name, knn, train.counts[FULL], train.y) for name in baselines}

    def in_full(name: str, documents: pd.DataFrame, segmenter: str, cost: Counter) -> None:
        start, records = perf_counter(), as_records(documents)
        counts = count_words([" ".join(record) for record in records], segmenter)
        cost.update(segmentation=perf_counter() - start)  # type: ignore[call-overload]
        cost["characters"] += sum(len(field) for record in records for field in record)
        cost["similarities"] += stages[name].judge(counts).similarities

    def progressively(documents: pd.DataFrame, segmenter: str, cost: Counter) -> None:
        model.segmenter = segmenter
        cost["characters"] += model.cascade(documents, cost)[3].sum()

    return {name: partial(in_full, name) for name in baselines} | {"MDP-3WD": progressively}


def _time(
    methods: Mapping[str, Method], samples: Sequence[pd.DataFrame], segmenter: str
) -> Iterator[dict]:
    """A run of each method on each sample, per document. The methods take turns to go first."""
    samples = [documents[list(FIELDS)] for documents in samples]
    for method in methods.values():
        method(samples[0][:1], segmenter, Counter())  # loads dictionaries and compiled code
    for run, documents in enumerate(samples):
        for name in np.roll(list(methods), run).tolist():
            cost: Counter = Counter()
            start = perf_counter()
            methods[name](documents, segmenter, cost)
            seconds, cutting, n = perf_counter() - start, cost["segmentation"], len(documents)
            yield {
                "segmenter": segmenter,
                "method": name,
                "run": run + 1,
                "characters": cost["characters"] / n,
                "similarities": cost["similarities"] / n,
                "segmentation_seconds": cutting / n,
                "search_seconds": (seconds - cutting) / n,
                "seconds": seconds / n,
            }


def run_times(
    dataset: str,
    n_train: int,
    n_test: Mapping[str, int],
    runs: int,
    same_sample: bool,
    seed: int,
    **settings: Any,
) -> pd.DataFrame:
    """The cost of the paper's three methods. ``n_test`` gives each segmenter's sample size."""
    train, test = load_corpus(dataset).train, load_fudan()[1]
    sample = train.take(_sample(train.y, n_train, seed))
    methods, rows = _methods(sample, ["KNN", "Rough-set KNN"], **settings), []
    for segmenter, size in n_test.items():
        seeds = [seed if same_sample else seed + run for run in range(runs)]
        samples = [test.iloc[_sample(test["label"].to_numpy(), size, s)] for s in seeds]
        rows += list(_time(methods, samples, segmenter))
    return pd.DataFrame(rows).sort_values(["segmenter", "method", "run"])


def growth(
    dataset: str, sizes: Sequence[int], n_test: int, runs: int, seed: int, **settings: Any
) -> pd.DataFrame:
    """The cost of KNN and of the cascade against the number of training documents."""
    train, test = load_corpus(dataset).train, load_fudan()[1]
    documents, rows = test.iloc[_sample(test["label"].to_numpy(), n_test, seed)], []
    for size in sizes:
        sample = train.take(_sample(train.y, size, seed))
        timed = _time(_methods(sample, ["KNN"], **settings), [documents] * runs, "compiled")
        rows += [row | {"training": len(sample.y)} for row in timed]
    return pd.DataFrame(rows).sort_values(["training", "method", "run"])
