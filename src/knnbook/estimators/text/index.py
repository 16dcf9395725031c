"""Nearest documents by cosine, and the memberships that they give."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from knnbook.estimators.kernels import kernel
from knnbook.estimators.threads import map_blocks
from knnbook.estimators.top_k import offer
from knnbook.estimators.vote import Tally, batches, vote

RUN = 32  # documents whose totals are screened together: a few vector instructions' worth
TIED = np.float32(1 - 1e-5)  # cosines in a higher ratio differ only by float32 rounding
BLOCK = 64  # queries that a thread takes at a time: enough to outweigh the cost of a call
NO_GROUPS = np.zeros(0, int)


class Judgement(NamedTuple):
    label: np.ndarray  # class numbers
    membership: np.ndarray


@kernel()
def _keep_best(totals: np.ndarray, distances: np.ndarray, rows: np.ndarray, q: int) -> None:
    """Offer the largest totals to the list of query ``q``. A distance is a negated cosine."""
    for run in range(len(totals)):
        better, least = False, -distances[q, -1]
        for i in range(RUN):  # vector instructions pass over most runs at once
            better |= totals[run, i] > least
        if better:
            for i in range(RUN):
                if totals[run, i] > least:
                    offer(distances, rows, q, -totals[run, i], run * RUN + i)


@kernel()
def _add_cosines(queries: tuple, q: int, postings: tuple, totals: np.ndarray) -> None:
    """Add one query's cosines to ``totals``, but for the documents of the group it leaves out."""
    query_starts, query_terms, query_weights, groups, left_out = queries
    starts, documents, weights = postings
    for i in range(query_starts[q], query_starts[q + 1]):
        term, weight = query_terms[i], query_weights[i]
        # Unsigned indices spare numba its test for negative ones.
        for j in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
            totals[np.uint32(documents[j])] += weight * weights[j]
    for document in range(len(groups)):
        if groups[document] == left_out[q]:
            totals[document] = 0


