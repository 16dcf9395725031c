"""Repeated training rows, whether they were pasted or observed."""

import numpy as np
import pytest
from sklearn.datasets import make_classification

from knnbook import SimplexKNNClassifier
from knnbook.estimators.distinct import Copies
from knnbook.estimators.simplex_knn.tuned_knn import TunedKNN

both = pytest.mark.parametrize("make", [SimplexKNNClassifier, TunedKNN])


@pytest.fixture(scope="module")
def noisy():
    X, y = make_classification(2400, 10, flip_y=0.3, class_sep=1.5, random_state=0)
    return X[:400], y[:400], X[400:], y[400:]


def test_the_parts_of_three_points():
    copies = Copies(np.c_[[1, 1, 1, 1, 5, 7, 7]], np.array([0, 2, 0, 0, 1, 1, 1]))
    assert (copies.points.ravel().tolist(), copies.counts.tolist()) == ([1, 5, 7], [4, 1, 2])
    assert copies.shares(np.array([2, 0])).tolist() == [[0, 1, 0], [0.75, 0, 0.25]]
    parts, sizes = copies.parts(np.array([2, 0, 1]))
    assert (copies.label[parts].tolist(), sizes.tolist()) == ([1, 0, 2, 1], [1, 2, 1])


@both
@pytest.mark.parametrize("times", [2, 30])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_repeating_the_table_changes_no_answer_to_a_new_query(make, noisy, times, class_weight):
    X, y, Q, _ = noisy
    model = make(class_weight=class_weight)
    once = model.fit(X, y).predict_proba(Q)
    repeated = model.fit(np.tile(X, (times, 1)), np.tile(y, times)).predict_proba(Q)
    np.testing.assert_allclose(repeated, once, atol=1e-9)


@both
@pytest.mark.parametrize("kind", ["bootstrap", "one class", "a few rows", "conflicting"])
def test_uneven_copies_cost_little(make, noisy, kind):
    X, y, Q, truth = noisy
    rng, each = np.random.default_rng(0), np.arange(len(y))
    rows = {
        "bootstrap": rng.choice(each, len(y)),
        "one class": each.repeat(1 + 4 * y),
        "a few rows": each.repeat(np.where(each < 10, 100, 1)),
        "conflicting": each.repeat(3),
    }[kind]
    labels = y[rows] ^ (rng.random(len(rows)) < 0.1 * (kind == "conflicting"))
    distinct = np.unique(rows)
    without = make().fit(X[distinct], y[distinct]).score(Q, truth)
    assert make().fit(X[rows], labels).score(Q, truth) > without - 0.015


@both
def test_observed_copies_tell_the_class_of_their_own_row(make):
    """Each of 27 combinations has a class at random, which neighbours cannot tell."""
    rng = np.random.default_rng(0)
    X, rule = rng.integers(3, size=(1500, 3)), rng.integers(2, size=(3, 3, 3))
    clean = rule[*X.T]
    assert make().fit(X, clean ^ (rng.random(len(X)) < 0.2)).score(X, clean) == 1


@both
def test_one_noisy_copy_does_not_overrule_the_neighbours(make):
    rng = np.random.default_rng(0)
    X = rng.integers(20, size=(600, 2))
    clean = X.sum(axis=1) > 19
    assert make().fit(X, clean ^ (rng.random(len(X)) < 0.25)).score(X, clean) > 0.92


@both
@pytest.mark.parametrize("counts", [[2, 2, 2, 2], [1, 1, 1, 2], [25, 25, 25, 25]])
def test_a_truth_table_with_copies_is_learnt(make, counts):
    X, y = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])
    assert make().fit(X.repeat(counts, axis=0), y.repeat(counts)).score(X, y) == 1


@both
def test_the_order_of_copies_does_not_matter(make):
    rng = np.random.default_rng(0)
    X, y, order = rng.integers(5, size=(300, 3)), rng.integers(3, size=300), rng.permutation(300)
    found = [make().fit(X[rows], y[rows]).predict_proba(X) for rows in (order, np.sort(order))]
    np.testing.assert_array_equal(*found)
