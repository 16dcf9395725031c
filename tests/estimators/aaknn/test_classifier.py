import numpy as np
import pytest
from sklearn.datasets import make_blobs, make_circles
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import minmax_scale, scale
from sklearn.utils.estimator_checks import parametrize_with_checks

from knnbook import AAKNNClassifier, SimplexKNNClassifier
from knnbook.aaknn import reference
from knnbook.aaknn.baselines import KNN
from knnbook.datasets import load
from knnbook.estimators.aaknn.solver import solve


@parametrize_with_checks([AAKNNClassifier()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_the_worked_example():
    X, y = np.array([[0.6, 0], [1, 0], [0, 0.5], [0, 1]]), np.array([0.9, 0.3])
    assert reference.annular_filter(X, X[:1], y, least=2).tolist() == [0, 1, 2]
    model = AAKNNClassifier(0.4, 0, use_filter=False, voters="all").fit(X[:3], list("aba"))
    np.testing.assert_allclose(model.sparse_codes([y]).toarray(), [[0, 0.7, 0]])
    assert model.predict([y]) == ["b"]
    assert model.set_params(lambda1=0.2).ballots([y]).indices.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("reading", "votes"),
    [
        ({"voters": "all"}, [1, 1, 1, 0]),
        ({"voters": "positive"}, [1, 1, 0, 0]),
        ({"voters": "all", "ties": "vertex"}, [1, 0, 1, 0]),
        ({"voters": "weighted"}, [0.75, 0.75, 0.5, 0]),
    ],
)
def test_rows_that_tie_all_vote(reading, votes):
    X = [[1, 0], [1, 0], [0, 1], [0.1, 0.1]]
    model = AAKNNClassifier(1, 0, use_filter=False, **reading).fit(X, list("aabb"))
    np.testing.assert_allclose(model.ballots([[2, -1]]).toarray()[0], votes)
    np.testing.assert_allclose(
        model.predict_proba([[2, -1]])[0, 0], sum(votes[:2]) / sum(votes), 1e-6
    )


def test_the_blended_vote_by_hand():
    model = AAKNNClassifier(1, use_filter=False, n_neighbors=1)
    model.fit([[4, 0], [1, 0], [0, 1]], list("abb"))
    np.testing.assert_allclose(model.sparse_codes([[2, -1]]).toarray(), [[15 / 32, 0, -0.5]])
    # The one positive row lies at a squared distance of 5, and the neighbour at 2.
    np.testing.assert_allclose(model.ballots([[2, -1]]).toarray(), [[0.5 * 2 / 5, 1, 0]])
    np.testing.assert_allclose(model.predict_proba([[2, -1]]), [[1 / 6, 5 / 6]])


def shapes(d, rng):
    """Sets on which the code alone votes badly."""
    X = rng.uniform(-1, 1, (900, d))
    yield X, (X[:, :2] > 0) @ [1, 2]
    y = rng.integers(2, size=900)
    yield rng.normal(size=(900, d)) + (2 * y[:, None] - 1) * 1.5 / d**0.5, y
    yield make_circles(900, noise=0.1, factor=0.5, random_state=d)
    X, y = make_blobs(900, d, centers=5, cluster_std=2 * d**0.5, random_state=d)
    yield X + 1000, y
    yield np.round(X / X.std()), y


@pytest.mark.parametrize("scaled", [np.asarray, minmax_scale, scale])
def test_the_defaults_are_as_accurate_as_knn(scaled):
    rng, leads = np.random.default_rng(0), []
    for X, y in (data for d in (2, 5, 20) for data in shapes(d, rng)):
        X = scaled(X)
        ours, *rivals = (
            model.fit(X[:500], y[:500]).score(X[500:], y[500:])
            for model in (AAKNNClassifier(), KNeighborsClassifier(), KNeighborsClassifier(7))
        )
        leads.append(ours - np.array(rivals))
    assert np.mean(leads, axis=0).min() > -0.005 and np.min(leads) > -0.05


@pytest.mark.parametrize("classifier", [AAKNNClassifier, SimplexKNNClassifier])
@pytest.mark.parametrize("names", [["a", "b", "c"], ["c", "b", "a"]])
def test_stray_labels_on_repeated_rounded_rows_are_outvoted(classifier, names):
    rng = np.random.default_rng(0)
    X = rng.integers(3, size=(2000, 2))
    truth = X.sum(axis=1) % 3
    y = np.where(rng.random(2000) < 0.2, rng.integers(3, size=2000), truth)
    assert classifier().fit(X, np.take(names, y)).score(X, np.take(names, truth)) == 1


def test_repeated_queries_are_coded_once(monkeypatch):
    X, coded = np.random.default_rng(0).integers(2, size=(3000, 3)), []

    def counting(X, Q, *rest):
        coded.append(len(Q))
        return solve(X, Q, *rest)

    monkeypatch.setattr("knnbook.estimators.aaknn.classifier.solve", counting)
    assert AAKNNClassifier().fit(X, X[:, 0]).score(X, X[:, 0]) == 1
    assert sum(coded) == 8


def test_an_empty_code_takes_the_knn_vote():
    X, y = load("haberman")
    model = AAKNNClassifier(lambda1=1e9).fit(X[:200], y[:200])
    assert model.sparse_codes(X[200:]).nnz == 0
    shares = model.predict_proba(X[200:])
    np.testing.assert_array_equal(shares, KNN(7).fit(X[:200], y[:200]).predict_proba(X[200:]))
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    np.testing.assert_array_equal(
        model.set_params(voters="weighted").predict_proba(X[200:]), shares
    )
    assert set(model.set_params(empty="majority").predict(X[200:])) == {"survived"}


def test_neither_row_order_nor_batch_changes_a_code():
    X, y = load("balance")
    order = np.random.default_rng(0).permutation(400)
    model, shuffled = (AAKNNClassifier().fit(X[rows], y[rows]) for rows in (np.arange(400), order))
    codes = model.sparse_codes(X[400:]).toarray()
    np.testing.assert_array_equal(codes[:, order], shuffled.sparse_codes(X[400:]).toarray())
    np.testing.assert_array_equal(codes, [model.sparse_codes([q]).toarray()[0] for q in X[400:]])


def test_many_blocks_give_what_one_query_at_a_time_gives():
    X, y = load("pendigits")
    model = AAKNNClassifier().fit(X[:9000] / 100, y[:9000])
    alone = [model.predict_proba([q / 100])[0] for q in X[9000:9300]]
    np.testing.assert_allclose(model.predict_proba(X[9000:9300] / 100), alone, atol=1e-12)


def test_the_default_lambda_follows_the_datas_unit():
    X, y = load("wine")
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    small, large = (AAKNNClassifier(lambda2=0).fit(X[::2] * unit, y[::2]) for unit in (1, 1024))
    assert (small.ballots(X[1::2]) != large.ballots(X[1::2] * 1024)).nnz == 0
    assert small.score(X[1::2], y[1::2]) > 0.9


def test_median_sigma_is_the_balls_median_feature_distance():
    X = np.array([[0.0, 1, 3], [1, 1, 0]])  # squared distances between columns: 1, 10 and 5
    codes = (
        AAKNNClassifier(0.1, 1, sigma, use_filter=False).fit(X, [0, 1]).sparse_codes([[1, 2, 2]])
        for sigma in ("median", 5.0)
    )
    np.testing.assert_array_equal(*(code.toarray() for code in codes))


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"lambda1": 0}, r"'lambda1'.*range \(0.*Got 0"),
        ({"lambda2": np.nan}, "'lambda2'.*Got nan"),
        ({"voters": "most"}, "'voters'.*'weighted'.*Got 'most'"),
        ({"n_neighbors": 4}, r"n_neighbors must be at most.*=3\); got 4"),
        ({"n_centers": 9}, "n_centers must be at most.*got 9"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        AAKNNClassifier(**parameters).fit([[0], [1], [2]], [0, 1, 1])
