"""Measurements that the paper does not make: its open points."""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import TruncatedSVD
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from knnbook.core.intervals import bootstrap
from knnbook.estimators.text.classifier import ProgressiveTextClassifier
from knnbook.estimators.text.records import STAGES
from knnbook.estimators.text.stage import EstimatorJudge, Stage
from knnbook.estimators.text.thresholds import FULL, SKIP
from knnbook.estimators.text.weights import TermWeights
from knnbook.mdp3wd.experiments import run_times
from knnbook.mdp3wd.protocol import (
    Answers,
    load_corpus,
    paper_answers,
    paper_model,
    paper_stop_words,
    read_through,
)

GAIN = ["gain_percent", "gain_percent_low", "gain_percent_high"]


def _gain(differences: np.ndarray, seed: int) -> dict[str, float]:
    return dict(zip(GAIN, bootstrap(differences, seed), strict=True))


def _variants(
    dataset: str, base: Answers, seed: int, **settings: Any
) -> Iterator[tuple[str, str, Answers]]:
    train, test, _ = load_corpus(dataset)
    model, k = paper_model(**settings).fit_counts(*train), settings["n_neighbors"]

    def refitted(**changes: Any) -> ProgressiveTextClassifier:
        return paper_model(**settings | changes).fit_counts(*train)

    def with_stages(stages: dict[int, Stage]) -> Answers:
        label, membership = base.label.copy(), base.membership.copy()
        for s, stage in stages.items():
            label[s], membership[s] = stage.judge(test.counts[s])
        return base._replace(label=label, membership=membership)

    yield "As in this book", "–", base
    for rule, name in {"pedrycz": "Pedrycz", "mean": "mean value"}.items():
        chosen = refitted(alpha=None, beta=None, rule=rule, random_state=seed).thresholds_
        pairs = "; ".join(f"{alpha:.2f}, {beta:.2f}" for alpha, beta in chosen)
        yield "Thresholds", f"{name} ({pairs})", base.at(chosen)
    yield "Membership", "vote share", read_through(refitted(membership="vote"), test)
    last = model.stages_[FULL]
    yield "A stage searches", "the full training texts", with_stages({0: last, 1: last})
    yield "Term weights", "raw TF-IDF", read_through(refitted(sublinear_tf=False), test)

    def similarity(distances: np.ndarray) -> np.ndarray:
        return np.maximum(1 - distances, 1e-9)

    weights = partial(TermWeights, paper_stop_words(), sublinear_tf=True)
    knn = KNeighborsClassifier(k, metric="cosine", weights=similarity)
    svd = EstimatorJudge(make_pipeline(TruncatedSVD(100, n_iter=2, random_state=seed), knn))
    reductions = {
        "none": Stage(weights(None), copy(last.model)),
        "χ², 5,000 terms": Stage(weights(5000), copy(last.model)),
        "χ², 1,000 terms": Stage(weights(1000), copy(last.model)),
        "SVD, 100 dimensions": Stage(copy(last.weights), svd),
    }
    for name, stage in reductions.items():
        yield "Feature reduction", name, with_stages({FULL: stage.fit(train.counts[FULL], train.y)})


def open_points(
    dataset: str, n_neighbors: int, alpha: float, beta: float, seed: int
) -> pd.DataFrame:
    """The cascade with one choice changed at a time. The gain is over this book's choices."""
    base = paper_answers(dataset, n_neighbors, alpha, beta)
    variants = _variants(dataset, base, seed, n_neighbors=n_neighbors, alpha=alpha, beta=beta)
    return pd.DataFrame(
        {"point": point, "choice": choice, "full_accuracy": found.points(FULL).mean()}
        | found.summary()
        | _gain(found.points() - base.points(), seed)
        for point, choice, found in variants
    )


def threshold_grid(
    dataset: str, alphas: Sequence[float], betas: Sequence[float], **settings: Any
) -> pd.DataFrame:
    """Accuracy and the share of characters read at each pair of thresholds."""
    base = paper_answers(dataset, **settings)
    pairs = [(a, b) for a, b in product(alphas, betas) if b < a]
    return pd.DataFrame({"alpha": a, "beta": b} | base.at((a, b)).summary() for a, b in pairs)


def single_steps(
    dataset: str, n_neighbors: int, alpha: float, beta: float, seed: int
) -> pd.DataFrame:
    """Ways to decide with fewer steps. The gain is that of the cascade over each."""
    base, accept = paper_answers(dataset, n_neighbors, alpha, beta), (-np.inf, -np.inf)
    ways = {
        "MDP-3WD": base.thresholds,
        "Title alone": [accept, SKIP],
        "Summary alone": [SKIP, accept],
        "Title, then full text": [(alpha, beta), SKIP],
        "Full text alone": [SKIP, SKIP],
    }
    return pd.DataFrame(
        {"way": way} | base.at(t).summary() | _gain(base.points() - base.at(t).points(), seed)
        for way, t in ways.items()
    )


def cleaning(dataset: str, n_neighbors: int, alpha: float, beta: float) -> pd.DataFrame:
    """Accuracy on the cleaned corpus, with its repeats kept, and with its headers kept."""
    model = paper_model(n_neighbors, alpha, beta)
    found = {"Cleaned": paper_answers(dataset, n_neighbors, alpha, beta)}
    for kept in ("repeats", "headers"):
        train, test, _ = load_corpus(dataset, **{kept: True})
        found[f"With {kept}"] = read_through(model.fit_counts(*train), test)
    return pd.DataFrame(
        {"corpus": name, "documents": len(r.truth), "accuracy": r.points().mean()}
        | {f"{stage}_accuracy": r.points(s).mean() for s, stage in enumerate(STAGES)}
        for name, r in found.items()
    )


def growth(
    dataset: str, sizes: Sequence[int], n_test: int, runs: int, seed: int, **settings: Any
) -> pd.DataFrame:
    """The time of KNN and of the cascade against the number of training documents."""
    sample = {"compiled": n_test}
    tables = {n: run_times(dataset, n, sample, runs, True, seed, **settings) for n in sizes}
    table = pd.concat(tables, names=["training"]).reset_index(level=0)
    return table[table["method"] != "Rough-set KNN"]
