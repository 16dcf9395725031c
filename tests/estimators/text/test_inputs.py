"""The same documents and labels, in whatever form they come."""

import unicodedata

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from knnbook import ProgressiveTextClassifier
from knnbook.estimators.text.records import FIELDS

TEXTS = ["apple pie", "football match", "rain cloud"] * 4
WORDS = ["café crème", "한국 축구", "tiếng Việt", "ガイド パン", "น้ำ ทำ", "ﬁne ﬂour", "ｶﾞﾗｽ"]


@pytest.mark.parametrize("labels", [[1, 2, 3], [30, -1, 0], ["z", "a", "m"]])
@pytest.mark.parametrize(
    "favouring",
    [
        lambda label: LogisticRegression(class_weight={label: 1000}, C=0.01),
        lambda label: make_pipeline(LogisticRegression(class_weight={label: 1000}, C=0.01)),
        lambda label: DummyClassifier(strategy="constant", constant=label),
    ],
)
def test_an_estimators_parameters_name_the_real_labels(favouring, labels):
    model = ProgressiveTextClassifier(estimator=favouring(labels[0])).fit(TEXTS, labels * 4)
    assert set(model.predict(TEXTS)) == {labels[0]}
    assert set(model.classes_[model.predict_proba(TEXTS).argmax(axis=1)]) == {labels[0]}


@pytest.mark.parametrize(
    "estimator",
    [
        LogisticRegression(class_weight={"rare": 20}),
        MultinomialNB(class_prior=[0.1, 0.1, 0.1, 0.7]),
    ],
)
def test_they_may_name_a_class_of_one_document(estimator):
    model = ProgressiveTextClassifier(estimator=estimator)
    assert model.fit([*TEXTS, "comet"], [*"abc" * 4, "rare"]).predict(["comet"]) == "rare"


def written(form, table):
    return table.map(lambda text: unicodedata.normalize(form, text))


@pytest.mark.parametrize("form", ["NFD", "NFKC", "NFKD"])
@pytest.mark.parametrize("field", FIELDS)
def test_a_normal_form_changes_nothing(form, field):
    table = pd.DataFrame({field: [f"{words} " * n for n in (1, 150) for words in WORDS]})
    y, other = WORDS * 2, written(form, table)
    expected = ProgressiveTextClassifier(alpha=0.9).fit(table, y).decide(table)
    assert list(expected["label"]) == y
    for train, test in (table, other), (other, table):
        found = ProgressiveTextClassifier(alpha=0.9).fit(train, y).decide(test)
        pd.testing.assert_frame_equal(found, expected)


def test_a_stop_word_matches_in_either_form():
    model = ProgressiveTextClassifier(stop_words=[unicodedata.normalize("NFD", "café")])
    found = model.fit(["café noir", "thé vert"], ["a", "b"]).decide(["café", "thé"])
    assert list(found["membership"]) == [0, 1]


@pytest.mark.parametrize("columns", [list(FIELDS), ["title"], ["abstract"], "title", "keywords"])
def test_polars_is_read_as_pandas_is(documents, columns):
    table = documents(60)
    cells = table.to_dict("list")
    cells["abstract"][0], cells["keywords"] = None, [words.split() for words in cells["keywords"]]
    found = []
    for frame in pd.DataFrame(cells), pl.DataFrame(cells):
        model = ProgressiveTextClassifier(alpha=0.7).fit(frame[columns], frame["label"])
        assert list(model.feature_names_in_) == list(np.atleast_1d(columns))
        found.append(model.decide(frame[columns]))
    pd.testing.assert_frame_equal(*found)


def test_bare_texts_have_no_feature_names():
    model = ProgressiveTextClassifier()
    assert not hasattr(model, "feature_names_in_")
    model.fit(pl.DataFrame({"title": TEXTS}), TEXTS).fit(pl.Series(TEXTS), TEXTS)
    assert not hasattr(model, "feature_names_in_")
