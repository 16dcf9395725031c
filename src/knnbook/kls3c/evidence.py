"""From the experiments' tables to what each claim's rule is applied to."""

from typing import Any

import pandas as pd

from knnbook.core.intervals import Interval, as_it_stands, over_splits
from knnbook.kls3c.protocol import ADVISED_KS, KS, PRINTED

DIGITS = 9  # a mean of equal scores can differ from them by rounding, which is no lead


def accuracies(best_runs: pd.DataFrame, by: str) -> dict[str, float]:
    """The accuracy of the reported run, for each method or each set."""
    return best_runs.groupby(by, sort=False)["accuracy"].first().to_dict()


def weight_inside(weights: pd.DataFrame) -> pd.Series:
    """For each set, the percentage of all weight that stays inside a class."""
    inside = weights["weight"].where(weights["inside"], 0).groupby(weights["dataset"]).sum()
    return 100 * inside / weights.groupby("dataset")["weight"].sum()


def choice_of_k(table: pd.DataFrame) -> dict[str, Any]:
    """How far the advised k fall short of the best, and their lead over each end of the curve.

    A k below the paper's grid is not counted: any neighbour graph fails there.
    """
    (name,) = table["dataset"].unique()
    scores = table[table["k"] >= min(KS)].pivot(index="k", columns="draw", values="best_accuracy")
    advised = scores[scores.index.isin(ADVISED_KS)].mean()
    smallest = scores[scores.index < min(ADVISED_KS)].head(1).mean()
    largest = scores[scores.index > max(ADVISED_KS)].tail(1).mean()
    return {
        f"{name}_best_k": round(scores.mean(axis=1).max() - advised.mean(), DIGITS),
        f"{name}_small_k": _over_draws(advised - smallest),
        f"{name}_large_k": _over_draws(advised - largest),
    }


def gain_from_k(table: pd.DataFrame) -> dict[str, Interval]:
    """For each set, the lead of the largest k over the smallest."""
    scores = table.pivot(index=["dataset", "draw"], columns="k", values="best_accuracy")
    gains = scores.iloc[:, -1] - scores.iloc[:, 0]
    return {str(name): _over_draws(own) for name, own in gains.groupby("dataset")}


def extra_work(table: pd.DataFrame) -> dict[str, float]:
    """For each set and rival, its multiplications over those of k-LS3C."""
    counts = table.pivot(index="dataset", columns="method", values="multiplications")
    ratios = counts.drop(columns=PRINTED).div(counts[PRINTED], axis=0).stack()
    return {f"{rival} on the {name}": ratio for (name, rival), ratio in ratios.items()}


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
    """For each set, by how much the best run of k-LS3C leads the best run of any rival.

    It has no interval. Resampling can only lower a maximum, so it would cast doubt on a lead that
    nearly every seed gives. The study of readings tells luck apart, on fresh seeds.
    """
    best = table.groupby(["dataset", "method"], sort=False)[f"best_{metric}"].max()
    return {
        name: as_it_stands(best[name][PRINTED] - best[name].drop(PRINTED).max())
        for name in table["dataset"].unique()
    }


def _over_draws(differences: pd.Series) -> Interval:
    """Student's interval: draws share no points, so it needs no widening."""
    return over_splits(differences.round(DIGITS), test_share=0)
