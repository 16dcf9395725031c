import numpy as np
import pandas as pd
import pytest

from knnbook.datasets.readers import classes, columns
from knnbook.your_data import classifiers, methods
from knnbook.your_data.advice import Advice

pytestmark = pytest.mark.usefixtures("one_library_thread")


@pytest.fixture(autouse=True)
def one_deal(monkeypatch):
    monkeypatch.setattr(classifiers, "REPEATED_BELOW", 0)


@pytest.fixture
def compared(table_of):
    def compare(points, label, **options):
        table = table_of(**{f"x{j}": column for j, column in enumerate(points.T)}, label=label)
        y = classes.labels(table, "label")
        X = columns.features(table, "label")[0]
        return classifiers.compare_tables(table, X, y, 0, **options)

    return compare


@pytest.fixture
def compared_texts(table_of):
    def compare(texts, label, **options):
        table = table_of(body=texts, label=label)
        y = classes.labels(table, "label")
        return classifiers.compare_texts(table, table.cells[["body"]], y, 0, **options)

    return compare


def best(found, measure="accuracy"):
    return found.scores.groupby("method")[measure].mean().max()


def test_folds_are_stratified_and_keep_groups_whole():
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1, 2], [52, 7, 1])
    counts = pd.crosstab(y, classifiers.folds(y, np.arange(60), rng))
    assert (counts.max(axis=1) - counts.min(axis=1) <= 1).all() and (counts.sum() == 12).all()
    groups = rng.integers(20, size=60)
    assert (pd.Series(classifiers.folds(y, groups, rng)).groupby(groups).nunique() == 1).all()


def test_noise_is_not_learnt_because_no_row_predicts_itself(table_of):
    rng = np.random.default_rng(0)
    table = table_of(
        x=rng.normal(size=200), z=rng.normal(size=200), label=rng.integers(2, size=200)
    )
    y = classes.labels(table, "label")
    found = classifiers.compare_tables(table, columns.features(table, "label")[0], y, 0)
    assert (found.results["prediction"] == y).mean() < 0.62
    assert "Do not rely" in found.advice.text


def test_the_full_text_baseline_reads_everything():
    X = pd.DataFrame({"title": ["猫", "股"] * 10, "body": ["猫吃鱼", "股涨了"] * 10})
    found = methods.ProgressiveTextClassifier(rule="full").fit(X, ["a", "b"] * 10).decide(X[:2])
    assert found[["label", "stage", "characters_read"]].to_numpy().tolist() == [
        ["a", "full", 4],
        ["b", "full", 4],
    ]


def test_a_sampled_method_that_wins_still_answers_every_row(table_of, monkeypatch):
    monkeypatch.setattr(classifiers, "SLOW_ROWS", 2)
    monkeypatch.setattr(classifiers, "best_of", lambda *_: Advice("AAKNN", ""))
    table = table_of(x=[i % 2 * 100 + i / 50 for i in range(41)], label=[*"ab" * 20, ""])
    y = classes.labels(table, "label")
    found = classifiers.compare_tables(table, columns.features(table, "label")[0], y, 0)
    scored = found.scores.groupby("method")["rows"].max()
    assert (scored["AAKNN"], scored["Tuned KNN"]) == (2, 8)
    assert found.results.index.equals(y.index) and "2 rows of each fold" in found.advice.text


def test_the_methods_share_one_encoding_of_each_folds_training_rows(table_of, monkeypatch):
    fitted_on = []

    def counting(X):
        fitted_on.append(len(X))
        return columns.encoder(X)

    monkeypatch.setattr(classifiers, "encoder", counting)
    table = table_of(x=[i % 2 * 100 + i / 50 for i in range(20)], label=[*"ab" * 10])
    y = classes.labels(table, "label")
    found = classifiers.compare_tables(table, columns.features(table, "label")[0], y, 0)
    assert fitted_on == [16] * 5 and found.results["prediction"].tolist() == y.tolist()


