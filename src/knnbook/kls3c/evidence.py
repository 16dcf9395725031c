"""From the experiments' tables to what each claim's rule is applied to."""

from typing import Any

import pandas as pd

from knnbook.core.intervals import Interval, as_it_stands, bootstrap
from knnbook.kls3c.protocol import ADVISED_KS, PRINTED, RIVALS


def accuracies(best_runs: pd.DataFrame, by: str) -> dict[str, float]:
    """The accuracy of the reported run, for each method or each set."""
    return best_runs.groupby(by, sort=False)["accuracy"].first().to_dict()


def neighbours_used(weights: pd.DataFrame) -> float:
    """The percentage of the k neighbours that get any weight."""
    return 100 * (weights["weight"] > 0).mean()


def crossing(weights: pd.DataFrame) -> float:
    """The percentage of the non-zero weights that join two classes."""
    return 100 * (1 - weights.loc[weights["weight"] > 0, "inside"].mean())


def weight_inside(weights: pd.DataFrame) -> pd.Series:
    """For each set, the percentage of all weight that stays inside a class."""
    inside = weights["weight"].where(weights["inside"], 0).groupby(weights["dataset"]).sum()
    return 100 * inside / weights.groupby("dataset")["weight"].sum()


def choice_of_k(table: pd.DataFrame, seed: int) -> dict[str, Any]:
    """The curve over k, and the lead of the advised k over smaller and larger ones."""
    (name,) = table["dataset"].unique()
    scores = table.pivot_table("best_accuracy", "k", "draw")
    advised = scores[scores.index.isin(ADVISED_KS)].mean()
    smaller = scores[scores.index < min(ADVISED_KS)].mean()
    larger = scores[scores.index > max(ADVISED_KS)].mean()
    return {
        f"{name}_best_k": scores.mean(axis=1),
        f"{name}_small_k": bootstrap(advised - smaller, seed),
        f"{name}_large_k": bootstrap(advised - larger, seed),
    }


def lambda_curve(table: pd.DataFrame) -> pd.Series:
    """The best run's accuracy at each λ, averaged over the draws."""
    return table.groupby("lam")["best_accuracy"].mean()


def best_setting(table: pd.DataFrame) -> float:
    """What the paper reports of a grid: the best run at the best setting, for an average draw."""
    return table.groupby("draw")["best_accuracy"].max().mean()


def worst_setting(table: pd.DataFrame) -> float:
    """What decides a claim about every setting: the best run at the worst, for an average draw."""
    return table.groupby(["k", "lam"])["best_accuracy"].mean().min()


def leads(table: pd.DataFrame, metric: str) -> dict[str, Interval]:
    """For each set, by how much the best run of k-LS3C leads the best run of any rival."""
    found = {}
    for name, rows in table.groupby("dataset", sort=False):
        best = rows.groupby("method")[f"best_{metric}"].max()
        found[str(name)] = as_it_stands(best[PRINTED] - best[RIVALS].max())
    return found
