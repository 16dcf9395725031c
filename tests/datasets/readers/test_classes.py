import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes

from knnbook.datasets import load
from knnbook.datasets.readers.classes import labels
from knnbook.report import Page, in_book, style

ROWS = pd.DataFrame(
    {"id": range(12), "size": [1.5, None, 3.5] * 4, "hue": ["red", "blue"] * 6, "kind": [*"ab"] * 6}
)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_file_loads_as_a_data_set_with_its_last_column_as_classes(tmp_path, suffix):
    path = tmp_path / f"own.{suffix}"
    (ROWS.to_csv if suffix == "csv" else ROWS.to_excel)(path, index=False)
    X, y = load(str(path))
    assert X[:3].tolist() == [[1.5, 0, 1], [2.5, 1, 0], [3.5, 0, 1]]
    assert list(y) == list(ROWS.kind)


def test_a_column_named_class_comes_first_and_unlabelled_rows_are_left_out(tmp_path):
    ROWS.assign(Class=[*"xy"] * 5 + ["", "x"]).iloc[:, ::-1].to_csv(tmp_path / "a.csv", index=False)
    X, y = load(str(tmp_path / "a.csv"))
    assert (len(X), set(y)) == (11, {"x", "y"})


def test_measurements_are_not_taken_for_classes(tmp_path):
    ROWS[["kind"]].assign(size=np.arange(12) / 4).to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(ValueError, match="'size' is a quantity"):
        load(str(tmp_path / "a.csv"))


def test_a_file_is_measured_afresh_and_kept_from_the_verdicts(tmp_path):
    def rows(name):
        return pd.DataFrame({"rows": [len(load(name)[1])]})

    rows.__module__ = "knnbook.datasets.tables"  # as if it were ours, and so could be cached
    for count in (12, 11):
        ROWS[:count].to_csv(tmp_path / "a.csv", index=False)
        table = Page("none", "fig01").measure(rows, ["iris", str(tmp_path / "a.csv")])
        assert list(table.rows) == [150, count]
    assert list(in_book(table).dataset) == ["iris"]


@pytest.mark.parametrize("form", ["{:.0f}", "{:.1f}", "${:.0f}"])
def test_a_label_that_is_a_quantity_is_refused_unless_named_as_a_category(table_of, form):
    table = table_of(label=map(form.format, load_diabetes().target))
    with pytest.raises(ValueError, match="is a quantity, with 214 values in 442 rows"):
        labels(table, "label")
    assert labels(table, "label", categories=["label"]).nunique() == 214


@pytest.mark.parametrize(
    "codes", [[*range(1, 41)] * 3, [*range(100, 400, 5)] * 8, [0.5, 1, 1.5, 2] * 5]
)
def test_numeric_codes_are_classes(table_of, codes):
    assert labels(table_of(label=codes), "label").nunique() == len(set(codes))


def test_a_files_notes_are_shown_and_files_of_one_name_are_told_apart(tmp_path, monkeypatch):
    files = [tmp_path / name for name in ("2023/data.csv", "2024/data.csv", "2024/other.csv")]
    for file in files:
        file.parent.mkdir(exist_ok=True)
        ROWS.assign(kind=["k0", "K0", "NA"] * 4).to_csv(file, index=False)
    said, names = [], list(map(str, files))
    monkeypatch.setattr("knnbook.report.measurements.notice", said.append)
    Page("none", "fig01").measure(lambda name: pd.DataFrame({"rows": [1]}), names)
    titles = ["2023/data.csv", "2024/data.csv", "other.csv"]
    assert [text.split()[2] for text in said] == list(map(style.title, names)) == titles
    assert "“k0”, “K0” look alike" in said[0] and "“NA” counts as a class" in said[0]
