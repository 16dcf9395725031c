"""The test on fresh seeds that a reading must pass before it counts as replicating a claim."""

import math
from collections import defaultdict
from collections.abc import Callable

from knnbook.core.choices import Reading
from knnbook.study.trials import Trial

# Wald's sequential test. A reading gains a point for each seed on which it replicates the claim,
# so it breaks even at three seeds in four. One that replicates the claim half the time is confirmed
# in 1.4 % of tests, and one that does so nine times in ten is dropped in 1 %.
MISS, DROPPED, CONFIRMED = -3, -9, 7


class SecondLooks:
    """One page's trials on fresh seeds. Each is made once, and serves all the page's claims.

    ``run`` takes a reading and the numbers of the looks to take at it.
    """

    def __init__(self, run: Callable[[Reading, range], list[Trial]]) -> None:
        self._run = run
        self._made: dict[str, list[Trial]] = defaultdict(list)

    def made(self) -> list[Trial]:
        return [trial for own in self._made.values() for trial in own]

    def first(self, count: int, reading: Reading) -> list[Trial]:
        """A reading's trials always come in the same order."""
        own = self._made[repr(reading)]
        own += self._run(reading, range(len(own), count))
        return own[:count]

    def passing(self, claim: str, reading: Reading) -> Trial | None:
        """If the reading is confirmed, the first trial in which it replicated the claim."""
        score, trials = 0, self.first(0, reading)
        while DROPPED < score < CONFIRMED:
            # No fewer could end the test, so these may run side by side.
            more = min(CONFIRMED - score, math.ceil((DROPPED - score) / MISS))
            trials = self.first(len(trials) + more, reading)
            score = sum(1 if trial.replicates(claim) else MISS for trial in trials)
        return next(trial for trial in trials if trial.replicates(claim)) if score > 0 else None
