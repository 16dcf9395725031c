import tracemalloc

import numba
import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.datasets import make_classification

from knnbook import SimplexKNNClassifier
from knnbook.estimators.search import NeighborIndex
from knnbook.estimators.simplex import simplex_codes
from knnbook.estimators.simplex_knn.classifier import _loss


@pytest.fixture(scope="module")
def data():
    X, y = make_classification(400, 8, n_informative=5, n_classes=3, random_state=0)
    return X[:200], y[:200], X[200:]


def test_with_fixed_terms_it_is_the_solver_and_a_vote(data):
    X, y, Q = data
    model = SimplexKNNClassifier(25, lam=0.1, ridge=0.5, taper=0, power=1, adjust_votes=False)
    indices = NeighborIndex(X).query(Q, 25)[1]
    codes = simplex_codes(Q, X, indices, 0.1, 0.5)
    expected = np.einsum("qk,qkc->qc", codes, np.eye(3)[y[indices]])
    np.testing.assert_allclose(model.fit(X, y).predict_proba(Q), expected, atol=1e-7)


def test_the_probabilities_are_the_weighted_votes_of_the_codes(data):
    X, y, Q = data
    model = SimplexKNNClassifier(class_weight={0: 3}).fit(X, y)
    codes = model.sparse_codes(Q)
    assert codes.min() >= 0
    np.testing.assert_allclose(codes.sum(axis=1), 1)
    votes = codes @ np.eye(3)[y] * model.vote_weight_
    np.testing.assert_allclose(model.predict_proba(Q), votes / votes.sum(axis=1)[:, None])


def test_the_ridge_grows_with_the_noise_in_the_labels():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 5))
    clean = X.sum(axis=1) > 0
    ridges = [
        sum(s.ridge * share for s, share in SimplexKNNClassifier().fit(X, y).settings_.items())
        for y in (clean, clean ^ (rng.random(400) < 0.3))
    ]
    assert ridges[0] < ridges[1]


def test_adjusted_votes_help_a_diffuse_class():
    y = np.arange(1000) % 2
    X = np.random.default_rng(0).normal(size=(1000, 15)) * (1 + y[:, None])
    plain, adjusted = (
        SimplexKNNClassifier(adjust_votes=adjust).fit(X[:500], y[:500]).score(X[500:], y[500:])
        for adjust in (False, True)
    )
    assert adjusted > plain


def test_the_gradient_of_the_loss():
    rng = np.random.default_rng(0)
    at, rest = rng.normal(size=3), (rng.random((20, 3)), rng.integers(3, size=20), rng.random(20))
    numeric = approx_fprime(at, lambda b: _loss(b, *rest)[0])
    np.testing.assert_allclose(_loss(at, *rest)[1], numeric, atol=1e-4)


@pytest.mark.parametrize("names", [["a", "z"], ["z", "a"]])
def test_the_nearer_row_wins_under_either_naming(names):
    model = SimplexKNNClassifier(2).fit([[1], [4], [50], [-50]], names * 2)
    assert model.predict([[0]]) == names[0]


def test_an_exact_tie_goes_to_the_row_with_the_smaller_features():
    assert SimplexKNNClassifier(1).fit([[4], [6]], ["a", "b"]).predict([[5]]) == "a"
    assert SimplexKNNClassifier(1).fit([[6], [4]], ["b", "a"]).predict([[5]]) == "a"


@pytest.mark.parametrize(("scale", "shift"), [(1, 1e9), (1e-30, 0), (1e30, 0)])
def test_a_shift_or_a_common_unit_changes_nothing(data, scale, shift):
    X, y, Q = data
    moved = SimplexKNNClassifier().fit(X * scale + shift, y).predict_proba(Q * scale + shift)
    np.testing.assert_allclose(SimplexKNNClassifier().fit(X, y).predict_proba(Q), moved, atol=1e-3)


def test_one_thread_gives_the_same_result(data, monkeypatch):
    X, y, Q = data
    results = []
    for threads in (1, 2):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        results.append(SimplexKNNClassifier().fit(X, y).predict_proba(Q))
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize(
    ("parameters", "value", "message"),
    [
        ({"n_neighbors": 3}, 2, "n_neighbors must be less than n_samples = 3, got 3"),
        ({"ridge": -1}, 2, r"'ridge'.*\[0.*Got -1"),
        ({"lam": np.inf}, 2, "'lam'.*Got inf"),
        ({}, np.nan, "X contains NaN"),
        ({}, np.inf, "X contains infinity"),
    ],
)
def test_bad_input_is_named(parameters, value, message):
    with pytest.raises(ValueError, match=message):
        SimplexKNNClassifier(**parameters).fit([[0], [1], [value]], [0, 1, 1])


def test_no_matrix_is_kept_for_each_query(data, monkeypatch):
    X, y, Q = data
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)
    model, Q = SimplexKNNClassifier().fit(X, y), np.tile(Q, (25, 1))
    tracemalloc.start()
    model.predict(Q)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(Q) * model.n_neighbors_**2 * 8 / 2
