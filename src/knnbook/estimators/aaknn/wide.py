"""What the objective needs from all pairs of features, a strip of them at a time.

A *gap* is the squared distance between two features, that is, two columns of a ball's rows.
"""

from collections.abc import Iterator

import numpy as np

from knnbook.estimators.kernels import kernel

STRIP = 64  # features whose gaps are held at a time: enough for a matrix product to be quick
FAR = 60  # a similarity of exp(−60), summed over any number of features, is lost in rounding
CANCELLED = 1e-4  # a gap this small beside the features' lengths has lost four digits


def projected_laplacian(rows: np.ndarray, basis: np.ndarray, sigma: float) -> np.ndarray:
    """UᵀLU, where U is ``basis`` (features × directions) and L the Laplacian of ``rows``."""
    degrees, pulled = np.zeros(len(basis)), np.zeros_like(basis)
    for start, gaps in _strips(rows):
        if gaps.min() < FAR * sigma:
            # Past FAR, exp would make subnormal numbers, which are slow.
            similarities = np.exp(-np.minimum(gaps / sigma, FAR))
            degrees[start : start + STRIP] += similarities.sum(axis=1)
            degrees[start:] += similarities.sum(axis=0)
            pulled[start : start + STRIP] = similarities @ basis[start:]
    upper = basis.T @ pulled
    return (basis.T * degrees) @ basis - upper - upper.T


def median_gap(rows: np.ndarray) -> float:
    """The median of the gaps that are not 0, or 1 if there are none. It holds them all."""
    gaps = np.concatenate([strip[(strip > 0) & (strip < np.inf)] for _, strip in _strips(rows)])
    return float(np.median(gaps, overwrite_input=True)) if len(gaps) else 1.0


def _strips(rows: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """The gaps from ``STRIP`` features at a time, beginning at ``start``, to ``start`` onwards.

    Each pair appears once: from a feature to itself or an earlier one, the entry is infinite.
    """
    features = np.ascontiguousarray(rows.T)
    lengths = np.einsum("fi,fi->f", features, features)
    for start in range(0, len(features), STRIP):
        gaps = features[start : start + STRIP] @ features[start:].T
        _products_to_gaps(gaps, features[start:], lengths[start:])
        yield start, gaps


@kernel(fastmath={"reassoc", "contract"})
def _products_to_gaps(table: np.ndarray, features: np.ndarray, lengths: np.ndarray) -> None:
    """‖a‖² + ‖b‖² − 2a·b, or the sum of squared differences where that is too inexact."""
    for a in range(len(table)):
        table[a, : a + 1] = np.inf
        for b in range(a + 1, len(features)):
            gap = lengths[a] + lengths[b] - 2 * table[a, b]
            if gap < CANCELLED * (lengths[a] + lengths[b]):
                gap = 0.0
                for i in range(features.shape[1]):
                    gap += np.square(features[a, i] - features[b, i])
            table[a, b] = gap
