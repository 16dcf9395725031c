"""What the pages measure, as tidy tables. Scores are in percent."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from threadpoolctl import threadpool_limits

from knnbook.core.metrics import clustering_scores
from knnbook.datasets import load
from knnbook.estimators.kls3c.clusterer import KLS3C, learn_graph
from knnbook.estimators.search import NeighborIndex
from knnbook.kls3c.protocol import REPAIRED, points, trials

METRICS = ["accuracy", "nmi", "rand"]


def describe(dataset: str) -> pd.DataFrame:
    """A set's size, and how unequal the spreads of its features are."""
    X, y = load(dataset)
    sizes, variances = np.unique(y, return_counts=True)[1], X.var(axis=0)
    row = {"rows": len(X), "features": X.shape[1], "classes": len(sizes)}
    shares = {
        "largest_class": sizes.max() / len(X),
        "widest_feature": variances.max() / variances.sum(),
    }
    return pd.DataFrame([row | {f"{name}_percent": 100 * v for name, v in shares.items()}])


def compare(
    dataset: str,
    *,
    methods: Sequence[str],
    seed: int,
    draws: int = 1,
    data: dict[str, Any] | None = None,
    **grid: Any,
) -> pd.DataFrame:
    """A row for each draw of the data, method and setting: the best, mean and spread of its runs.

    ``data`` goes to ``points`` and ``grid`` to ``trials``. An invalid setting has no scores.
    """
    rows = []
    with threadpool_limits(1):
        for draw in range(draws):
            X, y = points(dataset, seed + draw, **data or {})
            for method in methods:
                for setting, pieces, runs in trials(X, len(set(y)), method, seed=seed, **grid):
                    row = {"draw": draw, "method": method, **setting, "pieces": pieces}
                    rows.append(row | _summary(y, runs))
    scores = [f"{kind}_{metric}" for metric in METRICS for kind in ("best", "mean", "sd")]
    return pd.DataFrame(rows, columns=["draw", "method", "k", "lam", "sigma", "pieces", *scores])


def standings(dataset: str, **options: Any) -> pd.DataFrame:
    """``compare``, reduced to one row for each method."""
    return summarise(compare(dataset, **options), ["method"]).reset_index()


def summarise(table: pd.DataFrame, by: list[str], metric: str = "accuracy") -> pd.DataFrame:
    """Two protocols: the best of all settings and runs, and their mean and standard deviation.

    The best is taken within each draw, then averaged.
    """
    best, mean, sd = (f"{kind}_{metric}" for kind in ("best", "mean", "sd"))
    groups = table.assign(variance=table[sd] ** 2).groupby(by, sort=False)
    peaks = table.groupby([*by, "draw"], sort=False)[best].max()
    return pd.DataFrame(
        {
            best: peaks.groupby(by, sort=False).mean(),
            mean: groups[mean].mean(),
            sd: np.sqrt(groups["variance"].mean() + groups[mean].var(ddof=0)),
            "pieces": groups["pieces"].median(),
            "valid": groups[mean].count(),
            "settings": groups.size(),
        }
    )


def best_runs(
    dataset: str, *, methods: Sequence[str], seed: int, data: dict[str, Any], **grid: Any
) -> pd.DataFrame:
    """The clustering that the paper would report: a row for each method and point."""
    X, y = points(dataset, seed, **data)
    tables = []
    for method in methods:
        with threadpool_limits(1):
            found: list[dict[str, Any]] = [
                setting | {"pieces": pieces, "cluster": labels}
                for setting, pieces, runs in trials(X, len(set(y)), method, seed=seed, **grid)
                for labels in runs
            ]
        if not found:
            raise ValueError(f"{method} has no valid graph at any of the settings {grid}.")
        scores = [100 * clustering_scores(y, run["cluster"])["accuracy"] for run in found]
        best = found[np.argmax(scores)] | {"accuracy": max(scores)}
        tables.append(as_table(X, y).assign(dataset=dataset, method=method, **best))
    return pd.concat(tables, ignore_index=True)


def weights(
    dataset: str, *, method: str, k: int, lam: float, seed: int, data: dict[str, Any]
) -> pd.DataFrame:
    """The matrix A: a row for each point and each of its k neighbours, with the weight given."""
    X, y = points(dataset, seed, **data)
    nearest = NeighborIndex(X).others(k)[1]
    ridge = KLS3C().ridge if method == REPAIRED else 0.0
    A = learn_graph(X, nearest, lam, ridge=ridge, penalty="squared")
    point, neighbour = np.arange(len(X)).repeat(k), nearest.ravel()
    table = as_table(X, y).iloc[point].reset_index(names="point")
    table = table.assign(neighbour=neighbour, weight=A[point, neighbour])
    table["inside"] = y[point] == y[neighbour]
    return table.assign(dataset=dataset, method=method, pieces=connected_components(A)[0])


def as_table(X: np.ndarray, y: np.ndarray) -> pd.DataFrame:
    """Each point's class, and its coordinates if it can be drawn."""
    coordinates = dict(zip("xyz", X.T, strict=False)) if X.shape[1] <= 3 else {}
    return pd.DataFrame({**coordinates, "group": y})


def _summary(y: np.ndarray, runs: list[np.ndarray]) -> dict[str, float]:
    scores, row = [clustering_scores(y, labels) for labels in runs], {}
    for metric in METRICS if runs else []:
        values = np.array([100 * score[metric] for score in scores])
        row[f"best_{metric}"], row[f"mean_{metric}"] = values.max(), values.mean()
        row[f"sd_{metric}"] = values.std().round(6)
    return row
