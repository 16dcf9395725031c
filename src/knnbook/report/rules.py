"""The rules that turn a measurement into a verdict. Accuracies and their gaps are in points."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from knnbook.core.intervals import Interval

REPLICATED, PARTLY, NOT_REPLICATED = "replicated", "partly", "not replicated"
INCONCLUSIVE, NOT_CHECKABLE, ILLUSTRATION = "inconclusive", "not checkable", "illustration"
VERDICTS = (REPLICATED, PARTLY, NOT_REPLICATED, INCONCLUSIVE, NOT_CHECKABLE, ILLUSTRATION)


class Outcome(NamedTuple):
    verdict: str
    reproduced: str


def _grade(replicated: bool, partly: bool, text: str, refuted: bool = True) -> Outcome:
    """The first that holds."""
    if replicated or partly:
        return Outcome(REPLICATED if replicated else PARTLY, text)
    return Outcome(NOT_REPLICATED if refuted else INCONCLUSIVE, text)


def accuracy(measured: float, published: float) -> Outcome:
    needed = 99.5 if published == 100 else published - 2
    return _grade(measured >= needed, measured >= published - 5, f"{measured:.1f} %")


def reduction(measured: float, published: float) -> Outcome:
    return _grade(measured >= published - 5, measured >= published - 10, f"{measured:.1f} %")


def beats(gap: Interval, published: float = 0) -> Outcome:
    ahead = gap.low > 0
    return _grade(
        ahead and gap.mean >= published / 2, ahead, f"{gap} points", gap.high < published / 2
    )


def equals(gap: Interval) -> Outcome:
    reach = max(-gap.low, gap.high)
    return _grade(reach <= 1, reach <= 2, f"{gap} points", gap.low > 1 or gap.high < -1)


def flat(curve: Sequence[float]) -> Outcome:
    span = float(np.ptp(np.asarray(curve)))
    return _grade(span <= 2, span <= 5, f"a range of {span:.1f} points")


def flat_rmse(curve: Sequence[float]) -> Outcome:
    values = np.asarray(curve)
    span = float(100 * np.ptp(values) / (values.mean() or 1))
    return _grade(span <= 10, span <= 25, f"a range of {span:.0f} % of the mean")


def best(curve: Mapping[Any, float], published: Sequence[Any]) -> Outcome:
    """``curve`` maps each setting to its mean score; ``published`` lists the paper's best."""
    scores = dict(curve)
    top = max(scores, key=scores.__getitem__)
    theirs = [scores[setting] for setting in published if setting in scores]
    if not theirs:
        return Outcome(INCONCLUSIVE, "the published setting was not run")
    gap = scores[top] - float(np.mean(theirs))
    return _grade(gap <= 0.5, gap <= 1, f"{gap:.1f} points below our best (which is at {top})")


def time_ratio(ratio: float, published: float) -> Outcome:
    return _grade(ratio >= published, ratio > 1.2, f"{ratio:,.1f}×")


def time_close(ratio: float) -> Outcome:
    return _grade(max(ratio, 1 / ratio) <= 1.5, False, f"{ratio:,.2f}×")


def steadier(ratio: float) -> Outcome:
    """``ratio`` is the relative spread of the one said to be steadier, over the other's."""
    return _grade(ratio < 0.8, ratio < 1, f"{ratio:.2f} of the other's relative spread")


def block_diagonal(share: float) -> Outcome:
    return _grade(share >= 99, share >= 95, f"{share:.1f} % of the weight inside classes")


def succeeds(accuracies: Mapping[str, float], published: Sequence[str]) -> Outcome:
    """The published methods reach 99.5 % (partly: 95 %), and no other does."""
    scores = dict(accuracies)

    def exactly_those(bar: float) -> bool:
        return {name for name, score in scores.items() if score >= bar} == set(published)

    text = "; ".join(f"{name} {score:.1f} %" for name, score in scores.items())
    return _grade(exactly_those(99.5), exactly_those(95), text)


def at_least(measured: float, bounds: Sequence[float], unit: str) -> Outcome:
    """``bounds`` are what "replicated" and "partly" need, from the claim's own record."""
    return _grade(measured >= bounds[0], measured >= bounds[1], _quantity(measured, unit))


def at_most(measured: float, bounds: Sequence[float], unit: str) -> Outcome:
    return _grade(measured <= bounds[0], measured <= bounds[1], _quantity(measured, unit))


def _quantity(value: float, unit: str) -> str:
    number = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{number.replace('-', '−')}{'' if unit.startswith('×') else ' '}{unit}".strip()


def across(outcomes: Mapping[str, Outcome], needed: float) -> Outcome:
    """One claim on each of several sets, of which the share ``needed`` must replicate."""
    verdicts = [outcome.verdict for outcome in outcomes.values()]
    held, failed, n = verdicts.count(REPLICATED), verdicts.count(NOT_REPLICATED), len(verdicts)
    lines = [f"{name}: {text} ({verdict})" for name, (verdict, text) in outcomes.items()]
    tally = ", ".join(f"{verdicts.count(v)} {v}" for v in VERDICTS if v in verdicts)
    text = "\n".join([tally.replace(" ", f" of {n} ", 1), *lines])
    return _grade(held / n >= needed, 2 * held >= n, text, 2 * failed > n)


RULES: dict[str, Callable[..., Outcome]] = {
    rule.__name__: rule
    for rule in (
        *(accuracy, reduction, beats, equals, flat, flat_rmse, best, time_ratio, time_close),
        *(steadier, block_diagonal, succeeds, at_least, at_most),
    )
}
