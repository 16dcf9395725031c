"""The cells of a reader's CSV, TSV or xlsx file, as rows of text, and the limits on size."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from statistics import mode

import clevercsv
from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineSheet, SheetVisibleEnum, load_workbook

LIMITS = {
    "rows": 200_000,
    "cells": 12_000_000,
    "values once encoded": 25_000_000,
    "MB": 200,
    "MB unpacked": 600,
}
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
MARGIN = 30  # rows allowed for a title, the header and a total
# Only UTF and GB18030 are accepted. Their rivals keep other text from passing for Chinese.
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252", "big5", "cp932"]
_MOST_CHAOS = 0.5  # of odd characters; sound tables and papers in GBK can pass the usual 0.2
# A program that writes a formula does not work it out. A spreadsheet marks empty text as "str".
_UNSAVED = re.compile(rb'<c r="(\w+)"(?![^>]*"str")[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>|</c>)')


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
    if not encoding:  # a wide sample finds a table's few words; no threshold drops valid UTF-8
        fits = from_bytes(data, steps=50, chunk_size=4096, threshold=1e9, cp_isolation=_ENCODINGS)
        best = min(fits, key=lambda fit: fit.encoding != "utf_8", default=None)
        sure = best and (best.bom or best.encoding == "gb18030" and best.chaos < _MOST_CHAOS)
        encoding = best.encoding if best and sure else "utf-8"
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
    return re.sub("\r\n?", "\n", text.replace("\0", "")), encoding.upper().replace("_", "-")


def find_separator(path: Path, text: str) -> str:
    # Quoted text is shortened, so that a sample of long documents still spans many rows.
    top = re.sub(r'"[^"]*"', '"x"', text[:1_000_000])
    sample = "".join(io.StringIO(top).readlines(20_000))
    if re.search(r"(?im)^@relation\s", sample):
        raise InputError(f"{path.name} is an ARFF file. Save it as CSV, as Weka can.")
    if (dialect := clevercsv.Sniffer().sniff(sample or "\n", list(",;\t|"))) is None:
        raise InputError(f"The separator of {path.name} is unclear. Give `separator`.")
    lines = [line for line in sample.splitlines()[1:] if line.strip() and line[0] != "#"]
    words, tabs = {len(line.split()) for line in lines}, {line.count("\t") for line in lines}
    aligned = len(words) == 1 and words != {1} and (tabs == {0} or len(tabs) > 1)
    return " " if aligned and dialect.delimiter in ("", "\t") else dialect.delimiter or "\t"


def delimited_rows(path: Path, text: str, separator: str, notes: list[str]) -> Iterator[list[str]]:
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


def sheet_rows(path: Path, sheet: str, notes: list[str]) -> Iterator[list[str]]:
    try:
        with zipfile.ZipFile(path) as archive, load_workbook(path) as book:
            check_limit(path, sum(f.file_size for f in archive.infolist()) / 1e6, "MB unpacked")
            names = book.sheet_names
            if sheet and sheet not in names:
                raise InputError(f"`sheet` must be one of {names}; got {sheet!r}.")
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            wanted = [sheet] if sheet else shown or names
            sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in wanted)
            chosen = max(sheets, key=_holds_table)  # the first that does, or else the first
            unsaved = _UNSAVED.search(b"".join(map(archive.read, archive.namelist())))
    except (zipfile.BadZipFile, CalamineError) as error:
        raise InputError(
            f"{path.name} is not an xlsx workbook, or is damaged or has a password ({error}). "
            "Save it again as xlsx or CSV."
        ) from None
    notes.append(f"Read as a workbook, from “{chosen.name}”. `sheet` may be any of {names}.")
    if unsaved:
        notes.append(f"Formulas with no saved value, as in {unsaved[1].decode()}, count as empty.")
    for row in chosen.iter_rows(preserve_errors=True) if chosen.end else []:
        yield [_text(value) for value in row]


def _holds_table(sheet: CalamineSheet) -> bool:
    """Whether it is more than a cover or a page of notes."""
    return sum(len(row) - row.count("") > 1 for row in sheet.to_python(nrows=MARGIN)) > 3


def _text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(getattr(value, "value", value))  # an error's value is its text, such as #N/A
