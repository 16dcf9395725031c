"""The measurements behind the paper's figures and tables. Scores are in per cent."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.utils import resample

from knnbook.core.intervals import over_resamples, resamples
from knnbook.datasets import fudan
from knnbook.estimators.text.classifier import read_all
from knnbook.estimators.text.index import Judgement, Queries
from knnbook.estimators.text.records import FIELDS, STAGES
from knnbook.estimators.text.segment import count_words
from knnbook.estimators.text.stage import Stage
from knnbook.estimators.text.thresholds import FULL, REGIONS, region
from knnbook.mdp3wd.baselines import baseline
from knnbook.mdp3wd.protocol import (
    Answers,
    Counted,
    check_name,
    load_corpus,
    paper_answers,
    paper_model,
    read_through,
)

METRICS = ("precision", "recall", "F1")
BINS = 40  # of membership: the usual thresholds, such as 0.4 and 0.75, are then edges


def corpus_counts(dataset: str) -> pd.DataFrame:
    """By class and split: documents, repeats, and how many have each field and its total length."""
    check_name(dataset)
    table = fudan.fudan_table()
    lengths = table[list(FIELDS)].map(len).mul(~table["repeat"], axis=0)
    trained = table.loc[table["split"] == "train", "title"]
    shared = table["title"].isin(trained) & (lengths["title"] > 0) & (table["split"] == "test")
    columns = [
        shared.rename("title_in_training"),
        (lengths > 0).add_prefix("with_"),
        lengths.add_suffix("_characters"),
    ]
    counts = pd.concat([~table["repeat"].rename("documents"), table["repeat"], *columns], axis=1)
    return counts.groupby([table["label"], table["split"]]).sum().reset_index()


def _visits(found: Answers) -> pd.DataFrame:
    """A row for each stage that each document reaches."""
    regions = [np.take(REGIONS, region(found.membership[s], *found.thresholds[s])) for s in (0, 1)]
    visits = [
        pd.DataFrame(
            {
                "stage": name,
                "region": regions[s] if s < FULL else "best class",
                "membership": found.membership[s],
                "right": found.label[s] == found.truth,
                "characters": found.lengths[s],
                "whole": found.lengths[FULL],
            }
        )[found.reached[s]]
        for s, name in enumerate(STAGES)
    ]
    return pd.concat(visits).rename_axis("document").reset_index()


def regions(dataset: str, n_neighbors: int, alpha: float, beta: float) -> pd.DataFrame:
    """The test documents that reach each stage, by region and by bin of membership."""
    visits = _visits(paper_answers(dataset, n_neighbors, alpha, beta))
    visits["membership"] = np.minimum(np.floor(BINS * visits["membership"]), BINS - 1) / BINS
    groups = visits.assign(documents=1).groupby(["stage", "region", "membership"])
    return groups[["documents", "right", "characters", "whole"]].sum().reset_index()


def traces(articles: pd.DataFrame, n_neighbors: int, alpha: float, beta: float) -> pd.DataFrame:
    """Each article's neighbours at each stage that it reaches, in a model fitted on the others."""
    classes, y = np.unique(articles["label"], return_inverse=True)
    texts, whole, tables = articles[list(FIELDS)], Counted(*read_all(articles), y), []
    for own, title in enumerate(articles["title"]):
        rest = np.delete(np.arange(len(y)), own)
        model = paper_model(n_neighbors, alpha, beta).fit_counts(*whole.take(rest))
        found = read_through(model, whole.take(np.array([own])))
        visits = _visits(found).assign(document=title, truth=classes[y[own]])
        for visit in visits.assign(route=" → ".join(visits["stage"])).to_dict("records"):
            (cosines,), (rows,) = model.neighbors(texts[own : own + 1], visit["stage"])
            nearest = articles.iloc[rest[rows]]
            table = pd.DataFrame({"neighbour": nearest["title"], "votes": nearest["label"]})
            table[rows < 0] = ""
            label = classes[found.label[STAGES.index(visit["stage"]), 0]]
            tables.append(table.assign(cosine=cosines, label=label, **visit))
    return pd.concat(tables, ignore_index=True)


