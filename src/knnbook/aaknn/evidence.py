"""From the measured tables to what each claim's rule is applied to."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from knnbook.aaknn.cost import counted_kilobytes, counted_operations
from knnbook.aaknn.protocol import FAIRLY_SMALL, LOWEST, STABLE, Pairs
from knnbook.core.intervals import Interval, nearest_pair, over_splits
from knnbook.core.splits import check_word

ADAPTIVE, PLAIN, PARTITIONED = ["AAKNN", "CM-KNN"], ["KNN", "AKNN"], ["LC-KNN", "RC-KNN"]
UNMEASURED = Interval(np.nan, np.nan, np.nan)  # when `datasets` holds only a reader's files


def by_set(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {str(name): rows for name, rows in table.groupby("dataset", sort=False)}


def lambdas(grid: pd.DataFrame) -> dict[str, Any]:
    """Figure 3."""
    sets = by_set(grid)
    inside = grid[grid["lambda1"].between(*STABLE[0]) & grid["lambda2"].between(*STABLE[1])]
    weights = grid.groupby(["lambda1", "dataset"], sort=False)["weights"].mean().unstack()
    return {
        "stable": {name: list(rows["rmse"]) for name, rows in by_set(inside).items()},
        "fertility_flat": list(grid["rmse"][grid["dataset"] == "fertility"]),
        "sparser": 100 * (weights.sort_index().diff().iloc[1:] <= 0).mean(),
        "lowest": {name: _lowest(sets[name], LOWEST[name]) for name in LOWEST if name in sets},
        "fairly_small": {
            name: _smaller(sets[name], FAIRLY_SMALL[name]) for name in FAIRLY_SMALL if name in sets
        },
    }


def listed(grid: pd.DataFrame, pairs: Pairs) -> np.ndarray:
    """Which rows of the grid are at one of the ``pairs`` of λ₁ and λ₂."""
    return np.array([pair in pairs for pair in zip(grid["lambda1"], grid["lambda2"], strict=True)])


def _lowest(grid: pd.DataFrame, pairs: Pairs) -> Interval | float:
    """The lead of the best listed setting over the best other, allowing for that selection."""
    errors, theirs = grid.filter(like="fold_").to_numpy(), listed(grid, pairs)
    if theirs.all() or not theirs.any():
        return np.nan
    own, other = (min(errors[side], key=np.mean) for side in (theirs, ~theirs))
    return over_splits(other - own, test_share=0).widened(len(errors) - 1)


def _smaller(grid: pd.DataFrame, pairs: Pairs) -> Interval | float:
    """The lead of the listed settings over the others, on average. Folds share no row."""
    errors, theirs = grid.filter(like="fold_").to_numpy(), listed(grid, pairs)
    if theirs.all() or not theirs.any():
        return np.nan
    return over_splits(errors[~theirs].mean(axis=0) - errors[theirs].mean(axis=0), test_share=0)


def best_landmarks(scores: pd.DataFrame) -> pd.DataFrame:
    """Keep each set's LC-KNN with the best test accuracy, as the paper does."""
    means = scores.groupby(["dataset", "method", "landmarks"])["accuracy"].transform("mean")
    winners = means.groupby([scores["dataset"], scores["method"]]).transform("idxmax")
    return scores[scores["landmarks"] == scores["landmarks"][winners].to_numpy()]


def over_sets(gaps: pd.Series) -> Interval:
    """The mean over the sets of a difference that is indexed by set and split.

    Each set is split on its own, so their variances add, and so in part do their degrees of
    freedom (Welch and Satterthwaite). With few splits, that gives a far steadier interval than
    one from the splits' means.
    """
    sets = [own for _, own in gaps.dropna().groupby(level="dataset")]
    if not sets:
        return UNMEASURED
    each, freedom = np.array([over_splits(own) for own in sets]), [len(own) - 1 for own in sets]
    means, _, highs = each.T
    variances = ((highs - means) / stats.t.ppf(0.975, freedom)) ** 2
    mean, half = float(means.mean()), 0.0
    if variances.any():
        pooled = variances.sum() ** 2 / (variances**2 / freedom).sum()
        half = float(stats.t.ppf(0.975, pooled) * np.sqrt(variances.sum()) / len(sets))
    return Interval(mean, mean - half, mean + half)


