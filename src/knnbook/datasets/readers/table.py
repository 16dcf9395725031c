"""A reader's table or folder of documents, as text, with an account of how it was read."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from statistics import median_high
from unicodedata import normalize

import numpy as np
import pandas as pd
from tqdm import tqdm

from knnbook.datasets.fudan_fields import split_document
from knnbook.datasets.readers.cells import InputError, check_limit, decode, rows_of, sheet_rows
from knnbook.datasets.readers.numerals import is_missing, is_number, number

LABEL_NAMES = ("label", "class", "类别", "類別", "标签", "分类")  # each finds the others
MARGIN = 30  # rows allowed for a title, the header and a total
_OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".gz", ".zip")
_GLANCE = 20  # rows that show whether a column holds numbers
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
    separator: str = ","
    encoding: str = "UTF-8"
    decimal: str = ""  # the reader's choice, if any

    def find(self, name: str) -> str | None:
        """The column of that name: as it is written, or else folded, or else by an alias."""
        if name in self.cells:
            return name
        columns = {folded(column): column for column in reversed(self.cells.columns)}
        return next((columns[each] for each in _spellings(name) if each in columns), None)

    def column(self, name: str, parameter: str) -> str:
        if (found := self.find(name)) is None:
            names = ", ".join(repr(column[:40]) for column in self.cells.columns[:30])
            wanted = f"`{parameter}` must name a column of {self.path.name}"
            raise self.error(f"{wanted}; got {name!r}. The columns are {names}.")
        return found

    def error(self, message: str) -> InputError:
        """The cause may lie in how the file was read, so the message says that too."""
        return InputError(" ".join([message, *self.notes]))


def _spellings(name: str) -> tuple[str, ...]:
    return (folded(name), *LABEL_NAMES) if folded(name) in LABEL_NAMES else (folded(name),)


def read_table(
    path: Path,
    *,
    label: str = "label",
    header: int | None = None,
    skip: int | None = None,
    sheet: str = "",
    encoding: str = "",
    separator: str = "",
) -> Table:
    """Read a CSV, TSV or xlsx file. ``header`` is the row of names; ``skip`` more are no data."""
    if not path.is_file() or path.suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"`path` must be an existing CSV, TSV or xlsx file; got {str(path)!r}.")
    check_limit(path, path.stat().st_size / 1e6, "MB")
    notes: list[str] = []
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        source, separator = sheet_rows(path, sheet, notes, lambda top: _rank(top, label)), ","
    else:
        source, encoding, separator = rows_of(path, encoding, separator, notes)
    rows = _filled_rows(path, source, notes)
    start, named = _find_header(rows, _spellings(label), header)
    if start > min(rows):
        notes.append(f"Rows above the table were skipped: {list(rows).index(start)}.")
        rows = {n: row for n, row in rows.items() if n >= start}
    _check_widths(path, rows, named, notes)
    cells = pd.DataFrame(rows.values(), list(rows), dtype=object).fillna("")
    cells = cells.loc[:, (cells != "").any()]
    names = cells.loc[start] if named else pd.Series("", cells.columns)
    cells = _drop_margins(cells.iloc[1:] if named else cells, names, skip, notes)
    if cells.empty:
        raise InputError(f"{path.name} has no rows of data. {notes[0]}")
    cells.columns = _names(names)
    found = f"The header is row {start}." if named else "It has no header."
    notes.append(f"{found} If that is wrong, set header to a row's number, or 0 for none.")
    check_limit(path, len(cells), "rows")
    return Table(path, cells, notes, separator, encoding)


def _rank(top: Iterable[list[str]], label: str) -> tuple[bool, bool]:
    """Whether a sheet names the label above its classes, and whether it is more than notes."""
    cells = pd.DataFrame([row for row in top if len(row) - row.count("") > 1], dtype=object)
    columns = cells[_regular(cells)]
    named = set(map(folded, columns[:MARGIN].to_numpy().flat)) & set(_spellings(label))
    return bool(named), len(cells) > 3 and not columns.empty


def _filled_rows(path: Path, source: Iterable[list[str]], notes: list[str]) -> dict[int, list[str]]:
    rows, widest = {}, 0
    for n, row in enumerate(source, 1):
        row = [cell.strip() for cell in row]
        if any(row) and not (len(row) == 1 and re.fullmatch(r"```\w*", row[0])):  # a code fence
            rows[n], widest = row, max(widest, len(row))
            check_limit(path, len(rows) - MARGIN, "rows")
            check_limit(path, len(rows) * widest, "cells")
    if not rows:
        raise InputError(f"{path.name} has no rows of data. {notes[0]}")
    return rows


def _find_header(
    rows: dict[int, list[str]], label: Collection[str], given: int | None
) -> tuple[int, bool]:
    """The row at which the table starts, and whether that row holds names."""
    if given and given not in rows:
        raise InputError(f"`header` must be a row that has cells; got {given}.")
    if given is not None:
        return given or min(rows), given > 0
    filled = {n: sum(map(bool, rows[n])) for n in list(rows)[: 3 * MARGIN]}
    usual = median_high(filled.values())
    wide = [n for n in filled if 2 * filled[n] > usual]
    wordy = list(takewhile(lambda n: not any(map(is_number, rows[n])), wide))
    width = median_high(len(rows[n]) for n in wide)
    for n in range(1, wide[: min(len(wordy) + 1, MARGIN)][-1] + 1):
        row = rows.get(n, [])  # a line such as "Class: 5B" above the table ends before its middle
        if any(folded(cell) in label for cell in row) and any(row[width // 2 :]):
            return n, True
    # A title has another width than the table, and names for groups of columns leave gaps.
    start = min(wordy or wide[:1], key=lambda n: (len(rows[n]) != width, filled[n] < usual))
    below = pd.DataFrame([rows[n] for n in rows if n > start], dtype=object).fillna("")
    if _holds_names(rows[start], below):
        return start, True
    # With no header, a row with gaps is data too, unless it has no number where others have.
    data = (n for n in filled if n == start or any(map(is_number, rows[n])) or not _numeric(below))
    return next(n for n in data if len(rows[n]) == len(rows[start])), False


def _holds_names(cells: list[str], below: pd.DataFrame) -> bool:
    """Whether a row is unlike those below it."""
    row = dict(zip(below.columns, cells, strict=False))
    heads = [i for i in _numeric(below) if not is_missing(row.get(i, ""))]
    numbers = [i for i in heads if is_number(row[i])]
    categories = [i for i in row if row[i] and 2 * below[i].nunique() <= len(below)]
    recurring = sum(row[i] in below[i].to_numpy() for i in categories)
    if (bare := numbers == heads) and recurring and 2 * recurring >= len(categories):
        return False
    if len(numbers) < 2 or 2 * len(numbers) <= len(heads):
        return not bare or not heads
    # Numbers in order are names if words join them, or they are evenly spaced or far from the data.
    values = np.array([number(row[i].replace(",", "."), ".") for i in numbers])
    data = below[numbers][:_GLANCE].map(lambda cell: number(cell.replace(",", "."), "."))
    steps = np.diff(values)
    even = len(set(steps)) == 1 and steps[0] % 1 == 0 and (len(steps) > 1 or [*values] == [0, 1])
    far = (abs(values - data.median()) > 3 * (data.max() - data.min())).mean() > 0.5
    return bool((all(steps > 0) or all(steps < 0)) and (not bare or even or far))


def _numeric(cells: pd.DataFrame) -> list[int]:
    """The columns whose first values are mostly numbers."""
    tops = zip(cells.columns, cells[:_GLANCE].to_numpy().T, strict=True)
    values = {i: [cell for cell in top if not is_missing(cell)] for i, top in tops}
    return [i for i, some in values.items() if 2 * sum(map(is_number, some)) > len(some)]


def _regular(cells: pd.DataFrame) -> list[int]:
    """The columns of numbers, and those of categories that recur."""
    tops = zip(cells.columns, cells.to_numpy().T, strict=True)
    recurring = [i for i, top in tops if 0 < 2 * len({*top} - {""}) <= (top != "").sum()]
    return sorted({*_numeric(cells), *recurring})


def _check_widths(path: Path, rows: dict[int, list[str]], named: bool, notes: list[str]) -> None:
    """A cell too many or too few would shift a row's values into the wrong columns."""
    header, *data = rows.values()
    longer = {len(row) for row in data} == {len(header) + 1} and any(row[-1] for row in data)
    if named and longer and len({row[0] for row in data}) == len(data):
        header.insert(0, "index")
        notes.append("The header is one cell short, as R writes it. The first column is “index”.")
    least = max(i for i, cell in enumerate(header) if cell)  # the last cell may be left off
    for n, row in rows.items():
        if any(row[len(header) :]) or len(row) < least and not _TOTAL.fullmatch(row[0]):
            raise InputError(
                f"Row {n} of {path.name} has {len(row)} cells where row {min(rows)} has "
                f"{len(header)}. A cell that holds the separator needs quotation marks. {notes[0]} "
                'Mend either row, or give `header` or `separator` (" " for runs of spaces or tabs).'
            )
    if short := [n for n, row in rows.items() if len(row) == least]:
        notes.append(f"Rows whose last cell is left off: {len(short)}, first row {short[0]}.")


