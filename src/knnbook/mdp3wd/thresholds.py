"""The three-way rule, and ways to choose its thresholds (alpha, beta) from held-out documents."""

from itertools import product

import numpy as np

FULL = 2
SKIP = np.inf, -np.inf  # thresholds that send every document on by one stage


def next_stage(stage: int, membership: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    """POS stays at this stage, NEG goes to the full text, and BND goes on by one stage."""
    return np.where(membership >= alpha, stage, np.where(membership <= beta, FULL, stage + 1))


def final_stage(memberships: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Where each document ends, given its membership at every stage (stages x documents)."""
    first, second = (next_stage(s, memberships[s], *thresholds[s]) for s in range(FULL))
    return np.where(first == 1, second, first)


def pedrycz(memberships: np.ndarray) -> tuple[float, float]:
    """Pedrycz (1998): the membership raised and lowered is nearest to the count in the shadow."""

    def imbalance(beta: float) -> float:
        low, high = memberships <= beta, memberships >= 1 - beta
        moved = memberships[low].sum() + (1 - memberships[high]).sum()
        return abs(moved - (~low & ~high).sum())

    beta = min(np.arange(500) / 1000, key=imbalance)
    return 1 - beta, beta


def mean_value(memberships: np.ndarray) -> tuple[float, float]:
    """Deng and Yao (2013): halfway from the mean membership to 1, and to 0."""
    return (1 + memberships.mean()) / 2, memberships.mean() / 2


def cheapest(
    memberships: np.ndarray, right: np.ndarray, read: np.ndarray, tolerance: float, beta: float = 0
) -> np.ndarray:
    """The thresholds that read least, among those that are accurate enough.

    The arrays are stages x documents. Accurate enough is within ``tolerance`` of the best
    thresholds tried, and within ``tolerance`` of reading everything even after one standard
    error is taken off. Of thresholds that read equally little, the higher are taken.
    """
    levels = np.linspace(1, 0, 41)
    alphas = [np.quantile(m, levels, method="lower") for m in memberships[:FULL]]
    options = [[SKIP, *((a, beta) for a in dict.fromkeys(at[at > beta]))] for at in alphas]
    tried, documents = np.array(list(product(*options))), np.arange(right.shape[1])

    def outcome(thresholds: np.ndarray) -> tuple[float, float, float]:
        ends = final_stage(memberships, thresholds), documents
        gain = right[ends].astype(float) - right[FULL]
        return gain.mean(), gain.std() / np.sqrt(len(gain)), read[ends].sum()

    gain, error, cost = np.array([outcome(thresholds) for thresholds in tried]).T
    safe = gain - error >= -tolerance  # reading everything always is
    return tried[np.where(safe & (gain >= gain[safe].max() - tolerance), cost, np.inf).argmin()]
