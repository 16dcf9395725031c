import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from knnbook import AAKNNClassifier
from knnbook.aaknn import protocol


@pytest.mark.parametrize("n_classes", [2, 3])
def test_auc_is_scikit_learns(n_classes):
    rng = np.random.default_rng(0)
    shares, truth = (
        rng.multinomial(5, [1 / n_classes] * n_classes, 99) / 5,
        rng.integers(n_classes, size=99),
    )
    expected = roc_auc_score(truth, shares[:, 1] if n_classes == 2 else shares, multi_class="ovr")
    assert protocol.auc(shares, truth) == pytest.approx(100 * expected)


def test_splits_are_scaled_on_the_training_rows_and_draw_lambda_in_range():
    splits = list(protocol.each_split("haberman", 20, seed=0))
    assert all(np.allclose(split.X.max(axis=0), 1) for split in splits)
    assert any(split.Q.max() > 1.01 for split in splits)
    assert all(1 <= split.lambda1 <= 7 and 0.01 <= split.lambda2 <= 5 for split in splits)


def test_a_lead_compares_the_nearest_pair_at_the_best_landmark_count():
    scores = [("A", 0, 90), ("B", 0, 85), ("C", 10, 70), ("C", 20, 82), ("D", 0, 60)]
    rows = [("set", split, *row) for split in range(3) for row in scores]
    table = pd.DataFrame(rows, columns=["dataset", "split", "method", "landmarks", "accuracy"])
    assert protocol.lead(protocol.best_landmarks(table), "accuracy", ["A", "B"], ["C", "D"]) == (
        3,
        3,
        3,
    )


def test_the_papers_reading_leaves_no_parameter_to_its_default(monkeypatch):
    names, given = set(AAKNNClassifier().get_params()), {}

    def record(lambda1, lambda2, **settings):
        given.update(settings, lambda1=lambda1, lambda2=lambda2)
        return AAKNNClassifier(**given)

    monkeypatch.setattr(protocol, "AAKNNClassifier", record)
    next(protocol.each_split("haberman", 1, seed=0)).aaknn()
    assert set(given) == names
    assert (given["voters"], given["n_centers"], given["min_candidates"]) == ("all", 59, 15)
