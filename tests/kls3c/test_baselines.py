import numpy as np
import pytest
from sklearn.cluster import spectral_clustering
from sklearn.datasets import load_iris
from sklearn.linear_model import Lasso
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import kneighbors_graph

from knnbook.datasets import synthetic
from knnbook.estimators.kls3c.spectral import Spectrum
from knnbook.kls3c import baselines

pytestmark = pytest.mark.usefixtures("one_library_thread")


def test_clr_weights_by_hand():
    A = baselines.clr_weights(np.array([[0.0], [1], [2], [3]]), 2).toarray()
    np.testing.assert_allclose(A[0], [0, 8 / 13, 5 / 13, 0])
    equidistant = baselines.clr_weights(np.eye(4), 2).toarray()
    np.testing.assert_allclose(equidistant[0], [0, 0.5, 0.5, 0])


def test_knn_graph_is_scikit_learns():
    X, _ = synthetic.moons()
    theirs = kneighbors_graph(X, 5).toarray()
    np.testing.assert_allclose(baselines.knn_graph(X, 5).toarray(), (theirs + theirs.T) / 10)


def test_ncut_agrees_with_scikit_learn():
    X = load_iris().data
    spectrum = Spectrum(baselines.gaussian_graph(X, 1.0), 3, "normalised", dense=True)
    theirs = spectral_clustering(rbf_kernel(X, gamma=0.5), n_clusters=3, random_state=0)
    runs = [spectrum.textbook_labels(np.random.RandomState(seed)) for seed in range(10)]
    assert max(adjusted_rand_score(theirs, labels) for labels in runs) == 1


def test_a_graph_that_underflows_is_invalid():
    assert baselines.gaussian_graph(100 * np.eye(5), 0.1) is None
    assert baselines.graph_of(np.eye(5)) is None


def test_lrr_has_its_closed_form_on_clean_data():
    X, _ = synthetic.rotated_subspaces(dimension=3)
    np.testing.assert_allclose(baselines.low_rank(X, 100), X @ np.linalg.pinv(X), atol=1e-6)


def test_lrr_agrees_with_a_plain_solver_when_the_error_term_is_active():
    # Reweighted least squares on the original problem, which shares no step with ours.
    X, lam = np.random.default_rng(0).normal(size=(12, 3)) * [3, 1, 0.5], 0.3
    gram, Z = X @ X.T, np.full((12, 12), 0.1) + np.eye(12) / 2
    for smooth in np.geomspace(1, 1e-12, 1500):
        values, U = np.linalg.eigh(Z @ Z.T)
        weight = U / np.sqrt(np.abs(values) + smooth) @ U.T
        pull = lam / np.sqrt(((X - Z.T @ X) ** 2).sum(axis=1) + smooth)
        Z = np.column_stack(
            [np.linalg.solve(weight + p * gram, p * g) for p, g in zip(pull, gram, strict=True)]
        )
    assert np.abs(X - Z.T @ X).max() > 0.1
    ours, theirs = (
        np.linalg.norm(M, "nuc") + lam * np.linalg.norm(X - M.T @ X, axis=1).sum()
        for M in (baselines.low_rank(X, lam), Z)
    )
    assert theirs - 1e-3 <= ours <= theirs + 1e-6
    assert baselines.low_rank(X, lam, steps=1) is None


@pytest.mark.parametrize("features", [4, 40])
def test_sr_agrees_with_coordinate_descent(features):
    X, lams = np.random.default_rng(0).normal(size=(15, features)), [0.05, 1, 100]
    for lam, Z in zip(lams, baselines.sparse_codes(X, lams), strict=True):
        lasso = Lasso(lam / features, fit_intercept=False, tol=1e-12, max_iter=10**5)
        np.testing.assert_allclose(Z[0], [0, *lasso.fit(X[1:].T, X[0]).coef_], atol=1e-3)


def test_a_row_whose_path_went_astray_is_solved_again():
    X = np.random.default_rng(0).normal(size=(15, 4))
    Z = baselines.sparse_codes(X, [0.1])[0]
    spoilt = Z * (np.arange(15) != 3)[:, None]
    np.testing.assert_allclose(baselines._mended(X, spoilt, 0.1), Z, atol=1e-3)
    assert baselines._mended(X, 0 * Z, 0.1) is None