def _drop_margins(
    cells: pd.DataFrame, header: pd.Series, skip: int | None, notes: list[str]
) -> pd.DataFrame:
    """Leave out rows of units or questions, repeats of the header and a closing total."""
    if len(cells) < 3:
        return cells
    numeric, last = _numeric(cells.iloc[1:]), cells.iloc[-1]
    above = cells.index[:skip] if skip is not None else _captions(cells) if any(header) else []
    dropped = dict.fromkeys(above, "holds units or questions (see skip)")
    dropped |= dict.fromkeys(cells.index[(cells == header).all(axis=1)], "repeats the header")
    words = last[[not (is_number(cell) or is_missing(cell)) for cell in last]]
    total = _TOTAL.fullmatch(words.iloc[0]) if numeric and len(words) == 1 else None
    if total and (cells[words.index[0]] == total[0]).sum() == 1:
        dropped[last.name] = "holds totals"
    notes += [f"Row {n} {why}, and was skipped." for n, why in dropped.items()]
    return cells.drop(index=list(dropped))


def _captions(cells: pd.DataFrame) -> Iterator[int]:
    """The first rows, as long as most of their cells are words that their columns lack below."""
    numeric, regular = _numeric(cells.iloc[1:]), _regular(cells.iloc[1:])
    for place, (n, row) in enumerate(cells[:3].iterrows(), 1):
        filled = [i for i in regular if row[i] == "-" or not is_missing(row[i])]
        odd = [i for i in filled if not is_number(row[i]) and row[i] not in cells[i].values[place:]]
        if 2 * len(odd) <= len(filled) or len(odd) == 1 and not numeric:
            return
        yield n


