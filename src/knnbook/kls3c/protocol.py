"""The paper's protocol: its data, and every method on a grid of settings, run several times."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.preprocessing import minmax_scale, normalize

from knnbook.datasets import load, synthetic
from knnbook.datasets.tables import Labelled
from knnbook.estimators.kls3c.clusterer import KLS3C, learn_graph, symmetrised
from knnbook.estimators.kls3c.spectral import Spectrum
from knnbook.estimators.search import NeighborIndex
from knnbook.kls3c import baselines

PRINTED, REPAIRED, DEFAULTS = "k-LS3C", "k-LS3C, repaired", "KLS3C defaults"
RIVALS = ["k-means", "Ncut", "LRR", "SR", "CLR_W"]
MOTIVATING = ["k-means", "Full graph", "kNN graph"]  # section 2.3; its full graph is Ncut's
ADVISED_KS = range(5, 11)  # section 4.2

_GENERATORS: dict[str, Callable[..., Labelled]] = {
    name: getattr(synthetic, name)
    for name in ("blobs", "moons", "spirals", "plane_and_lines", "rotated_subspaces")
}
_SCALINGS = {"none": np.asarray, "min-max": minmax_scale, "unit length": normalize}

# A setting, the pieces of its graph, and the labels of each run (none if the graph is invalid).
Trial = tuple[dict[str, float], float, list[np.ndarray]]


def points(dataset: str, seed: int = 0, scaling: str = "none", **shape: Any) -> Labelled:
    """A generated set, a selection of faces or a table. ``shape`` goes to the first two."""
    if dataset in _GENERATORS:
        X, y = _GENERATORS[dataset](seed=seed, **shape)
    else:
        X, y = faces(seed=seed, **shape) if dataset == "yaleb" else load(dataset)
    return _choose("scaling", scaling, _SCALINGS)(X), y


def faces(choice: str = "brightest", people: int = 20, images: int = 10, seed: int = 0) -> Labelled:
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
            spectrum = Spectrum(graph, c, cut, dense=method in ("Ncut", "Full graph", "LRR", "SR"))
            rng = np.random.RandomState(seed)
            yield setting, spectrum.n_pieces, [spectrum.textbook_labels(rng) for _ in range(runs)]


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
    elif method in ("Ncut", "Full graph"):
        yield from (({"sigma": sigma}, baselines.gaussian_graph(X, sigma)) for sigma in sigmas)
    elif method == "LRR":
        yield from (({"lam": lam}, baselines.graph_of(baselines.low_rank(X, lam))) for lam in lams)
    elif method == "SR":
        for lam, Z in zip(lams, baselines.sparse_codes(X, lams), strict=True):
            yield {"lam": lam}, baselines.graph_of(Z)
    else:
        known = [*RIVALS, *MOTIVATING[1:], PRINTED, REPAIRED, DEFAULTS]
        raise ValueError(f"A method must be one of {known}; got {method!r}.")


def _fitted(model: KLS3C, X: np.ndarray) -> tuple[int, list[np.ndarray]]:
    """One run, because with its repairs the method is repeatable."""
    model.fit(X)
    return model.n_pieces_, [model.labels_]


def _choose(name: str, value: str, options: dict[str, Any]) -> Any:
    if value not in options:
        raise ValueError(f"`{name}` must be one of {list(options)}; got {value!r}.")
    return options[value]
