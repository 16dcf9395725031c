import pickle

import numba
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OutputCodeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from knnbook import ProgressiveTextClassifier
from knnbook.estimators.text import classifier
from knnbook.estimators.text.records import FIELDS, STAGES
from knnbook.mdp3wd import protocol, reference
from knnbook.mdp3wd.protocol import Counted, paper_model, paper_stop_words, read_through

PAPER = {"n_neighbors": 4, "alpha": 0.75, "beta": 0.4}


def fitted(train, **parameters):
    return ProgressiveTextClassifier(**parameters).fit(train, train["label"])


def test_decisions_are_those_of_the_literal_algorithm(documents):
    train, test = documents(90), documents(120, seed=1)
    found = paper_model(**PAPER).fit(train, train["label"]).decide(test)
    label, stage, membership = zip(*reference.decide(train, test, 4, 0.75, 0.4), strict=True)
    assert set(stage) == {"title", "summary", "full"}
    assert (tuple(found["label"]), tuple(found["stage"])) == (label, stage)
    np.testing.assert_allclose(found["membership"], membership, atol=1e-5)


def test_only_the_text_that_is_needed_is_segmented(documents, monkeypatch):
    model, test = fitted(documents(90), **PAPER), documents(60, seed=1)
    seen, count_words = [], classifier.count_words
    monkeypatch.setattr(
        classifier, "count_words", lambda texts, s: seen.extend(texts) or count_words(texts, s)
    )
    found, segmented = model.decide(test), "\n".join(seen)
    for (_, row), (_, decision) in zip(test.iterrows(), found.iterrows(), strict=True):
        needed = reference.READS[decision["stage"]]
        assert decision["characters_read"] == sum(len(row[field]) for field in needed)
        for field in ("title", "abstract", "body"):
            assert segmented.count(row[field]) == (field in needed)


@pytest.mark.parametrize(
    "parameters", [{}, PAPER, {"rule": "pedrycz"}, {"rule": "mean"}, {"estimator": LinearSVC()}]
)
def test_the_books_shortcut_gives_the_decisions_of_the_estimator(documents, parameters):
    model, test = fitted(documents(90), **parameters), documents(60, seed=1)
    found = read_through(model, Counted(*classifier.read_all(test), test["label"]))
    decided = model.decide(test)
    assert (model.classes_[found.prediction] == decided["label"]).all()
    assert (np.array(STAGES)[found.stage] == decided["stage"]).all()
    assert (np.choose(found.stage, found.lengths) == decided["characters_read"]).all()


@pytest.mark.parametrize("estimator", [None, LinearSVC()])
def test_the_full_rule_reads_everything(documents, estimator):
    train, test = documents(400), documents(60, seed=1)
    found = fitted(train, rule="full", estimator=estimator).decide(test)
    assert (found["characters_read"] == test[list(FIELDS)].map(len).sum(axis=1)).all()
    cascade = fitted(train, estimator=estimator).decide(test)
    last = cascade["stage"] == "full"
    assert 0 < last.mean() < 1 and found[last].equals(cascade[last])


def test_neighbours_account_for_the_membership_at_each_stage(documents):
    train, test = documents(90), documents(120, seed=1)
    model = fitted(train, **PAPER)
    for stage, found in model.decide(test).groupby("stage"):
        cosines, rows = model.neighbors(test.loc[found.index], stage)
        agree = train["label"].to_numpy()[rows] == found[["label"]].to_numpy()
        share = (cosines * agree).sum(axis=1) / cosines.sum(axis=1)
        np.testing.assert_allclose(share, found["membership"], atol=1e-5)


def test_missing_neighbours_are_marked_and_impossible_ones_refused():
    texts, y = ["goal", "shares fell", "bank"], ["a", "b", "b"]
    model = ProgressiveTextClassifier(2).fit(texts, y)
    assert model.neighbors(["shares", "zebra"])[1].tolist() == [[1, -1], [-1, -1]]
    assert model.neighbors(["zebra"], "title")[1].tolist() == [[-1, -1]]
    with pytest.raises(ValueError, match="stage must be one of .* got 'body'"):
        model.neighbors(texts, "body")
    with pytest.raises(ValueError, match="Only estimator=None has neighbours"):
        ProgressiveTextClassifier(estimator=LinearSVC()).fit(texts, y).neighbors(texts)


