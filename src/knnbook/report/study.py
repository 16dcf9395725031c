"""The book's verdicts: every claim judged under many readings, and what is selected confirmed."""

import itertools
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from knnbook.core.streams import stream
from knnbook.report import rules
from knnbook.report.choices import Choice, Reading, balanced_sample, every_reading, is_small
from knnbook.report.rules import REPLICATED, Outcome

FEWEST_TRIALS = 20  # a page with fewer readings runs each on several seeds
CANDIDATES = 4  # the best readings of a claim that get a second look
FRESH_SEEDS = 3  # on all of which a reading must replicate it
# So a reading that replicates by luck as often as one time in five is confirmed at most
# 4 / 5³ = 3 % of the time, and one that does so at the 2.5 % of our intervals almost never.
DECISIVE = 0.01  # the p-value under which a choice is named as deciding
MOST_NAMED = 3

# Given a page and its parameters, the outcome of each of its claims.
Run = Callable[[str, Reading], Mapping[str, Outcome]]


class Trial(NamedTuple):
    """One run of a page under one reading and seed."""

    page: str
    reading: Reading
    parameters: Reading  # the reading, and the seed if the page has one
    outcomes: Mapping[str, Outcome]


class Finding(NamedTuple):
    """What the readings make of one claim."""

    verdict: str
    trials: list[Trial]
    counts: dict[str, int]
    confirmed: Reading | None
    decided_by: list[str]


class Study:
    """Runs on construction. ``pages`` gives the names of each page's parameters."""

    def __init__(
        self, choices: Sequence[Choice], pages: Mapping[str, Sequence[str]], run: Run, seed: int
    ) -> None:
        self.choices, self.pages, self.run, self.seed = choices, pages, run, seed
        self.sample = balanced_sample(choices)
        self.trials = {page: self._first_look(page) for page in pages}
        self.recorded: set[str] = set()  # pages whose trials ``run`` looked up, for want of data
        self.second_looks: dict[str, Trial] = {}
        self.findings = {
            claim: self._finding(claim, trials)
            for trials in self.trials.values()
            for claim in trials[0].outcomes
        }
        self.together = max(
            [self._best_tried(), self._best_values()], key=lambda r: len(self.held(r))
        )

    def held(self, reading: Reading) -> list[str]:
        """The claims that a whole reading replicates on fresh seeds."""
        return [
            claim
            for page, trials in self.trials.items()
            for claim in trials[0].outcomes
            if self._confirms(claim, page, self._own(page, reading))
        ]

    def second_looks_at(self, page: str, reading: Reading) -> list[Trial]:
        own = self._own(page, reading)
        return [t for t in self.second_looks.values() if (t.page, t.reading) == (page, own)]

    def _own(self, page: str, reading: Reading) -> Reading:
        return {name: value for name, value in reading.items() if name in self.pages[page]}

    def _trial(self, page: str, reading: Reading, *draw: object) -> Trial:
        seed = {"seed": stream(self.seed, *draw)} if "seed" in self.pages[page] else {}
        return Trial(page, reading, reading | seed, self.run(page, reading | seed))

    def _first_look(self, page: str) -> list[Trial]:
        own = [choice for choice in self.choices if choice.parameter in self.pages[page]]
        readings = every_reading(own) if is_small(own) else self.sample
        if "seed" in self.pages[page]:
            readings = readings * int(np.ceil(FEWEST_TRIALS / len(readings)))
        return [
            self._trial(page, self._own(page, reading), "first look", number)
            for number, reading in enumerate(readings)
        ]

    def _confirms(self, claim: str, page: str, reading: Reading) -> bool:
        for number in range(FRESH_SEEDS):
            if (key := repr([page, reading, number])) not in self.second_looks:
                self.second_looks[key] = self._trial(page, reading, "again", reading, number)
            if self.second_looks[key].outcomes[claim].verdict != REPLICATED:
                return False
        return True

    def _finding(self, claim: str, trials: list[Trial]) -> Finding:
        counts = Counter(trial.outcomes[claim].verdict for trial in trials)
        tally = {verdict: counts[verdict] for verdict in rules.VERDICTS if counts[verdict]}
        if 5 * counts[REPLICATED] >= 4 * len(trials):
            return Finding(REPLICATED, trials, tally, None, [])
        for reading in _promising(claim, trials)[:CANDIDATES]:
            if self._confirms(claim, trials[0].page, reading):
                return Finding(rules.DEPENDS, trials, tally, reading, _deciding(claim, trials))
        fair = counts[REPLICATED] + counts[rules.PARTLY]
        refuted = 2 * counts[rules.NOT_REPLICATED] > len(trials)
        return Finding(
            rules.grade(False, 2 * fair >= len(trials), refuted), trials, tally, None, []
        )

    def _best_values(self) -> Reading:
        """Each choice at the value whose runs replicated most claims, tried together or not."""

        def claims_held(name: str, value: object) -> float:
            pages = (
                [t for t in run if t.reading.get(name) == value] for run in self.trials.values()
            )
            return sum(float(np.mean([_count_held(t) for t in own])) for own in pages if own)

        return {
            choice.parameter: max(choice.default_first, key=partial(claims_held, choice.parameter))
            for choice in self.choices
        }

    def _best_tried(self) -> Reading:
        """Of the whole readings that every page has tried, one under which most claims replicate.

        The search starts from each of the sample, and changes a choice while that gains. Between
        equals it prefers wider margins, and then the reading that departs least from our defaults.
        """
        merits = {page: _merits(trials) for page, trials in self.trials.items()}
        untried = np.full(2, -np.inf)

        def merit(reading: Reading) -> tuple[float, float, int]:
            own = [merits[page].get(repr(self._own(page, reading)), untried) for page in merits]
            held, margins = np.sum(own, axis=0).round(6)
            return held, margins, sum(reading[c.parameter] == c.default for c in self.choices)

        def climb(reading: Reading) -> Reading:
            near = (reading | {c.parameter: value} for c in self.choices for value in c.values)
            better = max(itertools.chain([reading], near), key=merit)
            return reading if better is reading else climb(better)

        return max(map(climb, self.sample), key=merit)


