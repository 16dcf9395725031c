"""The cells of a reader's CSV, TSV or xlsx file, as rows of text, and the limits on size."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import clevercsv
import openpyxl
from bs4 import UnicodeDammit

LIMITS = {
    "rows": 200_000,
    "cells": 12_000_000,
    "values once encoded": 25_000_000,
    "MB": 200,
    "MB unpacked": 600,
}
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
MARGIN = 30  # rows allowed for a title, the header and a total

Rows = Iterator[tuple[int, list[str]]]  # each with its number in the file


class InputError(ValueError):
    """A fault in a reader's file or parameters. The message says where, and what to do."""


def check_limit(path: Path, amount: float, unit: str) -> None:
    if amount > LIMITS[unit]:
        raise InputError(
            f"{path.name} is past the limit of {LIMITS[unit]:,} {unit}. Take a sample of it, or "
            "call the estimators from Python."
        )


def decode(path: Path, encoding: str) -> tuple[str, str]:
    """A file's text, and the encoding in which it was read."""
    data = path.read_bytes()
    try:
        if encoding or not data:
            text = data.decode(encoding or "utf-8")
            return text.lstrip("\ufeff").replace("\0", ""), encoding or "utf-8"
    except (LookupError, UnicodeError) as error:
        raise InputError(f"`encoding` {encoding!r} does not fit {path.name}: {error}.") from None
    # Statistical detectors misread tables of numbers that hold only a few Chinese words.
    found = UnicodeDammit(data, user_encodings=["utf-8", "gb18030", "cp1252"])
    text = found.unicode_markup or ""
    if found.contains_replacement_characters or text.count("\0") > len(text) / 10:
        raise InputError(
            f"{path.name} is not text in a known encoding. Save it as UTF-8 CSV or as xlsx, or "
            "give `encoding`."
        )
    return text.replace("\0", ""), str(found.original_encoding)


def delimited_rows(path: Path, encoding: str, separator: str, notes: list[str]) -> Rows:
    text, encoding = decode(path, encoding)
    # Quoted text is shortened, so that a sample of long documents still spans many rows.
    top = re.sub(r'"[^"]*("|$)', '"x"', text[:1_000_000])
    sample = "".join(io.StringIO(top, newline=None).readlines(20_000))
    separator = separator.replace("\\t", "\t")
    if len(separator) > 1:
        raise InputError(f"`separator` must be one character, or \\t; got {separator!r}.")
    dialect = clevercsv.Sniffer().sniff(sample or "\n", list(separator or SEPARATORS))
    if dialect is None and not separator:
        raise InputError(f"The separator of {path.name} is unclear. Give `separator`.")
    separator = separator or (dialect and dialect.delimiter) or "\t"
    notes.append(
        f"It was read as {encoding.upper()} text, split at {SEPARATORS.get(separator, separator)}."
    )
    if not encoding.lower().startswith("utf"):
        notes.append("If any letters look wrong on this page, give `encoding`.")
    bare_quotes = dialect is not None and '"' in sample and not dialect.quotechar
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(
        io.StringIO(text, newline=None),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if bare_quotes and separator == "\t" else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield number, cells
    except csv.Error as error:
        raise InputError(
            f"Row {number + 1} of {path.name} has a stray quotation mark ({error})."
        ) from None


def sheet_rows(path: Path, sheet: str, notes: list[str]) -> Rows:
    """The rows of one sheet. A formula gives its saved value or, if it has none, its own text."""
    try:
        with zipfile.ZipFile(path) as archive:
            check_limit(path, sum(f.file_size for f in archive.infolist()) / 1e6, "MB unpacked")
        book = openpyxl.load_workbook(path, read_only=True)
    except (zipfile.BadZipFile, KeyError, OSError) as error:
        raise InputError(
            f"{path.name} is not an xlsx workbook, or is damaged or has a password ({error})."
        ) from None
    with closing(book):
        names = [each.title for each in book.worksheets]
        if sheet and sheet not in names:
            raise InputError(f"`sheet` must be one of {names}; got {sheet!r}.")
        visible = [each for each in book.worksheets if each.sheet_state == "visible"]
        chosen = book[sheet] if sheet else next(filter(_holds_table, visible), book.worksheets[0])
        others = f" Its sheets are {', '.join(names)}; `sheet` picks another." * (len(names) > 1)
        notes.append(f"It was read as a workbook, from the sheet “{chosen.title}”.{others}")
        if (chosen.max_row or 0) < 1_000_000:  # more comes of formatting whole columns
            check_limit(path, (chosen.max_row or 0) - MARGIN, "rows")
        chosen.reset_dimensions()  # some programs understate them
        saved = _saved_values(path, chosen.title)
        for number, row in enumerate(chosen.values, 1):
            if any(_is_formula(value) for value in row):
                cells = next(cells for n, cells in saved if n == number)
                row = [
                    value if cell.value is None and cell.data_type == "n" else cell.value
                    for value, cell in zip(row, cells, strict=True)
                ]
            yield number, [_text(value) for value in row]


def _holds_table(sheet: Any) -> bool:
    """Whether it is more than a cover or a page of notes."""
    rows = sheet.iter_rows(max_row=MARGIN, max_col=100, values_only=True)
    return sum(len(row) - row.count(None) > 1 for row in rows) > 3


def _is_formula(value: object) -> bool:
    return value.startswith("=") if isinstance(value, str) else hasattr(value, "ref")


def _saved_values(path: Path, sheet: str) -> Iterator[tuple[int, Any]]:
    with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
        book[sheet].reset_dimensions()
        yield from enumerate(book[sheet].rows, 1)


def _text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value)
