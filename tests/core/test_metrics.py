import numpy as np
import pytest
from sklearn.metrics import normalized_mutual_info_score, rand_score

from knnbook.core.metrics import clustering_scores


@pytest.mark.parametrize("classes, clusters", [(1, 1), (1, 3), (2, 2), (3, 7), (9, 4)])
def test_nmi_and_rand_agree_with_scikit_learn(classes, clusters):
    rng = np.random.default_rng(0)
    y, labels = rng.integers(classes, size=50), rng.integers(clusters, size=50)
    scores = clustering_scores(y, labels)
    nmi = normalized_mutual_info_score(y, labels, average_method="geometric")
    assert scores["nmi"] == pytest.approx(nmi)
    assert scores["rand"] == pytest.approx(rand_score(y, labels))


def test_accuracy_matches_one_cluster_to_one_class():
    # A majority vote would score 5 of 7, and a greedy matching 3.
    assert clustering_scores(list("aaabbaa"), [0, 0, 0, 0, 0, 1, 1])["accuracy"] == 4 / 7
