"""The classifiers that AAKNN is compared with, CM-KNN aside."""

import numpy as np
from scipy.cluster.vq import kmeans
from scipy.spatial.distance import cdist
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_random_state, gen_batches

from knnbook.estimators.aaknn.classifier import row_count
from knnbook.estimators.aaknn.filter import WIDTH, AnnularFilter, Balls, seed_centres
from knnbook.estimators.aaknn.solver import solve
from knnbook.estimators.parameters import COUNT, NOT_NEGATIVE, POSITIVE, StrOptions
from knnbook.estimators.search import NeighborIndex
from knnbook.estimators.vote import Tally, VotingClassifier, vote_neighbours

BATCH = 256  # queries whose distances to every row are held at once
NEAR_LANDMARKS = 5  # a guess: the paper does not give it
TINY = np.finfo(float).tiny  # keeps a sum of weights that all underflow from dividing by zero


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
    """KNN among the rows that ``_allowed`` marks for each query."""

    _allowed_values = KNN._allowed_values | {"random_state": ["random_state"]}

    def _allowed(self, Q: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _tally(self, Q: np.ndarray) -> Tally:
        voters, squared = np.empty((len(Q), self._k), np.intp), np.empty((len(Q), self._k))
        for batch in gen_batches(len(Q), BATCH):
            left = np.where(
                self._allowed(Q[batch]), cdist(Q[batch], self._X, "sqeuclidean"), np.inf
            )
            for place in range(self._k):  # a few passes cost less than a stable sort
                nearest = np.arange(len(left)), left.argmin(axis=1)
                voters[batch, place], squared[batch, place] = nearest[1], left[nearest]
                left[nearest] = np.inf
        votes = np.isfinite(squared).astype(float)  # fewer than K rows may be allowed
        return vote_neighbours(squared, voters, self._y, len(self.classes_), votes)


def _k_means(X: np.ndarray, k: int, rng: np.random.RandomState) -> np.ndarray:
    """The centres, which are fewer than ``k`` if there are fewer distinct rows."""
    seeds = seed_centres(np.ascontiguousarray(X), k, rng)
    if len(seeds) == 1:  # SciPy would read a single number as a count of clusters
        return X.mean(axis=0, keepdims=True)
    return kmeans(X, seeds, check_finite=False)[0]


class AKNN(_RestrictedKNN):
    """The annular filter around k-means centres (by default 4√n), then KNN.

    As printed, a ball will do once it holds ``min_candidates`` rows (by default √n) and at least K.
    With ``exact``, it must hold K rows within d(c, y) of the query; the triangle inequality then
    makes them the K nearest of all. ``balls`` is as in ``AAKNNClassifier``.
    """

    _allowed_values = _RestrictedKNN._allowed_values | {
        "exact": ["boolean"],
        "n_centers": [COUNT, None],
        "min_candidates": [COUNT, None],
        "balls": [StrOptions({"replace", "accumulate"})],
    }

    def __init__(
        self,
        n_neighbors: int | None = None,
        exact: bool = False,
        random_state: int | None = 0,
        *,
        n_centers: int | None = None,
        min_candidates: int | None = None,
        balls: str = "replace",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.exact = exact
        self.random_state = random_state
        self.n_centers = n_centers
        self.min_candidates = min_candidates
        self.balls = balls

    def _fit(self) -> None:
        super()._fit()
        n = len(self._X)
        m = row_count("n_centers", self.n_centers, 4 * n**0.5, n)
        least = max(row_count("min_candidates", self.min_candidates, n**0.5, n), self._k)
        self.centers_ = _k_means(self._X, m, check_random_state(self.random_state))
        self._filter = AnnularFilter(self._index, self.centers_, least)

    def _allowed(self, Q: np.ndarray) -> np.ndarray:
        if self.exact:
            to_centres = cdist(Q, self.centers_, "sqeuclidean")
            to_centres[to_centres < self._index.query(Q, self._k)[0][:, -1:]] = np.inf
            balls = self._filter.balls(to_centres.argmin(axis=1), WIDTH * to_centres.min(axis=1))
        elif self.balls == "accumulate":
            balls = self._filter.accumulated(Q)
        else:
            balls = self._filter.balls(*self._filter.choose(Q))
        allowed = np.zeros((len(Q), len(self._X)), bool)
        for query, marks in enumerate(allowed):
            marks[balls.of(query)] = True
        return allowed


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
        self._members = np.unique(labels)[:, None] == labels  # parts × rows
        self.centers_ = self._members @ self._X / self._members.sum(axis=1, keepdims=True)

    def _allowed(self, Q: np.ndarray) -> np.ndarray:
        return self._members[cdist(Q, self.centers_).argmin(axis=1)]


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
        distances = cdist(self._X, _k_means(self._X, self.n_landmarks, rng))
        reach = np.sort(distances, axis=1)[:, :NEAR_LANDMARKS].max(axis=1, keepdims=True)
        Z = (distances <= reach) * np.exp(-0.5 * (distances / (distances.mean() or 1)) ** 2)
        Z /= Z.sum(axis=1, keepdims=True) + TINY
        vectors = np.linalg.svd(Z / np.sqrt(Z.sum(axis=0) + TINY), full_matrices=False)[0]
        embedded = vectors[:, :parts]
        return cdist(embedded, _k_means(embedded, parts, rng)).argmin(axis=1)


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
