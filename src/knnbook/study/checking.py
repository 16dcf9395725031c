"""Running a sample of a recorded study's trials again, to see whether they agree with it."""

from dataclasses import dataclass, field

import numpy as np

from knnbook.core.streams import stream
from knnbook.datasets.registry import DataUnavailable
from knnbook.paths import switch
from knnbook.study import evidence
from knnbook.study.claims import studied_claims
from knnbook.study.rules import Outcome
from knnbook.study.search import FEWEST_TRIALS, Study
from knnbook.study.trials import Trial

SAMPLE = 2  # trials of each page
# Another processor rounds in another way, which may tip one answer in a few hundred.
RELATIVE, ABSOLUTE = 0.01, 0.1


@dataclass
class Check:
    recorded: int = 0  # trials
    repeated: int = 0
    differing: list[str] = field(default_factory=list)  # a sentence for each trial
    skipped: dict[str, str] = field(default_factory=dict)  # by page, the data set that it lacks

    @property
    def agreed(self) -> int:
        return self.repeated - len(self.differing)


def check(paper: str, study: Study) -> Check:
    """Pages often share a measurement, so each is asked for the trials at the same places."""
    found, claims = Check(), studied_claims(paper)
    places = np.random.default_rng(stream(study.seed, "check")).permutation(FEWEST_TRIALS)
    for page, trials in study.trials.items():
        found.recorded += len(trials) + len(study.second_looks[page].made())
        if page not in evidence.functions_of(paper):
            continue
        try:
            for trial in (trials[place] for place in places[places < len(trials)][:SAMPLE]):
                fresh = evidence.measure(paper, page, trial.parameters, afresh=True)
                found.differing += _differences(trial, evidence.judge(claims[page], fresh))[:1]
                found.repeated += 1
        except DataUnavailable as error:
            if switch("STRICT"):
                raise
            found.skipped[page] = error.name
    return found


def _differences(trial: Trial, fresh: dict[str, Outcome]) -> list[str]:
    return [
        f"{trial.page} with {evidence.key(trial.parameters)}: {claim} is recorded as "
        f"{_in_short(old)}, and is now {_in_short(fresh[claim])}."
        for claim, old in trial.outcomes.items()
        if not _agree(old, fresh[claim])
    ]


def _agree(old: Outcome, new: Outcome) -> bool:
    before, after = ([each.estimate, each.low, each.high] for each in (old, new))
    close = np.isclose(before, after, RELATIVE, ABSOLUTE, equal_nan=True)
    return old.verdict == new.verdict and bool(close.all())


def _in_short(outcome: Outcome) -> str:
    return f"{outcome.estimate:.4g} ({outcome.verdict})"