@kernel()
def _search(
    queries: tuple, postings: tuple, n_documents: int, rows: np.ndarray, distances: np.ndarray
) -> None:
    """Fill each query's row of ``rows`` and ``distances``."""
    totals = np.zeros((n_documents // RUN + 1) * RUN, np.float32)
    for q in range(len(rows)):
        _add_cosines(queries, q, postings, totals)
        _keep_best(totals.reshape(-1, RUN), distances, rows, q)
        totals[:] = 0


@kernel()
def _count_tied(
    queries: tuple, postings: tuple, y: np.ndarray, levels: np.ndarray, counts: np.ndarray
) -> None:
    """Count by class the documents whose cosine is the query's level, or less by rounding."""
    totals = np.zeros(len(y), np.float32)
    for q in range(len(levels)):
        _add_cosines(queries, q, postings, totals)
        lowest, highest = levels[q] * TIED, levels[q]
        for document in range(len(y)):
            if lowest <= totals[document] <= highest:
                counts[q, y[document]] += 1
        totals[:] = 0


class Queries:
    """Unit vectors to search for.

    To judge training documents as if they were new, ``groups`` numbers every training document,
    and ``left_out`` gives the number that each query may not meet.
    """

    def __init__(
        self, vectors: csr_array, groups: np.ndarray = NO_GROUPS, left_out: np.ndarray | None = None
    ) -> None:
        self.vectors, self.groups = vectors, groups
        self.left_out = np.zeros(vectors.shape[0], int) if left_out is None else left_out

    def take(self, rows: np.ndarray | slice) -> "Queries":
        return Queries(self.vectors[rows], self.groups, self.left_out[rows])

    def arrays(self, block: slice) -> tuple[np.ndarray, ...]:
        starts = self.vectors.indptr[block.start : block.stop + 1]
        return starts, self.vectors.indices, self.vectors.data, self.groups, self.left_out[block]


class InvertedIndex:
    """Unit vectors listed by term, so that a query meets only documents that share a term."""

    def __init__(self, vectors: csr_array) -> None:
        by_term = vectors.tocsc()
        self.size = vectors.shape[0]
        self.postings = by_term.indptr, by_term.indices, by_term.data

    def search(self, queries: Queries, k: int) -> tuple[np.ndarray, np.ndarray]:
        """The k nearest rows and their cosines.

        Of equally near rows the earlier comes first. Places left over have a cosine of 0.
        """
        n = queries.vectors.shape[0]
        rows, distances = np.zeros((n, k), np.int64), np.zeros((n, k), np.float32)

        def work(block: slice) -> None:
            _search(queries.arrays(block), self.postings, self.size, rows[block], distances[block])

        map_blocks(work, n, BLOCK)
        return rows, np.abs(distances)

    def count_tied(self, queries: Queries, levels: np.ndarray, y: np.ndarray) -> np.ndarray:
        """How many documents of each class are at each query's level of cosine."""
        counts = np.zeros((len(levels), y.max() + 1))

        def work(block: slice) -> None:
            _count_tied(queries.arrays(block), self.postings, y, levels[block], counts[block])

        map_blocks(work, len(levels), BLOCK)
        return counts


def precedence(vectors: csr_array, y: np.ndarray) -> np.ndarray:
    """The class numbers, commonest first. Equally common classes are ordered by their terms."""
    row_of_entry = np.repeat(np.arange(len(y)), np.diff(vectors.indptr))
    sizes = np.bincount(y)
    # Any sum will do that depends on neither the classes' names nor the rows' order. Squares make
    # it unlikely to be equal for different terms, and the modulus keeps it exact.
    signature = np.bincount(y[row_of_entry], (vectors.indices % np.int64(2**16)) ** 2, len(sizes))
    return np.lexsort((signature, -sizes))


class NeighbourVote:
    """KNN on unit vectors. Documents that tie for the last places share them equally.

    A tied vote goes to the class with the nearest voter, and then by ``precedence``.
    """

    def __init__(self, n_neighbors: int, by_count: bool = False) -> None:
        self.n_neighbors, self.by_count = n_neighbors, by_count

    def fit(self, vectors: csr_array, y: np.ndarray) -> Self:
        self.index, self.classes = InvertedIndex(vectors), precedence(vectors, y)
        self.ranks = np.argsort(self.classes)[y]  # each document's class, as a place in `classes`
        return self

    def judge(self, vectors: csr_array, *groups_left_out: np.ndarray) -> Judgement:
        queries, n = Queries(vectors, *groups_left_out), vectors.shape[0]
        winners, memberships = np.empty(n, int), np.empty(n)
        for b in batches(n, len(self.classes)):
            shares, winners[b] = self._vote(queries.take(b))
            memberships[b] = shares.max(axis=1)
        return Judgement(winners, memberships)

    def shares(self, vectors: csr_array) -> np.ndarray:
        return self._vote(Queries(vectors)).shares

    def _vote(self, queries: Queries) -> Tally:
        """Each class's share of the neighbours' similarity, or of their votes."""
        rows, cosines = self.index.search(queries, self.n_neighbors + 1)  # one more reveals a tie
        cosines = _merge_rounding(cosines)
        last = cosines[:, -2]
        tied = np.flatnonzero((cosines[:, -1] == last) & (last > 0))
        counts = np.zeros((0, 1))
        if len(tied):
            counts = self.index.count_tied(queries.take(tied), last[tied], self.ranks)
        cosines, ranks = cosines[:, :-1], self.ranks[rows[:, :-1]]
        votes = (cosines > 0).astype(float)
        shared = cosines[tied] == last[tied, None]
        # Nearer voters are scaled up, not the tied ones down, so that every product is exact.
        votes[tied] = ~shared * counts.sum(axis=1, keepdims=True)
        tied_votes = counts * shared.sum(axis=1, keepdims=True)

        # One ballot for each neighbour, and then one for each class among the tied documents.
        (n, k), (row, rank) = cosines.shape, np.nonzero(counts)
        query = np.r_[np.repeat(np.arange(n), k), tied[row]]
        order = np.argsort(query, kind="stable")
        ranks = np.r_[ranks.ravel(), rank][order]
        cosines = np.r_[cosines.ravel(), last[tied[row]]][order]
        votes = np.r_[votes.ravel(), tied_votes[row, rank]][order]
        starts = np.searchsorted(query[order], np.arange(n + 1))
        weights = votes if self.by_count else votes * cosines
        ballots = csr_array((weights, ranks, starts), shape=(n, len(self.classes)))
        return vote(ballots, -cosines, self.classes, len(self.classes))


def _merge_rounding(cosines: np.ndarray) -> np.ndarray:
    """Sorted cosines, with those that differ only by rounding made equal to the first of them."""
    merged = cosines.copy()
    for place in range(1, merged.shape[1]):
        before = merged[:, place - 1]
        np.copyto(merged[:, place], before, where=merged[:, place] >= before * TIED)
    return merged
