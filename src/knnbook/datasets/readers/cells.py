"""The cells of a reader's CSV, TSV or xlsx file, as rows of text, and the limits on size."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import mode

import chardet
import clevercsv
from python_calamine import CalamineError, SheetVisibleEnum, load_workbook

LIMITS = {  # a page holds every cell as a Python string, and must fit in a laptop's memory
    "rows": 200_000,
    "cells": 12_000_000,
    "values once encoded": 25_000_000,
    "MB": 200,
    "MB unpacked": 600,
}
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
GLANCE = 1000  # rows that show what a sheet or a column holds
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030"]  # more are confused too often
_ACCENTED = re.compile(r'\w{0,20}[^\0-\x7f][^\0-\x1f,;"]{0,20}')
_FILLED = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+\d+)"[^>]*(?<!/)>(?!</)')
# A program that writes a formula does not work it out. A spreadsheet marks empty text as "str".
_UNSAVED = re.compile(rb'<c r="(\w+)"(?![^>]*"str")[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>|</c>)')

Rows = Iterable[list[str]]


class InputError(ValueError):
    """A fault in a reader's file or parameters. The message says where, and what to do."""


def check_limit(path: Path, amount: float, unit: str) -> None:
    if amount > LIMITS[unit]:
        raise InputError(
            f"{path.name} is past the limit of {LIMITS[unit]:,} {unit}. Take a sample of it, or "
            "call the estimators from Python."
        )


def decode(path: Path, encoding: str, notes: list[str]) -> tuple[str, str]:
    """A file's text, and its encoding: the one given, or else chardet's."""
    data = path.read_bytes()
    if not encoding:  # numbers and repeats would drown the few words that show an encoding
        words = (cell for cell in re.split(rb"[\0-\x1f,;]", data) if not cell.isascii())
        sample = b" ".join(dict.fromkeys(words))
        encoding = chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
    try:
        text = data.decode(encoding).lstrip("\ufeff")
    except LookupError:
        raise InputError(f"`encoding` must name a Python codec; got {encoding!r}.") from None
    except UnicodeDecodeError as error:
        row = len(re.findall("\r\n?|\n", data[: error.start].decode(encoding, "replace"))) + 1
        raise InputError(
            f"Row {row} of {path} is not {encoding} text. Mend it if it is damaged, or give "
            "`encoding`: cp1252 (Western European), gbk, big5, cp932 (Japanese) or another."
        ) from None
    if text.count("\0") > len(text) / 10:  # a few are padding
        raise InputError(f"{path} is not text. Save it as UTF-8 CSV or xlsx, or give `encoding`.")
    name = encoding.upper().replace("_", "-").removesuffix("-SIG")
    if not name.startswith("UTF-8") and (cell := _ACCENTED.search(text)):
        notes.append(f"As {name}, it has “{cell[0]}”. If that is wrong, set encoding.")
    return re.sub("\r\n?", "\n", text.replace("\0", "")), name


def rows_of(path: Path, encoding: str, separator: str, notes: list[str]) -> tuple[Rows, str, str]:
    """The rows of a text file, its encoding and its separator. Either is found if it is empty."""
    text, encoding = decode(path, encoding, notes)
    separator = separator or _find_separator(path, text)
    notes.insert(0, f"Read as {encoding} text, split at {SEPARATORS.get(separator, separator)}.")
    return _delimited_rows(path, text, separator, notes), encoding, separator


def _find_separator(path: Path, text: str) -> str:
    # Sniffing is slow, so it gets a sample. With quoted text shortened, that spans many rows.
    top = re.sub(r'"[^"]*"', '"x"', text[:1_000_000])
    sample = "".join(io.StringIO(top).readlines(20_000))
    if re.search(r"(?im)^@relation\s", sample):
        raise InputError(f"{path.name} is an ARFF file. Save it as CSV, as Weka can.")
    filled = [line for line in sample.splitlines() if line.strip() and line[0] != "#"]
    first, *lines = filled or [""]
    words, tabs = {len(line.split()) for line in lines}, {line.count("\t") for line in lines}
    even_tabs = len(tabs) == 1 and tabs != {0}
    dialect = clevercsv.Sniffer().sniff(sample or "\n", list(",;\t|"))
    if dialect is None and not even_tabs:
        raise InputError(f"The separator of {path.name} is unclear. Give `separator`.")
    found = dialect.delimiter if dialect and dialect.delimiter else "\t"
    aligned = len(words) == 1 and words != {1} and not even_tabs
    decimal_commas = found == "," and "," not in first and words == {len(first.split())}
    return " " if aligned and (found == "\t" or decimal_commas) else found


