import numpy as np
import pandas as pd
import pytest

from knnbook.your_data import copies, remarks


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (np.linspace(0, 500, 90), [-999]),
        (np.arange(18, 80), [999, -999]),
        ([1, 2, 3, 4, 5] * 9, [97, 98, 99]),
        ([0, 1] * 20, [9999999]),
    ],
)
def test_each_recurring_code_is_named(values, codes):
    text = remarks.extreme_values(pd.DataFrame({"x": [*values, *codes * 4, np.nan]}))
    assert all(f"value {code}.**" in text for code in codes)
    assert text.count("in 4 cells") == len(codes)


def test_ordinary_columns_and_a_lone_outlier_need_no_remark():
    rng = np.random.default_rng(0)
    columns = {
        "tail": rng.lognormal(0, 1, 300).round(),
        "flag": rng.random(300) // 0.97,
        "doubling": 2.0 ** rng.integers(8, size=300),
        "groups": rng.normal(100 * (rng.random(300) < 0.1), 2).round(),
        "lone": [*rng.normal(size=299), 500],
    }
    assert remarks.extreme_values(pd.DataFrame(columns)) == ""


def test_a_word_is_known_only_from_a_different_labelled_text():
    texts = pd.Series(["red fox", "red hen", "owl", "Owl.", "", "owl bat", "bat"])
    words, labelled = copies.words_of(texts), np.arange(7) < 5
    text = remarks.unknown_words(words, copies.same_words(words), labelled)
    assert text.startswith("**4 of the 7 texts have no known word**, 1 of them")
