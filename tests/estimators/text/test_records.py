import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from knnbook.estimators.text.records import as_records, portion


def read(**fields):
    (record,) = as_records([fields])
    return ["".join(portion(record, stage)).strip() for stage in range(3)]


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, "", " \n"])
def test_paragraphs_stand_in_for_missing_fields(gap):
    body = "\none\r\n\r\ntwo\nthree"
    assert read(title=gap, abstract="A", body=body) == ["one", "A", "two\nthree"]
    assert read(title="T", abstract=gap, body=body) == ["T", "one", "two\nthree"]
    assert read(title=gap, abstract=gap, body=body) == ["one", "two", "three"]
    assert read(title=gap, abstract="A\nB", body=gap) == ["A", "B", ""]


def test_an_endless_paragraph_is_cut_between_words():
    title, summary, _ = read(body="seventy " * 1000)
    assert 300 <= len(title) < 310 and set((title + " " + summary).split()) == {"seventy"}


def test_the_stages_read_each_character_once():
    rng = np.random.default_rng(0)
    for _ in range(300):
        record = tuple("".join(rng.choice(list("猫a \n。"), rng.integers(6))) for _ in range(4))
        pieces = [piece for stage in range(3) for piece in portion(record, stage)]
        assert sorted("".join(pieces)) == sorted("".join(record))


@pytest.mark.parametrize("form", [list, tuple, iter, np.array, pd.Series, np.vstack])
def test_bare_texts_are_bodies(form):
    assert as_records(form(["a", "b"])) == [("", "", "", "a"), ("", "", "", "b")]


def test_keywords_may_be_a_list_and_a_title_a_number():
    assert as_records([{"title": 1984, "keywords": ["a", "b"]}]) == [("1984", "", "a b", "")]


@pytest.mark.parametrize("name", ["text", "Body", " BODY ", "ｂｏｄｙ", "正文", "Content"])
def test_a_field_is_found_under_any_of_its_names(name):
    assert as_records(pd.DataFrame({"Headline": ["T"], name: ["B"]})) == [("T", "", "", "B")]


@pytest.mark.parametrize("names", [["body", "text"], ["body", "body"]])
def test_two_columns_of_one_field_are_both_read(names):
    assert as_records(pd.DataFrame([["a", "b"]], columns=names)) == [("", "", "", "a\nb")]


@pytest.mark.parametrize(
    "X",
    [
        "one text",
        3,
        [b"bytes"],
        pd.DataFrame({"review": ["a"]}),
        np.eye(2),
        np.arange(3),
        np.zeros((3, 1)),
        [0.5, None],
        [True, False],
        [object(), "text"],
        pd.DataFrame({"body": [1, 2]}),
        pd.Series([np.ones(3), np.ones(3)]),
        pd.Series(pd.date_range("2020", periods=2)),
        sparse.eye_array(3, format="csr"),
        sparse.csr_matrix(np.ones((3, 1))),
        list(sparse.csr_matrix(np.eye(3))),
    ],
)
def test_other_input_is_refused(X):
    with pytest.raises(ValueError, match="X must .*text.* got"):
        as_records(X)
