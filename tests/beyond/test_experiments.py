import pandas as pd
import pytest

from knnbook.beyond.experiments import BASELINE, accuracies, gains
from knnbook.core.splits import each_split
from knnbook.datasets.tables import load
from knnbook.estimators.simplex_knn.tuned_knn import TunedKNN


def test_scores_come_from_the_test_rows_of_each_split():
    table = accuracies("iris", rows=600, scaling="z-score", seed=1)
    splits = each_split(*load("iris"), 4, 1, "z-score")
    expected = [100 * TunedKNN().fit(s.X, s.y).score(s.Q, s.truth) for s in splits]
    assert list(table.accuracy[table.method == BASELINE]) == pytest.approx(expected)


def test_gains_are_paired_by_split():
    table = pd.DataFrame(
        {"dataset": "d", "split": [0, 1, 1, 0], "method": list("aabb"), "score": [52, 92, 90, 50]}
    )
    assert gains(table, "score", "a", "b").loc["d"].to_dict() == {"mean": 2, "low": 2, "high": 2}