@pytest.mark.parametrize("estimator", [None, LinearSVC(), LogisticRegression(), GaussianNB()])
def test_chosen_thresholds_save_reading_and_keep_accuracy(documents, estimator):
    train, test = documents(400), documents(300, seed=1)
    model = fitted(train, estimator=estimator)
    found = read_through(model, Counted(*classifier.read_all(test), test["label"].factorize()[0]))
    assert found.points(0).mean() < 90 < found.points(2).mean() < found.points().mean() + 2
    assert found.read_percent < 80


def test_useless_titles_are_not_trusted(documents):
    train, test = documents(200), documents(100, seed=1)
    train["title"] = np.random.default_rng(0).permutation(train["title"])
    assert (fitted(train).decide(test)["stage"] == "title").mean() < 0.05


def test_a_classifier_without_scores_is_always_certain(documents):
    train = documents(60)
    model = fitted(train, estimator=OutputCodeClassifier(LinearSVC(), random_state=0), alpha=1)
    assert set(model.decide(train)["stage"]) == {"title"}


def test_one_character_words_are_features():
    model = ProgressiveTextClassifier().fit(["猫吃鱼", "股涨了"], ["pets", "shares"])
    found = model.decide(["鱼", "股", "涨"])
    assert found["label"].tolist() == ["pets", "shares", "shares"] and found["membership"].all()


@pytest.mark.parametrize("parameters", [{}, {"alpha": 0.01}, {"estimator": LogisticRegression()}])
@pytest.mark.filterwarnings("ignore:X lacks the fitted columns")
def test_a_document_with_nothing_known_gets_the_commonest_class(documents, parameters):
    train = documents(60).groupby("label").head(10)[1:-1]  # nine, ten and nine
    texts = ["", None, "，。！?", "zebra 企鹅", "the", "足球"]
    found = fitted(train, **parameters).decide(pd.DataFrame({"title": texts, "body": texts}))[:-1]
    assert set(found.iloc[:, :3].itertuples(index=False)) == {("sport", "full", 0)}


@pytest.mark.parametrize("estimator", [None, LinearSVC()])
@pytest.mark.parametrize("field", FIELDS)
@pytest.mark.filterwarnings("ignore:X lacks the fitted columns")
def test_any_one_field_is_enough(documents, field, estimator):
    train, test = documents(90, purity=0.95), documents(30, seed=1, purity=0.95)
    for columns in ([field, "label"], train.columns):
        model = fitted(train[columns], estimator=estimator)
        assert model.score(test[[field]], test["label"]) >= 0.9


@pytest.mark.parametrize("estimator", [None, LinearSVC(), LogisticRegression()])
@pytest.mark.parametrize("y", [[7, 7, 7], [7, 7, 2], [7, 5, 2]])
def test_tiny_english_corpora(y, estimator):
    texts = ["The striker scored a goal.", "A late goal won the match.", "Shares fell sharply."]
    model = ProgressiveTextClassifier(estimator=estimator).fit(texts, y)
    assert model.predict(["STRIKER scored"]) == [7] and model.predict([]).shape == (0,)


def test_the_index_is_kept_and_other_columns_are_not_read(documents):
    model, test = fitted(documents(60)), documents(9, seed=1).set_axis(list("abcdefghi"))
    found = model.decide(test)
    assert found.index.equals(test.index)
    with pytest.warns(UserWarning, match=r"text in \['note'\] is not read"):
        assert found.equals(model.decide(test.assign(label="足球", note="小麦")))
    assert found.equals(pd.concat(model.decide(test[i : i + 1]) for i in range(9)))