def _names(header: Iterable[str]) -> list[str]:
    """Distinct names. A column with none is called by its place."""
    names: dict[str, None] = {}
    for place, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {place}"
        while name in names:
            name += f" ({place})"
        names[name] = None
    return list(names)


def files_under(folder: Path, walked: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Every file under a folder. Links are followed, unless they lead back up."""
    walked = (*walked, folder.resolve())
    for entry in folder.iterdir():
        if not entry.is_dir() or entry.name.startswith((".", "__MACOSX")):
            yield entry
        elif not any(above.is_relative_to(entry.resolve()) for above in walked):
            yield from files_under(entry, walked)


def read_folder(path: Path, *, encoding: str = "") -> Table:
    """One row for each .txt file. Its label is its folder; a file outside them all has none."""
    files, others = [], []
    for file in files_under(path):
        if not file.exists():
            raise InputError(f"{file} is a link that leads nowhere. Mend or delete it.")
        if file.suffix.lower() != ".txt" or file.name.startswith("."):
            others.append(file.name)
        else:
            files.append(file.relative_to(path))
            check_limit(path, len(files), "rows")
    check_limit(path, sum((path / file).stat().st_size for file in files) / 1e6, "MB")
    if not files:
        raise InputError(f"{path.name} must hold a folder of .txt files for each class; got none.")
    rows, encodings = [], set()
    notes: list[str] = []
    for place in tqdm(sorted(files), "Reading", delay=1):
        text, used = decode(path / place, encoding, notes)
        encodings.add(used)
        label = place.parts[0].strip() if len(place.parts) > 1 else ""
        rows.append({"file": place.as_posix(), "label": label} | split_document(text))
    samples = {note.partition(",")[0]: note for note in notes}.values()  # one for each encoding
    notes = [f"Read as a folder of {' and '.join(sorted(encodings))} text files.", *samples]
    if others:
        notes.append(f"Hidden or not .txt, and skipped: {len(others)}, such as {min(others)}.")
    return Table(path, pd.DataFrame(rows, range(1, len(rows) + 1), dtype=object), notes)
