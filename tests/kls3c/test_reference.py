import numpy as np
import pytest
from sklearn.datasets import load_iris

from knnbook import KLS3C
from knnbook.estimators.search import NeighborIndex
from knnbook.kls3c import reference
from knnbook.kls3c.gradient import stopped_codes

pytestmark = pytest.mark.usefixtures("one_library_thread")


def test_projection_by_hand():
    np.testing.assert_allclose(reference.project(np.array([0.9, 0.5, -1.0])), [0.7, 0.3, 0])
    np.testing.assert_allclose(reference.project(np.zeros(4)), 0.25)


@pytest.mark.parametrize("lam", [0, 0.01, 1])
def test_the_fast_solver_is_no_worse_than_the_papers(lam):
    X = load_iris().data
    A = KLS3C(1, n_neighbors=7, lam=lam, ridge=0, link=0).fit(X).representation_.toarray()
    distances, indices = NeighborIndex(X).others(7)
    for i in range(0, 150, 15):
        near = indices[i]
        fast, slow = (
            ((a @ X[near] - X[i]) ** 2).sum() + lam * a @ distances[i]
            for a in (A[i, near], reference.code(0 * X[i], X[near] - X[i], lam))
        )
        assert A[i, near].sum() == pytest.approx(1)
        assert slow - 1e-5 <= fast <= slow + 1e-12


@pytest.mark.parametrize("features, squared, steps", [(2, True, 20), (9, False, 100), (3, True, 1)])
def test_the_stopped_solver_takes_the_papers_steps(features, squared, steps):
    X = 2 + np.random.default_rng(steps).normal(size=(30, features))
    X[:8] = 0  # equal rows, at the origin, where the objective has no curvature
    indices, lams = NeighborIndex(X).others(6)[1], [0.001, 10]
    for lam, weights in zip(lams, stopped_codes(X, indices, lams, steps, squared), strict=True):
        plain = [reference.code(X[i], X[indices[i]], lam, steps, squared) for i in range(30)]
        np.testing.assert_allclose(weights, plain, atol=1e-9)