def test_threads_do_not_change_the_result(documents, monkeypatch):
    train, found = documents(300), []
    for threads in (1, 2):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        found.append(fitted(train, max_features=20).decide(train))
    assert found[0].equals(found[1])


def test_an_unseeded_estimator_gives_repeatable_decisions(documents):
    trees, train, test = ExtraTreesClassifier(3), documents(60), documents(40, seed=1)
    assert (
        fitted(train, estimator=trees)
        .decide(test)
        .equals(fitted(train, estimator=trees).decide(test))
    )
    assert trees.random_state is None


def test_chi_squared_keeps_the_words_of_the_topics(documents):
    model = fitted(documents(200), max_features=36)
    last = model.stages_[2].judge(classifier.count_words(["研究 发展 报告 分析", "小麦"]))
    assert (last.membership > 0).tolist() == [False, True]


def test_it_works_in_a_grid_search_and_pickles(documents):
    train = documents(60)
    pipeline = make_pipeline(ProgressiveTextClassifier(estimator=LinearSVC(), alpha=0.5))
    search = GridSearchCV(pipeline, {"progressivetextclassifier__estimator__C": [0.1, 1]}, cv=2)
    best = search.fit(train, train["label"]).best_estimator_
    assert search.best_score_ > 0.7
    assert (pickle.loads(pickle.dumps(best)).predict(train) == best.predict(train)).all()


@pytest.mark.parametrize(
    "parameters, X, y, message",
    [
        ({"alpha": 0.5, "beta": 0.5}, ["猫", "狗"], "ab", "beta must be below alpha=0.5, got beta"),
        ({"alpha": 0.5, "rule": "mean"}, ["猫", "狗"], "ab", "must be None, got alpha=0.5"),
        ({"alpha": 2}, ["猫", "狗"], "ab", "'alpha' parameter"),
        ({"n_neighbors": 2}, ["猫", "狗"], "ab", "n_neighbors must be below the 2 .* got 2"),
        ({"stop_words": paper_stop_words()}, ["我们的 the", "。！", ""], "abc", "no usable term"),
        ({"estimator": LinearSVC()}, ["", ""], "ab", "no usable term"),
        ({}, ["猫", "狗"], ["a", None], "1 missing labels"),
        ({}, ["猫", "狗"], ["a", np.nan], "1 missing labels"),
        ({}, ["猫", "狗"], "abc", "inconsistent numbers"),
        ({"stop_words": "english"}, ["猫", "狗"], "ab", "'stop_words' parameter"),
        ({"stop_words": [1]}, ["猫", "狗"], "ab", "stop_words must hold only strings"),
        ({}, [], "", "two or more documents"),
    ],
)
def test_bad_input_is_named(parameters, X, y, message):
    with pytest.raises(ValueError, match=message):
        ProgressiveTextClassifier(**parameters).fit(X, list(y))


def test_predicting_needs_a_fit():
    with pytest.raises(NotFittedError):
        ProgressiveTextClassifier().predict(["猫"])


@pytest.mark.filterwarnings("error")
def test_columns_are_matched_by_meaning_and_unread_text_is_reported(documents):
    train, test = documents(60), documents(20, seed=1)
    model = fitted(train.rename(columns={"body": "text"}).assign(year=1999))
    expected = fitted(train).decide(test)
    assert model.decide(test.rename(columns=str.capitalize)).equals(expected)
    with pytest.warns(UserWarning, match=r"lacks the fitted columns \['text'\]"):
        model.predict(test.drop(columns="body"))
    with pytest.warns(UserWarning, match=r"text in \['story'\] is not read"):
        fitted(train.rename(columns={"body": "story"}))


def test_the_papers_model_names_every_setting(monkeypatch):
    given = {}
    monkeypatch.setattr(
        protocol,
        "ProgressiveTextClassifier",
        lambda k, **named: given.update(named, n_neighbors=k) or ProgressiveTextClassifier(),
    )
    assert set(paper_model(**PAPER).get_params()) == set(given)
