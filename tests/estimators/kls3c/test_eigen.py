import numpy as np
import pytest
from scipy import sparse
from scipy.linalg import eigh
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh

from knnbook import KLS3C
from knnbook.estimators.kls3c.eigen import lowest_eigenpairs

pytestmark = pytest.mark.usefixtures("one_library_thread")


def learnt(d, groups=1, **settings):
    X = np.random.default_rng(0).normal(size=(600, d)) + 100 * (np.arange(600) % groups)[:, None]
    return KLS3C(1, **settings).fit(X).affinity_matrix_


def star():
    spokes = sparse.coo_array((np.linspace(1, 2, 299), ([0] * 299, range(1, 300))), (300, 300))
    return (spokes + spokes.T).tocsr()


GRAPHS = {
    "plane": lambda: learnt(2),
    "expander": lambda: learnt(30),
    "three pieces": lambda: learnt(2, groups=3),
    "weak links": lambda: learnt(2, lam=2, ridge=0, link=1e-4),
    "as printed": lambda: learnt(3, lam=0.1, ridge=0, link=0),
    "star": star,
}


@pytest.mark.parametrize("count", [1, 9])
@pytest.mark.parametrize("name", GRAPHS)
def test_agrees_with_a_dense_solver(name, count):
    graph = GRAPHS[name]()
    mass, (pieces, piece) = graph.sum(axis=1), connected_components(graph)
    L = np.diag(mass) - graph.toarray()
    exact = eigh(L, np.diag(mass), eigvals_only=True)[pieces:]
    V = lowest_eigenpairs(graph, mass, piece, count, 3)[1][:, :count]
    np.testing.assert_allclose(V.T @ (mass[:, None] * V), np.eye(count), atol=1e-3)
    np.testing.assert_allclose(np.eye(pieces)[piece].T @ (mass[:, None] * V), 0, atol=1e-2)
    np.testing.assert_allclose(np.diag(V.T @ L @ V), exact[:count], atol=1e-4 * exact[count])


def test_a_large_graph_agrees_with_shift_invert_lanczos():
    graph = KLS3C(1).fit(np.random.default_rng(0).uniform(size=(8000, 2))).affinity_matrix_
    D = sparse.diags_array(graph.sum(axis=1))
    exact = np.sort(eigsh((D - graph).tocsc(), 11, D, sigma=-1e-6)[0])[1:]
    V = lowest_eigenpairs(graph, D.diagonal(), np.zeros(8000, dtype=int), 10, 6)[1][:, :10]
    np.testing.assert_allclose(np.diag(V.T @ ((D - graph) @ V)), exact, rtol=5e-3)
