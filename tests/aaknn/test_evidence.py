import pandas as pd
import pytest

from knnbook.aaknn import evidence


def test_a_lead_compares_the_nearest_pair_at_the_best_landmark_count():
    methods = [("AAKNN", 0, 90), ("CM-KNN", 0, 85), ("KNN", 0, 83), ("AKNN", 0, 84)]
    methods += [("LC-KNN", 10, 70), ("LC-KNN", 20, 79), ("RC-KNN", 0, 60)]
    rows = [("fertility", split, *row) for split in range(3) for row in methods]
    scores = pd.DataFrame(rows, columns=["dataset", "split", "method", "landmarks", "accuracy"])
    found = evidence.accuracy(scores.assign(as_majority_percent=scores.accuracy + 1))
    assert [found[claim].mean for claim in ("gain", "highest", "partitions_lowest")] == [6, 1, 4]
    assert (found["identical"]["fertility"].mean, found["majority"]) == (1, 91)


def test_stability_is_judged_inside_the_recommended_range():
    rows = [(0.1, 1, 0.2, 4), (1, 1, 0.3, 3), (7, 1, 0.4, 3.5), (10, 1, 0.9, 0)]
    grid = pd.DataFrame(rows, columns=["lambda1", "lambda2", "rmse", "weights"])
    found = evidence.lambdas(grid.assign(dataset="blood"), "rmse", {"blood": [[1, 1]]})
    assert list(found["stable"]["blood"]) == [0.3, 0.4]
    assert found["sparser"]["blood"] == pytest.approx(100 * 2 / 3)
    assert found["lowest"]["blood"] == pytest.approx(50)
