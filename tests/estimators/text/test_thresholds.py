import numpy as np
import pytest

from knnbook.estimators.text.thresholds import (
    SKIP,
    HeldOut,
    cheapest,
    final_stage,
    mean_value,
    pedrycz,
)


def test_routes_follow_the_table_of_stages():
    title = [0.75, 0.4, 0.5, 0.5, 0.5]
    summary = [0.0, 1.0, 0.75, 0.5, 0.4]
    assert final_stage(np.array([title, summary]), [(0.75, 0.4)] * 2).tolist() == [0, 2, 1, 2, 2]


def test_pedrycz_on_a_linear_membership_has_its_closed_form():
    # Uniform memberships balance where beta**2 = 1 - 2 beta.
    alpha, beta = pedrycz(np.linspace(0, 1, 5001))
    assert (alpha, beta) == pytest.approx((2 - 2**0.5, 2**0.5 - 1), abs=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_pedrycz_finds_the_balance_that_trying_each_beta_finds(seed):
    memberships = np.random.default_rng(seed).random(300).round(seed + 1)  # some are on a threshold

    def imbalance(beta):
        low, high = memberships <= beta, memberships >= 1 - beta
        return abs(memberships[low].sum() + (1 - memberships[high]).sum() - (~low & ~high).sum())

    assert pedrycz(memberships)[1] == min(np.arange(500) / 1000, key=imbalance)


def test_mean_value():
    assert mean_value(np.array([0.4, 0.8])) == pytest.approx((0.8, 0.3))


@pytest.fixture
def held_out():
    """The title is right from a membership of 0.6 up, the summary never, the full text always."""
    membership = np.tile(np.linspace(0.2, 1, 4001), (3, 1))
    right = np.array([membership[0] >= 0.6 - 1e-9, membership[1] < 0, membership[2] > 0])
    return HeldOut(membership, right, np.repeat([[1], [5], [100]], 4001, axis=1))


def test_with_little_tolerance_just_the_right_answers_are_accepted(held_out):
    title, summary = cheapest([held_out], tolerance=0.001)
    assert title[0] == pytest.approx(0.6) and tuple(summary) == SKIP


@pytest.mark.parametrize("tolerance", [0.04, 0.1, 0.3])
def test_the_tolerance_is_spent_but_not_exceeded(held_out, tolerance):
    ends = final_stage(held_out[0], cheapest([held_out], tolerance))
    assert tolerance - 0.04 < 1 - np.choose(ends, held_out[1]).mean() <= tolerance


def test_a_gain_over_reading_everything_is_kept(held_out):
    right = held_out.right
    right[2] = ~right[0]
    assert cheapest([held_out], 0.005)[0, 0] == pytest.approx(0.6)


@pytest.mark.parametrize("n, stops_early", [(50, False), (200, False), (2000, True)])
def test_few_documents_without_a_loss_do_not_vouch_for_stopping_early(n, stops_early):
    trial = HeldOut(np.ones((3, n)), np.ones((3, n), bool), np.repeat([[1], [5], [100]], n, axis=1))
    assert np.isfinite(cheapest([trial], 0.005)).any() == stops_early
