"""Hand-worked tables, to check that each claim is given the right rows."""

import pandas as pd
import pytest

from knnbook.mdp3wd import evidence


def table(columns, rows):
    frame = pd.DataFrame(rows, columns=[*columns, "percent", "lead_percent"])
    lead = frame["lead_percent"]
    return frame.assign(lead_percent_low=lead - 1, lead_percent_high=lead + 2)


def test_the_choice_of_k_is_judged_on_knn():
    curves = {"KNN": {1: 80, 4: 90, 20: 87}, "MDP-3WD": {1: 1, 4: 2, 20: 3}}
    rows = [(m, "F1", k, f1, own[4] - f1) for m, own in curves.items() for k, f1 in own.items()]
    found = evidence.choice_of_k(table(["method", "metric", "k"], rows), 4)
    assert found["rises_to_four"] == {"F1": (10, 9, 12)}
    assert found["falls_after_four"] == {"F1": (3, 2, 5)}
    assert found["falls_slowly"].tolist() == [90, 87]


def test_precision_and_f1_are_judged_on_their_own_means():
    rows = [
        ("KNN", "precision", "Art", 0, 9),
        ("KNN", "precision", "Mean", 0, 1),
        ("Rough-set KNN", "precision", "Mean", 0, 2),
        ("KNN", "F1", "Mean", 0, 3),
    ]
    scores = table(["method", "metric", "label"], rows)
    assert evidence.precision(scores) | evidence.f1(scores) == {
        "precision_as_knn": (1, 0, 3),
        "precision_above_rough": (2, 1, 4),
        "keeps_f1": (3, 2, 5),
    }


def test_time_ratios_put_the_slower_method_on_top():
    seconds = {"KNN": 6, "Rough-set KNN": 3, "MDP-3WD": 2}
    times = pd.DataFrame({"segmenter": "jieba", "method": [*seconds], "seconds": seconds.values()})
    assert evidence.running_time(times, "jieba") == pytest.approx(
        {"faster_than_knn": 3, "rough_faster_than_knn": 2, "close_to_rough": 1.5}
    )
