import numpy as np
from sklearn.datasets import make_classification
from sklearn.neighbors import KNeighborsClassifier

from knnbook.estimators.simplex_knn.tuned_knn import KS, TunedKNN


def test_it_is_the_best_of_scikit_learns_classifiers_by_leave_one_out():
    X, y = make_classification(300, 6, flip_y=0.2, random_state=0)
    Q, X, y = X[:100], X[100:], y[100:]
    rivals = {
        (k, weights): KNeighborsClassifier(k, weights=weights).fit(X, y)
        for k in KS
        for weights in ("uniform", "distance")
    }
    scores = {choice: rival.score(None, y) for choice, rival in rivals.items()}
    model = TunedKNN().fit(X, y)
    choice = model.n_neighbors_, model.weights_
    assert scores[choice] == max(scores.values())
    np.testing.assert_allclose(model.predict_proba(Q), rivals[choice].predict_proba(Q))
