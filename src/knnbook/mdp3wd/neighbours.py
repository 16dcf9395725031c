"""Nearest documents by cosine, and the memberships that they give."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from knnbook.core.kernels import kernel
from knnbook.core.threads import map_blocks
from knnbook.core.vote import vote_neighbours

RUN = 32  # documents whose totals are screened together


class Judgement(NamedTuple):
    label: np.ndarray  # class numbers
    membership: np.ndarray
    similarities: int = 0  # how many were computed


@kernel()
def _keep_best(totals: np.ndarray, rows: np.ndarray, cosines: np.ndarray) -> None:
    """Insert the largest totals into the sorted ``cosines``, and their places into ``rows``."""
    for run in range(len(totals)):
        better, least = False, cosines[-1]
        for i in range(RUN):  # vector instructions pass over most runs at once
            better |= totals[run, i] > least
        for i in range(RUN * better):
            total, place = totals[run, i], len(rows) - 1
            if total > cosines[place]:
                while place > 0 and cosines[place - 1] < total:
                    cosines[place], rows[place] = cosines[place - 1], rows[place - 1]
                    place -= 1
                cosines[place], rows[place] = total, run * RUN + i


@kernel()
def _search(
    queries: tuple, postings: tuple, n_documents: int, rows: np.ndarray, cosines: np.ndarray
) -> int:
    """Fill each query's row of ``rows`` and ``cosines``, and count the non-zero cosines."""
    query_starts, query_terms, query_weights = queries
    starts, documents, weights = postings
    totals, computed = np.zeros((n_documents // RUN + 1) * RUN, np.float32), 0
    for q in range(len(rows)):
        for i in range(query_starts[q], query_starts[q + 1]):
            term, weight = query_terms[i], query_weights[i]
            for j in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
                totals[np.uint32(documents[j])] += weight * weights[j]
        _keep_best(totals.reshape(-1, RUN), rows[q], cosines[q])
        for document in range(len(totals)):
            computed += totals[document] > 0
            totals[document] = 0
    return computed


class InvertedIndex:
    """Unit vectors listed by term, so that a query meets only documents that share a term."""

    def __init__(self, vectors: csr_array) -> None:
        by_term = vectors.tocsc()
        self.postings = by_term.indptr, by_term.indices, by_term.data
        self.size = vectors.shape[0]

    def search(self, queries: csr_array, k: int) -> tuple[np.ndarray, np.ndarray, int]:
        """The k nearest rows, their cosines and the number of cosines computed.

        Of equally near rows the earlier comes first. Places left over have a cosine of 0.
        """
        n = queries.shape[0]
        rows, cosines = np.zeros((n, k), np.int64), np.zeros((n, k), np.float32)

        def work(block: slice) -> int:
            part = queries.indptr[block.start : block.stop + 1], queries.indices, queries.data
            return _search(part, self.postings, self.size, rows[block], cosines[block])

        return rows, cosines, sum(map_blocks(work, n, 64))


class NeighbourVote:
    """KNN on unit vectors. Of equally near documents, those of the earlier class are taken."""

    def __init__(self, n_neighbors: int, by_count: bool = False) -> None:
        self.n_neighbors, self.by_count = n_neighbors, by_count

    def fit(self, vectors: csr_array, y: np.ndarray) -> Self:
        self.order = np.argsort(y, kind="stable")
        self.index, self.labels = InvertedIndex(vectors[self.order]), y[self.order]
        return self

    def vote(self, rows: np.ndarray, cosines: np.ndarray, computed: int = 0) -> Judgement:
        """The class with the largest share of these neighbours' similarity, or of their votes."""
        weights = cosines > 0 if self.by_count else cosines
        shares, winners = vote_neighbours(-cosines, rows, self.labels, self.labels[-1] + 1, weights)
        return Judgement(winners, shares.max(axis=1), computed)

    def judge(self, vectors: csr_array) -> Judgement:
        return self.vote(*self.index.search(vectors, self.n_neighbors))

    def search_left_out(self, vectors: csr_array, own: np.ndarray) -> list[np.ndarray]:
        """The neighbours and cosines of the training rows ``own``, each without itself."""
        rows, cosines, _ = self.index.search(vectors, self.n_neighbors + 1)
        itself = (self.order[rows] == own[:, None]) & (cosines > 0)
        others = np.argsort(itself, axis=1, kind="stable")[:, :-1]
        return [np.take_along_axis(a, others, axis=1) for a in (rows, cosines)]
