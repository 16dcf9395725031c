"""For each studied page: from a reading and a seed to the evidence for its claims."""

from collections.abc import Callable

from knnbook.core.choices import Reading
from knnbook.core.studied import Measure, Measured, StudiedPage, studied
from knnbook.mdp3wd import evidence, experiments
from knnbook.mdp3wd.protocol import K

THRESHOLDS = ("thresholds", "alpha", "beta")
CASCADE = (*THRESHOLDS, "membership", "searches", "weights", "reduction", "repeats")


@studied(*CASCADE, "average", "curve_of", "largest_k")
def fig05(measure: Measure, reading: Reading, *, seed: int, n_neighbors: int = K) -> Measured:
    settings = reading | {"n_neighbors": n_neighbors, "seed": seed}
    method = settings.pop("curve_of")
    scores = measure(experiments.by_k, "fudan", method=method, **settings)
    return Measured(evidence.choice_of_k(scores, n_neighbors), [scores], settings)


def _by_class(judged: Callable) -> StudiedPage:
    """Figures 7 to 9 judge one measurement, each by its own score."""

    @studied(*CASCADE, "average", "purity")
    def page(measure: Measure, reading: Reading, *, seed: int, n_neighbors: int = K) -> Measured:
        settings = reading | {"n_neighbors": n_neighbors, "seed": seed}
        purity = settings.pop("purity")
        scores = measure(experiments.per_class, "fudan", purity=purity, **settings)
        return Measured(judged(scores), [scores], settings)

    return page


fig07, fig08, fig09 = map(_by_class, (evidence.precision, evidence.recall, evidence.f1))


@studied(*CASCADE, "purity", "character_cost")
def table02(measure: Measure, reading: Reading, *, seed: int, n_neighbors: int = K) -> Measured:
    settings = reading | {"n_neighbors": n_neighbors, "seed": seed}
    purity, cost = settings.pop("purity"), settings.pop("character_cost")
    work = measure(experiments.work, "fudan", purity=purity, character_cost=cost, **settings)
    return Measured(evidence.running_time(work), [work], settings)


@studied(*CASCADE, "character_cost", "single_step")
def further_claims(
    measure: Measure, reading: Reading, *, seed: int, n_neighbors: int = K
) -> Measured:
    settings: Reading = reading | {"n_neighbors": n_neighbors, "seed": seed}
    single_step, cost = settings.pop("single_step"), settings.pop("character_cost")
    steps = measure(experiments.single_steps, "fudan", **settings)
    growth = measure(experiments.growth, "fudan", character_cost=cost, **settings)
    return Measured(evidence.further_claims(steps, growth, single_step), [steps, growth], settings)
