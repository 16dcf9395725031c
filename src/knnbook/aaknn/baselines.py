"""The classifiers that AAKNN is compared with, CM-KNN aside."""

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_random_state

from knnbook.estimators.aaknn.classifier import row_count
from knnbook.estimators.aaknn.filter import WIDTH, Balls, seed_centres
from knnbook.estimators.aaknn.solver import solve
from knnbook.estimators.parameters import COUNT, NOT_NEGATIVE, POSITIVE
from knnbook.estimators.search import NeighborIndex
from knnbook.estimators.vote import Tally, VotingClassifier, vote, vote_neighbours


class KNN(VotingClassifier):
    """The majority among the K nearest rows; by default 7, or every row if there are fewer."""

    _allowed_values = {"n_neighbors": [COUNT, None]}

    def __init__(self, n_neighbors: int | None = None) -> None:
        self.n_neighbors = n_neighbors

    def _fit(self) -> None:
        self._k = row_count("n_neighbors", self.n_neighbors, 7, len(self._X))
        self._index = NeighborIndex(self._X)

    def _tally(self, Q: np.ndarray) -> Tally:
        return vote_neighbours(*self._index.query(Q, self._k), self._y, len(self.classes_))


class _RestrictedKNN(KNN):
    """KNN among the rows that ``_allowed`` leaves to each query."""

    _allowed_values = KNN._allowed_values | {"random_state": ["random_state"]}

    def _allowed(self, y: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _tally(self, Q: np.ndarray) -> Tally:
        voters, distances = [], []
        for y in Q:
            rows = self._allowed(y)
            squared = ((self._X[rows] - y) ** 2).sum(axis=1)
            nearest = np.argsort(squared, kind="stable")[: self._k]
            voters.append(rows[nearest])
            distances.append(squared[nearest])
        rows, starts, _ = Balls.listing(voters)
        ballots = sparse.csr_array((np.ones(len(rows)), rows, np.r_[starts, len(rows)]))
        return vote(ballots, np.concatenate(distances), self._y, len(self.classes_))


def _k_means(X: np.ndarray, k: int, rng: np.random.RandomState) -> KMeans:
    """k-means, with fewer clusters than ``k`` if there are fewer distinct rows."""
    seeds = seed_centres(np.ascontiguousarray(X), k, rng)
    return KMeans(len(seeds), init=seeds, n_init=1).fit(X)


class AKNN(_RestrictedKNN):
    """The annular filter around 4√n k-means centres, then KNN.

    As printed, a ball will do once it holds max(√n, K) rows. With ``exact``, it must hold K rows
    within d(c, y) of the query; the triangle inequality then makes them the K nearest of all.
    """

    _allowed_values = _RestrictedKNN._allowed_values | {"exact": ["boolean"]}

    def __init__(
        self, n_neighbors: int | None = None, exact: bool = False, random_state: int | None = 0
    ) -> None:
        self.n_neighbors = n_neighbors
        self.exact = exact
        self.random_state = random_state

    def _fit(self) -> None:
        super()._fit()
        m, rng = int(np.ceil(4 * len(self._X) ** 0.5)), check_random_state(self.random_state)
        self.centers_ = _k_means(self._X, m, rng).cluster_centers_

    def _allowed(self, y: np.ndarray) -> np.ndarray:
        to_centres = ((self.centers_ - y) ** 2).sum(axis=1)
        for c in np.argsort(to_centres, kind="stable"):
            rows = np.flatnonzero(
                cdist(self.centers_[[c]], self._X, "sqeuclidean")[0] <= WIDTH * to_centres[c]
            )
            if self.exact:
                enough = (((self._X[rows] - y) ** 2).sum(axis=1) <= to_centres[c]).sum() >= self._k
            else:
                enough = len(rows) >= max(len(self._X) ** 0.5, self._k)
            if enough:
                return rows
        return np.arange(len(self._X))


class RCKNN(_RestrictedKNN):
    """KNN inside the part whose mean is nearest, of √n/2 random parts. A reconstruction."""

    def __init__(self, n_neighbors: int | None = None, random_state: int | None = 0) -> None:
        self.n_neighbors = n_neighbors
        self.random_state = random_state

    def _partition(self, parts: int, rng: np.random.RandomState) -> np.ndarray:
        return rng.permutation(len(self._X)) % parts

    def _fit(self) -> None:
        super()._fit()
        parts = max(round(len(self._X) ** 0.5 / 2), 1)
        labels = self._partition(parts, check_random_state(self.random_state))
        self._parts = [np.flatnonzero(labels == part) for part in np.unique(labels)]
        self.centers_ = np.array([self._X[rows].mean(axis=0) for rows in self._parts])

    def _allowed(self, y: np.ndarray) -> np.ndarray:
        return self._parts[((self.centers_ - y) ** 2).sum(axis=1).argmin()]


class LCKNN(RCKNN):
    """The same with parts from landmark spectral clustering (Deng et al., Neurocomputing, 2016).

    Each row is described by Gaussian weights on its five nearest k-means landmarks, and the
    leading singular vectors of that table are clustered.
    """

    _allowed_values = RCKNN._allowed_values | {"n_landmarks": [COUNT]}

    def __init__(
        self, n_neighbors: int | None = None, n_landmarks: int = 20, random_state: int | None = 0
    ) -> None:
        self.n_neighbors = n_neighbors
        self.n_landmarks = n_landmarks
        self.random_state = random_state

    def _partition(self, parts: int, rng: np.random.RandomState) -> np.ndarray:
        distances = cdist(self._X, _k_means(self._X, self.n_landmarks, rng).cluster_centers_)
        near = distances.argsort(axis=1).argsort(axis=1) < 5
        Z = normalize(near * np.exp(-0.5 * (distances / (distances.mean() or 1)) ** 2), "l1")
        vectors = np.linalg.svd(Z / np.sqrt(Z.sum(axis=0) + 1e-300), full_matrices=False)[0]
        return _k_means(vectors[:, :parts], parts, rng).labels_


class KTree(VotingClassifier):
    """KNN with a K that a decision tree predicts (Zhang et al., IEEE TNNLS, 2018).

    The tree learns the K of each training row: the size of its sparse code over the other rows.
    """

    _allowed_values = {"lambda1": [POSITIVE], "lambda2": [NOT_NEGATIVE]}

    def __init__(self, lambda1: float = 0.1, lambda2: float = 0.1) -> None:
        self.lambda1 = lambda1
        self.lambda2 = lambda2

    def _fit(self) -> None:
        n = len(self._X)
        others = Balls(np.tile(np.arange(n), 2), np.arange(n) + 1, np.full(n, max(n - 1, 1)))
        codes = solve(self._X, self._X, others, self.lambda1, self.lambda2, 1.0)
        ks = np.maximum(np.bincount(codes.queries, minlength=n), 1)
        self.tree_ = DecisionTreeClassifier(random_state=0).fit(self._X, ks)
        self._index = NeighborIndex(self._X)

    def _tally(self, Q: np.ndarray) -> Tally:
        ks = self.tree_.predict(Q)
        distances, indices = self._index.query(Q, ks.max())
        within = (np.arange(ks.max()) < ks[:, None]).astype(float)
        return vote_neighbours(distances, indices, self._y, len(self.classes_), within)
