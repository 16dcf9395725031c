"""A form into which a reader has typed the values of a paper's table."""

from collections.abc import Iterable
from math import isfinite
from pathlib import Path

import pandas as pd

from knnbook.datasets.readers.cells import InputError, rows_of
from knnbook.datasets.readers.columns import decimal_mark
from knnbook.datasets.readers.numerals import is_missing, number
from knnbook.datasets.readers.table import folded


def read_form(path: Path, rows: Iterable[object], columns: Iterable[object]) -> pd.DataFrame:
    """Each filled cell's ``text`` and ``value``, by its row and column among those given."""
    lines, _, separator = rows_of(path, "", "", [])
    stripped = ([cell.strip() for cell in line] for line in lines)
    header, *body = [line for line in stripped if any(line)] or [[]]
    numbers = (cell for line in body for cell in line[1:])
    mark = decimal_mark(numbers, "," if separator == ";" else ".")
    filled = {}
    for name, *values in body:
        if any(values) and len(values) != len(header) - 1:
            raise InputError(
                f"Row {name!r} of {path.name} has {len(values) + 1} cells, and its header has "
                f"{len(header)}. Keep every separator, and write decimals with a point."
            )
        for column, cell in zip(header[1:], values, strict=False):
            if is_missing(cell):
                continue
            place = _known(path, name, rows), _known(path, column, columns)
            if place in filled or ":" in cell or not isfinite(value := number(cell, mark)):
                raise InputError(
                    f"{path.name} must have one plain number for {name!r} and {column!r}; "
                    f"got {cell!r}{', and another before it' * (place in filled)}."
                )
            filled[place] = cell, value
    return pd.DataFrame(filled, ["text", "value"]).T.astype({"value": float})


def _known(path: Path, name: str, valid: Iterable[object]) -> object:
    names = {folded(str(each)): each for each in valid}
    if folded(name) not in names:
        raise InputError(
            f"{path.name} names {name!r}, which is none of: {', '.join(map(str, names.values()))}."
        )
    return names[folded(name)]
