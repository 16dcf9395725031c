"""A reader's clusterer under the paper's protocol, on the same points as k-LS3C."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture
from sklearn.pipeline import Pipeline

from knnbook.core.intervals import as_it_stands, bootstrap
from knnbook.core.metrics import METRICS, scores_of_runs
from knnbook.core.streams import seeded, stream
from knnbook.kls3c.experiments import Data, as_table, drawn, scored, summary
from knnbook.kls3c.protocol import PRINTED

NOISE = -1  # scikit-learn's label for a point that is in no cluster


def rival_scores(
    dataset: str,
    *,
    rival: BaseEstimator,
    seed: int,
    data: Data,
    draws: int = 1,
    clusters: bool = False,
    **grid: Any,
) -> pd.DataFrame:
    """A row for each draw: the scores of ``compare``, and the leads over k-LS3C on ``grid``.

    With ``clusters`` that row is repeated for each point of the best run, as in ``best_runs``.
    """
    tables, picks = [], stream(seed, "resamples")
    for draw in range(draws):
        X, y = drawn(dataset, seed, data | {"turn": False}, draw)
        seeds = [stream(seed, "rival", draw, run) for run in range(grid["runs"])]
        runs = np.array([_labels(rival, X, int(y.max()) + 1, each) for each in seeds])
        theirs = 100 * np.array([_scores(y, labels) for labels in runs])
        ours = np.array([scores for *_, scores in scored(dataset, PRINTED, seed, draw, data, grid)])
        row: dict[str, Any] = {"draw": draw, "noise_percent": 100 * (runs == NOISE).mean()}
        for metric, own, printed in zip(METRICS, theirs.T, ours.T, strict=True):
            row[f"lead_best_{metric}"] = str(as_it_stands(own.max() - printed.max()))
            row[f"lead_mean_{metric}"] = str(bootstrap(own - printed.mean(axis=1), picks))
        table = pd.DataFrame([row | summary(theirs)])
        if clusters:
            top = theirs[:, 0].argmax()
            points = as_table(X, y).assign(cluster=runs[top], accuracy=theirs[top, 0])
            table = points.merge(table, how="cross")
        tables.append(table)
    return pd.concat(tables)


def _labels(rival: BaseEstimator, X: np.ndarray, classes: int, seed: int) -> np.ndarray:
    """One run. Like the paper's methods, the rival is told the number of classes."""
    model = seeded(rival, seed)
    last = model[-1] if isinstance(model, Pipeline) else model
    mixture = isinstance(last, GaussianMixture | BayesianGaussianMixture)
    count = "n_components" if mixture else "n_clusters"
    if last.get_params().get(count) is not None:  # None asks the rival to find the number itself
        last.set_params(**{count: classes})
    labels = np.asarray(model.fit_predict(X.copy()))  # a copy, since it may change its input
    if labels.shape != (len(X),):
        raise ValueError(f"fit_predict must give {len(X)} labels; got the shape {labels.shape}.")
    return np.where(labels == NOISE, NOISE, np.unique(labels, return_inverse=True)[1])


def _scores(y: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Noise is wrong for the accuracy, and one more cluster for NMI and the Rand index."""
    scores, kept = scores_of_runs(y, labels[None] - NOISE)[0], labels != NOISE
    scores[0] = kept.mean() * scores_of_runs(y[kept], labels[None, kept])[0, 0] if any(kept) else 0
    return scores
