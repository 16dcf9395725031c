import pandas as pd
import pytest

from knnbook.kls3c import evidence
from knnbook.kls3c.protocol import PRINTED, RIVALS


def grid(scores):
    """A table from {(k, lam): the best accuracy in each draw}."""
    rows = [
        {"dataset": "moons", "k": k, "lam": lam, "draw": draw, "best_accuracy": score}
        for (k, lam), draws in scores.items()
        for draw, score in enumerate(draws)
    ]
    return pd.DataFrame(rows)


def test_the_weights_by_hand():
    weights = pd.DataFrame(
        {"dataset": "moons", "weight": [1, 0, 0.9, 0.1], "inside": [True, False, True, False]}
    )
    assert evidence.neighbours_used(weights) == 75
    assert evidence.crossing(weights) == pytest.approx(100 / 3)  # a weight of 0 crosses nothing
    assert evidence.weight_inside(weights).to_dict() == {"moons": pytest.approx(95)}


def test_the_advised_k_is_compared_with_each_side():
    table = grid({(4, 1): [60, 70], (5, 1): [80, 90], (10, 1): [90, 100], (11, 1): [95, 105]})
    found = evidence.choice_of_k(table, seed=0)
    assert found["moons_small_k"] == pytest.approx((25, 25, 25))
    assert found["moons_large_k"] == pytest.approx((-10, -10, -10))


def test_the_best_is_taken_within_a_draw_and_the_worst_over_draws():
    table = grid({(5, 0.1): [100, 60], (5, 1): [50, 90]})
    assert evidence.best_setting(table) == 95
    assert evidence.worst_setting(table) == 70
    assert evidence.lambda_curve(table).to_dict() == {0.1: 80, 1: 70}


def test_the_lead_is_over_the_best_setting_of_the_best_rival():
    methods = [PRINTED, PRINTED, *RIVALS, "KLS3C defaults"]
    scores = [40, 80, 70, None, 83, 10, 20, 99]
    table = pd.DataFrame({"dataset": "iris", "draw": 0, "method": methods, "best_nmi": scores})
    assert evidence.leads(table, "nmi")["iris"].mean == -3
