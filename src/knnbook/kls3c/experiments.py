"""The paper's protocol: every method on a grid of settings, with repeated runs of k-means."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.preprocessing import minmax_scale, normalize
from threadpoolctl import threadpool_limits

from knnbook.core.metrics import clustering_scores
from knnbook.datasets import load, synthetic
from knnbook.estimators.kls3c.clusterer import KLS3C, learn_graph, symmetrised
from knnbook.estimators.kls3c.spectral import Spectrum
from knnbook.estimators.search import NeighborIndex
from knnbook.kls3c import baselines

PRINTED, REPAIRED, DEFAULTS = "k-LS3C", "k-LS3C, repaired", "KLS3C defaults"
RIVALS = ["k-means", "Ncut", "LRR", "SR", "CLR_W"]
METRICS = ["accuracy", "nmi", "rand"]

_GENERATORS: dict[str, Callable[..., synthetic.Labelled]] = {
    name: getattr(synthetic, name)
    for name in ("blobs", "moons", "spirals", "plane_and_lines", "rotated_subspaces")
}
_SCALINGS = {"none": np.asarray, "min-max": minmax_scale, "unit length": normalize}

# A setting, the pieces of its graph, and the labels of each run (none if the graph is invalid).
Trial = tuple[dict[str, float], float, list[np.ndarray]]


def points(dataset: str, seed: int = 0, scaling: str = "none", **shape: Any) -> synthetic.Labelled:
    """A generated set, a selection of faces or a table. ``shape`` goes to the first two."""
    if dataset in _GENERATORS:
        X, y = _GENERATORS[dataset](seed=seed, **shape)
    else:
        X, y = faces(seed=seed, **shape) if dataset == "yaleb" else load(dataset)
    return _choose("scaling", scaling, _SCALINGS)(X), y


def faces(
    choice: str = "brightest", people: int = 20, images: int = 10, seed: int = 0
) -> synthetic.Labelled:
    """Some images of each of the first people in Extended Yale B."""
    X, y = load("yaleb")
    orders = {
        "brightest": np.argsort(-X.mean(axis=1), kind="stable"),
        "first": np.arange(len(X)),
        "random": np.random.default_rng(seed).permutation(len(X)),
    }
    order = _choose("choice", choice, orders)
    rows = np.concatenate([order[y[order] == person][:images] for person in np.unique(y)[:people]])
    return X[rows], y[rows]


def describe(dataset: str) -> pd.DataFrame:
    """A set's size, and how unequal the spreads of its features are."""
    X, y = load(dataset)
    sizes, variances = np.unique(y, return_counts=True)[1], X.var(axis=0)
    row = {"rows": len(X), "features": X.shape[1], "classes": len(sizes)}
    shares = {
        "largest_class": sizes.max() / len(X),
        "widest_feature": variances.max() / variances.sum(),
    }
    return pd.DataFrame([row | {f"{name}_percent": 100 * v for name, v in shares.items()}])


def compare(
    dataset: str,
    *,
    methods: Sequence[str],
    seed: int,
    draws: int = 1,
    data: dict[str, Any] | None = None,
    **grid: Any,
) -> pd.DataFrame:
    """A row for each draw of the data, method and setting: the best, mean and spread of its runs.

    ``data`` goes to ``points`` and ``grid`` to ``trials``. An invalid setting has no scores.
    """
    rows = []
    with threadpool_limits(1):
        for draw in range(draws):
            X, y = points(dataset, seed + draw, **data or {})
            for method in methods:
                for setting, pieces, runs in trials(X, len(set(y)), method, seed=seed, **grid):
                    row = {"draw": draw, "method": method, **setting, "pieces": pieces}
                    rows.append(row | _summary(y, runs))
    scores = [f"{kind}_{metric}" for metric in METRICS for kind in ("best", "mean", "sd")]
    return pd.DataFrame(rows, columns=["draw", "method", "k", "lam", "sigma", "pieces", *scores])


def standings(dataset: str, **options: Any) -> pd.DataFrame:
    """``compare``, reduced to one row for each method."""
    return summarise(compare(dataset, **options), ["method"]).reset_index()


def summarise(table: pd.DataFrame, by: list[str], metric: str = "accuracy") -> pd.DataFrame:
    """Two protocols: the best of all settings and runs, and their mean and standard deviation.

    The best is taken within each draw, then averaged.
    """
    best, mean, sd = (f"{kind}_{metric}" for kind in ("best", "mean", "sd"))
    groups = table.assign(variance=table[sd] ** 2).groupby(by, sort=False)
    peaks = table.groupby([*by, "draw"], sort=False)[best].max()
    return pd.DataFrame(
        {
            best: peaks.groupby(by, sort=False).mean(),
            mean: groups[mean].mean(),
            sd: np.sqrt(groups["variance"].mean() + groups[mean].var(ddof=0)),
            "pieces": groups["pieces"].median(),
            "valid": groups[mean].count(),
            "settings": groups.size(),
        }
    )


