from datetime import timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest

from knnbook.datasets.readers import cells
from knnbook.datasets.readers.cells import InputError
from knnbook.datasets.readers.columns import decimal_mark, encoder, features
from knnbook.datasets.readers.table import read_table

X = [i * 7 % 11 + 0.25 for i in range(30)]


@pytest.mark.parametrize(
    ("name", "cells", "kind", "detail"),
    [
        ("ID", range(0, 90, 3), "left out", "identifier"),
        ("customerId", range(0, 90, 3), "left out", "identifier"),
        ("n", range(30, 0, -1), "left out", "serial number"),
        ("NO", X, "number", "from 0.25"),
        ("humid", [i * 21 % 90 for i in range(30)], "number", "from 0 to 87"),
        ("shop_id", [3, 8, 9] * 10, "category", "“8”"),
        ("note", [f"note {i}" for i in range(30)], "left out", "free text"),
        ("day", ["01/02/2024", "13/02/2024"] * 15, "left out", "dates"),
        ("same", [1] * 30, "left out", "fewer than two"),
        ("void", [""] * 30, "left out", "fewer than two"),
        ("doors", [2, 3, 4, 2, 3, "5more"] * 5, "category", "“5more”"),
        ("gaps", [*X[:27], "", "NA", "#DIV/0!"], "number", "3 missing, first in row 29"),
        ("colour", ["Red", "red.", "ＲＥＤ", "blue", ""] * 6, "category", "“red”, “blue”; 6 empty"),
        ("mass", [f"{x} kg" for x in X], "number", "from 0.25 to 10.25"),
        ("count", ["1,200", 3] * 15, "number", "“1,200” in row 2 is read as 1200"),
    ],
)
def test_each_column_is_handled_and_reported(table_of, name, cells, kind, detail):
    used, account = features(table_of(x=X, **{name: cells}), None)
    assert account["Used as"][1] == kind and detail in account["Detail"][1]
    assert (name in used) == (kind != "left out")


def test_decimal_commas_settle_an_ambiguous_column(table_of):
    table = table_of(x=[str(x).replace(".", ",") for x in X], y=["1.200", 3] * 15)
    used = features(table, None)[0]
    assert list(used["x"]) == X and used["y"][2] == 1200
    used = features(table, None, decimal=".")[0]
    assert list(used["x"]) == X and used["y"][2] == 1.2


@pytest.mark.parametrize("cell", ["about 5", "inf", "1e999", "5,5", "<0.1", "50%", "5 kg"])
def test_a_stray_cell_among_numbers_is_refused_by_column_and_row(table_of, cell):
    with pytest.raises(InputError, match="Column 'x'.*row 31"):
        features(table_of(x=[*X[:29], cell]), None)


def test_the_reader_overrules_the_guesses(table_of):
    table = table_of(x=X, n=range(30), code=[1, 2, 5] * 10, **{"1": X, "a, b": X})
    chosen = {"ignore": [1, "a, b"], "numbers": "N,x", "categories": ["code"]}
    kinds = features(table, None, **chosen)[1]["Used as"]
    assert list(kinds) == ["number", "number", "category", "left out", "left out"]
    with pytest.raises(InputError, match="`ignore`.*'z'"):
        features(table, None, ignore=["z"])


def test_no_feature_or_too_many_values_is_refused(table_of, monkeypatch):
    with pytest.raises(InputError, match="no column to use.*'id': an identifier"):
        features(table_of(id=range(30), label=X), "label")
    monkeypatch.setitem(cells.LIMITS, "values once encoded", 119)
    with pytest.raises(InputError, match="limit of 119 values"):
        features(table_of(x=X, c="abc" * 10), None)


def test_the_encoder_learns_from_its_training_rows_alone(table_of):
    used = features(table_of(x=[1, 3, 1, 3, "", 102], c="ababac"), None)[0]
    encoded = encoder(used).fit(used[:4]).transform(used[4:])
    np.testing.assert_allclose(encoded, [[0, 1, 0], [100, 0, 0]])


