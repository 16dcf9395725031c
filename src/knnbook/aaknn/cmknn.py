"""CM-KNN (Zhang et al., ACM TIST, 2017), reconstructed from its abstract and two ports."""

import numpy as np
from scipy import sparse

from knnbook.aaknn import reference
from knnbook.aaknn.baselines import KNN
from knnbook.estimators.kernels import kernel
from knnbook.estimators.parameters import NOT_NEGATIVE, POSITIVE
from knnbook.estimators.vote import Tally, vote


class CMKNN(KNN):
    """Code all queries Y at once by all training rows X, and let each support vote.

    W minimises ‖XᵀW − Yᵀ‖² + ρ₁‖W‖₁ + ρ₂‖W‖₂,₁ + ρ₃ tr(WᵀX L XᵀW), so a prediction depends on the
    other queries, and memory grows with queries × rows. An empty code takes the KNN vote.
    """

    _allowed_values = KNN._allowed_values | {
        "rho1": [POSITIVE],
        "rho2": [NOT_NEGATIVE],
        "rho3": [NOT_NEGATIVE],
    }

    def __init__(
        self,
        rho1: float = 0.1,
        rho2: float = 0.01,
        rho3: float = 0.1,
        n_neighbors: int | None = None,
    ) -> None:
        self.rho1 = rho1
        self.rho2 = rho2
        self.rho3 = rho3
        self.n_neighbors = n_neighbors

    def _codes(self, Q: np.ndarray) -> np.ndarray:
        # With I + ρ₃L = CCᵀ, the smooth terms are ‖(XC)ᵀw − C⁻¹y‖² and a constant.
        C = np.linalg.cholesky(np.eye(Q.shape[1]) + self.rho3 * reference.laplacian(self._X))
        targets = np.linalg.solve(C, Q.T).T.copy()
        return _reweight(self._X @ C, targets, float(self.rho1), float(self.rho2))

    def _tally(self, Q: np.ndarray) -> Tally:
        ballots = sparse.csr_array(reference.support(self._codes(Q)).astype(float))
        query, row = ballots.nonzero()
        distances = ((Q[query] - self._X[row]) ** 2).sum(axis=1)
        tally = vote(ballots, distances, self._y, len(self.classes_))
        tally.fill_empty(super()._tally(Q[tally.empty()]))
        return tally


@kernel(fastmath={"reassoc", "contract"}, error_model="numpy")
def _reweight(A: np.ndarray, targets: np.ndarray, rho1: float, rho2: float) -> np.ndarray:
    """Reweighted least squares, to a relative change of 1e-5. Weights that die are dropped.

    With E the inverse of the diagonal of penalties, Woodbury's identity turns each n × n solve
    into w = E A (I + AᵀE A)⁻¹ t.
    """
    (n, d), t = A.shape, len(targets)
    W, norms, E = np.ones((t, n)), np.ones(n), np.empty(n)
    alive, counts = np.empty((t, n), np.intp), np.full(t, n)
    for j in range(t):
        for i in range(n):
            alive[j, i] = i
    G, r = np.empty((d, d)), np.empty(d)
    for _ in range(1000):
        change, squares = 0.0, np.zeros(n)
        for j in range(t):
            for a in range(d):
                G[a], r[a] = 0, targets[j, a]
                G[a, a] = 1
            for place in range(counts[j]):
                i = alive[j, place]
                size = abs(W[j, i])
                E[i] = 2 * size * norms[i] / (rho1 * norms[i] + rho2 * size)
                for a in range(d):
                    scaled = E[i] * A[i, a]
                    for b in range(a + 1):
                        G[a, b] += scaled * A[i, b]
            _solve_symmetric(G, r)
            count, counts[j] = counts[j], 0
            for place in range(count):
                i, w = alive[j, place], 0.0
                for a in range(d):
                    w += E[i] * A[i, a] * r[a]
                if abs(w) < 1e-10:
                    w = 0.0
                else:
                    alive[j, counts[j]] = i
                    counts[j] += 1
                change, W[j, i] = change + (w - W[j, i]) ** 2, w
                squares[i] += w * w
        if change <= 1e-10 * squares.sum():
            break
        norms = np.sqrt(squares)
    return W


@kernel(fastmath={"reassoc", "contract"}, error_model="numpy")
def _solve_symmetric(G: np.ndarray, r: np.ndarray) -> None:
    """Overwrite ``r`` with G⁻¹r by Cholesky's method; a call to LAPACK costs more than this."""
    for a in range(len(r)):
        for b in range(a + 1):
            value = G[a, b]
            for c in range(b):
                value -= G[a, c] * G[b, c]
            G[a, b] = value * G[b, b] if b < a else 1 / np.sqrt(value)  # the diagonal is inverted
            r[a] = r[a] - G[a, b] * r[b] if b < a else r[a] * G[a, a]
    for a in range(len(r) - 1, -1, -1):
        r[a] *= G[a, a]
        for b in range(a):
            r[b] -= G[a, b] * r[a]