def _lead(scores: pd.DataFrame, these: list[str], those: list[str]) -> Interval:
    """``core.intervals.lead``, over the sets. The pair is picked on the splits that all ran."""
    if scores.empty:
        return UNMEASURED
    means = scores.dropna().groupby(level="dataset").mean().mean()
    lowest, highest = nearest_pair(means, these, those)
    return over_sets(scores[lowest] - scores[highest])


def _by_method(scores: pd.DataFrame, column: str) -> pd.DataFrame:
    each = scores.pivot(index=["dataset", "split"], columns="method", values=column)
    return each.reindex(columns=ADAPTIVE + PLAIN + PARTITIONED) if each.empty else each


def over_aaknn(rivals: pd.DataFrame, scores: pd.DataFrame, column: str) -> pd.DataFrame:
    """The paired interval of each rival's lead on each set, unless too few splits have a score."""
    own = _by_method(scores[scores["method"] == "AAKNN"], column)["AAKNN"]
    gaps = rivals.join(own, on=["dataset", "split"]).dropna(subset=[column, "AAKNN"])
    leads = [
        (*names, *over_splits(rows[column] - rows["AAKNN"]))
        for names, rows in gaps.groupby(["dataset", "method"], sort=False)
        if len(rows) > 1
    ]
    return pd.DataFrame(leads, columns=["dataset", "method", *Interval._fields])


def gain(scores: pd.DataFrame) -> Interval:
    each = _by_method(scores[scores["method"] != "LC-KNN"], "accuracy")
    return over_sets(each["AAKNN"] - each["AKNN"])


def accuracy(scores: pd.DataFrame, cmknn: pd.DataFrame) -> dict[str, Any]:
    """Figure 4."""
    each = _by_method(pd.concat([best_landmarks(scores), cmknn]), "accuracy")
    on_fertility = scores[(scores["dataset"] == "fertility") & (scores["method"] == "AAKNN")]
    shared, others = each.dropna(), PLAIN + PARTITIONED
    return {
        "gain": gain(scores),
        "pair_gain": over_sets(shared[ADAPTIVE].mean(axis=1) - shared[others].mean(axis=1)),
        "highest": _lead(each, ADAPTIVE, others),
        "partitions_lowest": _lead(each, PLAIN + ADAPTIVE, PARTITIONED),
        "identical": scores["as_knn_percent"][scores["method"] == "AKNN"].mean(),
        "majority": on_fertility["as_majority_percent"].mean(),
    }


def areas(scores: pd.DataFrame, roc_of: str) -> dict[str, Any]:
    """Figure 6. A split whose test rows are all of one class has no curve, and is left out."""
    check_word("roc_of", roc_of, ("shares", "answers"))
    each = _by_method(best_landmarks(scores), f"{roc_of}_auc")
    gaps = (each["AAKNN"] - each["KNN"]).dropna()
    return {
        "area_over_knn": {name: over_splits(gaps[name]) for name in scores["dataset"].unique()},
        "area_over_partitions": _lead(each, ["KNN"], PARTITIONED),
    }


def savings(used: pd.DataFrame) -> dict[str, Any]:
    """Figure 5, in percent."""
    fewer, memory = 100 * (1 - used["kept"] / used["rows"]), counted_kilobytes(used)
    return {
        "reduction": fewer.groupby(used["dataset"], sort=False).mean(),
        "memory_saved": 100 * (1 - memory["AAKNN"] / memory["CM-KNN"]).mean(),
    }


def costs(used: pd.DataFrame, steps: int, cmknn_solves: str) -> dict[str, Any]:
    """AAKNN's cost over the others'. Ratios are averaged geometrically."""
    operations, memory = counted_operations(used, steps, cmknn_solves), counted_kilobytes(used)
    return {
        "slower_than_knn": operations["AAKNN"] / operations[PLAIN].max(axis=1),
        "slower_than_cmknn": np.exp(np.log(operations["AAKNN"] / operations["CM-KNN"]).mean()),
        "less_memory": memory["AAKNN"] / memory[["CM-KNN", "kTree"]].min(axis=1),
    }


def convergence(pairs: pd.DataFrame) -> dict[str, Any]:
    return {"converges": pairs["excess_percent"].max()}
