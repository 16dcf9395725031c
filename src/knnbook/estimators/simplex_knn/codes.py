"""The family of simplex codes from which ``SimplexKNNClassifier`` chooses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knnbook.estimators.simplex import BLOCK, gram_matrices, minimise_on_simplex, mostly_positive
from knnbook.estimators.threads import map_blocks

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


def local_codes(
    Q: np.ndarray, X: np.ndarray, indices: np.ndarray, settings: Sequence[Setting]
) -> np.ndarray:
    """Each query's codes over its rows ``X[indices[q]]``: settings × queries × k."""
    Q = np.require(Q, np.float64, ["C", "W"])  # another layout would be compiled anew
    codes = np.empty((len(settings), *indices.shape))

    def work(b: slice) -> None:
        for power in {setting.power for setting in settings}:
            H, _ = gram_matrices(Q[b], X, indices[b], float(power))
            diagonal = np.einsum("qjj->qj", H)  # a view: the settings differ only here
            lengths = diagonal.copy()
            for code, (lam, ridge, taper, its_power) in zip(codes, settings, strict=True):
                if its_power == power:
                    diagonal[:] = lengths + ridge * (1 - taper + taper * lengths) + JITTER
                    code[b] = minimise_on_simplex(H, lam / 2 * lengths, mostly_positive(lam, ridge))

    map_blocks(work, len(Q), BLOCK // indices.shape[1] ** 2 + 1)
    return codes