def _delimited_rows(path: Path, text: str, separator: str, notes: list[str]) -> Rows:
    """Between tabs or bars, a quote is text if it is stray or would join whole rows."""
    lines = io.StringIO(text.replace("\t", " ") if separator == " " else text)
    usual = mode([n for line in text[:100_000].split("\n") if (n := line.count(separator))] or [0])
    csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document
    number = 0
    while (start := lines.tell()) < len(text):
        number += 1
        try:
            cells = next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:
            cells = None
        spanned = text[start : lines.tell()].rstrip("\n").split("\n")
        joins = len(spanned) > 1 and min(spanned[i].count(separator) for i in (0, -1)) >= usual
        if (cells is None or joins) and separator in "\t|":
            lines.seek(start)
            cells = lines.readline().split(separator)
        elif cells is None:
            raise InputError(f"Row {number} of {path.name} has a stray quotation mark.")
        yield cells
    if (count := text.removesuffix("\n").count("\n") + 1) > number:
        notes.append(f"Quoted text spans lines, so that {count:,} lines make {number:,} rows.")


def sheet_rows(path: Path, sheet: str, notes: list[str], rank: Callable[[Rows], tuple]) -> Rows:
    """The rows of ``sheet``, or else of the first visible one whose top has the highest rank."""
    try:
        with zipfile.ZipFile(path) as archive, load_workbook(path) as book:
            check_limit(path, sum(f.file_size for f in archive.infolist()) / 1e6, "MB unpacked")
            for xml in map(archive.read, archive.namelist()):
                _check_sheet(path, xml, notes)
            names = book.sheet_names
            if sheet and sheet not in names:
                raise InputError(f"`sheet` must be one of {names}; got {sheet!r}.")
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            wanted = [sheet] if sheet else shown or names or [""]
            sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in wanted)
            chosen = max(sheets, key=lambda s: rank(map(_texts, s.to_python(nrows=GLANCE))))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, CalamineError) as error:
        raise InputError(
            f"{path.name} is not an xlsx workbook, or is damaged or has a password ({error}). "
            "Save it again as xlsx or CSV."
        ) from None
    notes.insert(0, f"Read as a workbook, from “{chosen.name}”. `sheet` may be any of {names}.")
    return map(_texts, chosen.iter_rows(preserve_errors=True) if chosen.end else [])


def _check_sheet(path: Path, xml: bytes, notes: list[str]) -> None:
    """calamine takes memory for every blank cell up to the farthest filled one."""
    places = _FILLED.findall(xml) or [b"A1"]
    column = max({place.rstrip(b"0123456789") for place in places}, key=lambda c: (len(c), c))
    width = sum(26**i * (letter - ord("@")) for i, letter in enumerate(reversed(column)))
    height = int(re.sub(rb"\D", b"", places[-1]))
    if width * height > (limit := min(LIMITS["cells"], 1_000_000 + 100 * len(places))):
        raise InputError(
            f"A sheet of {path.name} reaches column {column.decode()} and row {height}, past the "
            f"limit of {limit:,} cells. Delete any stray cells there, or take a sample of it."
        )
    if unsaved := _UNSAVED.search(xml):
        notes.append(f"Formulas with no saved value, as in {unsaved[1].decode()}, count as empty.")


def _texts(row: Iterable[object]) -> list[str]:
    """An error's value is its text, such as #N/A."""
    values = (getattr(cell, "value", cell) for cell in row)
    return [repr(v).removesuffix(".0") if isinstance(v, float) else str(v) for v in values]
