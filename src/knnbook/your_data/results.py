"""Results as CSV in which no text of a reader's can act as a spreadsheet formula."""

import re
from pathlib import Path

import pandas as pd

from knnbook.cache import write_whole
from knnbook.datasets.files import Table

_FORMULA = re.compile(r"\s*[-+=@＝＋－＠]")
_HARMLESS = re.compile(r"[-+]\d*[.,]?\d+([.,]\d+)*([eE][-+]?\d+)?%?|[-+/]+|[=@]")


def _inert(value: object) -> object:
    if isinstance(value, str) and _FORMULA.match(value) and not _HARMLESS.fullmatch(value):
        return "'" + value
    return value


def inert(frame: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before each would-be formula. Signed numbers and bare signs need none."""
    return frame.map(_inert).rename(columns=_inert)


def beside(given: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    """The reader's columns, then ours, which keep their names if the two clash."""
    return given.rename(columns={name: f"{name} (input)" for name in found}).join(found)


def write(table: Table, results: pd.DataFrame, output: object) -> None:
    """Write the input's rows in their order, each followed by its results.

    Of a folder's documents, only the file names and labels are repeated.
    """
    cells = table.cells[["file", "label"]] if table.path.is_dir() else table.cells
    rows = inert(beside(cells, results))
    text = rows.to_csv(index=False, float_format="%.4g", lineterminator="\n")
    # The byte-order mark tells Excel that the file is UTF-8.
    write_whole(Path(str(output)).expanduser(), text.encode("utf-8-sig", "replace"))
