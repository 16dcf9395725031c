"""What it costs k-LS3C, SR and LRR to build one graph: counted, and by the clock."""

import timeit
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from knnbook.estimators.search import NeighborIndex
from knnbook.kls3c import baselines, protocol
from knnbook.kls3c.experiments import Data, drawn

REPEATS = 3  # the least time is kept, since the first may include loading compiled code


def work(dataset: str, **setting: Any) -> pd.DataFrame:
    """About how many multiplications each method needs."""
    counts = [(method, build()) for method, build in _builders(dataset, **setting).items()]
    return pd.DataFrame(counts, columns=["method", "multiplications"]).assign(dataset=dataset)


def seconds(dataset: str, **setting: Any) -> pd.DataFrame:
    """How long our code takes for the same."""
    times = [
        (method, min(timeit.repeat(build, number=1, repeat=REPEATS)))
        for method, build in _builders(dataset, **setting).items()
    ]
    return pd.DataFrame(times, columns=["method", "seconds"])


def _builders(
    dataset: str, *, k: int, lam: float, solver: str, penalty: str, seed: int, data: Data
) -> dict[str, Callable[[], int]]:
    """Each finds its weights, and counts the multiplications of the steps that it took.

    An exact solver passes over its candidates once for each weight that it keeps, and once more.
    """
    X, _ = drawn(dataset, seed, data)
    n, d = X.shape

    def learnt() -> int:
        (A,) = protocol.codes(X, NeighborIndex(X).others(k)[1], [lam], solver, penalty)
        steps = protocol.STEPS[solver]
        passes = n * steps if steps else int(np.count_nonzero(A)) + n
        distances, products_of_neighbours = n * n * d, n * k * k * d
        return distances + products_of_neighbours + passes * k * k

    def sparse() -> int:
        passes = int(np.count_nonzero(baselines.sparse_codes(X, lam))) + n
        return passes * n * d

    def low_rank() -> int:
        steps = baselines.low_rank(X, lam)[1]
        each_step, forming_Z = 3 * d * d * n, n * n * d  # three products of d × d by d × n
        return steps * each_step + forming_Z

    return {protocol.PRINTED: learnt, "SR": sparse, "LRR": low_rank}
