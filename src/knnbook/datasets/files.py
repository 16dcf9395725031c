"""A reader's table or folder of documents, as text, with an account of how it was read."""

import re
import warnings
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import median_high
from unicodedata import normalize

import numpy as np
import pandas as pd
from tqdm import tqdm

from knnbook.datasets import grids
from knnbook.datasets.grids import MARGIN, InputError, check_limit
from knnbook.datasets.layouts import split_document
from knnbook.datasets.numerals import is_missing, is_number, number

# Other names under which a column is found.
ALIASES = {
    "label": ("类别", "類別", "标签", "分类", "class"),
    "title": ("标题", "標題", "题目", "headline"),
    "abstract": ("摘要", "summary"),
    "keywords": ("关键词", "關鍵詞", "关键字", "keyword"),
    "body": ("正文", "内容", "文本", "text", "content"),
}
_TOTAL = re.compile(r"(?i)((grand |sub)?totals?|sum|average|mean|合计|总计|平均值?)\W*")


def folded(text: str) -> str:
    """Text without its case, character width, spacing or closing full stop."""
    return " ".join(normalize("NFKC", text).casefold().split()).removesuffix(".")


@dataclass
class Table:
    """``cells`` holds text alone, and is indexed by each row's number in the file."""

    path: Path
    cells: pd.DataFrame
    notes: list[str]

    def find(self, name: str) -> str | None:
        """The column of that name: as it is written, or else folded, or else by an alias."""
        if name in self.cells:
            return name
        columns = {folded(column): column for column in reversed(self.cells.columns)}
        return next((columns[each] for each in _spellings(name) if each in columns), None)

    def column(self, name: str, parameter: str) -> str:
        if (found := self.find(name)) is None:
            names = ", ".join(repr(column[:40]) for column in self.cells.columns[:30])
            raise InputError(
                f"`{parameter}` must name a column of {self.path.name}; got {name!r}. "
                f"The columns are {names}. {' '.join(self.notes)}"
            )
        return found


def _spellings(name: str) -> tuple[str, ...]:
    name = folded(name)
    return next(((name, k, *v) for k, v in ALIASES.items() if name in (k, *v)), (name,))


def read_table(
    path: Path, *, label: str = "label", sheet: str = "", encoding: str = "", separator: str = ""
) -> Table:
    """Read a CSV, TSV or xlsx file. A row near the top that holds ``label`` is the header."""
    if not path.is_file():
        raise InputError(f"`path` must be a CSV, TSV or xlsx file; there is none at {str(path)!r}.")
    if path.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".gz", ".zip"):
        raise InputError(f"`path` must be a CSV, TSV or xlsx file; save {path.name} as one.")
    check_limit(path, path.stat().st_size / 1e6, "MB")
    notes: list[str] = []
    if workbook := path.suffix.lower() in (".xlsx", ".xlsm"):
        source = iter(tqdm(grids.sheet_rows(path, sheet, notes), "Reading", unit=" rows", delay=1))
    else:
        source = grids.delimited_rows(path, encoding, separator, notes)
    with warnings.catch_warnings():  # of styles and extensions that openpyxl would not save again
        warnings.filterwarnings("ignore", module="openpyxl")
        rows = _filled_rows(path, source)
    if len(rows) < 2:
        raise InputError(f"{path.name} has no rows of data.")
    start, named = _find_header(rows, _spellings(label))
    if above := [n for n in rows if n < start]:
        notes.append(f"Rows above the table were skipped: {len(above)}.")
    rows = {n: row for n, row in rows.items() if n >= start}
    if not workbook:
        _check_widths(path, rows, notes)
    check_limit(path, len(rows) * max(map(len, rows.values())), "cells")
    cells = _frame(rows)
    cells = cells.loc[:, (cells != "").any()]
    header = cells.loc[start] if named else pd.Series("", cells.columns)
    cells = _drop_margins(cells.iloc[int(named) :], header, notes)
    cells.columns = _names(header)
    notes.append(
        f"The header is row {start}." if named else "It has no header, so its columns are numbered."
    )
    if cells.empty:
        raise InputError(f"{path.name} has no rows of data.")
    check_limit(path, len(cells), "rows")
    return Table(path, cells, notes)


def _filled_rows(path: Path, source: grids.Rows) -> dict[int, list[str]]:
    rows, cells = {}, 0
    for n, row in source:
        row = [cell.strip() for cell in row]
        if any(row) and not (row[0].startswith("```") and len(row) == 1):
            rows[n], cells = row, cells + len(row)
            check_limit(path, len(rows) - MARGIN, "rows")
            check_limit(path, cells, "cells")
    return rows


def _frame(rows: dict[int, list[str]]) -> pd.DataFrame:
    width = max(map(len, rows.values()), default=0)
    padded = [row + [""] * (width - len(row)) for row in rows.values()]
    return pd.DataFrame(padded, list(rows), dtype=object)


