import pandas as pd
import pytest
from sklearn.svm import LinearSVC

from knnbook import ProgressiveTextClassifier
from knnbook.beyond import cascade
from knnbook.datasets import fudan


def test_the_tables_hold_what_the_estimator_decides(documents, monkeypatch):
    train, test = documents(400), documents(90, seed=1)
    parts = [(train, "train", False), (train[::4], "test", True), (test, "test", False)]
    table = pd.concat([t.assign(split=s, repeat=r) for t, s, r in parts], ignore_index=True)
    monkeypatch.setattr(fudan, "fudan_table", lambda: table)

    def score(**settings):
        model = ProgressiveTextClassifier(estimator=LinearSVC(), tolerance=0.05, **settings)
        return 100 * model.fit(train, train["label"]).score(test, test["label"])

    row = cascade.cascades("fudan", ["Linear SVM"], 0.05, seed=0).iloc[0]
    assert row["documents"] == 90 and row["read_percent"] < 80
    assert row["accuracy"] == pytest.approx(score())
    assert cascade.gain(row).mean == pytest.approx(score() - score(rule="full"))
    curve = cascade.cascade_curves("fudan", ["Linear SVM"], 0.05, seed=0)
    assert curve.iloc[0, 2:].tolist() == pytest.approx([score(rule="full"), 100])
