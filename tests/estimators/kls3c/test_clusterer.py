import numba
import numpy as np
import pytest
from sklearn import datasets
from sklearn.cluster import SpectralClustering
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.utils.estimator_checks import check_estimator

from knnbook import KLS3C
from knnbook.datasets import load, synthetic
from knnbook.estimators.kls3c.clusterer import PiecesWarning

pytestmark = pytest.mark.usefixtures("one_library_thread")

quiet = pytest.mark.filterwarnings("ignore::UserWarning")


def groups(*specs, seed=0):
    """Gaussians on a line, from (size, centre, spread)."""
    rng = np.random.default_rng(seed)
    parts = [rng.normal([centre, 0], spread, (size, 2)) for size, centre, spread in specs]
    return np.vstack(parts), np.repeat(range(len(specs)), [len(part) for part in parts])


@quiet
def test_check_estimator():
    check_estimator(KLS3C())


@quiet
@pytest.mark.parametrize("offset, unit", [(1e9, 1), (0, 1e-9), (0, 1e12), (-3e4, 7)])
@pytest.mark.parametrize("d", [2, 20])
def test_offset_and_unit_change_nothing(d, offset, unit):
    X, _ = datasets.make_blobs(400, d, centers=4, cluster_std=d**0.7, random_state=0)
    plain, moved = KLS3C(4).fit(X), KLS3C(4).fit(X * unit + offset)
    np.testing.assert_array_equal(moved.labels_, plain.labels_)
    assert abs(moved.affinity_matrix_ - plain.affinity_matrix_).max() < 1e-4


@pytest.mark.parametrize("ridge", [0, 2])
def test_as_printed_duplicates_are_neighbours_but_no_point_is_its_own(ridge):
    X = [[2, 2], [2, 2], [2, 2], [7, 1], [8, 1]]
    model = KLS3C(2, n_neighbors=2, ridge=ridge, join=False, random_state=0).fit(X)
    assert not model.representation_.diagonal().any()
    np.testing.assert_allclose(model.representation_.sum(axis=1), 1)
    assert model.labels_.tolist() == [0, 0, 0, 1, 1]


def test_the_graph_is_the_symmetrised_weights_plus_the_link():
    model = KLS3C(1, n_neighbors=2, lam=100, ridge=0, link=0.2).fit([[0], [1], [3], [7]])
    A = np.eye(4)[[1, 0, 1, 2]]
    linked = A + 0.1 * np.array([[0, 1, 1, 0], [1, 0, 1, 0], [1, 1, 0, 0], [0, 1, 1, 0]])
    np.testing.assert_allclose(model.representation_.toarray(), A)
    np.testing.assert_allclose(model.affinity_matrix_.toarray(), (linked + linked.T) / 2)


def test_four_far_groups():
    X, y = groups((40, 0, 1), (40, 30, 1), (40, 200, 1), (40, 240, 1))
    np.testing.assert_array_equal(KLS3C(4).fit_predict(X), y)
    np.testing.assert_array_equal(KLS3C(2).fit_predict(X), y // 2)
    with pytest.warns(PiecesWarning, match="4 connected pieces for 2 clusters"):
        KLS3C(2, join=False).fit(X)


@quiet
def test_as_printed_surplus_pieces_are_grouped_by_the_seed():
    X, _ = groups(*[(20, 50 * i, 1) for i in range(6)])
    runs = [tuple(KLS3C(2, join=False, random_state=s).fit_predict(X)) for s in (0, 0, 1, 2, 3)]
    assert runs[0] == runs[1]
    assert len(set(runs)) > 1


@quiet
@pytest.mark.parametrize("clump", [1, 4, 9, 12, 25])
@pytest.mark.parametrize("gap", [5.5, 30], ids=["touching", "apart"])
def test_two_groups_are_not_merged_for_a_tiny_clump(gap, clump):
    X, y = groups((300, 0, 1), (300, gap, 1), (clump, 500, 0.1))
    assert adjusted_rand_score(np.minimum(y, 1), KLS3C(2).fit_predict(X)) > 0.95


def test_a_small_far_cluster_is_kept_when_the_rest_is_one():
    X, y = groups((1000, 0, 1), (20, 50, 1))
    np.testing.assert_array_equal(KLS3C(2).fit_predict(X), y)


def test_a_shattered_graph_is_joined_by_distance():
    X, y = groups((1500, 0, 1), (1500, 40, 1), (2, 900, 1))
    labels = KLS3C(2, lam=100, ridge=0, link=0).fit_predict(X)
    np.testing.assert_array_equal(labels, np.minimum(y, 1))


@quiet
@pytest.mark.parametrize("seed", range(60))
def test_any_small_problem_gets_exactly_its_clusters(seed):
    rng = np.random.default_rng(seed)
    n, d = rng.choice([2, 5, 30, 300]), rng.choice([1, 3, 40])
    X = rng.normal(size=(n, d)) * 10.0 ** rng.integers(0, 1 + seed % 3, size=(n, 1))
    X = [X, X.round(), np.ones_like(X), np.c_[X, np.zeros(n)]][seed % 4]
    c, k = rng.integers(1, min(n, 30) + 1), rng.integers(1, min(n, 12))
    settings = {"ridge": 0, "link": 0} if seed % 5 == 0 else {}
    labels = KLS3C(c, n_neighbors=k, **settings).fit_predict(X)
    assert set(labels) == set(range(min(c, len(np.unique(X + 0.0, axis=0)))))


@pytest.mark.parametrize(
    "settings, cell, message",
    [
        ({}, np.nan, "X contains NaN"),
        ({}, np.inf, "X contains infinity"),
        ({"n_neighbors": 10}, 0, "n_neighbors must be below the number of points, 10; got 10"),
        ({"n_clusters": 11}, 0, "n_clusters must be at most the number of points, 10; got 11"),
        ({"lam": -1}, 0, "'lam' parameter .* Got -1"),
    ],
)
def test_bad_input_is_named(settings, cell, message):
    X = np.eye(10)
    X[0, 1] = cell
    with pytest.raises(ValueError, match=message):
        KLS3C(**settings).fit(X)


@pytest.mark.parametrize("d", [2, 12])
def test_threads_do_not_change_the_result(d, monkeypatch):
    X, fits = np.random.default_rng(0).normal(size=(9000, d)), []
    for threads in 1, 2:
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        fits.append(KLS3C(5).fit_predict(X))
    np.testing.assert_array_equal(*fits)


@quiet
def test_the_defaults_beat_scikit_learns_spectral_clustering():
    collection = [
        synthetic.spirals(seed=20),
        datasets.make_moons(1000, noise=0.1, random_state=20),
        datasets.make_circles(600, noise=0.06, factor=0.5, random_state=20),
        groups((800, 0, 1), (100, 5, 0.5), (40, -6, 0.4), seed=20),
        groups((300, 0, 0.2), (300, 3, 1), (300, 10, 2), seed=20),
        datasets.load_digits(return_X_y=True),
        datasets.load_iris(return_X_y=True),
        load("pendigits"),
    ]
    gains = []
    for X, y in collection:
        c = len(set(y))
        models = KLS3C(c), SpectralClustering(c, affinity="nearest_neighbors", random_state=0)
        ours, theirs = (normalized_mutual_info_score(y, m.fit_predict(X)) for m in models)
        gains.append(ours - theirs)
    assert np.mean(gains) > 0
    assert min(gains) > -0.03
