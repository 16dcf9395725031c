"""Paired 95 % intervals. Each function takes the differences between two methods."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats


class Interval(NamedTuple):
    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        spread = "" if self.low == self.high else f" [{self.low:+z.1f}, {self.high:+z.1f}]"
        return f"{self.mean:+z.1f}{spread}".replace("-", "−")


def over_splits(differences: ArrayLike, test_share: float = 0.3) -> Interval:
    """For J overlapping random splits: the variance is s²(1/J + n_test/n_train).

    Nadeau and Bengio, "Inference for the generalization error", Machine Learning 52, 2003.
    """
    d = np.asarray(differences, dtype=float)
    if len(d) < 2:
        raise ValueError(f"An interval needs at least 2 splits; got {len(d)}.")
    error = d.std(ddof=1) * np.sqrt(1 / len(d) + test_share / (1 - test_share))
    half = stats.t.ppf(0.975, len(d) - 1) * error
    return Interval(float(d.mean()), float(d.mean() - half), float(d.mean() + half))


def bootstrap(differences: ArrayLike, seed: int = 0, resamples: int = 2000) -> Interval:
    """For independent units, such as the documents of one split or the seeds of a clusterer."""
    d = np.asarray(differences, dtype=float)
    rng = np.random.default_rng(seed)
    means = [d[rng.integers(len(d), size=len(d))].mean() for _ in range(resamples)]
    return Interval(float(d.mean()), *np.percentile(means, [2.5, 97.5]).tolist())


def as_it_stands(difference: float) -> Interval:
    """For values with no spread to speak of, such as the best of ten runs."""
    return Interval(difference, difference, difference)
