"""Data whose nearest neighbours mislead: repeated, rounded, binary or along a line."""

import numpy as np
import pytest
from sklearn.datasets import make_circles, make_moons
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from knnbook import KLS3C
from knnbook.estimators.distinct import distinct_rows
from knnbook.estimators.kls3c import clusterer

pytestmark = pytest.mark.usefixtures("one_library_thread")

TRIANGLE = [[0, 0], [7, 0], [3, 7]]


def blobs(rng, n, centres, spread=1.0):
    y = np.arange(n) * len(centres) // n  # sorted by class, the worst order for ties
    return rng.normal(np.array(centres)[y], spread), y


def survey(rng, n):
    X, y = blobs(rng, n, [[2] * 4, [4] * 4], 0.7)
    return X.round().clip(1, 5), y


def one_hot(rng, n):
    y = np.arange(n) * 3 // n
    answers = np.where(rng.random((n, 6)) < 0.85, y[:, None], rng.integers(4, size=(n, 6)))
    return np.eye(4)[answers].reshape(n, -1), y


def rounded(rng, n):
    X, y = blobs(rng, n, TRIANGLE)
    return X.round(), y


def one_coarse_column(rng, n):
    X, y = blobs(rng, n, TRIANGLE)
    return np.c_[X[:, 0].round(), X[:, 1]], y


def beside_a_coin(rng, n):
    X, y = blobs(rng, n, [[0, 0], [6, 6]])
    return scale(np.c_[X, rng.integers(2, size=n)]), y


def one_feature(rng, n):
    return blobs(rng, n, [[0], [6], [12]])


def slanted_line(rng, n):
    X, y = one_feature(rng, n)
    return np.c_[X * [1, -2, 0.5], np.full(n, 7)], y


@pytest.mark.parametrize("jitter", [0, 1e-4])
@pytest.mark.parametrize("n", [100, 3000, 12_000])
@pytest.mark.parametrize(
    "make", [survey, one_hot, rounded, one_coarse_column, beside_a_coin, one_feature, slanted_line]
)
def test_the_groups_are_found(make, n, jitter):
    rng = np.random.default_rng(n)
    X, y = make(rng, n)
    labels = KLS3C(y.max() + 1).fit_predict(rng.normal(X, jitter))
    assert adjusted_rand_score(y, labels) > (0.95 if n > 100 else 0.9)


@pytest.mark.parametrize("jitter", [0, 1e-4])
@pytest.mark.parametrize("make", [make_moons, lambda n, **kw: make_circles(n, factor=0.4, **kw)])
def test_rounded_curves_are_followed(make, jitter):
    X, y = make(5000, noise=0.05, random_state=0)
    X = np.random.default_rng(0).normal(X.round(1), jitter)
    assert adjusted_rand_score(y, KLS3C(2).fit_predict(X)) > 0.98


@pytest.mark.parametrize("make", [survey, one_hot, one_coarse_column])
def test_equal_rows_share_a_cluster_whatever_their_order(make):
    rng = np.random.default_rng(0)
    X, order = make(rng, 2000)[0], rng.permutation(2000)
    labels = KLS3C(7).fit_predict(X)  # too many clusters, so that borders are arbitrary
    assert len(np.unique(np.c_[X, labels] + 0.0, axis=0)) == len(np.unique(X + 0.0, axis=0))
    assert adjusted_rand_score(labels[order], KLS3C(7).fit_predict(X[order])) == 1


def test_few_distinct_rows():
    X = np.tile([[0.0], [1], [9]], (20, 1))
    assert KLS3C(2, n_neighbors=10).fit_predict(X).tolist() == [0, 0, 1] * 20
    assert KLS3C(3).fit_predict(X).tolist() == [0, 1, 2] * 20
    with pytest.warns(ConvergenceWarning, match="only 3 distinct rows"):
        assert KLS3C(4).fit_predict(X).tolist() == [0, 1, 2] * 20


@pytest.mark.parametrize("seed", range(10))
def test_no_cluster_is_left_empty(seed):
    X = np.random.default_rng(seed).normal(size=(40, 1))
    assert len(set(KLS3C(17).fit_predict(X.round() + 1e-9 * X))) == 17


def test_the_matrices_have_a_row_for_each_copy():
    model = KLS3C(2, n_neighbors=1).fit([[0], [5], [0], [6]])
    np.testing.assert_array_equal(model.representation_.toarray(), np.eye(4)[[1, 3, 1, 1]])
    assert model.affinity_matrix_.sum() == pytest.approx(4 * (1 + model.link))


def test_copies_add_no_work(monkeypatch):
    X, y = blobs(np.random.default_rng(0), 1000, [[6] * 5, [-6] * 5])
    X, y = np.vstack([X, np.zeros((20_000, 5))]), np.r_[y, [2] * 20_000]
    sizes, index = [], clusterer.NeighborIndex
    monkeypatch.setattr(clusterer, "NeighborIndex", lambda X: sizes.append(len(X)) or index(X))
    np.testing.assert_array_equal(KLS3C(3).fit_predict(X), y)
    assert sizes == [1001]


@pytest.mark.parametrize("unit", [1, 1e30], ids=["even", "one column swamps the rest"])
@pytest.mark.parametrize("d", [1, 3, 37])
def test_distinct_rows_agrees_with_numpy(d, unit):
    rng = np.random.default_rng(d)
    X = rng.normal(size=(60, d)).round()[rng.integers(60, size=500)]
    X[:, 0] *= unit
    first, place, counts = distinct_rows(X)
    _, *expected = np.unique(X + 0.0, axis=0, return_index=True, return_counts=True)
    assert dict(zip(first, counts, strict=True)) == dict(zip(*expected, strict=True))
    np.testing.assert_array_equal(X[first][place], X)
