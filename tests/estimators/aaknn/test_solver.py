import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import minmax_scale

from knnbook import AAKNNClassifier
from knnbook.aaknn import reference
from knnbook.datasets import DataUnavailable, load

SETS = ["seeds", "fertility", "blood", "balance", "australian", "haberman"]


def split(name, scale=True):
    try:
        X, y = load(name)
    except DataUnavailable as error:
        pytest.skip(str(error))
    X, Q, y, _ = train_test_split(minmax_scale(X) if scale else X, y, test_size=0.3, random_state=1)
    return X, y, Q


def awkward(kind, rng):
    n, d = rng.integers(5, 120), rng.integers(1, 12)
    if kind == "tied":
        X = rng.integers(-1, 3, (n + 15, d)).astype(float)
    elif kind == "duplicated":
        X = rng.random((n // 4 + 1, d))[rng.integers(n // 4 + 1, size=n + 15)]
    elif kind == "wide":
        X = rng.normal(size=(n // 4 + 17, 60)) * rng.choice([0.1, 1])
    else:
        X = rng.random((n + 15, 2)) @ rng.random((2, d)) + rng.choice([0, 1e-7]) * rng.random(
            (n + 15, d)
        )
    return X[15:], rng.integers(2, size=len(X) - 15), X[:15]


def check_optimality(X, y, Q, **parameters):
    model = AAKNNClassifier(voters="all", **parameters).fit(X, y)
    kept, codes = model.candidates(Q).toarray(), model.sparse_codes(Q).toarray()
    assert not codes[~kept].any()
    for query, mask, code, ballot in zip(Q, kept, codes, model.ballots(Q).toarray(), strict=True):
        A, w = X[mask], code[mask]
        z = A.T @ w
        gaps = pdist(A.T, "sqeuclidean")
        sigma = np.median(gaps[gaps > 0]) if model.sigma == "median" else model.sigma
        gradient = 2 * A @ (z - query + model.lambda2 * reference.laplacian(A, sigma) @ z)
        slack = np.abs(gradient) / model.lambda1 - 1
        assert slack.max() <= 1e-6
        np.testing.assert_allclose(gradient[w != 0] / model.lambda1, -np.sign(w[w != 0]), atol=1e-6)
        voters = ballot[mask] > 0
        assert voters[slack > -1e-11].all() and not voters[slack < -1e-6].any()


@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize(("lambda1", "lambda2"), [(0.01, 0.01), (0.1, 10), (1, 1), (7, 5)])
def test_codes_are_optimal_on_the_papers_sets(name, lambda1, lambda2):
    check_optimality(*split(name), lambda1=lambda1, lambda2=lambda2)


@pytest.mark.parametrize("kind", ["tied", "duplicated", "wide", "collinear"])
def test_codes_are_optimal_on_awkward_data(kind):
    rng = np.random.default_rng(0)
    for _ in range(25):
        check_optimality(
            *awkward(kind, rng),
            lambda1=rng.choice([1e-3, 0.1, 2]),
            lambda2=rng.choice([0, 0.1, 10]),
            sigma=rng.choice([1.0, 100.0]),
            use_filter=bool(rng.integers(2)),
        )


@pytest.mark.parametrize("kind", ["uniform", "clustered", "duplicated", "binary", "offset"])
@pytest.mark.parametrize(("lambda2", "sigma"), [(0, 1.0), (0.1, 1.0), (5, 30.0), (1, "median")])
@pytest.mark.parametrize("n", [30, 170])
def test_codes_are_optimal_with_many_features(kind, lambda2, sigma, n):
    rng = np.random.default_rng(n)
    X = rng.random((n + 8, 150))
    X = {
        "uniform": X,
        "clustered": X[rng.integers(4, size=n + 8)] + X * rng.random((n + 8, 1)) / 5,
        "duplicated": X[rng.integers(9, size=n + 8)][:, rng.integers(60, size=150)],
        "binary": 1.0 * (X < 0.04),
        "offset": X + 30,
    }[kind]
    y = np.arange(n) % 2
    check_optimality(X[8:], y, X[:8], lambda1=0.5, lambda2=lambda2, sigma=sigma)


@pytest.mark.parametrize("name", ["balance", "haberman"])
def test_codes_are_optimal_on_unscaled_integers(name):
    check_optimality(*split(name, scale=False), lambda1=0.1, lambda2=1)


@pytest.mark.parametrize("name", SETS)
def test_objective_is_no_worse_than_algorithm_1(name):
    X, y, Q = split(name)
    model = AAKNNClassifier(0.5, 1.0).fit(X, y)
    for query, mask, code in zip(
        Q[:4], model.candidates(Q[:4]).toarray(), model.sparse_codes(Q[:4]).toarray(), strict=True
    ):
        ours = reference.objective(X[mask], query, code[mask], 0.5, 1.0)
        w = reference.algorithm_1(X[mask], query, 0.5, 1.0)
        printed = reference.objective(X[mask], query, w, 0.5, 1.0)
        assert ours - 1e-12 <= printed <= ours * 1.002


def test_orthogonal_rows_are_soft_thresholded():
    model = AAKNNClassifier(1.0, 0.0, use_filter=False).fit(np.eye(3), [0, 1, 2])
    np.testing.assert_allclose(model.sparse_codes([[2, 0.4, -1]]).toarray(), [[1.5, 0, -0.5]])


def test_laplacian_by_hand():
    s = np.exp(-5 / 2)  # the columns differ by (1, 2)
    np.testing.assert_allclose(
        reference.laplacian(np.array([[0.0, 1], [3, 1]]), 2), [[s, -s], [-s, s]]
    )
