import numpy as np
import pytest

from knnbook.datasets.readers.numerals import is_number, number


@pytest.mark.parametrize(
    "cell",
    ["-1234.5", "-1,234.5", "−1 234.5", "(1,234.5)", "1234.5-", "-$1,234.50", "-１２３４.５"],
)
def test_ways_to_write_a_number(cell):
    assert number(cell, ".") == number(cell.translate(str.maketrans(".,", ",.")), ",") == -1234.5


@pytest.mark.parametrize("cell", ["", "-", ".", "e5", "1_000", "1,2,3", "1-2", "2024-01-05", "nan"])
def test_what_is_not_a_number(cell):
    assert not is_number(cell)


def test_any_float_comes_back():
    rng = np.random.default_rng(0)
    for value in (rng.normal(size=500) * 10.0 ** rng.integers(-20, 20, 500)).tolist():
        assert number(repr(value), ".") == value
        assert number(f"{value:,.2f}", ".") == float(f"{value:.2f}")
