import numpy as np
import pandas as pd
import pytest

from knnbook import KLS3C
from knnbook.datasets import DataUnavailable
from knnbook.estimators.kls3c.clusterer import AS_PRINTED
from knnbook.kls3c import experiments, protocol

pytestmark = pytest.mark.usefixtures("one_library_thread")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("k, lam", [(10, 0.01), (4, 10)])
@pytest.mark.parametrize("dataset", ["spirals", "iris"])  # iris has equal rows
def test_the_grid_runs_the_estimator_as_printed(dataset, k, lam):
    X, _ = protocol.points(dataset)
    *_, (_, pieces, runs) = protocol.trials(X, 3, "k-LS3C", ks=[12, k], lams=[lam], runs=1, seed=5)
    model = KLS3C(3, n_neighbors=k, lam=lam, random_state=5, **AS_PRINTED).fit(X)
    assert pieces == model.n_pieces_
    np.testing.assert_array_equal(pd.factorize(runs[0])[0], model.labels_)


@pytest.mark.parametrize(
    "dataset, column, published, slack",
    [
        ("iris", "best_rand", 88, 0.5),
        ("iris", "best_nmi", 76, 0.5),
        ("tox171", "mean_accuracy", 41.5, 3),
    ],
)
def test_kmeans_meets_figures_published_elsewhere(dataset, column, published, slack):
    try:
        table = experiments.compare(dataset, methods=["k-means"], runs=10, seed=0)
    except DataUnavailable:
        pytest.skip(f"{dataset} cannot be had")
    assert table[column].item() == pytest.approx(published, abs=slack)


def test_an_invalid_setting_is_counted_but_not_scored():
    table = experiments.compare("blobs", methods=["Ncut"], sigmas=[1e-6, 1], runs=2, seed=0)
    row = experiments.summarise(table, ["method"]).loc["Ncut"]
    assert row[["valid", "settings", "mean_accuracy"]].tolist() == [1, 2, 100]


def test_the_summary_pools_runs_and_settings():
    runs = np.array([[50, 70], [80, 100]])
    scores = {
        "best_accuracy": runs.max(1),
        "mean_accuracy": runs.mean(1),
        "sd_accuracy": runs.std(1),
    }
    table = pd.DataFrame({"method": "m", "draw": 0, "pieces": 1, **scores})
    row = experiments.summarise(table, ["method"]).loc["m"]
    assert row[list(scores)].tolist() == pytest.approx([100, 75, runs.std()])
