"""The family of simplex codes from which ``SimplexKNNClassifier`` chooses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knnbook.estimators.simplex import minimise_on_simplex, mostly_positive

JITTER = 1e-9  # the least ridge: it makes the code unique, and equal rows share their weight


class Setting(NamedTuple):
    """One objective. With z_j = x_j − q, each entry raised to ``power`` with its sign kept, and
    m the mean of ‖z_j‖², the code of q is the a ≥ 0, Σa = 1 that minimises

        ‖Σ_j a_j·z_j‖² + lam·Σ_j a_j·‖z_j‖² + ridge·Σ_j a_j²·((1 − taper)·m + taper·‖z_j‖²).
    """

    lam: float
    ridge: float
    taper: float
    power: float


def local_codes(offsets: np.ndarray, settings: Sequence[Setting]) -> np.ndarray:
    """Codes (settings × queries × k) from the offsets x_j − q (queries × k × features)."""
    n, k, _ = offsets.shape
    grams = {power: _gram(offsets, power) for power in {setting.power for setting in settings}}
    codes, diagonal = np.empty((len(settings), n, k)), np.arange(k)
    for code, (lam, ridge, taper, power) in zip(codes, settings, strict=True):
        H = grams[power].copy()
        lengths = grams[power][:, diagonal, diagonal]
        H[:, diagonal, diagonal] += ridge * (1 - taper + taper * lengths) + JITTER
        costs = np.ascontiguousarray(lam / 2 * lengths)
        code[:] = minimise_on_simplex(H, costs, mostly_positive(lam, ridge))
    return codes


def _gram(offsets: np.ndarray, power: float) -> np.ndarray:
    """The products of the z_j, in units of m."""
    Z = offsets if power == 1 else np.copysign(np.abs(offsets) ** power, offsets)
    gram = Z @ Z.transpose(0, 2, 1)
    mean = np.einsum("qjj->q", gram) / gram.shape[1]
    return gram / np.where(mean > 1e-290, mean, 1)[:, None, None]  # m may be 0, or nearly
