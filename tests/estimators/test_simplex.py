import numpy as np
import pytest

from knnbook.estimators.search import NeighborIndex
from knnbook.estimators.simplex import minimise_on_simplex, simplex_codes


@pytest.mark.parametrize(
    "lam, ridge", [(0, 0), (1e-9, 0), (1e-4, 0), (1, 0), (100, 0), (0.1, 0.1), (0, 0.05), (1, 4)]
)
@pytest.mark.parametrize("d, k", [(1, 5), (2, 40), (5, 10), (30, 100), (200, 20)])
@pytest.mark.parametrize("kind", ["plain", "ties", "flat", "scales"])
def test_weights_meet_the_optimality_conditions(kind, d, k, lam, ridge):
    rng = np.random.default_rng(k)
    X = rng.normal(size=(120, d))
    X = {
        "plain": X,
        "ties": np.round(X),
        "flat": X[:, :1] * rng.normal(size=d) + 1e-7 * X,
        "scales": X * 10 ** rng.uniform(-5, 5, size=(120, 1)),
    }[kind]
    distances, indices = NeighborIndex(X).others(k)
    a = simplex_codes(X, X, indices, lam, ridge)
    D, mean = X[indices] - X[:, None], distances.mean(axis=1, keepdims=True)
    residual = np.einsum("nk,nkd->nd", a, D)
    gradient = 2 * np.einsum("nkd,nd->nk", D, residual) + lam * distances + 2 * ridge * mean * a
    excess = np.where(a > 0, gradient - gradient.min(axis=1, keepdims=True), 0)
    assert (a >= 0).all()
    np.testing.assert_allclose(a.sum(axis=1), 1, atol=1e-11)
    assert (excess <= 1e-9 * mean).all()


def test_two_neighbours_by_hand():
    # (2 - 3a)² + lam·(a + 2(1 - a)) is least at a = 2/3 + lam/18; with squares, 2/3 + lam/6.
    problem = np.zeros((1, 1)), np.array([[-1.0], [2.0]]), np.array([[0, 1]]), 0.9
    assert simplex_codes(*problem, squared=False)[0, 0] == pytest.approx(2 / 3 + 0.05)
    assert simplex_codes(*problem)[0, 0] == pytest.approx(2 / 3 + 0.15)


def test_an_index_outside_the_rows_is_refused():
    with pytest.raises(ValueError, match="indices must be from 0 to 1, got 0 to 2"):
        simplex_codes(np.eye(2), np.eye(2), np.array([[0], [2]]), 0.1)


def test_both_starts_reach_the_projection_onto_the_simplex():
    # With H = I and c = -v, the answer is v less a constant, cut off at 0.
    H, c = np.eye(4)[None], -np.array([[0.9, -1.0, 0.5, 0.1]])
    for from_all in True, False:
        np.testing.assert_allclose(minimise_on_simplex(H, c, from_all), [[0.7, 0, 0.3, 0]])
