"""What the classifiers that tune themselves share: class weights, copies and leaving rows out."""

from numbers import Real
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import softmax

from knnbook.estimators.distinct import Copies
from knnbook.estimators.parameters import StrOptions
from knnbook.estimators.search import NeighborIndex
from knnbook.estimators.threads import one_blas_thread
from knnbook.estimators.top_k import Neighbors
from knnbook.estimators.vote import Tally, VotingClassifier, vote, vote_neighbours

FEWEST = 5  # of each class in a sample, if there is room: one row says too little about its class
# Tried as the vote of each row that equals the query. The query's neighbours have 1 between them.
MATCH_VOTES = np.array([0.01, 0.03, 0.1, 0.3, 1, 3])


class Sample(NamedTuple):
    """Some points, in order, with a class of each and what that counts for (1 for most)."""

    points: np.ndarray
    labels: np.ndarray
    worth: np.ndarray


class Ballots(NamedTuple):
    """Each query's nearest points, and their votes. All three are queries × k."""

    distances: np.ndarray
    indices: np.ndarray
    votes: np.ndarray


class SelfTuningClassifier(VotingClassifier):
    """A voting classifier that leaves training rows out in turn.

    Equal rows are one point, so they are left out together and take one place among a query's
    neighbours. Subclasses give ``_tune`` and ``_votes``.
    """

    _allowed_values = {"class_weight": [dict, StrOptions({"balanced"}), None]}
    class_weight: dict | str | None
    n_neighbors_: int

    def _fit(self) -> None:
        self._copies = Copies(self._X, self._y)
        self._index = NeighborIndex(self._copies.points)
        self.class_weight_ = self.vote_weight_ = self._class_weights()
        mass = np.bincount(self._copies.label, self._copies.share) * self.class_weight_
        self._mass = mass / mass.sum()
        self._each_copy_votes, self._match_vote = False, 0.0
        with one_blas_thread():  # once woken, as by L-BFGS-B, its threads spin and slow ours
            left_out = self._tune()
            if left_out and self._copies.counts.max() > 1:
                self._weigh_copies(*left_out)

    def _tune(self) -> tuple[Sample, Ballots] | None:
        """Choose the settings. Returns the points that were left out, and the ballots on them."""
        raise NotImplementedError

    def _votes(self, Q: np.ndarray, distances: np.ndarray, indices: np.ndarray) -> np.ndarray:
        """The votes of each query's neighbours, which sum to 1."""
        raise NotImplementedError

    def _weigh_copies(self, sample: Sample, ballots: Ballots) -> None:
        """Learn what copies say: nothing if they were pasted, but more if they were observed.

        Does a neighbour vote once, or once for each copy? And how much do the rows count that
        equal the query? If copies never differ in class, they outvote the neighbours.
        """

        def loss(shares: np.ndarray) -> float:
            error = brier(np.log(self.vote_weight_), shares, sample.labels, sample.worth)[0]
            return round(error, 6)

        copies, neutral = self._copies, np.ones(len(self.classes_))
        once, each = (self._count(b, neutral).shares for b in (ballots, self._by_copies(ballots)))
        self._each_copy_votes, self._match_vote = loss(each) < loss(once), MATCH_VOTES[-1]
        if copies.divided:
            # Leave out one copy and keep the others; or two, if the whole table is there twice.
            matches = copies.shares(sample.points) * copies.counts[sample.points, None]
            matches[np.arange(len(matches)), sample.labels] -= np.gcd.reduce(copies.size)
            others = each if self._each_copy_votes else once
            losses = np.array([loss(others + its_vote * matches) for its_vote in MATCH_VOTES])
            self._match_vote = np.exp(softmax(-losses) @ np.log(MATCH_VOTES))

    def _by_copies(self, ballots: Ballots) -> Ballots:
        votes = ballots.votes * self._copies.counts[ballots.indices]
        return ballots._replace(votes=votes / votes.sum(axis=1, keepdims=True))

    def _ballots(self, Q: np.ndarray) -> Ballots:
        """If the rows have copies, a point that equals the query votes beside its neighbours."""
        if not self._match_vote:
            nearest = self._index.query(Q, self.n_neighbors_)
            return Ballots(*nearest, self._votes(Q, *nearest))
        distances, indices = self._index.query(Q, self.n_neighbors_ + 1)
        equal = distances[:, :1] == 0
        others = [np.where(equal, part[:, 1:], part[:, :-1]) for part in (distances, indices)]
        ballots = Ballots(others[0], others[1], self._votes(Q, *others))
        if self._each_copy_votes:
            ballots = self._by_copies(ballots)
        match = equal * self._match_vote * self._copies.counts[indices[:, :1]]
        first = distances[:, :1], indices[:, :1], match
        return Ballots(*map(np.hstack, zip(first, ballots, strict=True)))

    def _tally(self, Q: np.ndarray) -> Tally:
        return self._count(self._ballots(Q), self.vote_weight_)

    def _count(self, ballots: Ballots, factors: np.ndarray) -> Tally:
        """Divide each point's vote between its classes, and multiply by their ``factors``."""
        copies, (distances, indices, votes) = self._copies, ballots
        worth, n_classes = copies.share * factors[copies.label], len(self.classes_)
        if not copies.divided:  # the same, but quicker
            votes = votes * worth[indices]
            return vote_neighbours(distances, indices, copies.label, n_classes, votes)
        parts, sizes = copies.parts(indices.ravel())
        starts = np.r_[0, sizes.cumsum()][:: indices.shape[1]]
        entries = votes.repeat(sizes) * worth[parts], parts, starts
        by_part = sparse.csr_array(entries, shape=(len(indices), len(worth)))
        return vote(by_part, distances.repeat(sizes), copies.label, n_classes)

    def _class_weights(self) -> np.ndarray:
        """As ``compute_class_weight``, which in scikit-learn 1.9 cannot find a label like "1"."""
        if self.class_weight == "balanced":
            # Copies that differ in class were observed, not pasted, so each adds to its class.
            copies = self._copies
            sizes = np.bincount(copies.label, np.where(copies.share < 1, copies.size, 1))
            return sizes.mean() / sizes
        given = self.class_weight if isinstance(self.class_weight, dict) else {}
        labels = self.classes_.tolist()
        # A spare key is harmless if every class has a weight: a fold may lack a rare class.
        misspelt = given.keys() - labels and set(labels) - given.keys()
        positive = all(isinstance(w, Real) and 0 < float(w) < np.inf for w in given.values())
        if misspelt or not positive:
            raise ValueError(
                f"class_weight must map classes in {labels} to positive numbers, got {given}."
            )
        return np.array([given.get(label, 1) for label in labels], dtype=float)

    def _sample(self, size: int) -> Sample:
        """All points, or about ``size`` that the classes share by their total weight.

        A larger sample holds every point of a smaller one.
        """
        copies, mass = self._copies, self._mass
        sizes = np.bincount(copies.label)
        quotas = np.maximum(np.ceil(size * mass), min(FEWEST, size // len(sizes)))
        quotas = sizes if sizes.sum() <= size else np.minimum(quotas, sizes)
        shuffled = np.random.default_rng(0).permutation(len(copies.label))
        shuffled = shuffled[np.argsort(copies.label[shuffled], kind="stable")]
        place = np.arange(len(shuffled)) - np.repeat(sizes.cumsum() - sizes, sizes)
        parts = np.sort(shuffled[place < np.repeat(quotas, sizes)])
        labels, shares = copies.label[parts], copies.share[parts]
        worth = shares * (mass / np.bincount(labels, shares))[labels]
        return Sample(copies.point[parts], labels, shares.sum() * worth)


def brier(
    log_factors: np.ndarray, shares: np.ndarray, truth: np.ndarray, worth: np.ndarray
) -> tuple[float, np.ndarray]:
    """The squared error of the shares, and its gradient in the log factors of the classes."""
    p = shares * np.exp(log_factors)
    p /= p.sum(axis=1, keepdims=True)
    error = p.copy()
    error[np.arange(len(p)), truth] -= 1
    gradient = 2 * worth @ (p * (error - (p * error).sum(axis=1, keepdims=True)))
    return float(worth @ (error**2).sum(axis=1)), gradient


def nearest_others(index: NeighborIndex, Q: np.ndarray, rows: np.ndarray, k: int) -> Neighbors:
    """The ``k`` nearest rows to each query, leaving out the one of ``rows`` that it stands for."""
    distances, indices = index.query(Q, k + 1)
    own = indices == rows[:, None]
    own[~own.any(axis=1), -1] = True  # other rows have crowded the row itself out
    return distances[~own].reshape(-1, k), indices[~own].reshape(-1, k)
