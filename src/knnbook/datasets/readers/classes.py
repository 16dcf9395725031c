"""The classes of a reader's table, and the table as a data set."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd

from knnbook.datasets.readers.cells import InputError
from knnbook.datasets.readers.columns import decimal_of, encoder, features
from knnbook.datasets.readers.numerals import is_missing, is_number, number
from knnbook.datasets.readers.table import Table, folded, read_table
from knnbook.datasets.readers.telling import quoted
from knnbook.keys import sha256

FEWEST_LABELLED = 10  # two for each fold
MOST_CLASSES = 500  # a column with more is a measurement or a name
RARE = 5  # a class with fewer rows is missing from some fold


class Classified(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    account: str  # how the file was read


def read_classified(path: Path) -> Classified:
    """The labelled rows, unscaled, with gaps filled and a column of 0 and 1 for each category."""
    X, y, account = _read(path, sha256(path) if path.is_file() else None)
    return Classified(X.copy(), y.copy(), account)


@lru_cache(4)  # a page loads its files once for each experiment and rival
def _read(path: Path, checksum: str | None) -> Classified:
    try:
        table = read_table(path)
        label = table.find("label") or _last_column(table)
        y = labels(table, label)
        table.cells = table.cells[y != ""]
        X, columns = features(table, label)
    except InputError as error:
        error.add_note(
            f"That is {path.name}, in `datasets`. A file there needs its classes in a column named "
            "label, or else in the last. The options named above belong to the your_data pages."
        )
        raise
    account = f"{len(X):,} labelled rows, with their {y[X.index].nunique()} classes in “{label}”."
    if unused := list(columns["Column"][columns["Used as"] == "left out"]):
        account += f" Not used as features: {quoted(unused)}."
    encoded = encoder(X).set_params(numbers__standardscaler="passthrough").fit_transform(X)
    return Classified(encoded, y[X.index].to_numpy(str), account)


def _last_column(table: Table) -> str:
    name, mark = table.cells.columns[-1], decimal_of(table)
    if any(number(cell, mark) % 1 > 0 for cell in table.cells[name].unique()):
        raise InputError(f"The last column, {name!r}, holds measurements rather than classes.")
    return name


def labels(table: Table, label: object) -> pd.Series:
    """The column of labels, as text. An empty one marks a row to predict."""
    column = table.cells[table.column(str(label), "label")]
    y = column.map(lambda cell: normalize("NFC", " ".join(cell.split())))
    sizes = y[y != ""].value_counts()
    if sizes.sum() < FEWEST_LABELLED or not 2 <= len(sizes) <= MOST_CLASSES or sizes.max() < 2:
        raise InputError(
            f"`label` must name a column with {FEWEST_LABELLED} or more labels, in 2 to "
            f"{MOST_CLASSES} classes that recur; {column.name!r} has {sizes.sum():,} labels in "
            f"{len(sizes):,} classes."
        )
    alike = sizes.index.to_series().groupby(_gist, sort=False).agg(list)
    for names in alike[alike.map(len) > 1][:5]:
        table.notes.append(f"The labels {quoted(names)} look alike, but count as separate classes.")
    if blanks := [name for name in sizes.index if is_missing(name)]:
        table.notes.append(f"{quoted(blanks)} counts as a class. Only an empty label is predicted.")
    if rare := list(sizes.index[sizes < RARE]):
        table.notes.append(f"Classes of under {RARE} rows are scored poorly: {quoted(rare)}.")
    return y


def _gist(label: str) -> str:
    return str(number(label, ".")) if is_number(label) and "," not in label else folded(label)
