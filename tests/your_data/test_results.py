import csv
import io

import pandas as pd
import pytest

from knnbook.your_data.inputs import open_table
from knnbook.your_data.results import inert, write


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "＝1", "-ve"])
def test_a_formula_is_made_text_in_cells_and_names(text):
    safe = inert(pd.DataFrame({text: [text]}))
    assert safe.to_dict("list") == {"'" + text: ["'" + text]}


@pytest.mark.parametrize(
    "text", ["-1", "+1", "+", "-", "+/-", "007", "-1,5", "-2e-3", "A+", "NA", ""]
)
def test_an_ordinary_label_is_left_alone(text):
    assert inert(pd.DataFrame({"label": [text]}))["label"][0] == text


def save(tmp_path, content, encoding="utf-8", output="out.csv"):
    (tmp_path / "in.csv").write_bytes(content.encode(encoding))
    table = open_table(tmp_path / "in.csv", "", output=tmp_path / output)
    write(table, pd.DataFrame({"share": 0.75}, table.cells.index), tmp_path / output)
    return (tmp_path / output).read_bytes()


@pytest.mark.parametrize(
    ("row", "encoding", "expected", "saved_as"),
    [
        ("1.5,经济", "gb18030", "1.5,经济,0.75", "utf-8-sig"),
        ("1,5;猫", "utf-8", "1,5;猫;0,75", "utf-8-sig"),
        ("1.5;猫", "utf-8", "1.5;猫;0.75", "utf-8-sig"),
        ("1;猫", "utf-8", "1;猫;0,75", "utf-8-sig"),
        ("1,5\t猫", "utf-16", "1,5\t猫\t0,75", "utf-16"),
    ],
)
def test_the_output_opens_as_the_input_did(tmp_path, row, encoding, expected, saved_as):
    separator = row.rstrip("猫经济")[-1]
    saved = save(tmp_path, f"x{separator}label\n" + f"{row}\n" * 20, encoding)
    header = separator.join(["x", "label", "share"])
    assert saved == (f"{header}\n" + f"{expected}\n" * 20).encode(saved_as)


@pytest.mark.parametrize("written_with", ",;\t")
@pytest.mark.parametrize("opened_with", ",;\t")
def test_no_separator_uncovers_a_formula(tmp_path, written_with, opened_with):
    texts = ["see;=1+1;", "a,=1+1", "a\t@SUM(1)", "a\n=1+1", 'a;"=1+1"', "a; +A1", "a,-A1", "="]
    content = pd.DataFrame({"x;=1": texts, "label": "a"}).to_csv(sep=written_with, index=False)
    saved = save(tmp_path, content).decode("utf-8-sig")
    cells = [cell for row in csv.reader(io.StringIO(saved), delimiter=opened_with) for cell in row]
    assert saved.count("0.75") + saved.count("0,75") == len(texts)
    assert not [cell for cell in cells if cell.lstrip(' "').startswith(tuple("=+-@"))]


def test_a_private_or_linked_output_stays_so(tmp_path):
    (tmp_path / "real.csv").touch(mode=0o600)
    (tmp_path / "out.csv").symlink_to("real.csv")
    assert b"share" in save(tmp_path, "x,label\n1,a\n2,b\n")
    assert (tmp_path / "out.csv").is_symlink()
    assert (tmp_path / "real.csv").stat().st_mode & 0o777 == 0o600


def test_a_new_output_is_as_private_as_its_input(tmp_path):
    (tmp_path / "in.csv").touch(mode=0o600)
    save(tmp_path, "x,label\n1,a\n2,b\n")
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/1.txt").touch(mode=0o600)
    table = open_table(tmp_path / "texts", "", folders=True)
    write(table, pd.DataFrame(index=table.cells.index), tmp_path / "texts.csv")
    for name in ("out.csv", "texts.csv"):
        assert (tmp_path / name).stat().st_mode & 0o777 == 0o600
