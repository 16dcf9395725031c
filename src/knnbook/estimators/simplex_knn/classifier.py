"""Code a query on the simplex over its nearest rows, and let the weights vote."""

from collections.abc import Sequence
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, sparse

from knnbook.estimators.parameters import COUNT, NOT_NEGATIVE, Range
from knnbook.estimators.simplex_knn.codes import Setting, local_codes
from knnbook.estimators.simplex_knn.leave_one_out import SelfTuningClassifier
from knnbook.estimators.threads import map_blocks
from knnbook.estimators.vote import Tally, vote_neighbours

NEIGHBORS = 40  # a code gives most far rows no weight, so more would add little but time
SETTINGS = (
    Setting(lam=0.2, ridge=1.0, taper=1.0, power=0.5),
    Setting(lam=0.2, ridge=0.5, taper=0.0, power=0.5),
    Setting(lam=0.2, ridge=1.0, taper=1.0, power=1.0),
    Setting(lam=0.2, ridge=0.5, taper=0.0, power=1.0),
    Setting(lam=0.0, ridge=0.1, taper=0.0, power=1.0),
    Setting(lam=0.0, ridge=0.5, taper=0.0, power=0.5),
    Setting(lam=1.0, ridge=0.3, taper=0.0, power=0.5),  # few voters
    Setting(lam=0.2, ridge=4.0, taper=1.0, power=0.5),
    Setting(lam=0.0, ridge=3.0, taper=0.0, power=0.5),
    Setting(lam=0.0, ridge=20.0, taper=0.0, power=1.0),  # nearly one vote each
    Setting(lam=0.0, ridge=30.0, taper=1.0, power=0.5),  # nearly by inverse distance
)
BLEND = 3  # at most this many settings are averaged
TEMPERATURE = 2.0  # the extra loss, about one wrong row, that costs a setting a factor of e
NEGLIGIBLE = 0.05  # a setting with less weight beside the best is not worth its time in predict
SHRINKAGE = 10.0  # a class's factor of e must save this much loss, about five wrong rows
BLOCK = 2**18  # numbers in a block of offsets and products: they stay in the cache


