"""The three-way rule, and ways to choose its thresholds (alpha, beta) from held-out documents."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

FULL = 2  # the number of the last stage
REGIONS = ("POS", "BND", "NEG")
POS, BND, NEG = range(3)
SKIP = np.inf, -np.inf  # thresholds that send every document on by one stage
# On fewer held-out documents, some of the many thresholds tried look good by luck. With 50, they
# lost up to 11 points on new documents.
FEWEST_HELD_OUT = 100
UNSEEN_LOSSES = 2  # as Agresti and Coull add two failures to a proportion's count


def region(membership: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    """The three-way rule: POS from alpha up, NEG from beta down, and BND between."""
    return np.where(membership >= alpha, POS, np.where(membership <= beta, NEG, BND))


def next_stage(stage: int, membership: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    """POS stays at this stage, BND goes on by one stage, and NEG goes to the full text."""
    return np.array([stage, stage + 1, FULL])[region(membership, alpha, beta)]


def final_stage(memberships: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Where each document ends, given its membership at every stage (stages x documents)."""
    first, second = (next_stage(s, memberships[s], *thresholds[s]) for s in range(FULL))
    return np.where(first == 1, second, first)


def pedrycz(memberships: np.ndarray) -> tuple[float, float]:
    """Pedrycz (1998): the membership raised and lowered is nearest to the count in the shadow."""
    betas, ordered = np.arange(500) / 1000, np.sort(memberships)  # every thousandth below a half
    sums = np.append(0, ordered.cumsum())
    low_end = np.searchsorted(ordered, betas, side="right")
    high_start = np.searchsorted(ordered, 1 - betas)
    raised = len(ordered) - high_start - (sums[-1] - sums[high_start])
    beta = betas[np.abs(sums[low_end] + raised - (high_start - low_end)).argmin()]
    return 1 - beta, beta


def mean_value(memberships: np.ndarray) -> tuple[float, float]:
    """Deng and Yao (2013): halfway from the mean membership to 1, and to 0."""
    return (1 + memberships.mean()) / 2, memberships.mean() / 2


class HeldOut(NamedTuple):
    """What each stage made of some held-out documents. The arrays are stages x documents."""

    memberships: np.ndarray
    right: np.ndarray
    read: np.ndarray

    def outcome(self, thresholds: np.ndarray) -> tuple[float, float, float]:
        """The gain in accuracy over reading everything, a cautious bound on it, and the reading."""
        n = self.right.shape[1]
        ends = final_stage(self.memberships, thresholds), np.arange(n)
        gains = self.right[ends].astype(float) - self.right[FULL]
        # A few documents often show no loss by luck, so stopping early is charged with more.
        unseen = UNSEEN_LOSSES if (ends[0] < FULL).any() else 0
        error = np.sqrt(n * gains.var())
        return gains.mean(), (gains.sum() - unseen - error) / n, self.read[ends].sum()


def cheapest(trials: Sequence[HeldOut], tolerance: float, beta: float = 0) -> np.ndarray:
    """The thresholds that read least, among those that are accurate enough.

    Accurate enough is within ``tolerance`` of reading everything, by the cautious bound of every
    trial, and within ``tolerance`` of the best such thresholds in the first trial. Of thresholds
    that read equally little, the higher are taken. Too few documents vouch for none.
    """
    if any(trial.right.shape[1] < FEWEST_HELD_OUT for trial in trials):
        return np.array([SKIP] * FULL)
    levels = np.linspace(1, 0, 41)  # each step accepts another 2.5 % of the documents
    alphas = [np.quantile(m, levels, method="lower") for m in trials[0].memberships[:FULL]]
    options = [[SKIP, *((a, beta) for a in dict.fromkeys(at[at > beta]))] for at in alphas]
    tried = np.array(list(product(*options)))
    outcomes = np.array([[trial.outcome(thresholds) for thresholds in tried] for trial in trials])
    gain, _, cost = outcomes[0].T
    safe = (outcomes[:, :, 1] >= -tolerance).all(axis=0)  # reading everything always is
    return tried[np.where(safe & (gain >= gain[safe].max() - tolerance), cost, np.inf).argmin()]
