"""The cells of a reader's CSV, TSV or xlsx file, as rows of text, and the limits on size."""

import csv
import io
import re
import zipfile
import zlib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator
from math import inf
from pathlib import Path
from statistics import mode

import chardet
import clevercsv
from python_calamine import CalamineError, CalamineSheet, SheetVisibleEnum, load_workbook

LIMITS = {  # a page holds every cell as a Python string, and must fit in a laptop's memory
    "rows": 200_000,
    "cells": 12_000_000,
    "values once encoded": 25_000_000,
    "MB": 200,
    "MB unpacked": 600,
}
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
MARGIN = 30  # rows allowed for a title, the header and a total
_ACCEPTED = {"cp1252": 0.1, "gb18030": 1}  # each with the most that chance gives it of _like_utf8
# chardet is offered these too, so that text in them does not pass for an accepted encoding.
_RIVALS = ["big5", "cp932", "cp949", "euc_jp", "cp850", "cp874", "koi8_r", "mac_roman"]
_OFFERED = [*_ACCEPTED, *_RIVALS, *(f"cp{page}" for page in range(1250, 1258))]
# Under five cells cannot show their language (Polish ń is the byte of Spanish ñ), so they may
# hold only the characters on which Windows's code pages for Western and Central Europe agree.
_FEW_CELLS, _AGREED = 5, re.compile("(?i)[\0-\x7fäöüßáéíóúçô€°µ]*")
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


def _like_utf8(data: bytes) -> float:
    """The bytes that continue a UTF-8 character, for each byte that is not UTF-8."""
    valid = data.decode("utf-8", "ignore")
    broken = len(data) - len(valid.encode())
    return (len(valid.encode()) - len(valid)) / broken if broken else inf


def _unicode(data: bytes) -> str:
    """The encoding of Unicode text, even if it is damaged, or "" for other bytes."""
    if data.startswith((BOM_UTF16_BE, BOM_UTF16_LE)):
        return "utf-16"
    return "utf-8" if _like_utf8(data) >= 1 else ""


def guess_encoding(files: Iterable[Path]) -> str:
    """The accepted encoding that reads the files as their likeliest one does, or else UTF-8."""
    data = b"\n".join(data for data in map(Path.read_bytes, files) if not _unicode(data))
    cells = {cell for cell in re.split(rb'[\r\n\t,;"]', data) if not cell.isascii()}
    sample = b" ".join(sorted(cells, key=zlib.crc32))  # shuffled, as chardet reads only the start
    likeliest = chardet.detect(sample or b" ", include_encodings=_OFFERED)["encoding"]
    text = sample.decode(likeliest or "ascii", "replace")
    for name, chance in _ACCEPTED.items():
        doubtful = name == "cp1252" and len(cells) < _FEW_CELLS and not _AGREED.fullmatch(text)
        if text == sample.decode(name, "replace") and _like_utf8(data) < chance and not doubtful:
            return name
    return "utf-8"


def decode(path: Path, encoding: str, guess: str) -> tuple[str, str]:
    """A file's text, and its encoding: the one given, or else Unicode, or else the guess."""
    data = path.read_bytes()
    encoding = encoding or _unicode(data) or guess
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
