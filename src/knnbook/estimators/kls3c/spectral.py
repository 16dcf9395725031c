"""Spectral clustering of a sparse symmetric graph, with its connected pieces made explicit."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from knnbook.estimators.kls3c.assign import kmeans, lowest_cut, surplus
from knnbook.estimators.kls3c.eigen import lowest_eigenpairs
from knnbook.estimators.kls3c.pieces import adopt_pieces, join_pieces

CUTS = ("normalised", "unit_rows", "unnormalised")
SMALL = 0.1  # a piece is small below this share of an average cluster
FAINT_GAP = 2.0  # a smaller step is no evidence that the large pieces need no more clusters
CLEAR_GAP = 6.0  # successive eigenvalues of one even cluster differ by a factor of 4 at most
ROUNDED_ZERO = 1e-15  # a lower eigenvalue is rounding, and may even be negative
SPARE = 3  # eigenvectors beyond those wanted: the last wanted one then converges sooner


class Division(NamedTuple):
    labels: np.ndarray
    gap: float  # the eigenvalue after the clusters' own, over the last of those


class Spectrum:
    """A graph's pieces and lowest eigenvectors: computed once, clustered as often as needed.

    ``cut`` is "normalised" (L·x = λ·D·x, Shi and Malik), "unit_rows" (the same, with each row
    scaled to unit length, as Ng, Jordan and Weiss) or "unnormalised" (L·x = λ·x).
    """

    def __init__(self, graph: sparse.csr_array, n_clusters: int, cut: str) -> None:
        self.graph, self.n_clusters, self.cut = graph, n_clusters, cut
        # On a symmetric graph the strong components are the pieces, and need no transpose.
        self.n_pieces, self.piece = connected_components(graph, connection="strong")
        self.mass = np.ones(graph.shape[0]) if cut == "unnormalised" else graph.sum(axis=1)
        self._vectors: np.ndarray | None = None

    def textbook_labels(self, rng: np.random.RandomState) -> np.ndarray:
        """One run of k-means on the lowest eigenvectors.

        With more pieces than clusters, any mix of the pieces' own vectors is as low as any other.
        An eigensolver returns an arbitrary one; this draws it from ``rng``.
        """
        c, p = self.n_clusters, self.n_pieces
        if p > c:
            mix = np.linalg.qr(rng.standard_normal((p, c)))[0]
            points = (mix / np.sqrt(np.bincount(self.piece, self.mass))[:, None])[self.piece]
            return kmeans(self._scaled(points), c, rng)
        if p == c:
            return self.piece
        if self._vectors is None:
            _, lowest = lowest_eigenpairs(self.graph, self.mass, self.piece, c - p, SPARE)
            self._vectors = self._scaled(_embedding(self.mass, self.piece, lowest)[:, :c])
        return kmeans(self._vectors, c, rng)

    def repaired(self, X: np.ndarray, counts: np.ndarray) -> Division:
        """Repeatable labels, with surplus and small pieces placed by their distances in ``X``.

        Node i stands for ``counts[i]`` equal rows.
        """
        small = SMALL * counts.sum() / self.n_clusters
        found = self._divide(X, counts, small)
        clump = np.where(np.bincount(found.labels, counts)[found.labels] < small, found.labels, -1)
        if clump.max() < 0:
            return found
        # A small cluster that hangs by a few edges must pass the same test as a small piece.
        graph = self.graph.copy()
        graph.data[clump.repeat(np.diff(graph.indptr)) != clump[graph.indices]] = 0
        graph.eliminate_zeros()
        if graph.nnz == self.graph.nnz:
            return found
        return Spectrum(graph, self.n_clusters, self.cut)._divide(X, counts, small)

    def _divide(self, X: np.ndarray, counts: np.ndarray, small: float) -> Division:
        """Join pieces if there are too many, and split them if there are too few.

        A piece of fewer than ``small`` rows may be only outliers, so it has no claim to a cluster.
        """
        c, sizes = self.n_clusters, np.bincount(self.piece, counts)
        large = sizes >= small
        if self.n_pieces == c and large.all():
            return Division(self.piece, np.inf)
        shattered = 2 * sizes[large].sum() < sizes.sum()  # most rows lie in small pieces
        if self.n_pieces > c and (large.sum() >= c or shattered):
            labels = join_pieces(X, self.piece, counts, c, small)
            # The spectrum is all zeros, so it supports no choice but that of the large pieces.
            return Division(labels, np.inf if large.sum() == c else 1.0)
        if large.all():
            return self._split(self.graph, self.mass, self.piece, 0)
        # Split the large pieces alone. Clusters left over go to the largest of the small pieces,
        # and each of the others joins the cluster nearest to it.
        main, labels = large[self.piece], np.full(len(X), -1)
        piece = (large.cumsum() - 1)[self.piece[main]]  # renumbered without the small ones
        graph = self.graph[main][:, main]
        labels[main], gap = self._split(graph, self.mass[main], piece, int((~large).sum()))
        small_pieces = np.argsort(-sizes, kind="stable")[large.sum() :]
        left_over = c - len(set(labels[main]))
        for p in small_pieces[:left_over]:
            labels[self.piece == p] = labels.max() + 1
        if labels.min() < 0:
            adopt_pieces(X, self.piece, labels)
        return Division(labels, gap)

    def _split(
        self, graph: sparse.csr_array, mass: np.ndarray, piece: np.ndarray, n_small: int
    ) -> Division:
        """Cluster the large pieces, leaving a cluster to each small one if the spectrum says so.

        Each piece is a cluster already, and each further cluster takes one eigenvector. A graph
        that parts well by ``count`` vectors shows a jump after that many eigenvalues. So we compare
        the jump where the large pieces take every cluster with that where they leave ``n_small``.
        """
        n_large = piece.max() + 1
        count = min(self.n_clusters, len(mass)) - n_large
        values, vectors = lowest_eigenpairs(graph, mass, piece, count, max(surplus(len(mass))))
        # gaps[i] is the jump after i eigenvalues: infinite from the pieces' zeros, 1 past the end.
        gaps = np.r_[np.inf, values[1:] / np.maximum(values[:-1], ROUNDED_ZERO), 1]
        fewer = count - n_small
        if fewer >= 0 and gaps[count] < min(gaps[fewer], CLEAR_GAP) and gaps[fewer] > FAINT_GAP:
            count = fewer
        if count == 0:
            return Division(piece, np.inf)
        points = self._scaled(_embedding(mass, piece, vectors))
        return Division(lowest_cut(graph, points, n_large + count), gaps[count])

    def _scaled(self, points: np.ndarray) -> np.ndarray:
        if self.cut == "unit_rows":
            return points / np.linalg.norm(points, axis=1, keepdims=True)
        return points


def _embedding(mass: np.ndarray, piece: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """The vectors of eigenvalue 0, each constant on one piece, and then ``vectors``."""
    own = np.diag(np.bincount(piece, mass) ** -0.5).astype(vectors.dtype)
    return np.hstack([own[piece], vectors])
