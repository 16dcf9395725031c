import random
import re
import zipfile

import openpyxl
import openpyxl.styles
import pytest

from knnbook.datasets.readers import cells
from knnbook.datasets.readers.cells import InputError
from knnbook.datasets.readers.table import read_folder, read_table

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
        "UTF-16 text, split at tabs",
    ),
    "gb18030.csv": (CLEAN.encode("gb18030").join(["\ufeff".encode("gb18030"), b""]), "GB18030"),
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


def test_a_formula_gives_its_saved_value_or_else_is_reported(tmp_path):
    source = workbook(tmp_path / "a.xlsx", S=[["x", "label"], [1, "=1+1"], [2, "007"], ["=2+3", 7]])
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"2\+3</f>.*?</c>", b"2+3</f><v>5</v></c>", old.read(name)))
    table = read_table(tmp_path / "b.xlsx")
    assert table.cells.to_numpy().tolist() == [["1", ""], ["2", "007"], ["5", "7"]]
    assert "no saved value, as in B2" in table.notes[1]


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
    with pytest.raises(InputError, match="Row 2 .* not ascii .*`encoding`"):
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
        (CLEAN, "a.xls", "CSV, TSV or xlsx file; got"),
    ],
    ids=["long", "short", "quote", "empty", "header", "binary", "misnamed", "xls"],
)
def test_a_broken_file_is_refused_with_the_cause(tmp_path, content, name, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, name)


def test_a_huge_file_is_refused_before_it_is_decoded(tmp_path, monkeypatch):
    monkeypatch.delattr(cells, "decode")
    with open(tmp_path / "a.csv", "wb") as file:
        file.truncate(200_000_001)
    with pytest.raises(InputError, match="limit of 200 MB"):
        read_table(tmp_path / "a.csv")


@pytest.mark.parametrize(("unit", "amount"), [("rows", 40), ("cells", 123)])
def test_a_limit_admits_its_own_size_and_no_more(tmp_path, monkeypatch, unit, amount):
    path = workbook(tmp_path / "a.xlsx", S=[HEADER, *ROWS])
    for attempt in (lambda: read(tmp_path, CLEAN), lambda: read_table(path)):
        monkeypatch.setitem(cells.LIMITS, unit, amount)
        assert len(attempt().cells) == 40
        monkeypatch.setitem(cells.LIMITS, unit, amount - 1)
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
    assert "skipped: 2" in table.notes[-1]


def body(table):
    return table.cells.to_numpy().tolist()


def labelled(words, count):
    rng = random.Random(0)
    rows = [[f"{rng.random():.3f}", rng.choice(words.split())] for _ in range(count)]
    return [["x", "label"], *rows]


@pytest.mark.parametrize("count", [12, 300, 20_000])
@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1250", "haitański inny"),
        ("cp1254", "değil İngilizce çalışma"),
        ("mac_roman", "Szekszárd Attikí"),
        ("euc_kr", "서울 부산 스포츠"),
        ("cp1250", "Łódź Kraków"),
        ("cp1251", "кошка собака"),
        ("big5", "體育 經濟 台北"),
        ("shift_jis", "東京 大阪 スポーツ"),
    ],
)
def test_another_encoding_is_refused_or_shown_until_it_is_named(tmp_path, encoding, words, count):
    rows = labelled(words, count)
    content = text(rows=rows).encode(encoding)
    try:
        said = " ".join(read(tmp_path, content).notes)
    except InputError as error:
        said = str(error)
    assert "give `encoding`" in said or "set encoding" in said
    assert body(read(tmp_path, content, encoding=encoding)) == rows[1:]


@pytest.mark.parametrize("count", [12, 300, 20_000])
@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "München Köln Nürnberg"),
        ("cp1252", "légume fruit"),
        ("cp1252", "Zürich Genève"),
        ("cp1252", "año mes"),
        ("cp1252", "Größe klein"),
        ("cp1252", "sì no"),
        ("cp1252", "Crème Pâté Bœuf 5€"),
        ("gbk", "男 女"),
        ("gbk", "合格 不合格"),
        ("utf-8", "✓ ✗"),
        ("gbk", "体育 经济"),
        ("utf-16", "体育 Köln"),
        ("utf-8", "😀😡 ★★★ ½ Köln кошка ╔═╗"),
    ],
)
def test_unicode_gbk_and_windows_1252_need_no_naming(tmp_path, encoding, words, count):
    rows = labelled(words, count)
    table = read(tmp_path, text(rows=rows).encode(encoding))
    assert body(table) == rows[1:]
    first = next(label for _, label in rows if not label.isascii())
    note = f"As {table.encoding}, it has “{first}”. If that is wrong, set encoding."
    assert (note in table.notes) == (encoding != "utf-8")


