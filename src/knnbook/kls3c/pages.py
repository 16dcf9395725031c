"""For each studied page: from a reading and a seed to the evidence for its claims.

Pages that differ only in their points, or in their score, share one function.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from knnbook.core.choices import Reading
from knnbook.core.splits import check_word
from knnbook.core.studied import ROUNDS, Measure, Measured, StudiedPage, studied
from knnbook.datasets.synthetic import NOISE
from knnbook.datasets.tables import in_book
from knnbook.kls3c import cost, evidence
from knnbook.kls3c.experiments import best_runs, compare, weights
from knnbook.kls3c.protocol import ADVISED_KS, BASELINES, KS, MOTIVATING, PRINTED, versions

N, RUNS, DRAWS = 100, 10, 6  # points in a cluster, runs of k-means, and draws of the points
LAMS = (0.0001, 0.001, 0.01, 0.05, 0.1, 1, 10, 100)  # section 4
SHAPES = {"moons": 7, "spirals": 4}  # with the k of Figures 12 and 13

SOLVING = ("solver", "penalty")
METHOD = (*SOLVING, "cut")
POINTS = ("noise_factor", "unit")


def _only(reading: Reading, names: Sequence[str]) -> Reading:
    return {name: reading[name] for name in names if name in reading}


def _settings(reading: Reading, data: dict[str, Any], **grid: Any) -> dict[str, Any]:
    return _only(reading, METHOD) | grid | {"data": data}


def _motivation(shape: str, claim: str, rounds: int = ROUNDS) -> StudiedPage:
    @studied("noise_factor", f"{shape}_k", "sigma", "cut", rounds=rounds)
    def page(
        measure: Measure,
        reading: Reading,
        *,
        seed: int,
        n: int = N,
        noise: float = NOISE[shape],
        lam: float = 1.0,
        runs: int = RUNS,
    ) -> Measured:
        data = {"n": n, "noise": noise, "noise_factor": reading["noise_factor"]}
        grid = {"ks": [reading[f"{shape}_k"]], "lams": [lam], "sigmas": [reading["sigma"]]}
        settings = _settings(reading, data, **grid, runs=runs, seed=seed)
        table = best_runs(shape, methods=MOTIVATING, **settings)
        return Measured({claim: evidence.accuracies(table, by="method")}, [table], settings)

    return page


fig03 = _motivation("blobs", "convex_all_succeed", rounds=32)  # it is quick, and a close call
fig04 = _motivation("moons", "moons_need_knn")
fig05 = _motivation("spirals", "spirals_need_knn")


@studied(*METHOD, *POINTS)
def fig06(
    measure: Measure,
    reading: Reading,
    *,
    seed: int,
    datasets: Sequence[str] = tuple(SHAPES),
    n: int = N,
    ks: Sequence[int] = KS,
    lams: Sequence[float] = LAMS,
    runs: int = RUNS,
) -> Measured:
    data = {"n": n} | _only(reading, POINTS)
    settings = _settings(reading, data, ks=ks, lams=lams, runs=runs, seed=seed)
    table = pd.concat(best_runs(name, methods=[PRINTED], **settings) for name in datasets)
    return Measured({"shapes_perfect": evidence.accuracies(table, by="dataset")}, [table], settings)


@studied(*SOLVING, *POINTS, "moons_k", "spirals_k", "matrix_lam")
def fig09(
    measure: Measure,
    reading: Reading,
    *,
    seed: int,
    datasets: Sequence[str] = tuple(SHAPES),
    n: int = N,
) -> Measured:
    data = {"n": n} | _only(reading, POINTS)
    settings = _settings(reading, data, lam=reading["matrix_lam"], seed=seed)
    table = pd.concat(
        weights(name, method=PRINTED, k=reading[f"{name}_k"], **settings) for name in datasets
    )
    return Measured({"block_diagonal": evidence.weight_inside(table)}, [table], settings)


def _against_k(shape: str) -> StudiedPage:
    @studied(*METHOD, *POINTS, "largest_k")
    def page(
        measure: Measure,
        reading: Reading,
        *,
        seed: int,
        n: int = N,
        noise: float = NOISE[shape],
        ks: Sequence[int] = (*KS, 15, 40),
        lam: float = 1.0,
        draws: int = DRAWS,
        runs: int = RUNS,
    ) -> Measured:
        data = {"n": n, "noise": noise} | _only(reading, POINTS)
        grid = {"ks": [k for k in ks if k <= reading["largest_k"]], "lams": [lam]}
        settings = _settings(reading, data, **grid, draws=draws, runs=runs, seed=seed)
        table = measure(compare, shape, methods=[PRINTED], **settings)
        return Measured(evidence.choice_of_k(table), [table], settings)

    return page


def _against_lambda(shape: str) -> StudiedPage:
    @studied(*METHOD, *POINTS, "largest_lam")
    def page(
        measure: Measure,
        reading: Reading,
        *,
        seed: int,
        n: int = N,
        noise: float = NOISE[shape],
        n_neighbors: int = SHAPES[shape],
        lams: Sequence[float] = LAMS,
        draws: int = DRAWS,
        runs: int = RUNS,
    ) -> Measured:
        data = {"n": n, "noise": noise} | _only(reading, POINTS)
        grid = {"ks": [n_neighbors], "lams": [lam for lam in lams if lam <= reading["largest_lam"]]}
        settings = _settings(reading, data, **grid, draws=draws, runs=runs, seed=seed)
        table = measure(compare, shape, methods=[PRINTED], **settings)
        return Measured({f"{shape}_lam_flat": evidence.lambda_curve(table)}, [table], settings)

    return page


fig10, fig11 = map(_against_k, SHAPES)
fig12, fig13 = map(_against_lambda, SHAPES)


@studied(*METHOD, "dimension")
def sec43(
    measure: Measure,
    reading: Reading,
    *,
    seed: int,
    ks: Sequence[int] = ADVISED_KS,
    lams: Sequence[float] = (0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1),
    draws: int = 1,
    runs: int = RUNS,
) -> Measured:
    data = {"dimension": reading["dimension"]}
    settings = _settings(reading, data, ks=ks, lams=lams, draws=draws, runs=runs, seed=seed)
    table = measure(compare, "rotated_subspaces", methods=[PRINTED], **settings)
    return Measured({"random_subspaces": evidence.worst_setting(table)}, [table], settings)


@studied(*METHOD, "choice")
def fig15(
    measure: Measure,
    reading: Reading,
    *,
    seed: int,
    people: int = 20,
    images: int = 10,
    ks: Sequence[int] = KS,
    lams: Sequence[float] = LAMS,
    runs: int = RUNS,
) -> Measured:
    data = {"choice": reading["choice"], "people": people, "images": images}
    settings = _settings(reading, data, ks=ks, lams=lams, runs=runs, seed=seed)
    table = measure(compare, "yaleb", methods=[PRINTED], **settings)
    return Measured({"faces_accuracy": evidence.best_setting(table)}, [table], settings)


@studied(*METHOD, *POINTS, "line")
def fig18(
    measure: Measure,
    reading: Reading,
    *,
    seed: int,
    n: int = N,
    noise: float = 0.05,
    ks: Sequence[int] = KS,
    lams: Sequence[float] = LAMS,
    runs: int = RUNS,
) -> Measured:
    """It has the settings of the clean points and those of the noisy ones, by those names."""
    check_word("line", reading["line"], ("apart", "crossing"))
    clean = {"n": n, "unit": reading["unit"], "crossing": reading["line"] == "crossing"}
    points = {"clean": clean, "noisy": clean | {"noise": noise * reading["noise_factor"]}}
    settings = {
        name: _settings(reading, data, ks=ks, lams=lams, runs=runs, seed=seed)
        for name, data in points.items()
    }
    table = pd.concat(
        best_runs("plane_and_lines", methods=[PRINTED], **own).assign(dataset=name)
        for name, own in settings.items()
    )
    return Measured({"noise_perfect": evidence.accuracies(table, by="dataset")}, [table], settings)


def _league(metric: str) -> StudiedPage:
    @studied(*METHOD, "scaling", "lung", "crx")
    def page(
        measure: Measure,
        reading: Reading,
        *,
        seed: int,
        datasets: Sequence[str] = ("iris", "tox171", "lung", "australian", "crx"),
        sigmas: Sequence[float] = (0.001, 0.01, 0.1, 1, 10, 100),
        ks: Sequence[int] = KS,
        lams: Sequence[float] = LAMS,
        runs: int = RUNS,
    ) -> Measured:
        data = {"scaling": reading["scaling"]}
        settings = _settings(reading, data, ks=ks, lams=lams, sigmas=sigmas, runs=runs, seed=seed)
        names = versions(datasets, reading["lung"], reading["crx"])
        table = measure(compare, names, methods=[*BASELINES, PRINTED], **settings)
        leads = evidence.leads(in_book(table), metric)
        return Measured({f"best_{metric}": leads}, [table], settings)

    return page


table02, table03, table04 = map(_league, ("accuracy", "nmi", "rand"))


@studied(*METHOD, *POINTS)
def further_claims(
    measure: Measure,
    reading: Reading,
    *,
    seed: int,
    n: int = N,
    noisier: float = 2,
    n_neighbors: Mapping[str, int] = SHAPES,
    speed_lam: float = 0.05,
    ks: Sequence[int] = (min(KS), max(KS)),
    lam: float = 1.0,
    draws: int = DRAWS,
    runs: int = RUNS,
) -> Measured:
    """Its settings are those of the claim about speed."""
    data = {"n": n} | _only(reading, POINTS)
    settings = _only(reading, SOLVING) | {"lam": speed_lam, "seed": seed, "data": data}
    work = pd.concat(cost.work(name, k=k, **settings) for name, k in n_neighbors.items())
    noisy = data | {"noise_factor": noisier * reading["noise_factor"]}
    grid = _settings(reading, noisy, ks=ks, lams=[lam], draws=draws, runs=runs, seed=seed)
    table = measure(compare, list(n_neighbors), methods=[PRINTED], **grid)
    found = {
        "shapes_quick": evidence.extra_work(work),
        "larger_k_robust": evidence.gain_from_k(table),
    }
    return Measured(found, [work, table], settings)
