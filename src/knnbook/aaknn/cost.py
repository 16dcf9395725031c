"""Time and memory of the methods in their literal forms, as §2.6 counts them."""

import timeit
import tracemalloc
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from knnbook.aaknn import reference
from knnbook.aaknn.baselines import AKNN, KNN
from knnbook.aaknn.protocol import Reading, paper_aaknn
from knnbook.core.splits import Split


def _seconds(job: Callable[[], object]) -> float:
    """The least of three runs, so that compiling and loading do not count."""
    return min(timeit.repeat(job, number=1, repeat=3))


def _peak_bytes(job: Callable[[], object]) -> int:
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def _one_inverse(split: Split, lambdas: np.ndarray, Y: np.ndarray, steps: int) -> np.ndarray:
    """Code the rows of Y with one n × n solve a step, which the ℓ2,1 penalty alone allows."""
    X = split.X
    gram, targets = X @ X.T + lambdas[1] * X @ reference.laplacian(X) @ X.T, X @ Y.T
    W = np.ones_like(targets)
    for _ in range(steps + 1):
        W = reference.reweighted_step(gram, targets, np.linalg.norm(W, axis=1), lambdas[0])
    return W


def _algorithm_2(
    split: Split, lambdas: np.ndarray, centres: np.ndarray, y: np.ndarray, steps: int
) -> np.ndarray:
    kept = reference.annular_filter(split.X, centres, y, int(np.ceil(len(split.X) ** 0.5)))
    return reference.algorithm_1(split.X[kept], y, lambdas[0], lambdas[1], max_steps=steps)


def memory(dataset: str, *, seed: int) -> pd.DataFrame:
    """The peak of the arrays that one reweighting step allocates. Later steps need no more."""
    split = next(Reading().splits(dataset, 1, seed))
    lambdas = Reading().lambdas(1, seed)[0]
    centres = paper_aaknn(split.X, split.y, *lambdas).centers_
    peaks = [_peak_bytes(partial(_algorithm_2, split, lambdas, centres, y, 1)) for y in split.Q]
    peak = {
        "AAKNN": np.mean(peaks),
        "AAKNN, largest query": max(peaks),
        "CM-KNN": _peak_bytes(partial(_one_inverse, split, lambdas, split.Q, 1)),
        "kTree": _peak_bytes(partial(_one_inverse, split, lambdas, split.X, 1)),
    }
    return pd.DataFrame(
        {"method": list(peak), "kilobytes": np.round(list(peak.values()), -3) / 1000}
    )


def query_times(dataset: str, *, queries: int, steps: int, seed: int) -> pd.DataFrame:
    """Seconds per query. Every reweighted method takes ``steps`` steps: the a of §2.6."""
    split = next(Reading().splits(dataset, 1, seed))
    lambdas = Reading().lambdas(1, seed)[0]
    X, y, Q, few = split.X, split.y, split.Q, split.Q[:queries]
    ours = paper_aaknn(split.X, split.y, *lambdas)
    jobs: dict[str, tuple[Callable[[], object], int]] = {
        "KNN": (partial(KNN(7).fit(X, y).predict, Q), len(Q)),
        "AKNN": (
            partial(AKNN(7, exact=False, random_state=0).fit(X, y).predict, Q),
            len(Q),
        ),
        "AAKNN": (
            lambda: [_algorithm_2(split, lambdas, ours.centers_, q, steps) for q in few],
            len(few),
        ),
        "CM-KNN": (partial(_one_inverse, split, lambdas, Q, steps), len(Q)),
        "CM-KNN, an inverse per query": (partial(_one_inverse, split, lambdas, Q[:1], steps), 1),
        "AAKNN, our solver": (partial(ours.predict, Q), len(Q)),
    }
    rows = [(method, _seconds(job) / count) for method, (job, count) in jobs.items()]
    return pd.DataFrame(rows, columns=["method", "seconds"])


def step_times(*, sizes: Sequence[int], seed: int) -> pd.DataFrame:
    """Seconds for one step of Algorithm 1 on x random rows of ten features."""
    rng, rows = np.random.default_rng(seed), []
    for x in sizes:
        X = rng.random((x, 10))
        step = partial(reference.reweighted_step, X @ X.T, X[:, 0], X[:, 1], 1)
        with threadpool_limits(1):  # threads help large solves more, and would flatten the curve
            rows.append((x, _seconds(step)))
    return pd.DataFrame(rows, columns=["rows", "seconds"])
