"""The tables, against scikit-learn and the literal algorithms. Wine has no ties to blur them."""

import numpy as np
import pytest
from sklearn.linear_model import Lasso
from sklearn.metrics import roc_auc_score, root_mean_squared_error
from sklearn.neighbors import KNeighborsClassifier

from knnbook.aaknn import experiments, reference
from knnbook.aaknn.protocol import Reading, paper_aaknn

SEED, CHOICES = 1, {"n_neighbors": 1, "scaling": "z-score", "centres_per_root": 2}
SPLIT = list(Reading(**CHOICES).splits("wine", 2, SEED))[1]
NEAREST = KNeighborsClassifier(1).fit(SPLIT.X, SPLIT.y).predict(SPLIT.Q)


def literal_balls():
    """124 training rows give 23 centres, and balls of at least 12 rows."""
    centres = paper_aaknn(SPLIT.X, SPLIT.y, 1, 0, n_centers=23, random_state=1).centers_
    return [reference.annular_filter(SPLIT.X, centres, y, 12) for y in SPLIT.Q]


def literal_aaknn(lambda1, lambda2):
    """Each query's answer, and its number of voters."""
    for y, kept, fallback in zip(SPLIT.Q, literal_balls(), NEAREST, strict=True):
        X = SPLIT.X[kept]
        C = np.linalg.cholesky(np.eye(len(y)) + lambda2 * reference.laplacian(X))
        lasso = Lasso(lambda1 / (2 * len(y)), fit_intercept=False, tol=1e-10, max_iter=10**5)
        voters = np.flatnonzero(lasso.fit((X @ C).T, np.linalg.solve(C, y)).coef_)
        labels = list(SPLIT.y[kept][voters[np.linalg.norm(X[voters] - y, axis=1).argsort()]])
        yield max(labels, key=labels.count, default=fallback), len(voters)


def test_rows_used_are_the_literal_filters():
    table = experiments.rows_used("wine", splits=2, seed=SEED, **CHOICES)
    assert list(table.kept[table.split == 1]) == [len(ball) for ball in literal_balls()]


def test_the_grid_holds_the_error_of_the_literal_method():
    table = experiments.lambda_grid("wine", lambdas=[0.5, 15], splits=2, seed=SEED, **CHOICES)
    row = table.set_index(["split", "lambda1", "lambda2"]).loc[1, 15, 0.5]
    answers, ks = np.transpose(list(literal_aaknn(15, 0.5)))
    assert row.rmse_numbers == pytest.approx(root_mean_squared_error(SPLIT.truth, answers))
    assert row.weights == pytest.approx(ks.mean())
    assert 0 < row.empty_percent == pytest.approx(100 * np.mean(ks == 0))


def test_scores_are_those_of_scikit_learns_knn_and_the_literal_method():
    ranges = [[15, 15], [2, 2]]
    table = experiments.scores("wine", landmarks=[], ranges=ranges, splits=2, seed=SEED, **CHOICES)
    knn, aaknn = (table.set_index(["split", "method"]).loc[1, name] for name in ("KNN", "AAKNN"))
    answers, ks = np.transpose(list(literal_aaknn(15, 2)))
    area = roc_auc_score(SPLIT.truth, np.eye(3)[NEAREST], multi_class="ovr")
    assert knn.shares_auc == pytest.approx(100 * area)
    assert knn.accuracy == pytest.approx(100 * np.mean(SPLIT.truth == NEAREST))
    assert aaknn.accuracy == pytest.approx(100 * np.mean(answers == SPLIT.truth))
    assert aaknn.as_knn_percent == pytest.approx(100 * np.mean(answers == NEAREST))
    on_coded = knn.coded_right_percent / knn.coded_percent
    assert on_coded == pytest.approx(np.mean((SPLIT.truth == NEAREST)[ks > 0]))
