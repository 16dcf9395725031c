import numpy as np
import pytest
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from knnbook.estimators.simplex_knn.scores import PENALTIES, ClassScores, ridge_regression


@pytest.mark.parametrize("width", [3, 30, 80])
def test_the_regression_is_ridge_refitted_without_each_row(width):
    rng = np.random.default_rng(width)
    F = rng.normal(size=(30, width))
    Y = F[:, :2] + rng.normal(size=(30, 2))
    F, Y = F - F.mean(axis=0), Y - Y.mean(axis=0)
    weights, left_out = ridge_regression(F, Y)
    best = RidgeCV(30 * np.array(PENALTIES)).fit(F, Y)
    np.testing.assert_allclose(weights, best.coef_.T, atol=1e-9)
    refitted = cross_val_predict(Ridge(best.alpha_), F, Y, cv=LeaveOneOut())
    np.testing.assert_allclose(left_out, refitted, atol=1e-9)


@pytest.mark.parametrize(("classes", "columns"), [(2, 1), (4, 3), (50, 6)])
def test_the_scores_are_few_and_spread_as_widely_as_the_features(classes, columns):
    X = np.random.default_rng(0).normal(size=(200, 3)) * [1, 10, 100]
    scores = ClassScores(X, np.eye(classes)[np.arange(200) % classes]).of(X)
    assert scores.shape == (200, columns)
    assert scores.var(axis=0).sum() == pytest.approx(X.var(axis=0).sum(), rel=1e-4)


def test_classes_that_no_term_tells_apart_get_no_scores():
    X = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
    assert ClassScores(X, np.eye(2)[[0, 1, 1, 0]]).of(X).shape == (4, 0)


def test_a_wild_value_counts_as_a_large_one():
    X = np.random.default_rng(0).normal(size=(100, 2))
    large, wild = ClassScores(X, np.c_[X[:, 0] > 0, X[:, 0] <= 0]).of(
        np.array([[10.0, 0], [1e100, 0]])
    )
    assert large == wild
