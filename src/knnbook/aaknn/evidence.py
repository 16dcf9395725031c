"""From the tables of ``experiments`` and ``cost`` to what each claim's rule is applied to."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from knnbook.aaknn.protocol import STABLE
from knnbook.core.intervals import Interval, lead
from knnbook.core.splits import check_word

Listed = Mapping[str, Sequence[Sequence[float]]]  # pairs of λ₁ and λ₂ for each set

PAIR = ["lambda1", "lambda2"]
ADAPTIVE, PLAIN, PARTITIONED = ["AAKNN", "CM-KNN"], ["KNN", "AKNN"], ["LC-KNN", "RC-KNN"]


def by_set(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {str(name): rows for name, rows in table.groupby("dataset", sort=False)}


def recommended(grid: pd.DataFrame) -> pd.DataFrame:
    """The rows at the λ that §3.1 recommends."""
    return grid[grid["lambda1"].between(*STABLE[0]) & grid["lambda2"].between(*STABLE[1])]


def at_listed(curve: pd.Series, pairs: Sequence[Sequence[float]]) -> pd.Series:
    return curve[curve.index.isin([tuple(pair) for pair in pairs])]


def lambdas(grid: pd.DataFrame, error: str, lowest: Listed) -> dict[str, Any]:
    """Figure 3. ``error`` names the column of RMSE."""
    curves = {name: rows.groupby(PAIR)[error].mean() for name, rows in by_set(grid).items()}
    inside = by_set(recommended(grid))
    weights = grid.pivot_table("weights", "lambda1", "dataset", sort=False).sort_index()
    return {
        "stable": {name: rows.groupby(PAIR)[error].mean() for name, rows in inside.items()},
        "fertility_flat": curves.get("fertility", []),
        "sparser": 100 * (weights.diff().iloc[1:] <= 0).mean(),
        "lowest": {
            name: 100 * (at_listed(curve, lowest[name]).mean() / curve.min() - 1)
            for name, curve in curves.items()
            if name in lowest
        },
    }


def joined(*tables: pd.DataFrame) -> pd.DataFrame:
    """The scores of several measurements, in the columns that bear on accuracy."""
    together = pd.concat(tables, ignore_index=True)
    return together.loc[:, ~together.columns.str.contains("_tpr_|_auc")]


def best_landmarks(scores: pd.DataFrame) -> pd.DataFrame:
    """Keep each set's LC-KNN with the best test accuracy, as the paper does."""
    means = scores.groupby(["dataset", "method", "landmarks"])["accuracy"].mean()
    winners = means.groupby(["dataset", "method"]).idxmax().tolist()
    return scores[scores.set_index(means.index.names).index.isin(winners)]


def _leads(
    scores: pd.DataFrame, column: str, these: Sequence[str], those: Sequence[str]
) -> dict[str, Interval]:
    return {
        name: lead(rows.pivot(index="split", columns="method", values=column), these, those)
        for name, rows in by_set(scores).items()
    }


def accuracy(scores: pd.DataFrame) -> dict[str, Any]:
    """Figure 4. A lead is taken on the mean over the sets, split by split."""
    scores = best_landmarks(scores)
    means = scores.pivot_table("accuracy", "split", "method")
    on_fertility = scores[(scores["dataset"] == "fertility") & (scores["method"] == "AAKNN")]
    return {
        "gain": lead(means, ["AAKNN"], ["AKNN"]),
        "highest": lead(means, ADAPTIVE, PLAIN + PARTITIONED),
        "partitions_lowest": lead(means, PLAIN + ADAPTIVE, PARTITIONED),
        "identical": _leads(scores, "accuracy", ["AKNN"], ["KNN"]),
        "majority": on_fertility["as_majority_percent"].mean(),
    }


def areas(scores: pd.DataFrame, roc_of: str) -> dict[str, Any]:
    """Figure 6. ``roc_of`` is "shares" or "answers"."""
    check_word("roc_of", roc_of, ("shares", "answers"))
    scores = best_landmarks(scores)
    return {
        "area_over_knn": _leads(scores, f"{roc_of}_auc", ["AAKNN"], ["KNN"]),
        "area_over_partitions": _leads(scores, f"{roc_of}_auc", ["KNN"], PARTITIONED),
    }


def savings(used: pd.DataFrame, memory: pd.DataFrame) -> dict[str, Any]:
    """Figure 5, in percent."""
    peaks = memory.pivot_table("kilobytes", "dataset", "method")
    fewer = 100 * (1 - used["kept"] / used["rows"])
    return {
        "reduction": fewer.groupby(used["dataset"], sort=False).mean(),
        "memory_saved": 100 * (1 - peaks["AAKNN"] / peaks["CM-KNN"]).mean(),
    }


def costs(growth: pd.DataFrame, timings: pd.DataFrame, memory: pd.DataFrame) -> dict[str, Any]:
    times = timings.pivot_table("seconds", "dataset", "method", sort=False)
    peaks = memory.pivot_table("kilobytes", "dataset", "method", sort=False)
    return {
        "cubic": np.polyfit(np.log(growth["rows"]), np.log(growth["seconds"]), 1)[0],
        "slower_than_knn": times["AAKNN"] / times[PLAIN].max(axis=1),
        "slower_than_cmknn": times["AAKNN"] / times["CM-KNN"],
        "less_memory": peaks["AAKNN, largest query"] / peaks[["CM-KNN", "kTree"]].min(axis=1),
    }
