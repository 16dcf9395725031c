"""The book's measurements, on a small made-up corpus in place of Fudan."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, precision_recall_fscore_support

from knnbook.core.intervals import resamples
from knnbook.datasets import fudan
from knnbook.mdp3wd import experiments, open_points
from knnbook.mdp3wd.protocol import paper_model

PAPER = {"n_neighbors": 4, "alpha": 0.75, "beta": 0.4}


@pytest.fixture
def decided(documents, monkeypatch):
    """The test documents, and what the estimator itself decides about them."""
    train, test = documents(120, purity=0.15), documents(90, seed=1, purity=0.15)
    parts = [(train, "train", False), (train[::4], "test", True), (test, "test", False)]
    table = pd.concat([t.assign(split=s, repeat=r) for t, s, r in parts], ignore_index=True)
    table["header"] = table["label"] + "department"
    monkeypatch.setattr(fudan, "fudan_table", lambda: table)
    found = paper_model(**PAPER).fit(train, train["label"]).decide(test)
    return found.assign(truth=test["label"], right=found["label"] == test["label"])


def test_class_scores_are_those_of_scikit_learn():
    truth, predicted = np.random.default_rng(0).integers(4, size=(2, 200))
    draws = resamples(200, seed=0)[:3]
    for scores, weights in zip(
        experiments.class_scores(truth, predicted, draws), draws, strict=True
    ):
        expected = precision_recall_fscore_support(
            truth, predicted, average=None, sample_weight=weights
        )[:3]
        np.testing.assert_allclose(scores[:, :-1] / 100, expected)


def test_figures_show_what_the_estimator_decides(decided):
    f1 = 100 * f1_score(decided["truth"], decided["label"], average="macro")
    by_class = experiments.per_class("fudan", seed=0, **PAPER).query("label == 'Mean'")
    by_k = experiments.by_k("fudan", [1, 7], seed=0, **PAPER).query("k == 4")
    for table in (by_class, by_k):
        assert table.query(
            "method == 'MDP-3WD' and metric == 'F1'"
        ).percent.item() == pytest.approx(f1)
    ends = experiments.regions("fudan", **PAPER).query("region in ['POS', 'best class']")
    assert ends.groupby("stage").documents.sum().to_dict() == decided.stage.value_counts().to_dict()
    assert ends.characters.sum() == decided.characters_read.sum()


def test_traced_neighbours_account_for_the_membership(documents):
    articles = documents(40, purity=0.15)
    traces = experiments.traces(articles, **PAPER)
    assert (traces["document"] != traces["neighbour"]).all()
    assert traces["route"].nunique() >= 3
    for _, visit in traces.groupby(["document", "stage"]):
        share = visit.query("votes == label").cosine.sum() / visit.cosine.sum()
        assert share == pytest.approx(visit.membership.iloc[0], abs=1e-6)


def test_repeats_and_headers_inflate_the_scores(decided):
    table = open_points.cleaning("fudan", **PAPER).set_index("corpus")
    assert table["documents"].tolist() == [90, 120, 90]
    assert table.loc["Cleaned", "accuracy"] == pytest.approx(100 * decided.right.mean())
    assert (table["title_accuracy"].iloc[1:] > table.loc["Cleaned", "title_accuracy"]).all()


def test_each_method_is_timed_in_each_run(decided):
    runs = experiments.run_times("fudan", 1000, {"compiled": 30}, 2, True, 0, **PAPER)
    assert runs.groupby("method")["run"].agg(list).tolist() == [[1, 2]] * 3
