"""The measurements behind the paper's figures and Table 1. Scores are in per cent."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from knnbook.datasets.fudan import fudan_table
from knnbook.estimators.text.classifier import read_all
from knnbook.estimators.text.index import Judgement, Queries
from knnbook.estimators.text.records import FIELDS, STAGES
from knnbook.estimators.text.thresholds import FULL
from knnbook.mdp3wd.baselines import baseline
from knnbook.mdp3wd.corpus import (
    Readings,
    Split,
    check_name,
    load_corpus,
    paper_readings,
    read_through,
)
from knnbook.mdp3wd.settings import paper_model

METRICS = ("precision", "recall", "F1")


def corpus_counts(dataset: str) -> pd.DataFrame:
    """By class and split: documents, repeats, and how many have each field and its total length."""
    check_name(dataset)
    table = fudan_table()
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


def _region(membership: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    return np.select([membership >= alpha, membership <= beta], ["POS", "NEG"], "BND")


def _visits(found: Readings) -> pd.DataFrame:
    """A row for each stage that each document reaches."""
    regions = [_region(found.membership[s], *found.thresholds[s]) for s in range(FULL)]
    reached = [found.stage >= 0, regions[0] == "BND", found.stage == FULL]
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
        )[reached[s]]
        for s, name in enumerate(STAGES)
    ]
    return pd.concat(visits).rename_axis("document").reset_index()


def regions(dataset: str, n_neighbors: int, alpha: float, beta: float) -> pd.DataFrame:
    """The test documents that reach each stage, by region and by membership in steps of 0.025."""
    visits = _visits(paper_readings(dataset, n_neighbors, alpha, beta))
    visits["membership"] = np.minimum(np.floor(40 * visits["membership"]), 39) / 40
    groups = visits.assign(documents=1).groupby(["stage", "region", "membership"])
    return groups[["documents", "right", "characters", "whole"]].sum().reset_index()


def traces(articles: pd.DataFrame, n_neighbors: int, alpha: float, beta: float) -> pd.DataFrame:
    """Each article's neighbours at each stage that it reaches, in a model fitted on the others."""
    classes, y = np.unique(articles["label"], return_inverse=True)
    whole, titles, rows = Split(*read_all(articles), y), articles["title"].to_numpy(), []
    for own in range(len(y)):
        rest, article = np.delete(np.arange(len(y)), own), whole.take(np.array([own]))
        model = paper_model(n_neighbors, alpha, beta).fit_counts(*whole.take(rest))
        found = read_through(model, article)
        visits = _visits(found).assign(document=titles[own], truth=classes[y[own]])
        for visit in visits.assign(route=" → ".join(visits["stage"])).to_dict("records"):
            s = STAGES.index(visit["stage"])
            stage, visit["label"] = model.stages_[s], classes[found.label[s, 0]]
            query = stage.weights.transform(article.counts[s])
            nearest, cosines, _ = stage.model.index.search(Queries(query), n_neighbors)
            for row, cosine in zip(rest[model.order_[nearest[0]]], cosines[0], strict=True):
                rows.append(
                    visit | {"neighbour": titles[row], "votes": classes[y[row]], "cosine": cosine}
                )
    return pd.DataFrame(rows)


def resamples(n: int, seed: int, size: int = 1000) -> np.ndarray:
    """How often each of n documents is drawn in each resample. The first is the sample itself."""
    draws = np.random.default_rng(seed).multinomial(n, np.full(n, 1 / n), size)
    return np.vstack([np.ones(n), draws])


def class_scores(truth: np.ndarray, predicted: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Precision, recall and F1 (resamples x metrics x classes), with their mean as a last class."""
    n, c = len(truth), max(truth.max(), predicted.max()) + 1
    cells = csr_array((np.ones(n), (np.arange(n), truth * c + predicted)), shape=(n, c * c))
    confusion = (draws @ cells).reshape(-1, c, c)
    right, given, actual = confusion.diagonal(axis1=1, axis2=2), confusion.sum(1), confusion.sum(2)
    totals = np.stack([given, actual, (given + actual) / 2], axis=1)
    scores = 100 * right[:, None] / np.where(totals > 0, totals, 1)
    return np.concatenate([scores, scores.mean(axis=2, keepdims=True)], axis=2)


def _tidy(scores: np.ndarray, lead: np.ndarray, classes: Sequence[str]) -> pd.DataFrame:
    """Each score and ``lead``, which is a reference's score minus it, with 95 % intervals."""
    columns: dict[str, np.ndarray] = {}
    for name, draws in {"percent": scores, "lead_percent": lead}.items():
        low, high = np.percentile(draws[1:], [2.5, 97.5], axis=0)
        columns |= {name: draws[0], f"{name}_low": low, f"{name}_high": high}
    index = pd.MultiIndex.from_product([METRICS, classes], names=["metric", "label"])
    return pd.DataFrame({name: a.ravel() for name, a in columns.items()}, index).reset_index()


def per_class(dataset: str, n_neighbors: int, alpha: float, beta: float, seed: int) -> pd.DataFrame:
    """Each method's scores by class and their ``Mean``. The lead is that of MDP-3WD."""
    found = paper_readings(dataset, n_neighbors, alpha, beta)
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
        rows, cosines, _ = stage.model.index.search(queries, ks[-1] + 1)
        return [stage.model.vote(queries, rows[:, : k + 1], cosines[:, : k + 1]) for k in ks]

    stages = [at_each_k(s, counts) for s, counts in enumerate(test.counts)]
    left_out = at_each_k(FULL, train.counts[FULL], model.order_, np.arange(len(train.y)))
    predictions: dict[str, dict] = {"KNN": {}, "MDP-3WD": {}, "KNN, training": {}}
    for i, k in enumerate(ks):
        label, membership, _ = map(np.array, zip(*(stage[i] for stage in stages), strict=True))
        found = Readings(label, membership, test.lengths, test.y, model.thresholds_)
        predictions["KNN"][k], predictions["MDP-3WD"][k] = label[FULL], found.prediction
        predictions["KNN, training"][k] = left_out[i].label
    tables = []
    for (method, labels), truth in zip(predictions.items(), (test.y, test.y, train.y), strict=True):
        draws = resamples(len(truth), seed)
        scores = {k: class_scores(truth, p, draws)[..., -1:] for k, p in labels.items()}
        for k, s in scores.items():
            tables.append(_tidy(s, scores[n_neighbors] - s, ["Mean"]).assign(method=method, k=k))
    return pd.concat(tables).drop(columns="label")
