"""Code a query on the simplex over its nearest rows, and let the weights vote."""

from typing import Any, ClassVar

import numpy as np
from sklearn.utils._param_validation import StrOptions

from knnbook.beyond.leave_one_out import class_weights
from knnbook.core.neighbors import NeighborIndex
from knnbook.core.simplex import simplex_codes
from knnbook.core.vote import VotingClassifier, vote_neighbours


class SimplexKNNClassifier(VotingClassifier):
    """The nearest rows vote with the convex weights that best rebuild the query."""

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "class_weight": [dict, StrOptions({"balanced"}), None]
    }

    def __init__(self, *, class_weight: dict | str | None = None) -> None:
        self.class_weight = class_weight

    def _fit(self) -> None:
        self._index = NeighborIndex(self._X)
        self.class_weight_ = class_weights(self.class_weight, self.classes_, self._y)

    def _shares(self, Q: np.ndarray) -> np.ndarray:
        distances, indices = self._index.query(Q, min(25, len(self._X)))
        votes = simplex_codes(Q, self._X, indices, 0.1, 0.5) * self.class_weight_[self._y[indices]]
        return vote_neighbours(distances, indices, self._y, len(self.classes_), votes)