def test_the_decimal_mark_follows_the_cells_that_are_not_ambiguous():
    assert decimal_mark(["1,200", "0,125"], ".") == ","
    assert decimal_mark(["1,200", "3.5"], ",") == "."
    assert [decimal_mark(["1,200", "3"], mark) for mark in ".,"] == [".", ","]


@pytest.mark.parametrize("name", ["Patient No", "Order #", "学号"])
@pytest.mark.parametrize("order", ["rising", "falling", "blocks", "shuffled", "copied"])
def test_a_serial_number_with_gaps_is_left_out_whatever_its_name(table_of, name, order):
    rng = np.random.default_rng(0)
    serial, x = 1000 + rng.integers(1, 9, 300).cumsum(), rng.normal(size=300)
    rows = {
        "rising": np.arange(300),
        "falling": np.arange(300)[::-1],
        "blocks": np.roll(np.arange(300), 100),
        "shuffled": rng.permutation(300),
        "copied": np.arange(300).repeat(3),
    }[order]
    table = table_of(**{name: serial[rows]}, x=x[rows])
    assert list(features(table, None)[0]) == ["x"] and "in numbers" in table.notes[0]
    assert name in features(table, None, numbers=[name])[0]


def test_whole_measurements_are_no_serial_numbers(table_of):
    rng = np.random.default_rng(0)
    for rows in (20, 60, 300):
        columns = {f"x{i}": rng.normal(0, 1.5**i, rows).round() for i in range(2, 30)}
        table = table_of(age=np.sort(rng.integers(20, 30, rows)), **columns)
        assert features(table, None)[0].shape[1] == 29


AMOUNTS = np.random.default_rng(0).integers(100_000, 999_999, 60)


@pytest.mark.parametrize(
    "written",
    [
        "₹{:,}".format,
        "{:,} ₽".format,
        "R$ {}".format,
        "￦{:,}".format,
        lambda n: f"{n // 100_000},{n // 1000 % 100:02},{n % 1000:03}",
        lambda n: f"{n // 3600}:{n // 60 % 60:02}:{n % 60:02}",
        lambda n: pd.Timedelta(seconds=n),
    ],
)
def test_any_currency_indian_grouping_and_durations_are_read(table_of, written):
    assert list(features(table_of(x=map(written, AMOUNTS)), None)[0]["x"]) == list(AMOUNTS)


def test_a_workbooks_duration_cells_are_seconds(tmp_path):
    book, seconds = openpyxl.Workbook(), (AMOUNTS // 4).tolist()
    for row in [["took", "label"], *([timedelta(seconds=n), "a"] for n in seconds)]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert list(features(read_table(tmp_path / "a.xlsx"), "label")[0]["took"]) == seconds


@pytest.mark.parametrize("share", [0.3, 0.44, 0.7])
@pytest.mark.parametrize("cell", ["<0.9", "not detected"])
def test_many_censored_cells_are_refused_with_one_of_them(table_of, cell, share):
    rng = np.random.default_rng(0)
    cells = np.where(rng.random(200) < share, cell, rng.uniform(1, 9, 200).round(1).astype(str))
    with pytest.raises(InputError, match=f"Column 'x'.*'{cell}'"):
        features(table_of(x=cells), None)


@pytest.mark.parametrize("form", ["CHF {}", "~{}", "{}/80", "{} ± 5", "Rp{:,}", "{}h 30m"])
def test_near_numbers_are_refused_with_a_cell(table_of, form):
    with pytest.raises(InputError, match=form.format(AMOUNTS[0])):
        features(table_of(x=map(form.format, AMOUNTS)), None)


@pytest.mark.parametrize(
    "form", ["L{}", "P-{}", "#{}", "555-{}", "{} Long Acre Road", "Patient {}"]
)
def test_names_that_hold_digits_are_left_out(table_of, form):
    assert list(features(table_of(x=X * 2, name=map(form.format, AMOUNTS)), None)[0]) == ["x"]
