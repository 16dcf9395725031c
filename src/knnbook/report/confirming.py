"""The test on fresh seeds that a reading must pass before it counts as replicating a claim."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import count

from knnbook.report.choices import Reading
from knnbook.report.trials import Trial

# Wald's sequential test. A reading gains a point for each seed on which it replicates the claim,
# so it breaks even at three seeds in four. One that replicates the claim half the time is confirmed
# in 1.4 % of tests, and one that does so nine times in ten is dropped in 1 %.
MISS, DROPPED, CONFIRMED = -3, -9, 7


class SecondLooks:
    """One page's runs on fresh seeds. Each is made once, and serves all the page's claims.

    ``run`` takes a reading, and how many such runs it has had.
    """

    def __init__(self, run: Callable[[Reading, int], Trial]) -> None:
        self._run = run
        self._made: dict[str, list[Trial]] = defaultdict(list)

    def made(self) -> list[Trial]:
        return [trial for own in self._made.values() for trial in own]

    def at(self, reading: Reading) -> Iterator[Trial]:
        """A reading's runs, without end, and always in the same order."""
        own = self._made[repr(reading)]
        for number in count():
            if number == len(own):
                own.append(self._run(reading, number))
            yield own[number]

    def confirm(self, claim: str, reading: Reading) -> bool:
        score, trials = 0, self.at(reading)
        while DROPPED < score < CONFIRMED:
            score += 1 if next(trials).replicates(claim) else MISS
        return score > 0