def class_scores(truth: np.ndarray, predicted: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Precision, recall and F1 (resamples x metrics x classes), with their mean as a last class."""
    n, c = len(truth), max(truth.max(), predicted.max()) + 1
    cells = csr_array((np.ones(n), (np.arange(n), truth * c + predicted)), shape=(n, c * c))
    confusion = (draws @ cells).reshape(-1, c, c)
    right, given, actual = confusion.diagonal(axis1=1, axis2=2), confusion.sum(1), confusion.sum(2)
    totals = np.stack([given, actual, (given + actual) / 2], axis=1)
    scores = 100 * right[:, None] / np.where(totals > 0, totals, 1)
    return np.concatenate([scores, scores.mean(axis=2, keepdims=True)], axis=2)


def _intervals(name: str, draws: np.ndarray) -> pd.DataFrame:
    """A row for each statistic in ``draws`` (resamples first): its value and 95 % interval."""
    rows = map(over_resamples, draws.reshape(len(draws), -1).T)
    return pd.DataFrame(rows).set_axis([name, f"{name}_low", f"{name}_high"], axis=1)


def _tidy(scores: np.ndarray, lead: np.ndarray, classes: Sequence[str]) -> pd.DataFrame:
    """Each score and ``lead``, which is a reference's score minus it."""
    index = pd.MultiIndex.from_product([METRICS, classes], names=["metric", "label"])
    table = _intervals("percent", scores).join(_intervals("lead_percent", lead))
    return table.set_index(index).reset_index()


def per_class(dataset: str, n_neighbors: int, alpha: float, beta: float, seed: int) -> pd.DataFrame:
    """Each method's scores by class and their ``Mean``. The lead is that of MDP-3WD."""
    found = paper_answers(dataset, n_neighbors, alpha, beta)
    train, test, classes = load_corpus(dataset)
    model = paper_model(n_neighbors, alpha, beta).fit_counts(*train)
    predictions = {"MDP-3WD": found.prediction, "KNN": found.label[FULL]}
    for name in ("Rough-set KNN", "Linear SVM"):
        stage = baseline(name, model.stages_[FULL], train.counts[FULL], train.y)
        predictions[name] = stage.judge(test.counts[FULL]).label
    draws = resamples(len(test.y), seed)
    scores = {name: class_scores(test.y, p, draws) for name, p in predictions.items()}
    tables = [
        _tidy(s, scores["MDP-3WD"] - s, [*classes, "Mean"]).assign(method=name)
        for name, s in scores.items()
    ]
    return pd.concat(tables)


def by_k(
    dataset: str, ks: Sequence[int], n_neighbors: int, alpha: float, beta: float, seed: int
) -> pd.DataFrame:
    """Mean scores over the classes against k. The lead is that of ``n_neighbors``.

    "KNN, training" scores the training documents, each left out of its own neighbours.
    """
    train, test, _ = load_corpus(dataset)
    ks = sorted({*ks, n_neighbors})
    model = paper_model(ks[-1], alpha, beta).fit_counts(*train)

    def at_each_k(s: int, counts: csr_array, *groups_left_out: np.ndarray) -> list[Judgement]:
        stage = model.stages_[s]
        queries = Queries(stage.weights.transform(counts), *groups_left_out)
        rows, cosines = stage.model.index.search(queries, ks[-1] + 1)
        return [stage.model.vote(queries, rows[:, : k + 1], cosines[:, : k + 1]) for k in ks]

    stages = [at_each_k(s, counts) for s, counts in enumerate(test.counts)]
    left_out = at_each_k(FULL, train.counts[FULL], model.order_, np.arange(len(train.y)))
    predictions: dict[str, dict] = {"KNN": {}, "MDP-3WD": {}, "KNN, training": {}}
    for i, k in enumerate(ks):
        label, membership = map(np.array, zip(*(stage[i] for stage in stages), strict=True))
        found = Answers(label, membership, test.lengths, test.y, model.thresholds_)
        predictions["KNN"][k], predictions["MDP-3WD"][k] = label[FULL], found.prediction
        predictions["KNN, training"][k] = left_out[i].label
    tables = []
    for (method, labels), truth in zip(predictions.items(), (test.y, test.y, train.y), strict=True):
        draws = resamples(len(truth), seed)
        scores = {k: class_scores(truth, p, draws)[..., -1:] for k, p in labels.items()}
        for k, s in scores.items():
            tables.append(_tidy(s, scores[n_neighbors] - s, ["Mean"]).assign(method=method, k=k))
    return pd.concat(tables).drop(columns="label")


def _sample(y: np.ndarray, size: int, seed: int) -> np.ndarray:
    """Row numbers of a stratified sample, or of all if there are too few."""
    size = min(size, len(y))
    return resample(np.arange(len(y)), n_samples=size, replace=False, stratify=y, random_state=seed)


def _seconds(work: Callable, *arguments: Any) -> float:
    start = perf_counter()
    work(*arguments)
    return perf_counter() - start


def _in_full(stage: Stage, segmenter: str, texts: pd.DataFrame) -> None:
    stage.judge(count_words([" ".join(fields) for fields in texts.to_numpy()], segmenter))


def _timed_runs(
    train: Counted, test: Counted, samples: Sequence[np.ndarray], segmenter: str, **settings: Any
) -> Iterator[dict]:
    """Each method's seconds per document on each sample. The methods take turns to go first."""
    model = paper_model(**settings, segmenter=segmenter).fit_counts(*train)
    names = ("KNN", "Rough-set KNN")
    rivals = {n: baseline(n, model.stages_[FULL], train.counts[FULL], train.y) for n in names}
    methods: dict[str, Callable] = {n: partial(_in_full, s, segmenter) for n, s in rivals.items()}
    methods["MDP-3WD"] = model.predict
    texts = fudan.load_fudan()[1][list(FIELDS)]
    for method in methods.values():
        method(texts[:1])  # loads dictionaries and compiled code
    for run, rows in enumerate(samples):
        # The search is also timed alone, on words that are counted already.
        part = test.take(rows)
        search = {name: _seconds(stage.judge, part.counts[FULL]) for name, stage in rivals.items()}
        visits = zip(model.stages_, part.counts, read_through(model, part).reached, strict=True)
        search["MDP-3WD"] = sum(_seconds(stage.judge, c[reached]) for stage, c, reached in visits)
        for name in np.roll(list(methods), run).tolist():
            yield {
                "segmenter": segmenter,
                "method": name,
                "run": run + 1,
                "search_seconds": search[name] / len(rows),
                "seconds": _seconds(methods[name], texts.iloc[rows]) / len(rows),
            }


def run_times(
    dataset: str,
    n_train: int,
    n_test: dict[str, int],
    runs: int,
    same_sample: bool,
    seed: int,
    **settings: Any,
) -> pd.DataFrame:
    """Clock times from raw text, fitting aside. ``n_test`` gives each segmenter's sample size."""
    train, test, _ = load_corpus(dataset)
    train, rows = train.take(_sample(train.y, n_train, seed)), []
    for segmenter, size in n_test.items():
        samples = [_sample(test.y, size, seed if same_sample else seed + r) for r in range(runs)]
        rows += list(_timed_runs(train, test, samples, segmenter, **settings))
    return pd.DataFrame(rows).sort_values(["segmenter", "method", "run"])