def _count_held(trial: Trial) -> int:
    return sum(outcome.verdict == REPLICATED for outcome in trial.outcomes.values())


def _by_reading(trials: Sequence[Trial]) -> list[list[Trial]]:
    groups: dict[str, list[Trial]] = {}
    for trial in trials:
        groups.setdefault(repr(trial.reading), []).append(trial)
    return list(groups.values())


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


def _promising(claim: str, trials: Sequence[Trial]) -> list[Reading]:
    """The readings that replicated the claim: the most often first, then by the widest margin."""
    ranked = []
    for group in _by_reading(trials):
        outcomes = [trial.outcomes[claim] for trial in group]
        if margins := [outcome.margin for outcome in outcomes if outcome.verdict == REPLICATED]:
            ranked.append((len(margins) / len(group), np.mean(margins), group[0].reading))
    return [entry[2] for entry in sorted(ranked, key=lambda entry: entry[:2], reverse=True)]


def _deciding(claim: str, trials: Sequence[Trial]) -> list[str]:
    """The choices whose values rank the readings most clearly, by the Kruskal-Wallis test.

    The readings are ranked by their verdicts, and then by their margins. If no choice passes,
    the clearest is named alone.
    """
    outcomes = [trial.outcomes[claim] for trial in trials]
    grades = [rules.WORST_FIRST.index(outcome.verdict) for outcome in outcomes]
    margins = stats.rankdata(np.nan_to_num([each.margin for each in outcomes], nan=-np.inf))
    standing = pd.Series(len(trials) * np.array(grades) + margins)
    p_values = {}
    for name in trials[0].reading:
        groups = standing.groupby([trial.reading[name] for trial in trials])
        p_values[name] = stats.kruskal(*(group for _, group in groups)).pvalue
    clearest = sorted(p_values, key=p_values.__getitem__)
    return [name for name in clearest[:MOST_NAMED] if p_values[name] < DECISIVE] or clearest[:1]