class SimplexKNNClassifier(SelfTuningClassifier):
    """The nearest rows vote with the convex weights that best rebuild the query.

    ``codes.Setting`` gives the objective. ``fit`` leaves training rows out in turn to score each
    of ``SETTINGS``, and a query's code is a weighted mean of its codes under the best few.
    Its relatives are HKNN (Vincent and Bengio, NIPS 2001), LIME (Gupta, Gray and Olshen, IEEE
    TPAMI 28, 2006) and LLC (Wang et al., CVPR 2010).

    Parameters
    ----------
    n_neighbors : int or None
        Rows that may take part in a code. By default 40, or fewer in a small set.
    lam : float or None
        The preference for near rows. For this and the next three, None adapts it.
    ridge : float or None
        The preference for even weights.
    taper : float or None
        From 0 to 1: how far the ridge grows with a row's distance.
    power : float or None
        Above 0 and up to 1: the power to which each offset from the query is raised.
    class_weight : dict, "balanced" or None
        Multiplies each class's votes and the cost of its errors in ``fit``. "balanced" aims at
        balanced accuracy.
    adjust_votes : bool
        Also learn a factor for each class's votes, which offsets the advantage of classes that
        are dense or central.

    Attributes
    ----------
    settings_ : dict
        The chosen settings, best first, each with its share of the code.
    vote_weight_ : ndarray
        What each class's votes are multiplied by.
    """

    _allowed_values = {
        **SelfTuningClassifier._allowed_values,
        "n_neighbors": [COUNT, None],
        "lam": [NOT_NEGATIVE, None],
        "ridge": [NOT_NEGATIVE, None],
        "taper": [Range(Real, 0, 1, closed="both"), None],
        "power": [Range(Real, 0, 1, closed="right"), None],
        "adjust_votes": ["boolean"],
    }

    def __init__(
        self,
        n_neighbors: int | None = None,
        *,
        lam: float | None = None,
        ridge: float | None = None,
        taper: float | None = None,
        power: float | None = None,
        class_weight: dict | str | None = None,
        adjust_votes: bool = True,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.lam = lam
        self.ridge = ridge
        self.taper = taper
        self.power = power
        self.class_weight = class_weight
        self.adjust_votes = adjust_votes

    def sparse_codes(self, X: ArrayLike) -> sparse.csr_array:
        """Queries × training rows: each query's code, before the classes are weighted."""
        codes, _, indices = self._blend(self._queries(X))
        query, place = np.nonzero(codes)
        entries = codes[query, place], (query, self._order[indices[query, place]])
        return sparse.csr_array(entries, shape=(len(codes), len(self._X)))

    def _tune(self) -> None:
        n = len(self._X)
        if self.n_neighbors is not None and self.n_neighbors >= n:
            raise ValueError(
                f"n_neighbors must be less than n_samples = {n}, got {self.n_neighbors}."
            )
        self.n_neighbors_ = self.n_neighbors or max(min(NEIGHBORS, n - 1), 1)
        fixed = {f: getattr(self, f) for f in Setting._fields if getattr(self, f) is not None}
        settings = list(dict.fromkeys(setting._replace(**fixed) for setting in SETTINGS))
        self.settings_, self.vote_weight_ = {settings[0]: 1.0}, self.class_weight_
        if len(self.classes_) == 1 or (len(settings) == 1 and not self.adjust_votes):
            return
        rows, worth, distances, indices = self._leave_out(self.n_neighbors_)
        codes, truth = self._codes(self._X[rows], indices, settings), self._y[rows]
        neutral = np.zeros(len(self.classes_))
        # Squaring the shares brings the score closer to a count of errors.
        sharpened = (self._vote(code, distances, indices).shares ** 2 for code in codes)
        losses = np.array([_loss(neutral, votes, truth, worth)[0] for votes in sharpened])
        shares = np.exp((losses.min() - losses) / TEMPERATURE)
        best = np.argsort(losses.round(6), kind="stable")[:BLEND]
        best = best[shares[best] >= NEGLIGIBLE]
        shares = shares[best] / shares[best].sum()
        self.settings_ = {settings[i]: float(s) for i, s in zip(best, shares, strict=True)}
        if self.adjust_votes:
            votes = self._vote(np.tensordot(shares, codes[best], 1), distances, indices).shares
            found = optimize.minimize(_loss, neutral, (votes, truth, worth), "L-BFGS-B", jac=True)
            self.vote_weight_ = self.class_weight_ * np.exp(found.x)

    def _tally(self, Q: np.ndarray) -> Tally:
        return self._vote(*self._blend(Q))

    def _blend(self, Q: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        distances, indices = self._index.query(Q, self.n_neighbors_)
        codes = self._codes(Q, indices, list(self.settings_))
        return np.average(codes, 0, list(self.settings_.values())), distances, indices

    def _codes(self, Q: np.ndarray, indices: np.ndarray, settings: Sequence[Setting]) -> np.ndarray:
        k = indices.shape[1]
        codes = np.empty((len(settings), *indices.shape))

        def work(b: slice) -> None:
            codes[:, b] = local_codes(self._X[indices[b]] - Q[b, None], settings)

        map_blocks(work, len(Q), min(BLOCK // (k * (k + Q.shape[1])) + 1, 512))
        return codes

    def _vote(self, codes: np.ndarray, distances: np.ndarray, indices: np.ndarray) -> Tally:
        votes = codes * self.vote_weight_[self._y[indices]]
        return vote_neighbours(distances, indices, self._y, len(self.classes_), votes)


def _loss(
    log_factors: np.ndarray, shares: np.ndarray, truth: np.ndarray, worth: np.ndarray
) -> tuple[float, np.ndarray]:
    """The penalised Brier score of the shares, and its gradient in the classes' log factors."""
    p = shares * np.exp(log_factors)
    p /= p.sum(axis=1, keepdims=True)
    error = p.copy()
    error[np.arange(len(p)), truth] -= 1
    loss = worth @ (error**2).sum(axis=1) + SHRINKAGE * log_factors @ log_factors
    gradient = 2 * worth @ (p * (error - (p * error).sum(axis=1, keepdims=True)))
    return float(loss), gradient + 2 * SHRINKAGE * log_factors
