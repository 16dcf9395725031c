"""The three methods on one draw of the documents, under one reading and seed.

The search for neighbours is the costly part, and depends on few of the choices. So it is done once
for all documents, and deep enough that each seed can strike out the documents it does not draw.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.decomposition import TruncatedSVD
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from knnbook.cache import cached
from knnbook.core.choices import defaults_for
from knnbook.core.splits import check_word
from knnbook.core.streams import stream
from knnbook.estimators.text.index import InvertedIndex, Judgement, Queries
from knnbook.estimators.text.thresholds import FULL, mean_value, pedrycz
from knnbook.estimators.text.weights import TermWeights
from knnbook.estimators.vote import vote_neighbours
from knnbook.mdp3wd import baselines
from knnbook.mdp3wd.protocol import Answers, Counted, K, load_corpus, paper_stop_words

DRAWN = 0.8  # of each split: enough left out for seeds to differ, at little cost in precision
DEPTH = 40  # leaves 20 neighbours among the documents drawn, or 4 among half as many
SVD_DIMENSIONS = 100  # the usual size in latent semantic analysis
RULES = {"pedrycz": pedrycz, "mean": mean_value}
TERMS = {"chi2_20000": 20_000, "chi2_5000": 5000, "chi2_1000": 1000, "svd": 20_000, "none": None}
ALLOWED = {
    "thresholds": ["fixed", *RULES],
    "membership": ["similarity", "vote"],
    "searches": ["same_fields", "full_texts"],
    "weights": ["sublinear", "raw"],
    "reduction": list(TERMS),
    "repeats": ["removed", "kept"],
    "average": ["macro", "weighted"],
}


@dataclass(frozen=True)
class Setup:
    """What a draw depends on. ``data/readings/mdp3wd.yml`` explains the choices."""

    seed: int
    thresholds: str
    alpha: float
    beta: float
    membership: str
    searches: str
    weights: str
    reduction: str
    repeats: str
    average: str
    n_neighbors: int = K
    headers: bool = False
    training_share: float = DRAWN
    test_share: float = DRAWN

    @classmethod
    def of(cls, **given: Any) -> "Setup":
        """The default reading, but for what is ``given``."""
        return cls(**defaults_for(cls, "mdp3wd") | given)

    def __post_init__(self) -> None:
        for name, allowed in ALLOWED.items():
            check_word(name, getattr(self, name), allowed)
        if not 0 <= self.beta < self.alpha <= 1:
            raise ValueError(f"0 ≤ beta < alpha ≤ 1 must hold, got {self.beta} and {self.alpha}.")
        if self.n_neighbors < 1:
            raise ValueError(f"n_neighbors must be at least 1, got {self.n_neighbors}.")


class Neighbours(NamedTuple):
    """A row for each query."""

    rows: np.ndarray  # of the training documents, nearest first
    cosines: np.ndarray
    terms: np.ndarray  # how many features the query has


class Searched(NamedTuple):
    """What is found among the training documents, as one stage reads them."""

    test: dict[int, Neighbours]  # by the stage that reads the query
    train: dict[int, Neighbours]  # the same for the early stages, each without itself
    test_to_centroids: np.ndarray
    train_to_centroids: np.ndarray


def features(train: Counted, stage: int, setup: Setup) -> Callable[[csr_array], Any]:
    """From word counts to unit vectors, which are dense after an SVD."""
    reduction = setup.reduction if stage == FULL else "none"
    weights = TermWeights(paper_stop_words(), TERMS[reduction], setup.weights == "sublinear")
    weights.fit(train.counts[stage], train.y)
    if reduction != "svd":
        return weights.transform
    # Two rounds come close enough to the exact SVD for every seed to share it.
    svd = TruncatedSVD(min(SVD_DIMENSIONS, len(weights.terms)), n_iter=2, random_state=0)
    svd.fit(weights.transform(train.counts[stage]))
    return lambda counts: normalize(svd.transform(weights.transform(counts)))


def _search(vectors: Any, queries: Any, depth: int) -> Neighbours:
    if issparse(vectors):
        rows, cosines = InvertedIndex(vectors).search(Queries(queries), depth)
        return Neighbours(rows.astype(np.int32), cosines, np.diff(queries.indptr))
    usable = np.flatnonzero(vectors.any(axis=1))  # only between unit vectors is d² = 2 − 2 cos
    search = NearestNeighbors(n_neighbors=min(depth, len(usable))).fit(vectors[usable])
    distances, rows = search.kneighbors(queries)
    terms = np.count_nonzero(queries, axis=1)
    cosines = np.maximum(1 - distances**2 / 2, 0) * (terms[:, None] > 0)
    return Neighbours(usable[rows].astype(np.int32), cosines.astype(np.float32), terms)


def _searched(dataset: str, stage: int, setup: Setup) -> Searched:
    depth = max(DEPTH, 2 * setup.n_neighbors)

    def compute() -> Searched:
        train, test, *_ = load_corpus(dataset, setup.headers)
        transform = features(train, stage, setup)
        vectors, asking = transform(train.counts[stage]), range(3) if stage == FULL else [stage]
        queries = {s: transform(test.counts[s]) for s in asking}
        own = {s: _search(vectors, transform(train.counts[s]), depth) for s in asking if s < FULL}
        for found in own.values():
            found.cosines[found.rows == np.arange(len(train.y))[:, None]] = 0
        centroids = baselines.centroids(vectors, train.y)
        lists = {s: _search(vectors, queries[s], depth) for s in asking}
        return Searched(lists, own, queries[stage] @ centroids, vectors @ centroids)

    reduction = setup.reduction if stage == FULL else None
    key = [dataset, stage, depth, setup.weights, reduction, setup.headers]
    return cached(__name__, key, compute)


class Draw:
    """The documents that a seed draws, and each method's answers on them."""

    def __init__(self, dataset: str, setup: Setup) -> None:
        self.dataset, self.setup = dataset, setup
        train, test, repeat, self.classes = load_corpus(dataset, setup.headers)
        self.y, self.places = train.y, self._shuffle("training", len(train.y))
        self.trained = self.places < setup.training_share * len(train.y)
        self.tested = self._shuffle("test", len(test.y)) < setup.test_share * len(test.y)
        if setup.repeats == "removed":
            self.tested &= ~repeat
        self.truth, self.lengths = test.y[self.tested], test.lengths[:, self.tested]
        self.full = _searched(dataset, FULL, setup)
        self._drawn: dict[tuple[int, bool], Neighbours] = {}

    def _shuffle(self, name: str, n: int) -> np.ndarray:
        return np.random.default_rng(stream(self.setup.seed, name)).permutation(n)

    def neighbours(self, stage: int, training: bool = False) -> Neighbours:
        """Among the documents drawn. Of two that are equally near, the first drawn comes first."""
        if (stage, training) not in self._drawn:
            in_full = stage == FULL or self.setup.searches == "full_texts"
            searched = self.full if in_full else _searched(self.dataset, stage, self.setup)
            found = searched.train[stage] if training else searched.test[stage]
            rows, cosines, terms = (a[self.trained if training else self.tested] for a in found)
            cosines = np.abs(cosines) * self.trained[rows]
            # The bits of a float32 with no sign rise with it, so one sort serves both keys.
            keys = self.places[rows] - (cosines.view(np.int32).astype(np.int64) << 32)
            order = keys.argsort()[:, : self.setup.n_neighbors]
            rows, cosines = (np.take_along_axis(a, order, axis=1) for a in (rows, cosines))
            self._drawn[stage, training] = Neighbours(rows, cosines, terms)
        return self._drawn[stage, training]

    def knn(self, stage: int, k: int | None = None, training: bool = False) -> Judgement:
        """One stage's vote among ``k`` neighbours: all of the setup's, or fewer."""
        rows, cosines, _ = self.neighbours(stage, training)
        rows, cosines = rows[:, :k], cosines[:, :k]
        votes = cosines if self.setup.membership == "similarity" else cosines > 0
        tally = vote_neighbours(-cosines, rows, self.y, len(self.classes), votes.astype(float))
        commonest = np.bincount(self.y[self.trained]).argmax()
        return Judgement(
            np.where(tally.empty(), commonest, tally.winners), tally.shares.max(axis=1)
        )

    def cascade(self, k: int | None = None) -> Answers:
        thresholds = [(self.setup.alpha, self.setup.beta)] * FULL
        if rule := RULES.get(self.setup.thresholds):
            thresholds = [rule(self.knn(s, k, training=True).membership) for s in range(FULL)]
        label, membership = map(np.array, zip(*(self.knn(s, k) for s in range(3)), strict=True))
        return Answers(label, membership, self.lengths, self.truth, np.array(thresholds))

    def shortcut(self, purity: float, training: bool = False) -> np.ndarray:
        """The classes that rough-set KNN gives at once."""
        own = self.full.train_to_centroids[self.trained]
        regions = baselines.certain_regions(own, self.y[self.trained], purity)
        asked = own if training else self.full.test_to_centroids[self.tested]
        return baselines.shortcut(asked, regions)

    def rough_set_knn(self, purity: float) -> np.ndarray:
        label = self.shortcut(purity)
        return np.where(label == baselines.UNCERTAIN, self.knn(FULL).label, label)
