"""The paper's protocol under one reading: its splits, its λ, and its settings of AAKNN."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from knnbook.core.splits import Split, check_word, each_split
from knnbook.datasets.tables import load
from knnbook.estimators.aaknn.classifier import AAKNNClassifier

Ranges = Sequence[Sequence[float]]

STABLE = ((1, 7), (0.01, 5))  # the ranges of λ₁ and λ₂ that §3.1 recommends
GRID = (0.01, 0.1, 1, 3, 5, 7, 10)  # the values of either λ in Figure 3
WORDS = {
    "least_ball": ("root", "K"),
    "balls": ("replace", "accumulate"),
    "voters": ("all", "positive", "weighted", "nearest"),
    "ties": ("all", "vertex"),
    "empty": ("knn", "majority", "last"),
    "lambda_draw": ("uniform", "grid"),
}


@dataclass(frozen=True)
class Reading:
    """A value for each choice that the paper leaves open. The pages' parameters explain them."""

    n_neighbors: int = 7
    scaling: str = "min-max"
    scaled_on: str = "training"
    sampling: str = "stratified"
    centres_per_root: float = 4
    least_ball: str = "root"
    balls: str = "replace"
    kernel_width: float = 1
    voters: str = "all"
    ties: str = "all"
    empty: str = "knn"
    lambda_draw: str = "uniform"

    def __post_init__(self) -> None:
        for name, allowed in WORDS.items():
            check_word(name, getattr(self, name), allowed)

    def splits(self, dataset: str, count: int, seed: int) -> Iterator[Split]:
        return each_split(*load(dataset), count, seed, self.scaling, self.scaled_on, self.sampling)

    def lambdas(self, count: int, seed: int, ranges: Ranges = STABLE) -> np.ndarray:
        """A random pair of λ₁ and λ₂ for each split."""
        rng = np.random.default_rng(seed)
        if self.lambda_draw == "uniform":
            lows, highs = np.transpose(ranges)
            return rng.uniform(lows, highs, (count, 2))
        inside = [[value for value in GRID if low <= value <= high] for low, high in ranges]
        if not all(inside):
            raise ValueError(f"Each range of λ must hold one of {GRID}; got {ranges}.")
        return np.column_stack([rng.choice(values, count) for values in inside])

    def filter(self, n: int) -> dict[str, Any]:
        """The filter's settings for n training rows, which AAKNN and AKNN share."""
        least = self.n_neighbors if self.least_ball == "K" else int(np.ceil(n**0.5))
        centres = min(int(np.ceil(self.centres_per_root * n**0.5)), n)
        return {"n_centers": centres, "min_candidates": least, "balls": self.balls}


def paper_aaknn(
    X: np.ndarray, y: np.ndarray, lambda1: float, lambda2: float, **changes: Any
) -> AAKNNClassifier:
    """AAKNN fitted under our default reading, but for ``changes``. Nothing is left to a default."""
    reading = Reading()
    settings: dict[str, Any] = reading.filter(len(X)) | {
        "sigma": reading.kernel_width,
        "use_filter": True,
        "voters": reading.voters,
        "ties": reading.ties,
        "empty": reading.empty,
        "n_neighbors": min(reading.n_neighbors, len(X)),
        "random_state": 0,
    }
    return AAKNNClassifier(lambda1, lambda2, **settings | changes).fit(X, y)


def kept_rows(split: Split, reading: Reading, seed: int) -> sparse.csr_array:
    """The rows that AAKNN's filter keeps, queries × training rows. No λ bears on them."""
    settings = reading.filter(len(split.X))
    return paper_aaknn(split.X, split.y, 1, 0, **settings, random_state=seed).candidates(split.Q)
