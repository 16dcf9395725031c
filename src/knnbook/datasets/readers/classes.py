"""The classes of a reader's table, and the table as a data set."""

from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd

from knnbook.datasets.readers.cells import InputError
from knnbook.datasets.readers.columns import MOST_LEVELS, decimal_of, encoder, features, listed
from knnbook.datasets.readers.numerals import is_missing, is_number, number
from knnbook.datasets.readers.table import Table, folded, read_table
from knnbook.datasets.readers.telling import quoted

FEWEST_LABELLED = 10  # two for each fold
MOST_CLASSES = 500  # a column with more is a measurement or a name
RARE = 5  # a class with fewer rows is missing from some fold
_IN_DATASETS = (
    "Here the classes must be in a column named label, or else in the last. Only the your_data "
    "pages have the options named above; for this page, edit the file."
)


def read_classified(path: Path) -> tuple[np.ndarray, np.ndarray, str]:
    """The labelled rows, unscaled and one-hot, their classes, and an account of the reading."""
    try:
        table = read_table(path)
        label = table.find("label") or table.cells.columns[-1]
        y = labels(table, label)
        table.cells = table.cells[y != ""]
        X, columns = features(table, label)
    except InputError as error:
        error.add_note(f"That is {path.name}, in `datasets`. {_IN_DATASETS}")
        raise
    account = f"{len(X):,} labelled rows, with their {y[X.index].nunique()} classes in “{label}”."
    if unused := list(columns["Column"][columns["Used as"] == "left out"]):
        account += f" Not used as features: {quoted(unused)}."
    encoded = encoder(X).set_params(numbers__standardscaler="passthrough").fit_transform(X)
    return encoded, y[X.index].to_numpy(str), " ".join([account, *table.notes, _IN_DATASETS])


def labels(table: Table, label: object, categories: object = "") -> pd.Series:
    """The column of labels, as text. An empty one marks a row to predict."""
    column = table.cells[table.column(str(label), "label")]
    y = column.map(lambda cell: normalize("NFC", " ".join(cell.split())))
    sizes = y[y != ""].value_counts()
    if _is_quantity(sizes, table) and column.name not in map(table.find, listed(categories, table)):
        raise InputError(
            f"`label` must name a column of classes, but {column.name!r} is a quantity, with "
            f"{len(sizes):,} values in {sizes.sum():,} rows. Cut it into a few ranges first. If "
            "these are codes, put a letter before each or, in `classify`, name it in `categories`."
        )
    if sizes.sum() < FEWEST_LABELLED or not 2 <= len(sizes) <= MOST_CLASSES or sizes.max() < 2:
        raise table.error(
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


def _is_quantity(sizes: pd.Series, table: Table) -> bool:
    """Many numbers are classes only if they are whole, and all recur or count up from 0 or 1."""
    mark = decimal_of(table)
    values = np.array([number(label, mark) for label in sizes.index if is_number(label)])
    if len(values) <= max(MOST_LEVELS, len(sizes) / 2):
        return False
    codes = sizes.min() >= RARE or values.min() in (0, 1) and np.ptp(values) < len(values)
    return (values % 1).any() or len(values) > 2 * MOST_LEVELS and not codes


def _gist(label: str) -> str:
    return str(number(label, ".")) if is_number(label) and "," not in label else folded(label)
