"""From the tables of ``experiments`` to what each claim's rule is applied to, by the claim's id."""

from typing import Any

import pandas as pd

from knnbook.core.intervals import Interval

RIVALS = ["KNN", "Rough-set KNN"]


def interval(row: pd.Series, name: str) -> Interval:
    """The interval that a row holds in the columns ``name``, ``name_low`` and ``name_high``."""
    return Interval(*(float(row[name + end]) for end in ("", "_low", "_high")))


def means(scores: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Each method's row for the mean over the classes, from ``per_class``."""
    return scores[(scores["metric"] == metric) & (scores["label"] == "Mean")].set_index("method")


def choice_of_k(scores: pd.DataFrame, n_neighbors: int) -> dict[str, Any]:
    """The paper speaks of KNN, so the full-text curves are judged."""
    knn = scores[scores["method"] == "KNN"].set_index(["k", "metric"])
    f1 = knn.xs("F1", level="metric")["percent"]

    def leads_over(k: int) -> dict[str, Interval]:
        return {metric: interval(row, "lead_percent") for metric, row in knn.loc[k].iterrows()}

    return {
        "rises_to_four": leads_over(f1.index.min()),
        "best_k": f1,
        "falls_after_four": leads_over(f1.index.max()),
        "falls_slowly": f1.loc[n_neighbors:],
    }


def running_time(times: pd.DataFrame, segmenter: str) -> dict[str, Any]:
    seconds = times[times["segmenter"] == segmenter].groupby("method")["seconds"].mean()
    return {
        "faster_than_knn": seconds["KNN"] / seconds["MDP-3WD"],
        "rough_faster_than_knn": seconds["KNN"] / seconds["Rough-set KNN"],
        "close_to_rough": seconds["Rough-set KNN"] / seconds["MDP-3WD"],
    }


def steadiness(times: pd.DataFrame) -> dict[str, Any]:
    seconds = times.groupby("method")["seconds"]
    spread = seconds.std() / seconds.mean()
    return {"steadier_time": spread.drop("KNN") / spread["KNN"]}


def precision(scores: pd.DataFrame) -> dict[str, Any]:
    rows = means(scores, "precision")
    return {
        "precision_above_rough": interval(rows.loc["Rough-set KNN"], "lead_percent"),
        "precision_as_knn": interval(rows.loc["KNN"], "lead_percent"),
    }


def recall(scores: pd.DataFrame) -> dict[str, Any]:
    """Steady is taken to mean varying little from class to class."""
    classes = scores[(scores["metric"] == "recall") & (scores["label"] != "Mean")]
    percent = classes.groupby("method")["percent"]
    spread = percent.std() / percent.mean()
    return {"steady_recall": spread["MDP-3WD"] / spread[RIVALS]}


def f1(scores: pd.DataFrame) -> dict[str, Any]:
    return {"keeps_f1": interval(means(scores, "F1").loc["KNN"], "lead_percent")}
