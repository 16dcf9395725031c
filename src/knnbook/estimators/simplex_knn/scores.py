"""Class scores: extra coordinates along which the classes lie apart."""

import numpy as np

from knnbook.estimators.threads import one_blas_thread

CLIP = 4.0  # standard deviations: a wild value moves a score no further than this one
SQUARES = 1 / 6  # a small weight, so that the penalty admits a square only on good evidence
PENALTIES = (
    0.001,
    0.01,
    0.1,
    1.0,
    10.0,
)  # for each row, from a nearly free fit to nearly the class means
FLAT = 1e-6  # scores that vary less than this along a direction differ only by rounding
DECIMALS = 6  # BLAS may round equal rows differently, and they must stay equal


class ClassScores:
    """A ridge regression of each class's indicator on the standardised features and their squares.

    The scores are turned to their principal axes, of which there are fewer than classes, and scaled
    to vary as much in all as the features. ``left_out`` has each row's scores by the regression on
    the other rows.
    """

    def __init__(self, X: np.ndarray, indicators: np.ndarray) -> None:
        deviations = X.std(axis=0)
        self._spread = np.linalg.norm(deviations)
        self._columns = np.flatnonzero((deviations > 0) & (np.ptp(X, axis=0) > 0))
        self._centre, self._unit = X.mean(axis=0)[self._columns], deviations[self._columns]
        terms = self._terms(X)
        self._mean_terms = terms.mean(axis=0)
        terms -= self._mean_terms
        with one_blas_thread():
            weights, left_out = ridge_regression(terms, indicators - indicators.mean(axis=0))
            _, lengths, axes = np.linalg.svd(terms @ weights / len(X) ** 0.5, full_matrices=False)
            axes = axes[lengths > FLAT].T / np.linalg.norm(lengths)
            self._weights = weights @ axes
            self.left_out = self._in_units(left_out @ axes)

    def of(self, X: np.ndarray) -> np.ndarray:
        """The scores of any rows."""
        terms = self._terms(X)
        terms -= self._mean_terms
        with one_blas_thread():
            return self._in_units(terms @ self._weights)

    def _terms(self, X: np.ndarray) -> np.ndarray:
        Z = np.clip((X[:, self._columns] - self._centre) / self._unit, -CLIP, CLIP)
        return np.hstack([Z, SQUARES * Z**2])

    def _in_units(self, scores: np.ndarray) -> np.ndarray:
        return self._spread * scores.round(DECIMALS)


def ridge_regression(F: np.ndarray, Y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The W that minimises ‖FW − Y‖² + penalty·n·‖W‖², and each row's prediction from the others.

    F and Y are centred. The penalty is the one of ``PENALTIES`` whose predictions are best.
    scikit-learn's ``RidgeCV``, asked to keep those predictions, takes at least twice as long.
    """
    n, width = F.shape
    if width < n:
        variances, axes = np.linalg.eigh(F.T @ F)
        components = F @ axes
    else:
        variances, axes = np.linalg.eigh(F @ F.T)
        components = axes * np.sqrt(variances.clip(0))
    products, squares = components.T @ Y, components**2

    def fit(penalty: float) -> tuple[np.ndarray, np.ndarray]:
        gains = 1 / (variances + penalty * n)
        residuals = Y - components @ (gains[:, None] * products)
        leverage = squares @ gains + 1 / n  # the share of a row's own target in its fitted value
        return residuals, residuals / (1 - leverage[:, None])

    penalty = min(PENALTIES, key=lambda penalty: (fit(penalty)[1] ** 2).sum())
    residuals, errors = fit(penalty)
    return F.T @ residuals / (penalty * n), Y - errors
