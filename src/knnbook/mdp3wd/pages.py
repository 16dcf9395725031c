"""For each studied page: from a reading and a seed to the evidence for its claims."""

from collections.abc import Callable
from functools import partial
from typing import Any

from knnbook.core.studied import Measure, Measured, StudiedPage, studied
from knnbook.mdp3wd import evidence, experiments
from knnbook.mdp3wd.protocol import K

THRESHOLDS = ("thresholds", "alpha", "beta")
CASCADE = (*THRESHOLDS, "membership", "searches", "weights", "reduction", "repeats")

_studied = partial(studied, *CASCADE, n_neighbors=K, seed=0)  # what all the pages share


@_studied("average", "curve_of", "largest_k")
def fig05(measure: Measure, curve_of: str, **setup: Any) -> Measured:
    scores = measure(experiments.by_k, "fudan", method=curve_of, **setup)
    return Measured(evidence.choice_of_k(scores, setup["n_neighbors"]), [scores], setup)


def _by_class(judged: Callable) -> StudiedPage:
    """Figures 7 to 9 judge one measurement, each by its own score."""

    @_studied("average", "purity")
    def page(measure: Measure, purity: float, **setup: Any) -> Measured:
        scores = measure(experiments.per_class, "fudan", purity=purity, **setup)
        return Measured(judged(scores), [scores], setup)

    return page


fig07, fig08, fig09 = map(_by_class, (evidence.precision, evidence.recall, evidence.f1))


@_studied("purity", "character_cost")
def table02(measure: Measure, purity: float, character_cost: float, **setup: Any) -> Measured:
    work = measure(experiments.work, "fudan", purity=purity, character_cost=character_cost, **setup)
    return Measured(evidence.running_time(work), [work], setup)


@_studied("character_cost", "single_step")
def further_claims(
    measure: Measure, character_cost: float, single_step: str, **setup: Any
) -> Measured:
    steps = measure(experiments.single_steps, "fudan", **setup)
    growth = measure(experiments.growth, "fudan", character_cost=character_cost, **setup)
    return Measured(evidence.further_claims(steps, growth, single_step), [steps, growth], setup)
