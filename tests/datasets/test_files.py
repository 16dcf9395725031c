import re
import zipfile

import openpyxl
import pytest

from knnbook.datasets import grids
from knnbook.datasets.files import read_folder, read_table
from knnbook.datasets.grids import InputError

HEADER = ["length", "width", "label"]
ROWS = [[f"{i}.5", f"{i * 7 % 5}.25", "猫狗"[i % 2]] for i in range(40)]


def text(separator=",", rows=(HEADER, *ROWS)):
    return "".join(separator.join(row) + "\n" for row in rows)


def read(tmp_path, content, name="a.csv", **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(tmp_path / name, **options)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


CLEAN = text()
SAVED = {
    "utf8.csv": (CLEAN, "UTF-8 text, split at commas"),
    "bom.CSV": (CLEAN.encode("utf-8-sig"), "UTF-8"),
    "excel.txt": (
        text("\t").replace("\n", "\r\n").encode("utf-16"),
        "UTF-16LE text, split at tabs",
    ),
    "gbk.csv": (CLEAN.encode("gbk"), "GB18030"),
    "tabs.tsv": (text("\t"), "tabs"),
    "semicolons.csv": (text(";"), "semicolons"),
    "crlf.csv": (CLEAN.replace("\n", "\r\n"), "header is row 1"),
    "cr.csv": (CLEAN.replace("\n", "\r"), "header is row 1"),
    "nul.csv": (CLEAN.replace("猫", "猫\0", 1), "commas"),
    "spaces.csv": (text(", "), "commas"),
    "blank.csv": ("\n" + CLEAN.replace("\n", "\n\n,,\n  \n", 5), "header is row 2"),
    "trailing.csv": (CLEAN.replace("\n", ",\n"), "commas"),
    "title.csv": ("Pets, 2024\n\n" + text(";"), "skipped: 1"),
    "commas.csv": ("Cats, dogs, mice, and so on\n" + CLEAN, "skipped: 1"),
    "padded.csv": ("Pets,,\nExported,today,\n" + CLEAN, "skipped: 2"),
    "units.csv": (CLEAN.replace("\n", "\ncm,cm,\n", 1), "Row 2 holds units"),
    "total.csv": (CLEAN + "800,90,Total\n", "Row 42 holds totals"),
    "joined.csv": (text(rows=[HEADER, *ROWS[:9], HEADER, *ROWS[9:]]), "Row 11 repeats the header"),
}


@pytest.mark.parametrize("label", ["label", "absent"])
@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_clean_table_and_is_reported(tmp_path, name, label):
    content, said = SAVED[name]
    table = read(tmp_path, content, name, label=label)
    assert [list(table.cells), *table.cells.to_numpy().tolist()] == [HEADER, *ROWS]
    assert said in " ".join(table.notes)


def test_a_workbook_with_a_cover_a_title_and_a_margin(tmp_path):
    rows = [[None, float(a), float(b), c] for a, b, c in ROWS]
    path = workbook(
        tmp_path / "a.xlsx", Cover=[["Notes"]], Pets=[["Pets"], [], [None, *HEADER], *rows]
    )
    table = read_table(path)
    assert [list(table.cells), *table.cells.to_numpy().tolist()] == [HEADER, *ROWS]
    assert table.cells.index[0] == 4 and "“Pets”" in table.notes[0]
    with pytest.raises(InputError, match="`sheet`.*'Cover', 'Pets'.*'Dogs'"):
        read_table(path, sheet="Dogs")


def test_a_formula_gives_its_saved_value_or_else_its_text(tmp_path):
    source = workbook(tmp_path / "a.xlsx", S=[["x", "label"], [1, "=1+1"], [2, "007"], ["=2+3", 7]])
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"2\+3</f>.*?</c>", b"2+3</f><v>5</v></c>", old.read(name)))
    cells = read_table(tmp_path / "b.xlsx").cells
    assert cells.to_numpy().tolist() == [["1", "=1+1"], ["2", "007"], ["5", "7"]]


@pytest.mark.parametrize("written", [" Label ", "LABEL", "ｌａｂｅｌ", "类别", "class"])
def test_the_label_is_found_under_other_spellings(tmp_path, written):
    assert read(tmp_path, CLEAN.replace("label", written)).find("label") == written.strip()


