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
from knnbook.aaknn.protocol import NEIGHBORS, Split, each_split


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


def _one_inverse(split: Split, Y: np.ndarray, steps: int) -> np.ndarray:
    """Code the rows of Y with one n × n solve a step, which the ℓ2,1 penalty alone allows."""
    X = split.X
    gram, targets = X @ X.T + split.lambda2 * X @ reference.laplacian(X) @ X.T, X @ Y.T
    W = np.ones_like(targets)
    for _ in range(steps + 1):
        W = reference.reweighted_step(gram, targets, np.linalg.norm(W, axis=1), split.lambda1)
    return W


def _algorithm_2(split: Split, centres: np.ndarray, y: np.ndarray, steps: int) -> np.ndarray:
    kept = reference.annular_filter(split.X, centres, y, int(np.ceil(len(split.X) ** 0.5)))
    return reference.algorithm_1(split.X[kept], y, split.lambda1, split.lambda2, max_steps=steps)


def memory(dataset: str, *, seed: int) -> pd.DataFrame:
    """The peak of the arrays that one reweighting step allocates. Later steps need no more."""
    split = next(each_split(dataset, 1, seed))
    centres = split.aaknn().centers_
    peaks = [_peak_bytes(partial(_algorithm_2, split, centres, y, 1)) for y in split.Q]
    peak = {
        "AAKNN": np.mean(peaks),
        "AAKNN, largest query": max(peaks),
        "CM-KNN": _peak_bytes(partial(_one_inverse, split, split.Q, 1)),
        "kTree": _peak_bytes(partial(_one_inverse, split, split.X, 1)),
    }
    return pd.DataFrame(
        {"method": list(peak), "kilobytes": np.round(list(peak.values()), -3) / 1000}
    )


def query_times(dataset: str, *, queries: int, steps: int, seed: int) -> pd.DataFrame:
    """Seconds per query. Every reweighted method takes ``steps`` steps: the a of §2.6."""
    split = next(each_split(dataset, 1, seed))
    X, y, Q, few = split.X, split.y, split.Q, split.Q[:queries]
    ours = split.aaknn()
    jobs: dict[str, tuple[Callable[[], object], int]] = {
        "KNN": (partial(KNN(NEIGHBORS).fit(X, y).predict, Q), len(Q)),
        "AKNN": (
            partial(AKNN(NEIGHBORS, exact=False, random_state=0).fit(X, y).predict, Q),
            len(Q),
        ),
        "AAKNN": (lambda: [_algorithm_2(split, ours.centers_, q, steps) for q in few], len(few)),
        "CM-KNN": (partial(_one_inverse, split, Q, steps), len(Q)),
        "CM-KNN, an inverse per query": (partial(_one_inverse, split, Q[:1], steps), 1),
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
