"""Measurements that the paper does not make: its open points, and other classifiers' cascades."""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import TruncatedSVD
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from knnbook.core.intervals import bootstrap
from knnbook.datasets.fudan import CHINESE, fudan_table
from knnbook.estimators.text.classifier import ProgressiveTextClassifier
from knnbook.estimators.text.records import STAGES
from knnbook.estimators.text.stage import EstimatorJudge, Stage
from knnbook.estimators.text.thresholds import FULL, SKIP
from knnbook.estimators.text.weights import TermWeights
from knnbook.mdp3wd.corpus import Readings, load_corpus, paper_readings, read_through, readings
from knnbook.mdp3wd.settings import paper_model, paper_stop_words

GAIN = ["gain_percent", "gain_percent_low", "gain_percent_high"]
CLASSIFIERS = {
    "KNN": None,
    "Linear SVM": LinearSVC(random_state=0),
    "Naive Bayes": MultinomialNB(alpha=0.01),
}


def _gain(differences: np.ndarray, seed: int) -> dict[str, float]:
    return dict(zip(GAIN, bootstrap(differences, seed), strict=True))


def _variants(
    dataset: str, base: Readings, seed: int, **settings: Any
) -> Iterator[tuple[str, str, Readings]]:
    train, test, _ = load_corpus(dataset)
    model, k = paper_model(**settings).fit_counts(*train), settings["n_neighbors"]

    def refitted(**changes: Any) -> ProgressiveTextClassifier:
        return paper_model(**settings | changes).fit_counts(*train)

    def with_stages(stages: dict[int, Stage]) -> Readings:
        label, membership = base.label.copy(), base.membership.copy()
        for s, stage in stages.items():
            label[s], membership[s], _ = stage.judge(test.counts[s])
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
    base = paper_readings(dataset, n_neighbors, alpha, beta)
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
    base = paper_readings(dataset, **settings)
    pairs = [(a, b) for a, b in product(alphas, betas) if b < a]
    return pd.DataFrame({"alpha": a, "beta": b} | base.at((a, b)).summary() for a, b in pairs)


def single_steps(
    dataset: str, n_neighbors: int, alpha: float, beta: float, seed: int
) -> pd.DataFrame:
    """Ways to decide with fewer steps. The gain is that of the cascade over each."""
    base, accept = paper_readings(dataset, n_neighbors, alpha, beta), (-np.inf, -np.inf)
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
    found = {"Cleaned": paper_readings(dataset, n_neighbors, alpha, beta)}
    for kept in ("repeats", "headers"):
        train, test, _ = load_corpus(dataset, **{kept: True})
        found[f"With {kept}"] = read_through(model.fit_counts(*train), test)
    return pd.DataFrame(
        {"corpus": name, "documents": len(r.truth), "accuracy": r.points().mean()}
        | {f"{stage}_accuracy": r.points(s).mean() for s, stage in enumerate(STAGES)}
        for name, r in found.items()
    )


def _cascade(dataset: str, classifier: str, tolerance: float, seed: int) -> Readings:
    if classifier not in CLASSIFIERS:
        raise ValueError(f"The classifiers are {list(CLASSIFIERS)}, got {classifier!r}.")
    estimator = CLASSIFIERS[classifier]
    model = ProgressiveTextClassifier(estimator=estimator, tolerance=tolerance, random_state=seed)
    return readings(dataset, model)


def cascades(dataset: str, classifiers: Sequence[str], tolerance: float, seed: int) -> pd.DataFrame:
    """Each classifier's cascade at its own thresholds, on all test documents and on groups of them.

    The gain is over the same classifier on the full text.
    """
    table = fudan_table().query("split == 'test' and not repeat")
    named = table["title"].str.contains("|".join(CHINESE.values()))
    groupings = {
        "All": pd.Series("All", table.index),
        "Class": table["label"],
        "Title": named.map({True: "Title names a class", False: "Title names no class"}),
        "Abstract": (table["abstract"] != "").map({True: "Has an abstract", False: "No abstract"}),
    }
    rows = []
    for classifier in classifiers:
        found = _cascade(dataset, classifier, tolerance, seed)
        alphas = {f"alpha_{STAGES[s]}": found.thresholds[s, 0] for s in range(FULL)}
        for grouping, groups in groupings.items():
            for group, own in groups.groupby(groups).indices.items():
                part = Readings._make([*(a[..., own] for a in found[:-1]), found.thresholds])
                rows.append(
                    {"classifier": classifier, "grouping": grouping, "group": group}
                    | {"documents": len(own), "full_accuracy": part.points(FULL).mean()}
                    | part.summary()
                    | _gain(part.points() - part.points(FULL), seed)
                    | {f"{n}_percent": 100 * np.mean(part.stage == s) for s, n in enumerate(STAGES)}
                    | alphas
                )
    return pd.DataFrame(rows)


def cascade_curves(
    dataset: str, classifiers: Sequence[str], tolerance: float, seed: int
) -> pd.DataFrame:
    """Accuracy against characters read, as each early stage accepts its surest ``share``."""
    rows = []
    for classifier in classifiers:
        found = _cascade(dataset, classifier, tolerance, seed)
        for share in np.linspace(0, 1, 21):
            alphas = np.quantile(found.membership[:FULL], 1 - share, axis=1)
            thresholds = [(alpha, 0) if share else SKIP for alpha in alphas]
            rows.append({"classifier": classifier, "share": share} | found.at(thresholds).summary())
    return pd.DataFrame(rows)