def test_accents_that_come_late_in_a_long_file(tmp_path):
    rows = labelled("plain", 30_000) + labelled("Zürich Genève", 5)[1:]
    assert body(read(tmp_path, text(rows=rows).encode("cp1252"))) == rows[1:]


@pytest.mark.parametrize("count", [12, 20_000])
@pytest.mark.parametrize("words", ["体育 经济", "München Köln"])
def test_a_lost_byte_is_refused_by_its_row_once_the_encoding_is_named(tmp_path, words, count):
    lines = text(rows=labelled(words, count)).encode().splitlines(keepends=True)
    lines[count - 1] = re.sub(rb"[\x80-\xbf]", b"", lines[count - 1], count=1)
    with pytest.raises(InputError, match=f"Row {count} .* not utf-8"):
        read(tmp_path, b"".join(lines), encoding="utf-8")


@pytest.mark.parametrize("seed", range(40))
def test_quotation_marks_in_a_tsv_cost_no_row(tmp_path, seed):
    rng = random.Random(seed)
    texts = ['"Big screen', 'it is 27"', '"Fine" he said', 'a "so-so" film', "good, cheap", "bad"]
    rows = [[rng.choice("ab"), rng.choice(texts)] for _ in range(30)]
    rows = [row[:: 1 if seed % 2 else -1] for row in [["label", "text"], *rows]]
    assert body(read(tmp_path, text("\t", rows))) == rows[1:]


def test_lines_that_a_csv_joins_are_counted(tmp_path):
    table = read(tmp_path, 'label,text\na,"Big\nb,dim\na,27"\nb,good\n')
    assert "5 lines make 3 rows" in table.notes[1]


HEADLESS = {
    "texts": [["体育经济"[i % 2 * 2 :][:2], f"第{i}篇文章"] for i in range(20)],
    "unlabelled first": [["ab"[i % 2] if i else "", f"text {i}"] for i in range(20)],
    "categories": [[["red", "blue"][i % 2], ["big", "small", "tiny"][i % 3]] for i in range(20)],
    "answers": [[str((i + j) % 5 + 1) for j in range(4)] for i in range(20)],
    "gaps first": [["1.5", "", ""], *ROWS],
    "counter": [[str(i), f"{i * 7 % 5}.5"] for i in range(20)],
}


@pytest.mark.parametrize("name", HEADLESS)
def test_a_table_with_no_header_keeps_every_row(tmp_path, name):
    table = read(tmp_path, text("\t", HEADLESS[name]))
    assert body(table) == HEADLESS[name] and table.cells.columns[0] == "column 1"
    assert "set header to" in table.notes[-1]


@pytest.mark.parametrize(
    "names", ["4000 3996 3992", "400.5 402.1 404.9", "1 2 3", "2015 2020 2024"]
)
def test_numbers_can_be_names(tmp_path, names):
    header = ["sample", *names.split()]
    rows = [[f"s{i}", row[0], row[1], "0.5"] for i, row in enumerate(ROWS)]
    table = read(tmp_path, text(rows=[header, *rows]))
    assert list(table.cells) == header and body(table) == rows


def test_a_given_header_is_obeyed(tmp_path):
    assert body(read(tmp_path, CLEAN, header=0)) == [HEADER, *ROWS]
    table = read(tmp_path, CLEAN, header=2)
    assert list(table.cells) == ROWS[0] and body(table) == ROWS[1:]
    with pytest.raises(InputError, match="`header`.*got 99"):
        read(tmp_path, CLEAN, header=99)


@pytest.mark.parametrize("gaps", [[" "], ["  ", "     "], ["\t", "\t\t"], [" ", "\t", " \t "]])
def test_columns_parted_by_runs_of_blanks(tmp_path, gaps):
    rng = random.Random(0)
    lines = [a + rng.choice(gaps) + b + rng.choice(gaps) + c for a, b, c in [HEADER, *ROWS]]
    table = read(tmp_path, "\n".join(lines))
    assert list(table.cells) == HEADER and body(table) == ROWS