def test_no_row_is_tested_on_its_copy(compared):
    rng = np.random.default_rng(0)
    rows = rng.permutation(300) % 100
    found = compared(rng.normal(size=(100, 4))[rows], rng.integers(2, size=100)[rows])
    assert best(found) < 63 and "200 of the 300 labelled rows are copies" in found.advice.text


def test_an_oversampled_class_is_not_learnt_from_noise(compared):
    rng = np.random.default_rng(0)
    rows = np.r_[np.arange(180), rng.integers(180, 200, 180)]
    assert best(compared(rng.normal(size=(200, 4))[rows], rows >= 180)) < 63


def test_repeats_of_a_few_categories_are_cases_of_their_own(compared):
    codes = np.random.default_rng(0).integers(2, size=(200, 3))
    found = compared(np.array(["no", "yes"])[codes], codes.sum(axis=1) % 2)
    assert best(found) == 100 and "a case of its own" in found.advice.text


def random_texts(rng, count, words):
    pool = ["".join(rng.choice([*"abcdefghijklmnop"], 6)) for _ in range(words)]
    return [" ".join(rng.choice(pool, 6)) for _ in range(count)]


def test_no_text_is_tested_on_its_copy_in_another_case(compared_texts):
    rng = np.random.default_rng(0)
    texts = [each for t in random_texts(rng, 100, 200) for each in (t, t.upper() + ".", t + "!")]
    found = compared_texts(texts, rng.integers(2, size=100).repeat(3))
    assert best(found) < 63 and "200 of the 300 labelled texts are copies" in found.advice.text


def test_characters_tell_what_words_cannot_and_unknown_words_are_counted(compared_texts):
    rng = np.random.default_rng(0)
    names = ["".join(rng.choice([*"bdklmnprst"], 6)) + ["ova", "sen"][i % 2] for i in range(100)]
    found = compared_texts(names, [*"ab" * 45, *[""] * 10])
    assert found.advice.method == "Character SVM"
    assert list(found.results["prediction"]) == [*"ab" * 50]
    assert "100 of the 100 texts have no known word**, 10 of them" in found.advice.text


def test_a_missed_class_is_named_and_found_once_classes_are_balanced(compared):
    y = np.repeat([0, 1, 2], [280, 280, 30])
    points = np.random.default_rng(0).normal(np.array([0, 6, 0.8])[y, None], 1, (590, 2))
    label = np.array(["first", "second", "rare"])[y]
    text = compared(points, label).advice.text
    assert "misses most of a class" in text and "of the 30 rows" in text and "`balanced`" in text
    found = compared(points, label, balanced=True)
    assert "mean balanced accuracy" in found.advice.text
    assert (found.results["prediction"][y == 2] == "rare").mean() > 0.5
    with pytest.raises(ValueError, match="`balanced` must be True or False"):
        compared(points, label, balanced="no")


def test_trees_are_advised_where_they_win(compared):
    points = np.random.default_rng(0).normal(size=(300, 20))
    assert compared(points, (abs(points[:, 0]) > 0.7)).advice.method == "Random forest"


def test_a_large_table_is_scored_on_samples_and_answered_whole(compared, monkeypatch):
    monkeypatch.setattr(classifiers, "SCORED_ROWS", 10)
    y = np.arange(200) % 2
    found = compared(np.random.default_rng(0).normal(9 * y[:, None], 1, (200, 2)), y)
    assert set(found.scores["rows"]) == {10}
    assert list(found.results["prediction"]) == list(map(str, y))


def test_a_fold_may_train_on_one_class(compared, compared_texts):
    label = [*"a" * 11, "b"]
    found = compared(np.random.default_rng(0).normal(size=(12, 2)), label)
    assert found.results["prediction"].iloc[-1] == "a"
    found = compared_texts([f"word {i}" for i in range(12)], label, balanced=True)
    assert found.results["prediction"].iloc[-1] == "a"
