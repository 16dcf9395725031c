"""Results as CSV in which no text of a reader's can act as a spreadsheet formula."""

import re
from pathlib import Path

import pandas as pd

from knnbook.cache import write_whole
from knnbook.datasets.readers.columns import decimal_of
from knnbook.datasets.readers.table import Table

_HARMLESS = r"[-+][\d.,]+([eE][-+]?\d+)?%?|[-+/]+"  # a signed number, or bare signs
# A spreadsheet set for another separator starts a cell after any of these, even within quotes.
_CELL_START = r"(?:^|(?<=[,;|\t\r\n]))"
_BLANK = r'(?:"|[^\S\t\r\n])*'  # which it may trim
_FORMULA = re.compile(rf"{_CELL_START}(?!(?:{_HARMLESS})\Z)(?={_BLANK}[-+=@＝＋－＠])")


def _inert(value: object) -> object:
    return _FORMULA.sub("'", value) if isinstance(value, str) else value


def inert(frame: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before each would-be formula. Signed numbers and bare signs need none."""
    return frame.map(_inert).rename(columns=_inert)


def beside(given: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    """The reader's columns, then ours, which keep their names if the two clash."""
    return given.rename(columns={name: f"{name} (input)" for name in found}).join(found)


def write(table: Table, results: pd.DataFrame, output: object) -> None:
    """Write the input's rows in their order, each followed by its results, in the input's style.

    Of a folder's documents, only the file names and labels are repeated.
    """
    cells = table.cells[["file", "label"]] if table.path.is_dir() else table.cells
    rows = inert(beside(cells, results))
    path = Path(str(output)).expanduser()
    separator = "," if table.separator == " " else table.separator
    text = rows.to_csv(
        sep="\t" if path.suffix.lower() == ".tsv" else separator,
        decimal=decimal_of(table),
        index=False,
        float_format="%.4g",
        lineterminator="\n",
    )
    # Both begin with the byte-order mark by which Excel knows an encoding.
    encoding = "utf-16" if table.encoding.startswith("UTF-16") else "utf-8-sig"
    documents = [table.path / file for file in cells["file"]] if table.path.is_dir() else []
    write_whole(path, text.encode(encoding, "replace"), made_from=[table.path, *documents])
