import numpy as np
import pandas as pd
import pytest

from knnbook.aaknn import evidence
from knnbook.core.intervals import over_splits


def test_a_lead_compares_the_nearest_pair_at_the_best_landmark_count():
    methods = [("AAKNN", 0, 90), ("CM-KNN", 0, 85), ("KNN", 0, 83), ("AKNN", 0, 84)]
    methods += [("LC-KNN", 10, 70), ("LC-KNN", 20, 79), ("RC-KNN", 0, 60)]
    rows = [("fertility", split, *row) for split in range(3) for row in methods]
    scores = pd.DataFrame(rows, columns=["dataset", "split", "method", "landmarks", "accuracy"])
    scores["as_majority_percent"] = scores["as_knn_percent"] = scores.accuracy + 1
    found = evidence.accuracy(scores[scores.method != "CM-KNN"], scores[scores.method == "CM-KNN"])
    leads = [found[claim].mean for claim in ("gain", "pair_gain", "highest", "partitions_lowest")]
    assert leads == [6, 11, 1, 4]
    assert (found["identical"], found["majority"]) == (85, 91)


def blood(*rows):
    grid = pd.DataFrame(rows, columns=["lambda1", "lambda2", "rmse", "weights"])
    return grid.assign(dataset="blood", fold_0=100 * grid.rmse, fold_1=100 * grid.rmse)


def test_figure_3_by_hand():
    grid = blood((0.1, 1, 0.2, 4), (1, 5, 0.3, 3), (7, 0.01, 0.4, 3.5), (10, 1, 1.0, 0))
    found = evidence.lambdas(grid)
    assert list(found["stable"]["blood"]) == [0.3, 0.4]
    assert found["sparser"]["blood"] == pytest.approx(100 * 2 / 3)
    assert found["lowest"]["blood"].mean == pytest.approx(20 - 30)
    assert found["fairly_small"]["blood"].mean == pytest.approx(50 - 40)


def test_a_grid_without_the_listed_settings_gives_no_evidence_on_them():
    found = evidence.lambdas(blood((2, 2, 0.2, 4), (4, 2, 0.3, 3)))
    assert pd.isna(found["lowest"]["blood"]) and pd.isna(found["fairly_small"]["blood"])


def test_areas_are_compared_set_by_set_for_aaknn_and_on_average_for_knn():
    areas = {"a": [80, 70, 60, 69], "b": [50, 90, 80, 61]}
    methods = ["AAKNN", "KNN", "LC-KNN", "RC-KNN"]
    rows = [
        (s, i, *pair) for s in areas for i in (0, 1) for pair in zip(methods, areas[s], strict=True)
    ]
    scores = pd.DataFrame(rows, columns=["dataset", "split", "method", "answers_auc"])
    found = evidence.areas(scores.assign(landmarks=0, accuracy=0), "answers")
    assert {name: gap.mean for name, gap in found["area_over_knn"].items()} == {"a": 10, "b": -40}
    assert found["area_over_partitions"].mean == 10


def by_set_and_split(values):
    return pd.DataFrame(values).rename_axis("dataset").stack()


def test_the_interval_over_one_set_is_that_over_its_splits():
    assert evidence.over_sets(by_set_and_split([[1, 5, 2]])) == pytest.approx(
        over_splits([1, 5, 2])
    )


def test_the_interval_over_unlike_sets_covers_the_true_mean():
    rng, spreads = np.random.default_rng(0), np.array([[1], [1], [2], [6]])
    found = [
        evidence.over_sets(by_set_and_split(rng.normal(3, spreads, (4, 3)))) for _ in range(200)
    ]
    assert np.mean([each.low < 3 < each.high for each in found]) >= 0.95


def test_two_like_sets_halve_the_variance_and_double_the_freedom():
    found = evidence.over_sets(by_set_and_split([[0, 1, 2], [4, 5, 6]]))
    t_of_4 = 2.7764
    assert (found.mean, found.high - 3) == pytest.approx(
        (3, t_of_4 * ((1 / 3 + 3 / 7) / 2) ** 0.5), 1e-4
    )
