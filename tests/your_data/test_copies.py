import numpy as np
import pandas as pd
import pytest

from knnbook.your_data import copies


def distinct(X, y):
    return len(set(copies.of_rows(pd.DataFrame(X), y).groups))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("columns", "levels"), [(1, 10**6), (8, 2), (20, 2), (4, 5), (3, 9)])
def test_copied_rows_are_held_together(seed, columns, levels):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(levels, size=(100, columns)) / 2, rng.integers(2, size=100)
    X[0, 0] = np.nan
    rows = rng.permutation(300) % 100
    assert distinct(X[rows], y[rows]) == len(pd.DataFrame(X).drop_duplicates())


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("rows", "columns", "levels"), [(150, 1, 25), (300, 3, 3), (2000, 4, 5)])
def test_rows_that_repeat_by_chance_are_not(seed, rows, columns, levels):
    rng = np.random.default_rng(seed)
    X = rng.integers(levels, size=(rows, columns))
    assert distinct(X.astype(str), X[:, 0] % 2) == rows


def test_a_row_too_common_for_one_fold_is_spread_over_all():
    rng = np.random.default_rng(0)
    X = np.r_[np.zeros((60, 3)), rng.normal(size=(20, 3)).repeat(2, axis=0)]
    assert distinct(X, rng.integers(2, size=100)) == 80


def test_texts_with_the_same_words_are_copies():
    texts = [
        "Red fox",
        "RED  FOX.",
        "fox, red!",
        "ｒｅｄ fox",
        "red red fox",
        "體育",
        "体育。",
        "👍",
        "👎",
    ]
    alike = copies.same_words(copies.words_of(pd.Series(texts)))
    assert list(alike) == [0, 0, 0, 0, 1, 2, 2, 3, 4]