@pytest.mark.parametrize("separator", [" ", "\t", ","])
def test_r_gives_its_row_names_no_heading(tmp_path, separator):
    rows = [[f'"{i}"', a, b, f'"{c} 1"'] for i, (a, b, c) in enumerate(ROWS)]
    table = read(tmp_path, text(separator, [[f'"{name}"' for name in HEADER], *rows]))
    assert list(table.cells) == ["index", *HEADER] and len(table.cells) == 40


def test_arff_is_named(tmp_path):
    with pytest.raises(InputError, match="ARFF"):
        read(tmp_path, "% Pets\n@RELATION pets\n@attribute x real\n@data\n" + text(rows=ROWS))


STRICT = {
    b"schemas.openxmlformats.org/spreadsheetml/2006": b"purl.oclc.org/ooxml/spreadsheetml",
    b"schemas.openxmlformats.org/officeDocument/2006": b"purl.oclc.org/ooxml/officeDocument",
}


@pytest.mark.parametrize(
    "changes", [{b">cat<": b">cat_x000D_<"}, {b"<fill>": b"<fill/><fill>"}, STRICT]
)
def test_workbooks_as_other_programs_write_them(tmp_path, changes):
    rows = [[str(i), "cat"] for i in range(5)]
    source = workbook(tmp_path / "a.xlsx", S=[["x", "label"], *rows])
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
        assert all(any(key in old.read(name) for name in old.namelist()) for key in changes)
        for name in old.namelist():
            part = old.read(name)
            for before, after in changes.items():
                part = part.replace(before, after)
            new.writestr(name, part)
    assert body(read_table(tmp_path / "b.xlsx")) == rows


def test_linked_folders_are_read_and_cycles_are_not(tmp_path):
    for name in ("texts/a", "elsewhere"):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "1.txt").write_text("Words")
    (tmp_path / "texts/b").symlink_to("../elsewhere")
    (tmp_path / "elsewhere/back").symlink_to("../texts")
    (tmp_path / "texts/a/up").symlink_to(tmp_path)
    assert list(read_folder(tmp_path / "texts").cells["file"]) == ["a/1.txt", "b/1.txt"]
    (tmp_path / "texts/c").symlink_to("gone")
    with pytest.raises(InputError, match="c is a link that leads nowhere"):
        read_folder(tmp_path / "texts")


def test_commas_in_every_row_need_not_be_the_separator(tmp_path):
    rows = [[f"a film, number {i} of many", "ab"[i % 2]] for i in range(30)]
    assert body(read(tmp_path, text("\t", rows))) == rows
    rows = [[f"{i},5", f"-{i % 7},25", "ab"[i % 2]] for i in range(30)]
    assert body(read(tmp_path, text(" ", [HEADER, *rows]))) == rows


def test_one_stray_word_does_not_make_a_header(tmp_path):
    rows = [[row[0], "7.5", row[1], "9"] for row in ROWS]
    rows[0][0] = "about 5"
    assert body(read(tmp_path, text(rows=rows))) == rows


@pytest.mark.parametrize(
    "words", ["竣工。（完）\n\n", "当场作画。（完）\r\n\r\n", "～Octo.1997\r\n"]
)
def test_short_utf8_never_passes_for_gbk(tmp_path, words):
    (tmp_path / "a.txt").write_bytes(words.encode())
    assert cells.decode(tmp_path / "a.txt", "", []) == (words.replace("\r", ""), "UTF-8")


SPANISH = ["El niño está aquí", "Mañana lloverá", "¿Qué año es?", "Más información", "Señor León"]
FRENCH = ["Très élevé", "À côté du marché", "Une pêche mûre", "Le cœur léger", "L’été dernier"]


def folder_of(path, **classes):
    for label, (texts, encoding) in classes.items():
        (path / label).mkdir()
        for i, words in enumerate(texts):
            (path / label / f"{i}.txt").write_bytes(words.encode(encoding))
    return path


def test_each_file_of_a_folder_has_its_own_encoding(tmp_path):
    chinese = ["狗", "足球比赛", "股票市场"]
    folder_of(tmp_path, a=(SPANISH, "cp1252"), b=(FRENCH, "cp1252"), c=(chinese, "gbk"))
    table = read_folder(tmp_path)
    assert list(table.cells["body"]) == SPANISH + FRENCH + chinese
    assert [note[:10] for note in table.notes[1:]] == ["As WINDOWS", "As GB18030"]