def best_run(
    X: np.ndarray, y: np.ndarray, method: str, **grid: Any
) -> tuple[dict[str, float], np.ndarray]:
    """The setting and labels that the paper's protocol would report."""
    with threadpool_limits(1):
        found = [
            (setting, labels)
            for setting, _, runs in trials(X, len(set(y)), method, **grid)
            for labels in runs
        ]
    if not found:
        raise ValueError(f"{method} has no valid graph at any of the settings {grid}.")
    return max(found, key=lambda run: clustering_scores(y, run[1])["accuracy"])


def trials(
    X: np.ndarray,
    c: int,
    method: str,
    *,
    ks: Sequence[int] = (),
    lams: Sequence[float] = (),
    sigmas: Sequence[float] = (),
    runs: int,
    seed: int,
    penalty: str = "squared",
    cut: str = "normalised",
) -> Iterator[Trial]:
    """Cluster at each setting. A graph is built once; its runs differ in the start of k-means."""
    if method == "k-means":
        models = [KMeans(c, n_init=1, random_state=seed + run) for run in range(runs)]
        yield {}, np.nan, [model.fit_predict(X) for model in models]
    elif method == DEFAULTS:
        yield {}, *_fitted(KLS3C(c), X)
    elif method == REPAIRED:
        for k, lam in product(ks, lams):
            model = KLS3C(c, n_neighbors=k, lam=lam, penalty=penalty, cut=cut)
            yield {"k": k, "lam": lam}, *_fitted(model, X)
    else:
        for setting, graph in _graphs(X, method, ks, lams, sigmas, penalty):
            if graph is None:
                yield setting, np.nan, []
                continue
            spectrum = Spectrum(graph, c, cut, dense=method in ("Ncut", "LRR", "SR"))
            rng = np.random.RandomState(seed)
            yield setting, spectrum.n_pieces, [spectrum.textbook_labels(rng) for _ in range(runs)]


def representation(X: np.ndarray, k: int, lam: float, repaired: bool) -> sparse.csr_array:
    """The weights A, as printed or with the library's ``ridge``."""
    ridge = KLS3C().ridge if repaired else 0.0
    return learn_graph(X, NeighborIndex(X).others(k)[1], lam, ridge=ridge, penalty="squared")


def edges(X: np.ndarray, y: np.ndarray, k: int, lam: float) -> pd.DataFrame:
    """Every non-zero weight of A, as printed and repaired, and whether it stays in its class."""
    tables = []
    for method in PRINTED, REPAIRED:
        A = representation(X, k, lam, method == REPAIRED).tocoo()
        columns = {"point": A.row, "neighbour": A.col, "weight": A.data}
        tables.append(pd.DataFrame({"method": method, **columns, "inside": y[A.row] == y[A.col]}))
    return pd.concat(tables, ignore_index=True)


def _graphs(
    X: np.ndarray,
    method: str,
    ks: Sequence[int],
    lams: Sequence[float],
    sigmas: Sequence[float],
    penalty: str,
) -> Iterator[tuple[dict[str, Any], sparse.csr_array | None]]:
    if method == PRINTED:
        nearest = NeighborIndex(X).others(max(ks))[1]
        for k, lam in product(ks, lams):
            weights = learn_graph(X, nearest[:, :k], lam, ridge=0.0, penalty=penalty)
            yield {"k": k, "lam": lam}, symmetrised(weights)
    elif method == "kNN graph":
        yield from (({"k": k}, baselines.knn_graph(X, k)) for k in ks)
    elif method == "CLR_W":
        yield from (
            ({"k": k}, baselines.graph_of(baselines.clr_weights(X, k).toarray())) for k in ks
        )
    elif method == "Ncut":
        yield from (({"sigma": sigma}, baselines.gaussian_graph(X, sigma)) for sigma in sigmas)
    elif method == "LRR":
        yield from (({"lam": lam}, baselines.graph_of(baselines.low_rank(X, lam))) for lam in lams)
    elif method == "SR":
        for lam, Z in zip(lams, baselines.sparse_codes(X, lams), strict=True):
            yield {"lam": lam}, baselines.graph_of(Z)
    else:
        known = [*RIVALS, "kNN graph", PRINTED, REPAIRED, DEFAULTS]
        raise ValueError(f"A method must be one of {known}; got {method!r}.")


def _fitted(model: KLS3C, X: np.ndarray) -> tuple[int, list[np.ndarray]]:
    """One run, because with its repairs the method is repeatable."""
    model.fit(X)
    return model.n_pieces_, [model.labels_]


def _summary(y: np.ndarray, runs: list[np.ndarray]) -> dict[str, float]:
    scores, row = [clustering_scores(y, labels) for labels in runs], {}
    for metric in METRICS if runs else []:
        values = np.array([100 * score[metric] for score in scores])
        row[f"best_{metric}"], row[f"mean_{metric}"] = values.max(), values.mean()
        row[f"sd_{metric}"] = values.std().round(6)
    return row


def _choose(name: str, value: str, options: dict[str, Any]) -> Any:
    if value not in options:
        raise ValueError(f"`{name}` must be one of {list(options)}; got {value!r}.")
    return options[value]
