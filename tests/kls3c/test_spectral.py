import numpy as np
import pytest
from scipy import linalg, sparse
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from knnbook.datasets import synthetic
from knnbook.kls3c import baselines, protocol, spectral

pytestmark = pytest.mark.usefixtures("one_library_thread")


@pytest.mark.parametrize("normalised", [True, False])
@pytest.mark.parametrize("n, k, c", [(100, 6, 3), (100, 12, 2), (100, 5, 5), (15, 8, 3)])
def test_the_embedding_spans_the_lowest_eigenvectors(n, k, c, normalised):
    graph = baselines.knn_graph(synthetic.moons(n, noise=0.2, seed=k)[0], k)
    graph += sparse.diags_array(1.0 * (np.arange(2 * n) == 3))  # a loop, which LRR's graph has
    places, place, pieces = spectral.embed(graph, c, normalised)
    degrees = np.diag(graph.sum(axis=1))
    lowest = linalg.eigh(degrees - graph.toarray(), degrees if normalised else None)[1][:, :c]
    assert pieces < c
    np.testing.assert_allclose(places[place] @ places[place].T, lowest @ lowest.T, atol=1e-6)


def test_a_graph_on_which_the_quick_eigensolver_fails_is_still_embedded(monkeypatch):
    graph = baselines.knn_graph(synthetic.moons(15, noise=0.2, seed=8)[0], 8)
    expected = spectral.embed(graph, 3, True).places

    def fail(*_, **__):
        raise linalg.LinAlgError("1 eigenvectors failed to converge.")

    monkeypatch.setattr(spectral.linalg, "eigh", fail)
    found = spectral.embed(graph, 3, True).places
    np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=1e-9)


def test_surplus_pieces_stay_whole_and_are_grouped_by_chance():
    graph = sparse.csr_array(np.kron(np.eye(6), 1 - np.eye(3)))
    runs = spectral.cluster(spectral.embed(graph, 2, True), 2, False, runs=10, seed=0)
    assert (np.ptp(runs.reshape(10, 6, 3), axis=2) == 0).all()
    assert min(adjusted_rand_score(runs[0], run) for run in runs) < 1


@pytest.mark.parametrize("seed", range(5))
def test_kmeans_ends_where_scikit_learns_has_nothing_to_move(seed):
    rng = np.random.default_rng(seed)
    points, counts = rng.normal(size=(80, 3)), rng.integers(1, 9, 80).astype(float)
    labels = spectral.kmeans(points, counts, rng.random(4))
    centres = [np.average(points[labels == j], 0, counts[labels == j]) for j in range(4)]
    theirs = KMeans(4, init=np.array(centres), tol=0).fit(points, sample_weight=counts)
    np.testing.assert_array_equal(labels, theirs.labels_)


def test_a_start_is_drawn_by_its_squared_distance():
    # From the point at 0, the others have the chances 1 and 9 in 10.
    points, counts = np.array([[0.0], [-1], [3]]), np.ones(3)
    assert spectral.kmeans(points, counts, np.array([0.2, 0.09])).tolist() == [1, 1, 0]
    assert spectral.kmeans(points, counts, np.array([0.2, 0.11])).tolist() == [0, 0, 1]


def test_the_worked_example():
    X = np.array([[-1.0], [0], [2], [3]])
    ((_, graph),) = protocol._graphs(X, "k-LS3C", [2], [0.8], [], "exact", "squared")
    edges = np.diag([0.9, 0.2, 0.9], 1)
    np.testing.assert_allclose(graph.toarray(), edges + edges.T)
    v = spectral.embed(graph, 2, True).places[:, 1]
    np.testing.assert_allclose(v / v[0], [1, 9 / 11, -9 / 11, -1])


def test_rounding_does_not_choose_between_equally_far_centres():
    # Three pieces with unit rows. The start has centres in the first two, and the third is tied.
    for error in -1e-15, 0, 1e-15:
        points = np.diag([1, 1 + error, 1])
        assert spectral.kmeans(points, np.ones(3), np.array([0.1, 0.1])).tolist() == [0, 1, 0]
