"""What both self-tuning classifiers must do."""

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.metrics import balanced_accuracy_score
from sklearn.utils.estimator_checks import check_estimator

from knnbook import SimplexKNNClassifier
from knnbook.estimators.search import NeighborIndex
from knnbook.estimators.simplex_knn.leave_one_out import nearest_others
from knnbook.estimators.simplex_knn.tuned_knn import SAMPLE, TunedKNN

both = pytest.mark.parametrize("make", [SimplexKNNClassifier, TunedKNN])


@both
def test_scikit_learn_accepts_it(make):
    check_estimator(make(), on_skip=None)


@both
def test_the_order_of_rows_and_the_names_of_classes_do_not_matter(make):
    X, y = make_classification(SAMPLE + 150, 5, n_informative=3, n_classes=3, random_state=0)
    Q, X, y = X[:50], X[50:], y[50:]
    order = np.random.default_rng(0).permutation(len(y))
    renamed = make().fit(X[order], 2 - y[order]).predict_proba(Q)[:, ::-1]
    np.testing.assert_allclose(make().fit(X, y).predict_proba(Q), renamed, atol=1e-6)


@both
@pytest.mark.parametrize("names", [["a", "z"], ["z", "a"]])
def test_many_equal_rows_vote_in_proportion(make, names):
    y = np.repeat(names, [100, 300])
    model = make().fit(np.zeros((400, 2)), y)
    shares = dict(zip(model.classes_, model.predict_proba([[0, 0]])[0], strict=True))
    assert shares[names[1]] == pytest.approx(0.75, abs=0.05)


@both
def test_one_class_one_row_a_constant_feature_and_more_features_than_rows(make):
    X = np.random.default_rng(0).normal(size=(12, 50)) + np.repeat([0, 5], 6)[:, None]
    X[:, 0] = 7
    y = np.repeat(["a", "b"], 6)
    assert list(make().fit(X, y).predict(X + 0.1)) == list(y)
    for rows in (1, 6):
        assert set(make().fit(X[:rows], y[:rows]).predict(X)) == {"a"}


@both
def test_balancing_raises_balanced_accuracy(make):
    X, y = make_classification(1500, 4, weights=[0.92], class_sep=0.5, random_state=1)
    plain, balanced = (
        balanced_accuracy_score(y[500:], model.fit(X[:500], y[:500]).predict(X[500:]))
        for model in (make(), make(class_weight="balanced"))
    )
    assert balanced > plain + 0.05


@pytest.mark.parametrize("weights", [{"7": 2}, {"007": 0}, {"007": np.nan}, {"007": "2"}, "even"])
def test_bad_class_weights_are_refused(weights):
    with pytest.raises(ValueError, match="class_weight"):
        TunedKNN(class_weight=weights).fit([[0], [1]], ["007", "b"])


def test_class_weights_go_by_label():
    assert list(TunedKNN(class_weight={"007": 3}).fit([[0], [1]], ["b", "007"]).class_weight_) == [
        3,
        1,
    ]


def test_no_row_is_its_own_neighbour():
    X, rows = [[2, 2], [2, 2], [2, 2], [2, 2], [7, 1], [8, 1]], np.arange(6)
    distances, indices = nearest_others(NeighborIndex(X), X, rows, 2)
    assert (indices != rows[:, None]).all()
    assert distances.tolist() == [[0, 0]] * 4 + [[1, 26], [1, 37]]


def test_the_sample_is_capped_and_keeps_a_rare_class_that_counts():
    X, y = np.arange(20 * SAMPLE)[:, None], np.arange(20 * SAMPLE) < 30
    model = TunedKNN(class_weight="balanced").fit(X, y)
    left = model._sample(SAMPLE)
    rare = left.labels == 1
    assert len(left.points) <= SAMPLE
    assert rare.sum() == 30
    assert set(left.points) < set(model._sample(2 * SAMPLE).points)
    assert left.worth[rare].sum() == pytest.approx(left.worth[~rare].sum())
