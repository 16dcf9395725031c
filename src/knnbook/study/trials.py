"""Trials of a page, and which readings and choices they single out."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from knnbook.core.choices import Choice, Reading, in_use
from knnbook.study.rules import REPLICATED, WORST_FIRST, Outcome

TRIED, ALTERED = 8, 2  # of the best readings: how many get a second look as they are, and changed
DECISIVE = 0.01  # the p-value under which a choice is named as deciding
MOST_NAMED = 3


class Trial(NamedTuple):
    """One page's measurement under one reading and seed."""

    page: str
    reading: Reading
    parameters: Reading  # the reading, and the seed if the page has one
    outcomes: Mapping[str, Outcome]

    def replicates(self, claim: str) -> bool:
        return self.outcomes[claim].verdict == REPLICATED

    def count_held(self) -> int:
        return sum(map(self.replicates, self.outcomes))


def candidates(claim: str, trials: Sequence[Trial]) -> Iterator[Reading]:
    """The readings most likely to replicate a claim.

    First come those that did best, even if they missed. A sample may lack the best reading of all,
    so they are then tried with the choices that matter most at their best values, and last with
    all so.
    """
    standing = _standing(claim, trials)
    by_reading = standing.groupby([repr(trial.reading) for trial in trials]).transform("mean")
    places = by_reading.sort_values(ascending=False, kind="stable").index
    ranked = list({repr(trials[place].reading): trials[place].reading for place in places}.values())
    yield from ranked[:TRIED]
    best = {
        name: max(ranks, key=lambda value: np.mean(ranks[value]))
        for name, ranks in _by_value(standing, trials).items()
    }
    clearest = {name: best[name] for name in list(_p_values(standing, trials))[:MOST_NAMED]}
    yield from (reading | clearest for reading in ranked[:ALTERED])
    yield best


def deciding(claim: str, trials: Sequence[Trial], choices: Sequence[Choice]) -> list[str]:
    """The choices whose values rank the trials most clearly, or else the clearest alone.

    A choice is weighed only on the trials that used it.
    """
    used = [trial._replace(reading=in_use(choices, trial.reading)) for trial in trials]
    p_values = _p_values(_standing(claim, used), used)
    clearest = list(p_values)[:MOST_NAMED]
    return [name for name in clearest if p_values[name] < DECISIVE] or clearest[:1]


def _standing(claim: str, trials: Sequence[Trial]) -> pd.Series:
    """Each trial's rank: by its verdict, and then by the margin of its estimate.

    A large lead with a wide interval is more likely to pass on other seeds than no lead at all.
    """
    outcomes = [trial.outcomes[claim] for trial in trials]
    grades = [WORST_FIRST.index(outcome.verdict) for outcome in outcomes]
    hopes = [each.margin + (each.high - each.low) / 2 for each in outcomes]
    margins = stats.rankdata(np.nan_to_num(hopes, nan=-np.inf))
    return pd.Series(len(trials) * np.array(grades) + margins).rank()


def _by_value(standing: pd.Series, trials: Sequence[Trial]) -> dict[str, dict[object, list[float]]]:
    """For each choice, the standings of the trials that had each of its values."""
    found: dict[str, dict[object, list[float]]] = {}
    for trial, rank in zip(trials, standing, strict=True):
        for name, value in trial.reading.items():
            found.setdefault(name, {}).setdefault(value, []).append(rank)
    return found


def _p_values(standing: pd.Series, trials: Sequence[Trial]) -> dict[str, float]:
    """Of the Kruskal-Wallis test that a choice moves the trials' standing, the smallest first."""
    p_values = {}
    for name, ranks in _by_value(standing, trials).items():
        varies = len(ranks) > 1 and len(set().union(*ranks.values())) > 1
        p_values[name] = stats.kruskal(*ranks.values()).pvalue if varies else 1.0
    return dict(sorted(p_values.items(), key=lambda entry: entry[1]))
