"""The book's verdicts: every claim judged under many readings, and what is selected confirmed."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from knnbook.core.streams import stream
from knnbook.report import rules
from knnbook.report.choices import (
    Choice,
    Reading,
    balanced_sample,
    every_reading,
    is_small,
    part_of,
)
from knnbook.report.confirming import SecondLooks
from knnbook.report.rules import NOT_REPLICATED, PARTLY, REPLICATED, Outcome
from knnbook.report.together import best_tried, best_values
from knnbook.report.trials import Trial, candidates, deciding

FEWEST_TRIALS = 20  # a page with fewer readings runs each on several seeds
ROUNDS = 8  # at most, of all a page's readings, while a tally is too near a bar to call
DOUBT = 2.5  # standard errors; two would stop too soon, since each round is a new chance to
# Until a second round shows a tally's spread, assume that one run in seven is a coin toss.
ASSUMED_VARIANCE = 1 / 28
PLAY_OFF = 2  # seeds that choose between the two guesses at the reading under which most holds

# Given a page and its parameters, the outcome of each of its claims.
Run = Callable[[str, Reading], Mapping[str, Outcome]]


class Bar(NamedTuple):
    """A share of the runs that must give one of some verdicts."""

    verdicts: tuple[str, ...]
    needed: Callable[[int], int]  # runs, of so many

    def met_by(self, claim: str, trials: Sequence[Trial]) -> list[bool]:
        return [trial.outcomes[claim].verdict in self.verdicts for trial in trials]

    def is_passed(self, claim: str, trials: Sequence[Trial]) -> bool:
        return sum(self.met_by(claim, trials)) >= self.needed(len(trials))

    def is_close(self, claim: str, rounds: Sequence[Sequence[Trial]]) -> bool:
        """Whether other seeds might well put the tally on its other side."""
        met = np.array([self.met_by(claim, trials) for trials in rounds])
        variance = met.var(axis=0, ddof=1).mean() if len(rounds) > 1 else ASSUMED_VARIANCE
        distance = abs(met.sum() - (self.needed(met.size) - 0.5))
        return bool(distance < DOUBT * math.sqrt(variance * met.size))


FOUR_IN_FIVE = Bar((REPLICATED,), lambda runs: math.ceil(4 * runs / 5))
HALF_FAIR = Bar((REPLICATED, PARTLY), lambda runs: math.ceil(runs / 2))
MOST_REFUTE = Bar((NOT_REPLICATED,), lambda runs: runs // 2 + 1)


class Finding(NamedTuple):
    """What the readings make of one claim."""

    verdict: str
    trials: list[Trial]  # with a run of the confirmed reading, if no other replicates the claim
    confirmed: Reading | None
    decided_by: list[str]

    def counts(self, claim: str) -> dict[str, int]:
        counts = Counter(trial.outcomes[claim].verdict for trial in self.trials)
        return {verdict: counts[verdict] for verdict in rules.VERDICTS if counts[verdict]}


class Study:
    """Runs on construction. ``pages`` gives the names of each page's parameters.

    ``rounds`` gives the most times that each page's readings may be run.
    """

    def __init__(
        self,
        choices: Sequence[Choice],
        pages: Mapping[str, Sequence[str]],
        run: Run,
        seed: int,
        rounds: Mapping[str, int],
    ) -> None:
        self.choices, self.pages, self.run, self.seed = choices, pages, run, seed
        self.sample = balanced_sample(choices)
        self.recorded: set[str] = set()  # pages whose trials ``run`` looked up, for want of data
        self.second_looks = {page: SecondLooks(partial(self._again, page)) for page in pages}
        self.trials = {page: self._round(page, 0) for page in pages}
        guesses = best_tried(choices, self.trials, self.sample), best_values(choices, self.trials)
        self.together = max(guesses, key=self._wins)
        self.held: list[str] = []  # the claims for which ``together`` is confirmed
        self.findings: dict[str, Finding] = {}
        for page in pages:
            self._judge(page, rounds[page] if "seed" in pages[page] else 1)

    def _trial(self, page: str, reading: Reading, *draw: object) -> Trial:
        seed = {"seed": stream(self.seed, *draw)} if "seed" in self.pages[page] else {}
        return Trial(page, reading, reading | seed, self.run(page, reading | seed))

    def _again(self, page: str, reading: Reading, number: int) -> Trial:
        return self._trial(page, reading, "again", reading, number)

    def _round(self, page: str, earlier: int) -> list[Trial]:
        own = [choice for choice in self.choices if choice.parameter in self.pages[page]]
        readings = every_reading(own) if is_small(own) else self.sample
        if "seed" in self.pages[page]:
            readings = readings * math.ceil(FEWEST_TRIALS / len(readings))
        return [
            self._trial(page, part_of(reading, self.pages[page]), "first look", number)
            for number, reading in enumerate(readings, earlier * len(readings))
        ]

    def _wins(self, reading: Reading) -> int:
        """How many claims a whole reading replicates on its first fresh seeds."""
        return sum(
            trial.count_held()
            for page, looks in self.second_looks.items()
            for trial in islice(looks.at(part_of(reading, self.pages[page])), PLAY_OFF)
        )

    def _judge(self, page: str, most_rounds: int) -> None:
        """Run the page's readings again on other seeds while any verdict is in doubt."""
        rounds, joint = [self.trials[page]], part_of(self.together, self.pages[page])
        claims = list(rounds[0][0].outcomes)
        self.held += [claim for claim in claims if self.second_looks[page].confirm(claim, joint)]
        confirmed = {c: joint if c in self.held else self._search(c, page) for c in claims}

        def in_doubt(claim: str) -> bool:
            others = [HALF_FAIR, MOST_REFUTE] if confirmed[claim] is None else []
            return any(bar.is_close(claim, rounds) for bar in [FOUR_IN_FIVE, *others])

        while len(rounds) < most_rounds and any(map(in_doubt, claims)):
            rounds.append(self._round(page, len(rounds)))
        self.trials[page] = [trial for each in rounds for trial in each]
        self.findings |= {claim: self._finding(claim, page, confirmed[claim]) for claim in claims}

    def _search(self, claim: str, page: str) -> Reading | None:
        """The first candidate that is confirmed. It must replicate once to take the test."""
        trials, looks = self.trials[page], self.second_looks[page]
        if FOUR_IN_FIVE.is_passed(claim, trials) and not FOUR_IN_FIVE.is_close(claim, [trials]):
            return None
        did = [trial.reading for trial in trials if trial.replicates(claim)]
        for reading in candidates(claim, trials):
            hopeful = reading in did or next(looks.at(reading)).replicates(claim)
            if hopeful and looks.confirm(claim, reading):
                return reading
        return None

    def _finding(self, claim: str, page: str, confirmed: Reading | None) -> Finding:
        trials = shown = self.trials[page]
        if FOUR_IN_FIVE.is_passed(claim, trials):
            return Finding(REPLICATED, trials, None, [])
        if confirmed is None:
            fair, refuted = (bar.is_passed(claim, trials) for bar in (HALF_FAIR, MOST_REFUTE))
            return Finding(rules.grade(False, fair, refuted), trials, None, [])
        if not any(trial.replicates(claim) for trial in trials):
            looks = self.second_looks[page].at(confirmed)
            shown = [*trials, next(trial for trial in looks if trial.replicates(claim))]
        return Finding(rules.DEPENDS, shown, confirmed, deciding(claim, trials))
