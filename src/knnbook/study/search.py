"""The book's verdicts: every claim judged under many readings, and what is selected confirmed."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from knnbook.core.choices import Choice, Reading
from knnbook.core.streams import stream
from knnbook.errors import BuildError
from knnbook.study import rules
from knnbook.study.confirming import SecondLooks
from knnbook.study.rules import NOT_REPLICATED, PARTLY, REPLICATED, Outcome
from knnbook.study.sampling import balanced_sample, every_reading, is_small, part_of
from knnbook.study.together import best_tried, best_values
from knnbook.study.trials import Trial, candidates, deciding

FEWEST_TRIALS = 20  # a page with fewer readings runs each on several seeds
DOUBT = 2.5  # standard errors; two would stop too soon, since each round is a new chance to
# Until a second round shows a tally's spread, assume that one trial in seven is a coin toss.
ASSUMED_VARIANCE = 1 / 28
PLAY_OFF = 2  # seeds that choose between the two guesses at the reading under which most holds

T = TypeVar("T")


class Plan(NamedTuple):
    """How one page is studied."""

    parameters: Sequence[str]  # its choices and, if anything is random, "seed"
    rounds: int  # the most times that all its readings may be run


class TrialSource(Protocol):
    """Where the outcomes of trials come from: measuring, or the record of it."""

    def outcomes(self, page: str, parameters: Sequence[Reading]) -> list[dict[str, Outcome]]: ...

    def offers(self, page: str, parameters: Sequence[Reading]) -> bool:
        """Whether the search may go on to trials that no verdict strictly needs."""


class Bar(NamedTuple):
    """A share of the trials that must give one of some verdicts."""

    verdicts: tuple[str, ...]
    needed: Callable[[int], int]  # trials, of so many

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


FOUR_IN_FIVE = Bar((REPLICATED,), lambda n: math.ceil(4 * n / 5))
HALF_FAIR = Bar((REPLICATED, PARTLY), lambda n: math.ceil(n / 2))
MOST_REFUTE = Bar((NOT_REPLICATED,), lambda n: n // 2 + 1)


class Finding(NamedTuple):
    """What the readings make of one claim."""

    verdict: str
    trials: list[Trial]  # with one of the confirmed reading, if no other replicates the claim
    confirmed: Reading | None
    decided_by: list[str]

    def counts(self, claim: str) -> dict[str, int]:
        counts = Counter(trial.outcomes[claim].verdict for trial in self.trials)
        return {verdict: counts[verdict] for verdict in rules.VERDICTS if counts[verdict]}


class Study:
    """Asks ``source`` for its trials on construction, each page in a thread of its own.

    ``together`` is the reading under which most claims hold, if an earlier search has found it.
    """

    def __init__(
        self,
        choices: Sequence[Choice],
        plans: Mapping[str, Plan],
        source: TrialSource,
        seed: int,
        together: Reading | None = None,
    ) -> None:
        self.choices, self.plans, self.source, self.seed = choices, plans, source, seed
        declared = {choice.parameter for choice in choices} | {"seed"}
        for page, plan in plans.items():
            if unknown := set(plan.parameters) - declared:
                raise BuildError(f"{page} takes {min(unknown)!r}, which data/readings/ lacks.")
        self.sample = balanced_sample(choices)
        self.second_looks = {page: SecondLooks(partial(self._again, page)) for page in plans}
        self.trials = self._each_page(lambda page: self._run(page, self._round(page, 0)))
        self.together = together or self._best_guess()
        self.held: set[str] = set()  # the claims for which ``together`` is confirmed
        self.findings: dict[str, Finding] = {}
        for findings in self._each_page(self._judge).values():
            self.findings |= findings

    def _each_page(self, work: Callable[[str], T]) -> dict[str, T]:
        threads = ThreadPoolExecutor(len(self.plans) or 1)
        futures = {page: threads.submit(work, page) for page in self.plans}
        threads.shutdown(wait=False)  # so that an error, or Ctrl+C, is not kept waiting
        for future in as_completed(futures.values()):
            future.result()
        return {page: future.result() for page, future in futures.items()}

    def _seeded(self, page: str, reading: Reading, *draw: object) -> Reading:
        seeded = "seed" in self.plans[page].parameters
        return reading | ({"seed": stream(self.seed, *draw)} if seeded else {})

    def _run(self, page: str, parameters: Sequence[Reading]) -> list[Trial]:
        return [
            Trial(page, part_of(given, given.keys() - {"seed"}), given, outcomes)
            for given, outcomes in zip(
                parameters, self.source.outcomes(page, parameters), strict=True
            )
        ]

    def _again(self, page: str, reading: Reading, numbers: range) -> list[Trial]:
        return self._run(page, [self._seeded(page, reading, "again", reading, n) for n in numbers])

    def _round(self, page: str, earlier: int) -> list[Reading]:
        names = self.plans[page].parameters
        own = [choice for choice in self.choices if choice.parameter in names]
        readings = every_reading(own) if is_small(own) else self.sample
        if "seed" in names:
            readings = readings * math.ceil(FEWEST_TRIALS / len(readings))
        return [
            self._seeded(page, part_of(reading, names), "first look", number)
            for number, reading in enumerate(readings, earlier * len(readings))
        ]

    def _best_guess(self) -> Reading:
        tried = best_tried(self.choices, self.trials, self.sample)
        return max(tried, best_values(self.choices, self.trials), key=self._wins)

    def _wins(self, reading: Reading) -> int:
        """How many claims a whole reading replicates on its first fresh seeds."""

        def looks(page: str) -> list[Trial]:
            own = part_of(reading, self.plans[page].parameters)
            return self.second_looks[page].first(PLAY_OFF, own)

        return sum(trial.count_held() for own in self._each_page(looks).values() for trial in own)

    def _judge(self, page: str) -> dict[str, Finding]:
        plan, rounds = self.plans[page], [self.trials[page]]
        joint, looks = part_of(self.together, plan.parameters), self.second_looks[page]
        passed = {claim: looks.passing(claim, joint) for claim in rounds[0][0].outcomes}
        self.held.update(claim for claim, trial in passed.items() if trial)
        passed = {claim: trial or self._search(claim, page) for claim, trial in passed.items()}

        def in_doubt(claim: str) -> bool:
            others = [HALF_FAIR, MOST_REFUTE] if passed[claim] is None else []
            return any(bar.is_close(claim, rounds) for bar in [FOUR_IN_FIVE, *others])

        most = plan.rounds if "seed" in plan.parameters else 1
        while len(rounds) < most and any(map(in_doubt, passed)):
            if not self.source.offers(page, parameters := self._round(page, len(rounds))):
                break
            rounds.append(self._run(page, parameters))
        self.trials[page] = [trial for each in rounds for trial in each]
        return {claim: self._finding(claim, page, trial) for claim, trial in passed.items()}

    def _search(self, claim: str, page: str) -> Trial | None:
        """A trial of the first candidate that is confirmed."""
        trials, looks = self.trials[page], self.second_looks[page]
        if FOUR_IN_FIVE.is_passed(claim, trials) and not FOUR_IN_FIVE.is_close(claim, [trials]):
            return None
        hopeful = filter(partial(self._is_hopeful, claim, page), candidates(claim, trials))
        return next(filter(None, (looks.passing(claim, reading) for reading in hopeful)), None)

    def _is_hopeful(self, claim: str, page: str, reading: Reading) -> bool:
        """A candidate must replicate the claim once before it takes the test."""
        if any(t.reading == reading and t.replicates(claim) for t in self.trials[page]):
            return True
        if not self.source.offers(page, [self._seeded(page, reading, "again", reading, 0)]):
            return False
        return self.second_looks[page].first(1, reading)[0].replicates(claim)

    def _finding(self, claim: str, page: str, passed: Trial | None) -> Finding:
        trials = self.trials[page]
        if FOUR_IN_FIVE.is_passed(claim, trials):
            return Finding(REPLICATED, trials, None, [])
        if passed is None:
            fair, refuted = (bar.is_passed(claim, trials) for bar in (HALF_FAIR, MOST_REFUTE))
            return Finding(rules.grade(False, fair, refuted), trials, None, [])
        shown = trials if any(trial.replicates(claim) for trial in trials) else [*trials, passed]
        return Finding(rules.DEPENDS, shown, passed.reading, deciding(claim, trials, self.choices))
