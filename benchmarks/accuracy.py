"""AAKNNClassifier at its defaults against KNN: ``python -m benchmarks.accuracy``.

The defaults were chosen on the part "tuning". The part "aside" has other real sets, and other
sizes, dimensions and seeds for the generated ones.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import ShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler

from knnbook import AAKNNClassifier
from knnbook.datasets import load

Data = tuple[np.ndarray, np.ndarray]

REAL = {
    "tuning": ["seeds", "blood", "balance", "iris", "breast_cancer", "pendigits", "lung"],
    "aside": ["australian", "haberman", "fertility", "wine", "digits", "letter", "crx", "tox171"],
}
SHAPES = {"tuning": [(500, 2), (900, 6), (400, 30)], "aside": [(1200, 3), (300, 10), (800, 60)]}
SCALERS = {"raw": FunctionTransformer, "min-max": MinMaxScaler, "standardised": StandardScaler}
MOST_ROWS = 2000
QUERIES = 400  # a small set is split again until about this many rows have been tested


def _with_stray_labels(y: np.ndarray, share: float, rng: np.random.RandomState) -> np.ndarray:
    return np.where(rng.rand(len(y)) < share, rng.permutation(y), y)


def generated(n: int, d: int, rng: np.random.RandomState) -> Iterator[tuple[str, Data]]:
    """Sets of ``n`` rows. Shapes in a plane are turned into ``d`` dimensions, with some noise."""

    def embedded(plane: np.ndarray, y: np.ndarray) -> Data:
        axes = np.linalg.qr(rng.randn(d, 2))[0]
        return plane @ axes.T + 0.03 * rng.randn(n, d), y

    square = rng.uniform(-1, 1, (n, 2))
    yield "quadrants", embedded(square, (square > 0) @ [1, 2])
    yield "chequers", embedded(square, np.floor(2 * square).sum(axis=1).astype(int) % 2)
    yield "moons", embedded(*datasets.make_moons(n, noise=0.25, random_state=rng))
    yield "circles", embedded(*datasets.make_circles(n, noise=0.12, factor=0.5, random_state=rng))
    yield "shells", datasets.make_gaussian_quantiles(n_samples=n, n_features=d, random_state=rng)
    X, y = datasets.make_blobs(n, d, centers=5, cluster_std=2 * d**0.5, random_state=rng)
    yield "blobs", (X, y)
    yield "far from the origin", (X + 1000, y)
    yield "stray labels", (X, _with_stray_labels(y, 0.3, rng))
    yield "rounded", (np.round(X / X.std()), y)
    copies = rng.randint(n // 25, size=n)
    yield "duplicates", (X[copies], _with_stray_labels(y[copies], 0.1, rng))
    y = rng.randint(2, size=n)
    yield "opposite", (rng.randn(n, d) + (2 * y[:, None] - 1) * 1.5 / d**0.5, y)
    yield "answers", (np.clip(np.round(rng.randn(n, d) + 3 + y[:, None] * 2 / d**0.5), 1, 5), y)
    yield "counts", (rng.poisson(rng.gamma(1, 1, (2, d))[y] / d**0.5 + 0.3).astype(float), y)
    shape = {"n_informative": min(d, 8), "n_redundant": max(d - 8, 0) // 2, "weights": [0.8]}
    yield "unbalanced", datasets.make_classification(n, d, **shape, random_state=rng)


def splits(part: str) -> Iterator[tuple]:
    """Each set's name, scaling, training rows and labels, and test rows and labels."""
    rng = np.random.RandomState(list(REAL).index(part))
    sets = {name: load(name) for name in REAL[part]}
    for n, d in SHAPES[part]:
        sets |= {f"{kind}, {n} × {d}": data for kind, data in generated(n, d, rng)}
    for name, (X, labels) in sets.items():
        y = np.unique(labels, return_inverse=True)[1]
        rows = rng.permutation(len(X))[:MOST_ROWS]
        X, y, repeats = X[rows], y[rows], int(np.ceil(QUERIES / (0.3 * len(rows))))
        for train, test in ShuffleSplit(repeats, test_size=0.3, random_state=rng).split(X):
            for scaling, scaler in SCALERS.items():
                scaled = scaler().fit(X[train]).transform(X)
                yield name, scaling, scaled[train], y[train], scaled[test], y[test]


def accuracies(part: str, models: dict[str, Callable]) -> pd.DataFrame:
    """Percent right: a row for each set and scaling, and a column for each model."""
    rows = [
        (name, scaling, method, 100 * model().fit(X, y).score(Q, truth))
        for name, scaling, X, y, Q, truth in splits(part)
        for method, model in models.items()
    ]
    table = pd.DataFrame(rows, columns=["set", "scaling", "method", "accuracy"])
    return table.pivot_table("accuracy", ["set", "scaling"], "method")


if __name__ == "__main__":
    rivals = {"5-NN": KNeighborsClassifier, "7-NN": lambda: KNeighborsClassifier(7)}
    table = accuracies("aside", {"AAKNN": AAKNNClassifier} | rivals)
    leads = {f"Lead over {rival}": table["AAKNN"] - table[rival] for rival in rivals}
    print(table.round(1).to_string(), pd.DataFrame(leads).describe().round(1), sep="\n\n")
