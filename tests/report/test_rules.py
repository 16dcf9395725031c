import re

import pandas as pd
import pytest

from knnbook.core.intervals import Interval
from knnbook.report.claims import Claim

YES, PARTLY, NO, OPEN = "replicated", "partly", "not replicated", "inconclusive"
NAN = float("nan")


def verdict(rule, evidence, **record):
    return Claim("paper", "id", "fig01", "1", "", rule, **record).judge(evidence).verdict


@pytest.mark.parametrize(
    ("rule", "record", "cases"),
    [
        (
            "accuracy",
            {"published": 90},
            [(99, YES), (88, YES), (87.9, PARTLY), (85, PARTLY), (84.9, NO)],
        ),
        ("accuracy", {"published": 100}, [(99.5, YES), (99.4, PARTLY), (94.9, NO)]),
        ("reduction", {"published": 80}, [(75, YES), (74.9, PARTLY), (70, PARTLY), (69.9, NO)]),
        ("flat", {}, [([90, 92], YES), ([90, 92.1], PARTLY), ([90, 95], PARTLY), ([90, 95.1], NO)]),
        ("flat_rmse", {}, [([95, 105], YES), ([94, 106], PARTLY), ([87, 113], NO), ([0, 0], YES)]),
        (
            "best",
            {"published": [4]},
            [
                ({4: 90, 5: 90.5}, YES),
                ({4: 90, 5: 91}, PARTLY),
                ({4: 90, 5: 91.1}, NO),
                ({5: 90}, OPEN),
            ],
        ),
        ("time_ratio", {"published": 2}, [(2, YES), (1.9, PARTLY), (1.21, PARTLY), (1.2, NO)]),
        ("time_close", {}, [(1.5, YES), (0.7, YES), (1.6, NO), (0.6, NO)]),
        ("steadier", {}, [(0.79, YES), (0.8, PARTLY), (0.99, PARTLY), (1, NO)]),
        ("block_diagonal", {}, [(99, YES), (98.9, PARTLY), (95, PARTLY), (94.9, NO)]),
        ("at_least", {"bounds": [9, 5]}, [(9, YES), (5, PARTLY), (4.9, NO), (float("nan"), OPEN)]),
        ("at_most", {"bounds": [5, 9]}, [(5, YES), (9, PARTLY), (9.1, NO)]),
        (
            "succeeds",
            {"published": ["a"]},
            [({"a": 100, "b": 70}, YES), ({"a": 96, "b": 70}, PARTLY), ({"a": 100, "b": 100}, NO)],
        ),
    ],
)
def test_each_rule_at_its_bounds(rule, record, cases):
    assert [verdict(rule, evidence, **record) for evidence, _ in cases] == [v for _, v in cases]


@pytest.mark.parametrize(
    ("rule", "published", "interval", "expected"),
    [
        ("beats", 2, (1, 0.1, 1.9), YES),
        ("beats", 2, (0.9, 0.1, 1.7), PARTLY),
        ("beats", 2, (0, -0.9, 0.9), NO),
        ("beats", 2, (1.5, 0, 3), OPEN),
        ("beats", None, (0.2, 0.1, 0.3), YES),
        ("beats", None, (-1, -2, -0.1), NO),
        ("beats", None, (-1, -2, 0.1), OPEN),
        ("equals", None, (0, -1, 1), YES),
        ("equals", None, (-0.5, -2, 1), PARTLY),
        ("equals", None, (-2, -2.9, -1.1), NO),
        ("equals", None, (2, 0.9, 3.1), OPEN),
    ],
)
def test_rules_on_intervals(rule, published, interval, expected):
    assert verdict(rule, Interval(*interval), published=published) == expected


@pytest.mark.parametrize(
    ("over", "scores", "expected"),
    [
        ("all", [90] * 5, YES),
        ("all", [90] * 4 + [0], PARTLY),
        ("nearly all", [90] * 4 + [0], YES),
        ("all", [90, 90, 0, 0], PARTLY),
        ("all", [90, 86, 0, 0], OPEN),
        ("all", [90, 90, 0, 0, 0], NO),
    ],
)
def test_a_claim_on_several_sets(over, scores, expected):
    assert verdict("accuracy", dict(enumerate(scores)), published=90, over=over) == expected


def test_each_set_is_held_to_its_own_published_value():
    record = {"published": {"a": 50, "b": 90}, "over": "all"}
    assert verdict("reduction", {"a": 50, "b": 90, "not in the paper": 0}, **record) == YES
    assert verdict("reduction", {"a": 30, "b": 50}, **record) == NO


@pytest.mark.parametrize("evidence", [{"Iris": 0, "lung": 90}, {"lung": 90}, {}])
def test_a_published_value_with_no_evidence_is_an_error(evidence):
    with pytest.raises(ValueError, match=rf"\['iris', 'lung'\].*{re.escape(str(list(evidence)))}"):
        verdict("accuracy", evidence, published={"iris": 90, "lung": 90}, over="all")


@pytest.mark.parametrize(
    ("rule", "evidence", "record"),
    [
        ("flat", [90, NAN, 90], {}),
        ("flat", pd.Series([90, None, 90]), {}),
        ("flat", [], {}),
        ("flat_rmse", {"a": [1, NAN]}, {"over": "all"}),
        ("beats", Interval(-3, NAN, -1), {}),
        ("best", {3: NAN, 4: 80, 5: 90}, {"published": [4]}),
        ("succeeds", pd.Series({"a": NAN, "b": 70}), {"published": ["a"]}),
        ("accuracy", {"a": NAN, "b": None}, {"published": 90, "over": "all"}),
    ],
)
def test_evidence_with_a_gap_is_inconclusive(rule, evidence, record):
    assert verdict(rule, evidence, **record) == OPEN


def test_a_claim_needs_a_known_rule_and_evidence():
    with pytest.raises(ValueError, match="'beets'.*beats"):
        verdict("beets", 1)
    with pytest.raises(ValueError, match="no evidence"):
        verdict("flat", None)
