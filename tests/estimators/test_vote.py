import tracemalloc

import numpy as np
import pytest

from knnbook import AAKNNClassifier, ProgressiveTextClassifier, SimplexKNNClassifier
from knnbook.estimators import vote
from knnbook.estimators.simplex_knn.tuned_knn import TunedKNN
from knnbook.estimators.vote import vote_neighbours


def test_a_tie_has_exact_shares_and_goes_to_the_nearest_voter():
    y, distances = np.array([0, 0, 1, 1]), np.array([[1.0, 2, 3, 4]] * 2)
    tally = vote_neighbours(distances, np.array([[2, 0, 1, 3], [0, 2, 3, 1]]), y, 2)
    assert tally.shares.tolist() == [[0.5, 0.5]] * 2
    assert tally.winners.tolist() == tally.probabilities().argmax(axis=1).tolist() == [1, 0]
    assert tally.probabilities().tolist() == [[0.5, np.nextafter(0.5, 1)], [0.5, 0.5]]


def test_probabilities_always_agree_with_the_winner():
    rng = np.random.default_rng(0)
    y, indices = rng.integers(4, size=50), rng.integers(50, size=(500, 6))
    weights = rng.integers(3, size=indices.shape) / 10
    tally = vote_neighbours(np.sort(rng.random(indices.shape)), indices, y, 4, weights)
    assert (tally.probabilities().argmax(axis=1) == tally.winners).all()
    np.testing.assert_allclose(tally.probabilities(), tally.shares, rtol=0, atol=1e-15)
    assert (tally.empty() == (weights.sum(axis=1) == 0)).all()


@pytest.mark.parametrize(
    "make", [AAKNNClassifier, SimplexKNNClassifier, TunedKNN, ProgressiveTextClassifier]
)
def test_predict_holds_no_table_of_queries_by_classes(make, monkeypatch):
    monkeypatch.setattr(vote, "MOST_SHARES", 2**14)
    rng, classes = np.random.default_rng(0), 400
    y = np.arange(4200) % classes
    X = rng.normal(size=(classes, 3))[y] + rng.normal(0, 0.1, (len(y), 3))
    if make is ProgressiveTextClassifier:
        X = [f"topic{label} word{rng.integers(50)}" for label in y]
    model, Q = make().fit(X[:1200], y[:1200]), X[1200:]
    expected = model.predict_proba(Q).argmax(axis=1)
    tracemalloc.start()
    found = model.predict(Q)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_equal(found, expected)
    assert peak < len(Q) * classes * 8 / 2
