import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_rand_score

from knnbook.core.metrics import clustering_scores
from knnbook.datasets import synthetic
from knnbook.datasets.readers import columns
from knnbook.datasets.readers.cells import InputError
from knnbook.your_data import clusterers


def compare(table_of, points, n_clusters, classes=None):
    table = table_of(
        x=points[:, 0], z=points[:, 1], label=points[:, 0] if classes is None else classes
    )
    y = None if classes is None else table.cells["label"]
    return clusterers.compare(table, columns.features(table, "label")[0], y, n_clusters, 0)


@pytest.mark.parametrize("known", [False, True])
@pytest.mark.parametrize("shape", [synthetic.blobs, synthetic.moons])
def test_the_advised_method_finds_the_true_groups(table_of, shape, known):
    points, y = shape()
    found = compare(table_of, points, len(set(y)), y if known else None)
    assert clustering_scores(y, found.clusters[found.advice.method])["accuracy"] > 0.99
    assert (found.advice.method == "k-means") == (shape is synthetic.blobs)
    assert ("NMI" in found.advice.text) == known


def ratings(rng, y):
    return rng.normal(2 + 2 * y[:, None], 0.6, (len(y), 2)).round().clip(1, 5), y


def beside_a_coin(rng, y):
    return np.c_[rng.normal(2 * y[:, None], 1, (len(y), 3)), rng.integers(2, size=len(y))], y


def rounded_moons(rng, y):
    points, y = make_moons(len(y), noise=0.05, random_state=0)
    return points.round(1), y


def unequal(rng, y):
    y = (rng.random(len(y)) < 0.08).astype(int)
    return rng.normal(0, 1, (len(y), 2)) * np.where(y, 0.2, 1)[:, None] + np.c_[4.5 * y, 0 * y], y


@pytest.mark.parametrize("known", [False, True])
@pytest.mark.parametrize("make", [ratings, beside_a_coin, rounded_moons, unequal])
def test_the_advice_is_not_the_plainly_worse_method(table_of, make, known):
    rng = np.random.default_rng(0)
    points, y = make(rng, rng.integers(2, size=1500))
    table = table_of(**{f"x{j}": column for j, column in enumerate(points.T)}, label=y)
    classes = table.cells["label"] if known else None
    found = clusterers.compare(table, columns.features(table, "label")[0], classes, 2, 0)
    agreement = found.clusters.apply(lambda labels: adjusted_rand_score(y, labels))
    assert agreement[found.advice.method] > max(agreement.max() - 0.05, 0.75)


def test_a_distant_clump_leaves_the_choice_open_and_both_answers_are_given(table_of):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=600)
    points = rng.normal(2 * y[:, None], 1, (600, 4))
    points[:40] = rng.normal([6, -4, 1, 1], 0.3, (40, 4))
    table = table_of(**{f"x{j}": column for j, column in enumerate(points.T)})
    found = clusterers.compare(table, columns.features(table, None)[0], None, 2, 0)
    answers = clusterers.advised(found.clusters, found.advice)
    assert "cannot tell" in found.advice.text
    assert adjusted_rand_score(np.arange(600) < 40, answers["prediction"]) == 1
    assert adjusted_rand_score(y, answers["alternative"]) > 0.7


@pytest.mark.parametrize("n_clusters", [1, 2.5, "3", 81])
def test_an_impossible_number_of_clusters_is_refused(table_of, n_clusters):
    with pytest.raises(InputError, match=f"`n_clusters`.*at most 80; got {n_clusters!r}"):
        compare(table_of, synthetic.moons()[0], n_clusters)


def test_links_cut_weighs_each_cluster_alike():
    links = np.array([[1], [0], [1], [2]])
    assert clusterers.links_cut(np.array([0, 0, 0, 1]), links) == 50


def test_the_advice_gives_the_clusters_sizes_and_names_a_code_for_missing(table_of):
    rng = np.random.default_rng(0)
    points = rng.normal(8 * (np.arange(300)[:, None] < 100), 1, (300, 2))
    text = compare(table_of, points, 2).advice.text
    assert "`n_clusters` is 2" in text and ": 100; 200." in text and "Check" not in text
    points[::25, 0] = -999
    text = compare(table_of, points, 2).advice.text
    assert "value -999" in text and "12 cells" in text and "empty those cells" in text
