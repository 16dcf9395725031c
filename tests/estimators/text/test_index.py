import numpy as np
import pytest
from scipy import sparse
from sklearn.preprocessing import normalize

from knnbook.estimators.text.index import InvertedIndex, NeighbourVote, Queries


def unit(rows):
    return sparse.csr_array(normalize(np.asarray(rows, np.float32)))


def random_vectors(n, seed, density=0.1):
    rng = np.random.default_rng(seed)
    return unit(rng.random((n, 60)) * (rng.random((n, 60)) < density))


@pytest.mark.parametrize("k", [1, 4, 50])
def test_search_matches_the_dense_product(k):
    train, queries = random_vectors(80, 0), random_vectors(300, 1)
    dense = (queries @ train.T).toarray()
    rows, cosines = InvertedIndex(train).search(Queries(queries), k)
    np.testing.assert_allclose(cosines, -np.sort(-dense)[:, :k], atol=1e-6)
    at_rows = np.take_along_axis(dense, rows, axis=1) * (cosines > 0)
    np.testing.assert_allclose(at_rows, cosines, atol=1e-6)


def test_membership_is_the_share_of_similarity_or_of_votes():
    train, y, query = (
        unit([[1, 0, 0], [3, 4, 0], [3, 0, 4]]),
        np.array([0, 1, 1]),
        unit([[1, 0, 0]]),
    )
    assert NeighbourVote(3).fit(train, y).judge(query).membership == pytest.approx(1.2 / 2.2)
    assert NeighbourVote(3, True).fit(train, y).judge(query).membership == pytest.approx(2 / 3)


@pytest.mark.parametrize("y", [[0, 1], [1, 0]])
def test_a_tied_vote_goes_to_the_nearer_document(y):
    knn = NeighbourVote(2, by_count=True).fit(unit([[1, 1], [1, 0]]), np.array(y))
    assert knn.judge(unit([[1, 0]])).label == y[1]


@pytest.mark.parametrize("by_count", [False, True])
@pytest.mark.parametrize("k", [1, 4, 10])
def test_documents_that_tie_for_the_last_places_share_them(k, by_count):
    rng = np.random.default_rng(k)
    train, queries = (unit(rng.random((n, 7)) < 0.3) for n in (90, 150))
    y = rng.integers(3, size=90)
    found = NeighbourVote(k, by_count).fit(train, y).judge(queries)
    every_cosine = (queries @ train.T).toarray().astype(float)
    for cosines, label, membership in zip(every_cosine, *found[:2], strict=True):
        last = np.sort(cosines)[-k]
        tied = np.isclose(cosines, last)
        nearer = (cosines > last) & ~tied
        votes = (nearer + tied * (k - nearer.sum()) / tied.sum()) * (cosines > 0)
        totals = np.bincount(y, votes if by_count else votes * cosines)
        assert membership * totals.sum() == pytest.approx(totals.max(), rel=1e-5)
        assert totals[label] == pytest.approx(totals.max(), rel=1e-5)


@pytest.mark.parametrize("copies", [2, 3, 7])
def test_cosines_that_differ_by_rounding_give_an_exact_half(copies):
    rng = np.random.default_rng(0)
    for _ in range(20):
        weights = rng.random(30)  # in another order, their sum is rounded in another way
        train = unit([rng.permutation(weights) for _ in range(2 * copies)])
        knn = NeighbourVote(4).fit(train, np.repeat([0, 1], copies))
        assert knn.judge(unit(np.ones((1, 30)))).membership == 0.5


def test_leaving_out_equals_refitting_without_the_row():
    train, y = random_vectors(40, 2, density=0.04), np.arange(40) % 3
    knn = NeighbourVote(3).fit(train, y)
    found = knn.judge(train, np.arange(40), np.arange(40))
    for row in range(40):
        rest = np.delete(np.arange(40), row)
        alone = NeighbourVote(3).fit(train[rest], y[rest]).judge(train[[row]])
        assert found.membership[row] == pytest.approx(alone.membership[0])
        assert found.label[row] == alone.label[0] or alone.membership[0] <= 0.5
