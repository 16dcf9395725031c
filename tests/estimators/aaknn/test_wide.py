import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from knnbook import AAKNNClassifier
from knnbook.aaknn import reference
from knnbook.estimators.aaknn import wide
from knnbook.estimators.aaknn.filter import Balls
from knnbook.estimators.aaknn.solver import solve


@pytest.mark.parametrize("offset", [0, 1e6])
@pytest.mark.parametrize("sigma", [1e-3, 0.1, 10])
def test_the_projected_laplacian_is_the_literal_one(offset, sigma):
    rng = np.random.default_rng(0)
    rows, basis = rng.random((6, 200)) + offset, rng.normal(size=(200, 4))
    expected = basis.T @ reference.laplacian(rows, sigma) @ basis
    found = wide.projected_laplacian(rows, basis, sigma)
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("d", [2, 3, 4, 130, 201])
def test_the_median_gap_is_numpys(d):
    rng = np.random.default_rng(d)
    for rows in rng.normal(size=(5, d)), np.c_[np.ones(3), rng.integers(2, size=(3, d)) / 3]:
        gaps = pdist(rows.T, "sqeuclidean")
        assert wide.median_gap(rows) == pytest.approx(np.median(gaps[gaps > 0]), rel=1e-11)
    assert wide.median_gap(np.ones((3, d))) == 1


def test_distances_include_what_lies_outside_the_span():
    X, Q = np.random.default_rng(0).random((2, 10, 200))
    codes = solve(X, Q, Balls.everything(10, 10), 0.5, 0.1, 1.0)
    assert set(codes.queries) == set(range(10))
    expected = cdist(Q, X, "sqeuclidean")[codes.queries, codes.rows]
    np.testing.assert_allclose(codes.distances, expected)


@pytest.mark.parametrize("settings", [{}, {"lambda2": 1}])
def test_no_matrix_of_features_by_features_is_held(settings):
    d = 4000
    X = np.random.default_rng(0).random((23, d))
    model = AAKNNClassifier(**settings).fit(X[3:], np.arange(20) % 2)
    model.predict(X[:1])  # compiling takes memory too
    tracemalloc.start()
    model.predict(X[:3])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < d * d  # an eighth of such a matrix
