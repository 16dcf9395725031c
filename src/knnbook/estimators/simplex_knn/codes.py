"""The family of simplex codes from which ``SimplexKNNClassifier`` chooses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knnbook.estimators.simplex import simplex_codes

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
    origin, own, diagonal = np.zeros((n, k)), np.arange(n * k).reshape(n, k), np.arange(k)
    codes = np.empty((len(settings), n, k))
    for code, (lam, ridge, taper, power) in zip(codes, settings, strict=True):
        H = grams[power].copy()
        H[:, diagonal, diagonal] *= 1 + ridge * taper
        H[:, diagonal, diagonal] += ridge * (1 - taper) + JITTER
        # The solver takes points, and the rows of the Cholesky factor are k points with these
        # products. Their squared lengths are the ‖z_j‖², scaled, plus a constant.
        points = np.linalg.cholesky(H).reshape(n * k, k)
        code[:] = simplex_codes(origin, points, own, lam / (1 + ridge * taper))
    return codes


def _gram(offsets: np.ndarray, power: float) -> np.ndarray:
    """The products of the z_j, in units of m."""
    Z = offsets if power == 1 else np.copysign(np.abs(offsets) ** power, offsets)
    gram = Z @ Z.transpose(0, 2, 1)
    mean = np.einsum("qjj->q", gram) / gram.shape[1]
    return gram / np.where(mean > 1e-290, mean, 1)[:, None, None]
