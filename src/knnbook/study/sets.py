"""One verdict for a claim that is made about several data sets."""

from collections.abc import Mapping

import numpy as np

from knnbook.study.rules import NOT_REPLICATED as REFUTED
from knnbook.study.rules import PARTLY, REPLICATED, VERDICTS, Outcome, grade

# The share of the sets on which the claim must replicate.
NEEDED = {"every": 1.0, "all": 1.0, "nearly all": 0.8}
# Losing on this many sets of as many has a chance of 1 in 64 if there is no difference: the
# fewest that is under the 2.5 % of one end of our intervals.
CLEAN_SWEEP = 6


def words(over: str, is_lead: bool) -> str:
    share = "four sets in five" if over == "nearly all" else "all sets"
    widened = ", or on one set after any intervals are widened for their number"
    one = widened if over == "every" else ""
    sweep = (
        f" It is also not replicated if it trails on all of {CLEAN_SWEEP} or more."
        if is_lead
        else ""
    )
    return (
        f"That is for each set. The claim is replicated if that holds on {share}, partly if half "
        f"are partly or better, and not replicated if it fails on more than half{one}."
        f"{sweep}"
    )


def across(outcomes: Mapping[str, Outcome], over: str, refuted: bool) -> Outcome:
    """``refuted`` is whether the claim is ruled out, whatever the tally of the sets."""
    verdicts, n = [outcome.verdict for outcome in outcomes.values()], len(outcomes)
    held, failed = verdicts.count(REPLICATED), verdicts.count(REFUTED)
    fair = held + verdicts.count(PARTLY)
    spare = n - int(np.ceil(NEEDED[over] * n))  # sets that may fail
    verdict = REFUTED if refuted else grade(held >= n - spare, 2 * fair >= n, 2 * failed > n)
    counts = [(verdicts.count(v), v) for v in VERDICTS if v in verdicts]
    tally = [f"{counts[0][0]} of {n} {counts[0][1]}", *(f"{c} {v}" for c, v in counts[1:])]
    lines = [f"{name}: {each.reproduced} ({each.verdict})" for name, each in outcomes.items()]
    estimate = float(np.mean([outcome.estimate for outcome in outcomes.values()]))
    margin = float(np.sort([outcome.margin for outcome in outcomes.values()])[spare])
    text = "\n".join([", ".join(tally), *lines])
    return Outcome(verdict, text, estimate, estimate, estimate, margin)