ANSWERS = [
    [f"R_{i}", str(20 + i * 7 % 30), ["yes", "no"][i % 3 > 0], "ab"[i % 2]] for i in range(40)
]
NAMES = ["Respondent", "Age", "Smokes", "label"]
QUESTIONS = ["Response ID", "How old are you?", "Do you smoke?", "Which did you choose?"]
SURVEYS = {
    "questions": [QUESTIONS],
    "questions and codes": [QUESTIONS, [f"{{ImportId:QID{i}}}" for i in range(4)]],
    "kinds of answer": [["", "Open-Ended Response", "Response", "Response"]],
}


@pytest.mark.parametrize("columns", [(0, 1, 2, 3), (0, 2, 3), (1, 3)])
@pytest.mark.parametrize("name", SURVEYS)
def test_rows_of_questions_under_the_names_are_skipped_and_reported(tmp_path, name, columns):
    header, *rows = ([row[i] for i in columns] for row in [NAMES, *SURVEYS[name], *ANSWERS])
    table = read(tmp_path, text(rows=[header, *rows]))
    assert list(table.cells) == header and body(table) == rows[-40:]
    assert sum("questions" in note for note in table.notes) == len(SURVEYS[name])


def test_the_row_that_names_the_label_is_the_header_though_it_has_gaps(tmp_path):
    rows = [["Id", "Rate these", "", "", "", "", "label"], ["", *"vwxyz", "Response"]]
    rows += [[str(i), *(str(i * j % 5) for j in range(1, 6)), "ab"[i % 2]] for i in range(40)]
    table = read(tmp_path, text(rows=[["Class", "5B"], *rows]))
    assert table.find("label") and body(table) == rows[2:]


def test_skip_overrules_the_guess(tmp_path):
    content = text(rows=[NAMES, QUESTIONS, *ANSWERS])
    assert body(read(tmp_path, content, skip=0)) == [QUESTIONS, *ANSWERS]
    assert body(read(tmp_path, content, skip=3)) == ANSWERS[2:]


def test_a_first_row_with_one_odd_cell_is_data(tmp_path):
    for first in (["about 5", "1.25", "猫"], ["0.5", "1.25", "鸟"], ["NA", "", "猫"]):
        assert body(read(tmp_path, text(rows=[HEADER, first, *ROWS]))) == [first, *ROWS]


NOTES = [["Source", "A shelter"], ["length", "In cm"], ["label", "The animal"], ["Year", 2024]] + [
    ["width", "In cm too"]
]


@pytest.mark.parametrize("label", ["label", "absent"])
def test_a_sheet_of_notes_is_passed_over(tmp_path, label):
    path = workbook(tmp_path / "a.xlsx", Notes=NOTES, Pets=[HEADER, *ROWS])
    assert body(read_table(path, label=label)) == ROWS


def test_the_sheet_that_names_the_label_is_read_or_else_the_sheets_are_listed(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Sizes=[["a", "b", "c"], *ROWS], Pets=[HEADER, *ROWS])
    assert list(read_table(path).cells) == HEADER
    with pytest.raises(InputError, match="'Sizes', 'Pets'"):
        read_table(path, label="kind").column("kind", "label")
    with pytest.raises(InputError, match="no rows.*'Empty', 'Cover'"):
        read_table(workbook(tmp_path / "b.xlsx", Empty=[], Cover=[["Pets"]]))


def test_a_workbook_with_any_byte_damaged_is_read_or_refused(tmp_path):
    whole, rng = workbook(tmp_path / "a.xlsx", S=[HEADER, *ROWS]).read_bytes(), random.Random(0)
    refused = 0
    for place in rng.sample(range(len(whole)), 200):
        damaged = whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :]
        try:
            assert body(read(tmp_path, damaged, "b.xlsx")) == ROWS
        except InputError as error:
            refused += "damaged" in str(error)
    assert refused > 100


@pytest.mark.parametrize(("column", "row"), [("Z", 1048576), ("XFD", 1048576), ("XFD", 500)])
def test_a_stray_cell_far_from_the_table_is_refused_before_the_sheet_is_loaded(
    tmp_path, column, row
):
    book = openpyxl.load_workbook(workbook(tmp_path / "a.xlsx", S=[HEADER, *ROWS]))
    book["S"][f"{column}{row}"].font = openpyxl.styles.Font(bold=True)
    book.save(tmp_path / "a.xlsx")
    assert body(read_table(tmp_path / "a.xlsx")) == ROWS
    book["S"][f"{column}{row}"] = " "
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=f"column {column} and row {row}"):
        read_table(tmp_path / "a.xlsx")