def _find_header(rows: dict[int, list[str]], label: Collection[str]) -> tuple[int, bool]:
    """The row at which the table starts, and whether that row holds names."""
    top = list(rows)[: 3 * MARGIN]
    filled = {n: sum(map(bool, rows[n])) for n in top}
    usual = median_high(filled.values())
    wide = [n for n in top if 2 * filled[n] > usual]
    for n in wide[:MARGIN]:
        if any(folded(cell) in label for cell in rows[n]) and filled[n] >= usual - 1:
            return n, True
        if sum(map(is_number, rows[n])) > 1:
            break
    while len(wide) > 2 and not any(map(is_number, rows[wide[1]])):
        this, after, third = (rows[n] for n in wide[:3])
        gappy = filled[wide[0]] < min(filled[wide[1]], usual)  # as names for groups of columns are
        misfit = len(this) != len(after) == len(third) and any(map(is_number, third))
        if not gappy and not misfit:
            break
        del wide[0]
    start, *below = wide
    numeric = _numeric(_frame({n: rows[n] for n in below}))
    heads = [cell for i, cell in enumerate(rows[start]) if i in numeric and not is_missing(cell)]
    if not heads or not all(map(is_number, heads)):
        return start, True
    # Numbers are names if they count upwards, as years and pandas' default names do.
    steps = set(np.diff([number(cell, ".") for cell in heads]).round(9))
    return start, heads == ["0", "1"] or len(heads) > 2 and len(steps) == 1 and steps.pop() > 0


def _numeric(cells: pd.DataFrame) -> list[int]:
    """The columns whose first values are mostly numbers."""
    values = {i: [c for c in column if not is_missing(c)] for i, column in cells[:50].items()}
    return [i for i, some in values.items() if 2 * sum(map(is_number, some)) > len(some)]


def _check_widths(path: Path, rows: dict[int, list[str]], notes: list[str]) -> None:
    """A cell too many or too few would shift a row's values into the wrong columns."""
    header = next(iter(rows.values()))
    least = max(i for i, cell in enumerate(header) if cell)  # the last cell may be left off
    for n, row in rows.items():
        if any(row[len(header) :]) or len(row) < least and not _TOTAL.fullmatch(row[0]):
            raise InputError(
                f"Row {n} of {path.name} has {len(row)} cells where the table has {len(header)}. "
                "Mend or delete it: a cell that holds the separator needs quotation marks. "
                f"{notes[0]} If that is wrong, give `separator`."
            )
    if short := [n for n, row in rows.items() if len(row) == least]:
        notes.append(
            f"Rows one cell short: {len(short)}, first row {short[0]}. "
            "Their last cell is taken to be empty."
        )


def _drop_margins(cells: pd.DataFrame, header: pd.Series, notes: list[str]) -> pd.DataFrame:
    """Leave out a row of units, repeats of the header and a closing total."""
    if len(cells) < 3:
        return cells
    numeric = _numeric(cells.iloc[1:])
    first, last = cells.iloc[0], cells.iloc[-1]
    dropped = dict.fromkeys(cells.index[(cells == header).all(axis=1)], "repeats the header")
    units = [cell for cell in first[numeric] if cell == "-" or not is_missing(cell)]
    if units and not any(map(is_number, units)) and all(map(is_missing, first.drop(numeric))):
        dropped[first.name] = "holds units"
    words = last[[not (is_number(cell) or is_missing(cell)) for cell in last]]
    total = _TOTAL.fullmatch(words.iloc[0]) if numeric and len(words) == 1 else None
    if total and (cells[words.index[0]] == total[0]).sum() == 1:
        dropped[last.name] = "holds totals"
    for why in dict.fromkeys(dropped.values()):
        numbers = ", ".join(str(n) for n in dropped if dropped[n] == why)
        notes.append(f"Row {numbers} {why}, and was skipped.")
    return cells.drop(index=list(dropped))


def _names(header: Iterable[str]) -> list[str]:
    """Distinct names. A column with none is called by its place."""
    names: dict[str, None] = {}
    for place, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {place}"
        while name in names:
            name += f" ({place})"
        names[name] = None
    return list(names)


def read_folder(path: Path, *, encoding: str = "") -> Table:
    """One row for each .txt file. Its label is its folder; a file outside them all has none."""
    files, size, others = [], 0, 0
    for file in path.rglob("*"):
        place = file.relative_to(path)
        if not file.is_file() or any(part.startswith((".", "__MACOSX")) for part in place.parts):
            continue
        if file.suffix.lower() != ".txt":
            others += 1
            continue
        files.append(place)
        size += file.stat().st_size
        check_limit(path, len(files), "rows")
        check_limit(path, size / 1e6, "MB")
    if not files:
        raise InputError(f"{path.name} must hold a folder of .txt files for each class; got none.")
    rows, encodings = [], set()
    for place in tqdm(sorted(files), "Reading", delay=1):
        text, used = grids.decode(path / place, encoding)
        encodings.add(used.upper())
        label = place.parts[0].strip() if len(place.parts) > 1 else ""
        rows.append({"file": place.as_posix(), "label": label} | split_document(text))
    notes = [f"It was read as a folder of {' and '.join(sorted(encodings))} text files."]
    notes += [f"Files that are not .txt were skipped: {others}."] * bool(others)
    return Table(path, pd.DataFrame(rows, range(1, len(rows) + 1), dtype=object), notes)
