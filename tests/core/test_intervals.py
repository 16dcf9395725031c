import numpy as np
import pandas as pd
import pytest

from knnbook.core.intervals import Interval, bootstrap, lead, over_splits


def test_the_corrected_interval_by_hand():
    # s² = 1, so the half-width is t(0.975, 2) √(1/3 + 3/7) = 4.3027 × 0.87287.
    assert over_splits([1, 2, 3]) == pytest.approx((2, 2 - 3.7557, 2 + 3.7557), abs=1e-3)


def test_the_bootstrap_agrees_with_the_normal_interval():
    sample = np.random.default_rng(0).normal(size=400)
    half = 1.96 * sample.std() / 20
    assert bootstrap(sample) == pytest.approx(sample.mean() + np.array([0, -half, half]), abs=0.01)


def test_a_lead_compares_the_nearest_of_each_group():
    scores = pd.DataFrame({"a": [9, 9], "b": [5, 7], "c": [4, 6], "d": [0, 0]})
    assert tuple(lead(scores, ["a", "b"], ["c", "d"])) == (1, 1, 1)


def test_an_end_just_below_zero_keeps_its_sign():
    assert str(Interval(0.5, -0.02, 1)) == "+0.5 [−0.0, +1.0]"
    assert str(Interval(-1e-15, -0.0, 1)) == "+0.0 [+0.0, +1.0]"
