"""Two guesses at the one reading under which most of a paper's claims hold."""

import itertools
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from knnbook.core.choices import Choice, Reading
from knnbook.study.rules import REPLICATED
from knnbook.study.sampling import part_of
from knnbook.study.trials import Trial

ByPage = Mapping[str, Sequence[Trial]]


def best_values(choices: Sequence[Choice], trials: ByPage) -> Reading:
    """Each choice at the value whose runs replicated most claims, tried together or not."""

    def claims_held(name: str, value: object) -> float:
        pages = ([t for t in run if t.reading.get(name) == value] for run in trials.values())
        return sum(float(np.mean([t.count_held() for t in own])) for own in pages if own)

    return {
        choice.parameter: max(choice.default_first, key=partial(claims_held, choice.parameter))
        for choice in choices
    }


def best_tried(choices: Sequence[Choice], trials: ByPage, sample: Sequence[Reading]) -> Reading:
    """Of the whole readings that every page has tried, one under which most claims replicate.

    The search starts from each of the sample, and changes a choice while that gains. Between
    equals it prefers wider margins, and then the reading that departs least from our defaults.
    """
    merits = {page: _merits(own) for page, own in trials.items()}
    untried = np.full(2, -np.inf)

    def merit(reading: Reading) -> tuple[float, float, int]:
        own = [
            merits[page].get(repr(part_of(reading, trials[page][0].reading)), untried)
            for page in merits
        ]
        held, margins = np.sum(own, axis=0).round(6)
        return held, margins, sum(reading[c.parameter] == c.default for c in choices)

    def climb(reading: Reading) -> Reading:
        near = (reading | {c.parameter: value} for c in choices for value in c.values)
        better = max(itertools.chain([reading], near), key=merit)
        return reading if better is reading else climb(better)

    return max(map(climb, sample), key=merit)


def _merits(trials: Sequence[Trial]) -> dict[str, np.ndarray]:
    """For each reading of a page: how many claims replicate, and how their margins rank.

    Both are means over the reading's seeds.
    """
    readings = [repr(trial.reading) for trial in trials]
    outcomes = pd.DataFrame([dict(trial.outcomes) for trial in trials], readings)
    held = outcomes.map(lambda outcome: outcome.verdict == REPLICATED)
    ranks = outcomes.map(lambda outcome: outcome.margin).rank(pct=True).where(held, 0)
    sums = pd.concat([held.sum(axis=1), ranks.sum(axis=1)], axis=1)
    return {
        str(reading): row.to_numpy() for reading, row in sums.groupby(level=0).mean().iterrows()
    }
