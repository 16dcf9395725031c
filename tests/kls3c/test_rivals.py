import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knnbook import KLS3C
from knnbook.datasets import load
from knnbook.kls3c import experiments, plots, protocol, rivals
from knnbook.kls3c.rivals import rival_scores

pytestmark = pytest.mark.usefixtures("one_library_thread")

GRID = {"ks": [10], "lams": [0.01], "runs": 3, "seed": 4, "data": {}}


def write(path, X, y):
    pd.DataFrame(X).add_prefix("x").assign(label=y).to_csv(path, index=False)
    return str(path)


def test_the_method_as_a_rival_scores_as_it_does_on_every_draw():
    grid = GRID | {"draws": 2, "data": {"noise": 0.12}}
    rival = KLS3C(n_neighbors=10, lam=0.01, ridge=0, link=0, join=False)
    theirs = rival_scores("moons", rival=rival, **grid)
    ours = experiments.compare("moons", methods=["k-LS3C"], **grid)
    assert ours["best_accuracy"].nunique() == 2
    assert list(theirs["best_accuracy"]) == list(ours["best_accuracy"])
    assert set(theirs["lead_best_accuracy"]) == {"+0.0"}


def test_a_rival_that_finds_only_noise_trails_by_the_whole_score():
    row = rival_scores("blobs", rival=DBSCAN(eps=1e-9), **GRID).iloc[0]
    assert row[["best_accuracy", "best_nmi", "noise_percent"]].tolist() == [0, 0, 100]
    assert row["lead_best_accuracy"] == "−100.0"


def test_a_class_called_noise_earns_no_accuracy():
    scores = rivals._scores(np.array([0, 0, 0, 1]), np.array([1, 1, 1, -1]))
    assert scores.tolist() == pytest.approx([0.75, 1, 1])


@pytest.mark.parametrize(
    "rival, found",
    [
        (KMeans(), 3),
        (GaussianMixture(), 3),
        (make_pipeline(StandardScaler(copy=False), KMeans()), 3),
        (AgglomerativeClustering(None, distance_threshold=1e9), 1),
    ],
)
def test_a_rival_is_told_the_number_of_classes_and_changes_no_point(rival, found):
    best = rival_scores("iris", rival=rival, clusters=True, **GRID)
    assert best["cluster"].nunique() == found
    X, _ = experiments.drawn("iris", 0, {"turn": False})
    np.testing.assert_array_equal(X, load("iris")[0])


def test_each_run_has_its_own_seed_and_the_columns_as_they_are(tmp_path, monkeypatch):
    monkeypatch.setattr(protocol, "WIDE", 2)
    X, seen = np.random.default_rng(0).random((20, 3)).round(3), []

    class Spy(BaseEstimator):
        def __init__(self, random_state=None):
            self.random_state = random_state

        def fit_predict(self, points):
            np.testing.assert_allclose(points, X)
            seen.append(self.random_state)
            return np.zeros(len(points))

    for _ in range(2):
        rival_scores(write(tmp_path / "a.csv", X, [*"ab"] * 10), rival=Spy(None), **GRID)
    assert seen[:3] == seen[3:] and len(set(seen)) == 3


def test_a_small_file_is_read_afresh_and_leaves_nothing_in_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("KNNBOOK_CACHE", str(tmp_path / "cache"))
    grid = GRID | {"ks": protocol.KS, "sigmas": [1], "methods": [*protocol.BASELINES, "k-LS3C"]}
    X = np.random.default_rng(0).random((10, 2)) + np.repeat([[0], [9]], 5, axis=0)
    for y, accuracy in ([*"aaaaabbbbb"], 100), ([*"ababababab"], 60):
        table = experiments.compare(write(tmp_path / "a.csv", X, y), **grid)
        assert table.groupby("method")["best_accuracy"].max()["k-means"] == accuracy
    assert not (tmp_path / "cache").exists()


def test_a_file_too_long_for_the_dense_methods_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(protocol, "MOST_ROWS", 11)
    path = write(tmp_path / "a.csv", np.random.default_rng(0).random((12, 2)), [*"ab"] * 6)
    with pytest.raises(ValueError, match="may have 11; .* has 12"):
        protocol.points(path, 0)


def test_a_gap_moves_no_score_and_either_version_fills_the_form():
    scores = {("lung_uci", "SR"): 1, ("lung_uci", "k-LS3C"): 2, ("iris", "k-LS3C"): 3}
    form = plots.as_form(plots.by_set(pd.Series(scores | {("iris", "mine"): 4})))
    assert form.stack().dropna().to_dict() == {
        ("Lung", "SR"): 1,
        ("Lung", "k-LS3C"): 2,
        ("Iris", "k-LS3C"): 3,
        ("Iris", "mine"): 4,
    }
