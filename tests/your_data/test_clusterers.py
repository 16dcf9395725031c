import numpy as np
import pytest

from knnbook.core.metrics import clustering_scores
from knnbook.datasets import synthetic
from knnbook.datasets.grids import InputError
from knnbook.your_data import clusterers, columns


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


@pytest.mark.parametrize("n_clusters", [1, 2.5, "3", 81])
def test_an_impossible_number_of_clusters_is_refused(table_of, n_clusters):
    with pytest.raises(InputError, match=f"`n_clusters`.*at most 80; got {n_clusters!r}"):
        compare(table_of, synthetic.moons()[0], n_clusters)


def test_links_cut_weighs_each_cluster_alike():
    links = np.array([[1], [0], [1], [2]])
    assert clusterers.links_cut(np.array([0, 0, 0, 1]), links) == 50