def test_an_unknown_column_is_refused_with_the_known_ones(tmp_path):
    with pytest.raises(InputError, match="`label`.*'kind'.*'length', 'width', 'label'"):
        read(tmp_path, CLEAN).column("kind", "label")


def test_a_first_row_of_data_is_not_lost_as_a_header(tmp_path):
    table = read(tmp_path, text(rows=ROWS))
    assert table.cells.to_numpy().tolist() == ROWS and "no header" in table.notes[-1]
    for names in (["0", "1", "2"], ["2020", "2021", "2022"]):
        rows = [names, *([*row[:2], "1"] for row in ROWS)]
        assert list(read(tmp_path, text(rows=rows)).cells) == names


def test_unnamed_and_repeated_columns_are_all_kept(tmp_path):
    table = read(tmp_path, ",x,x\n0,1.5,2\n1,3.5,4\n")
    assert list(table.cells) == ["column 1", "x", "x (3)"]


@pytest.mark.parametrize("separator", ",;\t")
def test_quoted_text_keeps_its_separators_and_line_breaks(tmp_path, separator):
    body = 'One; two, "three"\n' * 3000
    quoted = '"' + body.replace('"', '""') + '"'
    table = read(tmp_path, text(separator, [["label", "body"], ["a", quoted], ["b", quoted]]))
    assert list(table.cells["body"]) == [body.strip()] * 2


def test_a_given_encoding_is_obeyed(tmp_path):
    assert (
        read(tmp_path, CLEAN.encode("big5", "replace"), encoding="big5").cells["label"][3] == "狗"
    )
    with pytest.raises(InputError, match="`encoding` 'ascii'"):
        read(tmp_path, CLEAN, encoding="ascii")


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (CLEAN + "1,5,2,猫\n", "a.csv", "Row 42 .* 4 cells"),
        (CLEAN + "1\n", "a.csv", "Row 42 .* 1 cells"),
        (CLEAN.replace("\n3.5", '\n"3.5'), "a.csv", "Row 5 .* quotation"),
        ("", "a.csv", "no rows"),
        ("a,b\n", "a.csv", "no rows"),
        (bytes(1000), "a.csv", "not text"),
        (CLEAN, "a.xlsx", "not an xlsx workbook"),
        (CLEAN, "a.xls", "save a.xls as one"),
    ],
    ids=["long", "short", "quote", "empty", "header", "binary", "misnamed", "xls"],
)
def test_a_broken_file_is_refused_with_the_cause(tmp_path, content, name, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, name)


def test_a_huge_file_is_refused_before_it_is_decoded(tmp_path, monkeypatch):
    monkeypatch.delattr(grids, "decode")
    with open(tmp_path / "a.csv", "wb") as file:
        file.truncate(200_000_001)
    with pytest.raises(InputError, match="limit of 200 MB"):
        read_table(tmp_path / "a.csv")


@pytest.mark.parametrize(("unit", "amount"), [("rows", 40), ("cells", 123)])
def test_a_limit_admits_its_own_size_and_no_more(tmp_path, monkeypatch, unit, amount):
    path = workbook(tmp_path / "a.xlsx", S=[HEADER, *ROWS])
    for attempt in (lambda: read(tmp_path, CLEAN), lambda: read_table(path)):
        monkeypatch.setitem(grids.LIMITS, unit, amount)
        assert len(attempt().cells) == 40
        monkeypatch.setitem(grids.LIMITS, unit, amount - 1)
        with pytest.raises(InputError, match=f"limit of {amount - 1} {unit}"):
            attempt()


def test_a_folder_for_each_class(tmp_path):
    files = {
        "体育/1.txt": "足球比赛\n摘要：主队获胜。\n关键词：足球\n比赛很精彩。".encode("gbk"),
        "007/old/2.TXT": "Bread\r\n\r\nBake it well.".encode("utf-16"),
        "007/._2.txt": b"\0\0",
        "007/photo.png": b"\0\0",
        "new.txt": b"",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    table = read_folder(tmp_path)
    assert table.cells.to_numpy().tolist() == [
        ["007/old/2.TXT", "007", "Bread", "", "", "Bake it well."],
        ["new.txt", "", "", "", "", ""],
        ["体育/1.txt", "体育", "足球比赛", "主队获胜。", "足球", "比赛很精彩。"],
    ]
    assert "skipped: 1" in table.notes[-1]
