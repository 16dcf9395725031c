"""Checking an estimator's parameters. Every private name of scikit-learn that we use is here.

Its checks give users the messages that they know, and ``check_estimator`` tests them.
"""

from numbers import Integral, Real
from typing import Any, ClassVar

from sklearn.base import BaseEstimator
from sklearn.utils._param_validation import HasMethods, StrOptions
from sklearn.utils._param_validation import Interval as Range

__all__ = ["COUNT", "NOT_NEGATIVE", "POSITIVE", "Checked", "HasMethods", "Range", "StrOptions"]

COUNT = Range(Integral, 1, None, closed="left")
POSITIVE = Range(Real, 0, None, closed="neither")
NOT_NEGATIVE = Range(Real, 0, None, closed="left")


class Checked(BaseEstimator):
    """An estimator that lists in ``_allowed_values`` what each of its parameters may be."""

    _allowed_values: ClassVar[dict[str, Any]] = {}

    @property
    def _parameter_constraints(self) -> dict[str, Any]:
        return self._allowed_values

    def _check_parameters(self) -> None:
        self._validate_params()
