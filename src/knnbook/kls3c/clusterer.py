"""k-LS3C (Zheng, Ma, Yang and Xu, 2020) as a scikit-learn clusterer."""

import warnings
from numbers import Integral, Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin, _fit_context
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import validate_data

from knnbook.core.neighbors import NeighborIndex
from knnbook.core.simplex import simplex_codes
from knnbook.core.threads import one_blas_thread
from knnbook.kls3c.spectral import CUTS, Spectrum


class KLS3C(ClusterMixin, BaseEstimator):
    """Spectral clustering of a graph in which each point is coded by its nearest neighbours.

    Point x gives its k nearest other points the weights a ≥ 0, Σa = 1 that minimise

        ‖Σ_j a_j·x_j − x‖² + lam·Σ_j a_j·‖x_j − x‖² + ridge·mean_j ‖x_j − x‖²·‖a‖².

    The paper's method is ``ridge=0, link=0, join=False``.

    Parameters
    ----------
    n_clusters : int, default=8
    n_neighbors : int or None, default=None
        The paper's k. None is 9, or half the average size of a cluster if that is less.
    lam : float, default=1.0
        The preference for near neighbours.
    ridge : float, default=4.0
        The preference for even weights.
    link : float, default=0.01
        ``link / k`` is added to the weight of every neighbour, to hold the graph together.
    join : bool, default=True
        Place surplus and small pieces of the graph by distance, and search repeatably for a low
        normalised cut. If False, run k-means once, from a random start, on the lowest eigenvectors.
    penalty : {"squared", "plain"}, default="squared"
        The distances that ``lam`` multiplies. Plain ones make it depend on the data's unit.
    cut : {"normalised", "unit_rows", "unnormalised"}, default="normalised"
        The spectral embedding.
    random_state : int, RandomState or None, default=None
        Used only if ``join`` is False.

    Attributes
    ----------
    labels_ : array of shape (n,)
        Clusters, numbered in order of first appearance.
    representation_ : sparse array of shape (n, n)
        Row i holds the weights of point i, without ``link``.
    affinity_matrix_ : sparse array of shape (n, n)
        The symmetric graph that was clustered, with ``link``.
    n_neighbors_, n_pieces_ : int
        The k that was used, and the number of connected pieces of the graph.
    """

    _parameter_constraints = {
        "n_clusters": [Interval(Integral, 1, None, closed="left")],
        "n_neighbors": [Interval(Integral, 1, None, closed="left"), None],
        "lam": [Interval(Real, 0, 1e12, closed="both")],
        "ridge": [Interval(Real, 0, 1e12, closed="both")],
        "link": [Interval(Real, 0, 1e12, closed="both")],
        "join": ["boolean"],
        "penalty": [StrOptions({"squared", "plain"})],
        "cut": [StrOptions(set(CUTS))],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_neighbors: int | None = None,
        lam: float = 1.0,
        ridge: float = 4.0,
        link: float = 0.01,
        join: bool = True,
        penalty: str = "squared",
        cut: str = "normalised",
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.lam = lam
        self.ridge = ridge
        self.link = link
        self.join = join
        self.penalty = penalty
        self.cut = cut
        self.random_state = random_state

    @_fit_context(prefer_skip_nested_validation=True)
    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Cluster the rows of ``X``."""
        points = validate_data(self, X, dtype=np.float64, order="C", ensure_min_samples=2)
        n, c = len(points), self.n_clusters
        self.n_neighbors_ = k = self.n_neighbors or min(max(n // (2 * c), 2), 9, n - 1)
        if c > n:
            raise ValueError(f"n_clusters must be at most the number of points, {n}; got {c}.")
        if k >= n:
            raise ValueError(f"n_neighbors must be below the number of points, {n}; got {k}.")

        self.representation_, self.affinity_matrix_ = learn_graph(
            points,
            NeighborIndex(points).others(k)[1],
            self.lam,
            self.ridge,
            self.link,
            self.penalty,
        )
        with one_blas_thread():
            spectrum = Spectrum(self.affinity_matrix_, c, self.cut)
            if self.join:
                labels = spectrum.repaired_labels(points)
            else:
                labels = spectrum.textbook_labels(check_random_state(self.random_state))
        _, first, labels = np.unique(labels, return_index=True, return_inverse=True)
        self.labels_, self.n_pieces_ = first.argsort().argsort()[labels], spectrum.n_pieces
        if self.n_pieces_ > c > 1:
            outcome = "nearer pieces were joined" if self.join else "the grouping is arbitrary"
            warnings.warn(
                f"The graph has {self.n_pieces_} connected pieces for {c} clusters, so {outcome}. "
                "A larger n_neighbors or link gives fewer pieces.",
                PiecesWarning,
                stacklevel=3,
            )
        return self


class PiecesWarning(UserWarning):
    """The graph has more connected pieces than there are clusters."""


def learn_graph(
    X: np.ndarray,
    indices: np.ndarray,
    lam: float,
    ridge: float = 0.0,
    link: float = 0.0,
    penalty: str = "squared",
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """The weights A that code each row by its neighbours ``indices``, and the graph they make."""
    weights = simplex_codes(X, X, indices, lam, ridge, penalty == "squared")
    linked = by_rows(weights + link / indices.shape[1], indices)
    return by_rows(weights, indices), symmetrised(linked)


def by_rows(weights: np.ndarray, indices: np.ndarray) -> sparse.csr_array:
    """The square matrix whose row i has ``weights[i]`` in the columns ``indices[i]``."""
    n, k = indices.shape
    index = sparse.get_index_dtype(maxval=2 * n * k)
    entries = weights.flatten(), indices.astype(index).ravel(), k * np.arange(n + 1, dtype=index)
    matrix = sparse.csr_array(entries, shape=(n, n))
    matrix.eliminate_zeros()
    return matrix


def symmetrised(matrix: sparse.csr_array) -> sparse.csr_array:
    """(A + Aᵀ)/2."""
    graph = matrix + matrix.T
    graph.data /= 2
    return graph
