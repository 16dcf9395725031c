import pickle

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from knnbook.estimators.search import NeighborIndex


def by_sorting(table, k):
    order = np.argsort(table, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(table, order, axis=1), order


def sample(kind, n, d, rng):
    X = rng.normal(size=(n, d))
    if kind == "ties":
        return rng.integers(0, 2 + 8 // d, size=(n, d)).astype(float)
    if kind == "duplicates":
        return X[rng.integers(0, 5, size=n)]
    if kind == "outliers":
        X[:3] *= [[1e6], [1e12], [1e25]]
    if kind == "groups":
        X += 1e5 * rng.normal(size=(4, d))[rng.integers(0, 4, size=n)]
    if kind == "blobs":
        X += 4 * rng.normal(size=(7, d))[rng.integers(0, 7, size=n)]
    return {"offset": X + 1e9, "tiny": X * 1e-40, "huge": X * 1e40}.get(kind, X)


@pytest.mark.parametrize("d", [1, 3, 12, 70])
@pytest.mark.parametrize(
    "kind", ["plain", "ties", "duplicates", "outliers", "groups", "blobs", "offset", "tiny", "huge"]
)
def test_agrees_with_sorting_every_distance(kind, d):
    X, Q = np.split(sample(kind, 1500, d, np.random.default_rng(d)), [1200])
    index, own = NeighborIndex(X), cdist(X, X, "sqeuclidean")
    np.fill_diagonal(own, np.inf)
    for found, table in (index.query(Q, 9), cdist(Q, X, "sqeuclidean")), (index.others(9), own):
        distances, indices = by_sorting(table, 9)
        np.testing.assert_allclose(found[0], distances, rtol=1e-12)
        rows = slice(3 if kind == "outliers" else 0, None)  # from afar, rounding decides the order
        np.testing.assert_array_equal(found[1][rows], indices[rows])


@pytest.mark.parametrize("d", [2, 20])
def test_every_row_can_be_asked_for_after_pickling(d):
    X = np.random.default_rng(0).normal(size=(60, d))
    index = pickle.loads(pickle.dumps(NeighborIndex(X)))
    expected = by_sorting(cdist(X, X), 60)[1]
    np.testing.assert_array_equal(index.query(X[:1], 60)[1], expected[:1])
    np.testing.assert_array_equal(index.others(59)[1], expected[:, 1:])
    assert index.query(X[:0], 3)[1].shape == (0, 3)


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="X must have a row and a column"):
        NeighborIndex(np.zeros((0, 2)))
    index = NeighborIndex(np.eye(3))
    with pytest.raises(ValueError, match="k must be from 1 to 2, got 3"):
        index.others(3)
    with pytest.raises(ValueError, match="Q must have 3 columns, got 2"):
        index.query(np.eye(2), 1)
    with pytest.raises(ValueError, match="Q must be finite"):
        index.query([[0, np.nan, 0]], 1)


@pytest.mark.parametrize("kind", ["copies", "grid"])
def test_ties_cost_the_tree_a_few_candidates_for_each_row(kind, monkeypatch):
    grid = np.indices((100, 100)).reshape(2, -1).T
    X = grid if kind == "grid" else grid % 2
    asked, query = [], KDTree.query

    def counted(tree, Q, count):
        assert len(np.unique(tree.data, axis=0)) == tree.n  # SciPy compares every two copies
        asked.append(len(Q) * count)
        return query(tree, Q, count)

    monkeypatch.setattr(KDTree, "query", counted)
    _, indices = NeighborIndex(X).others(5)
    assert 0 < sum(asked) < 50 * len(X)
    rows = np.arange(0, len(X), 97)
    table = cdist(X[rows], X, "sqeuclidean")
    table[np.arange(len(rows)), rows] = np.inf
    np.testing.assert_array_equal(indices[rows], by_sorting(table, 5)[1])
