"""Which columns are numbers, which are categories, and which are left out."""

import re
from collections import Counter
from collections.abc import Iterable
from math import isnan
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from tqdm import tqdm

from knnbook.datasets.readers.cells import GLANCE, InputError, check_limit
from knnbook.datasets.readers.numerals import SIGN, is_missing, number
from knnbook.datasets.readers.table import Table, folded
from knnbook.datasets.readers.telling import quoted

MOST_CATEGORIES = 30  # each becomes a column, and many would outweigh the numbers
MOST_LEVELS = 10  # a scale such as 1, 2, "3+" has no more steps
STRAY_SHARE = 0.2  # up to this share of words among numbers are taken for slips
SHORTEST_SERIAL = 20  # fewer whole numbers may be in order, or all differ, by chance
NEARLY_ALL = 0.9
LARGEST = 1e100  # its square must still be finite
MARK_CELLS = 20_000  # cells that show a table's decimal mark
_ID = re.compile(r"(?i:(.*[\W_])?(id|uuid)|index|no\.?|#|unnamed: 0)|.*([a-z]I[Dd]|编号|序号)")
_UNIT = re.compile(r"[-+]?\d[\d.,]* ?([^\d\s.,+-]\D{0,9})")
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_NEAR_NUMBER = re.compile(  # one or two numbers, with a few signs or letters: <0.9, CHF 5, 120/80
    r"([^\w#+]{0,3}|[^\W\d]{1,3}(\.? |(?=\d+[.,]\d)))\d[\d,' ]*([.,]\d[\d.]*)?"
    r"([^\d.,-]{1,4}\d+([.,]\d+)?)?[^\d-]{0,8}"
)
_DATE = re.compile(
    r"(\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?([-/.])(\d\d?|[A-Za-z]{3})\2\d{2,4}"
    r"|\d\d? [A-Za-z]{3,9} \d{4})([ T].*)?"
)


class Column(NamedTuple):
    kind: str  # "number", "category" or "left out"
    detail: str
    values: np.ndarray = np.empty(0)


def features(
    table: Table, label: str | None, *, decimal: str = "", **chosen: object
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The usable columns, as floats and as text, and an account of every column.

    ``ignore``, ``numbers`` and ``categories`` name columns for which the reader has decided.
    """
    if decimal not in ("", ".", ","):
        raise InputError(f"`decimal` must be '.' or ','; got {decimal!r}.")
    wishes = {
        table.column(name, wish): wish
        for wish, given in chosen.items()
        for name in listed(given, table)
    }
    cells = table.cells.drop(columns=[] if label is None else label)
    table.decimal = decimal
    mark = decimal_of(table)
    by_name = dict(zip(cells.columns, cells.to_numpy().T, strict=True))
    columns = {
        name: _interpret(name, by_name[name], cells.index, mark, wishes.get(name))
        for name in tqdm(by_name, "Reading columns", delay=1)
    }
    once = ~table.cells.duplicated().to_numpy()  # a copied row has its serial number copied too
    for name, (kind, _, values) in columns.items():
        if kind == "number" and name not in wishes and _is_serial(values[once]):
            columns[name] = Column("left out", "a serial number")
            table.notes.append(f"“{name}” seems a serial number. To use it, name it in numbers.")
    account = pd.DataFrame(
        [(name, *column[:2]) for name, column in columns.items()],
        columns=["Column", "Used as", "Detail"],
    )
    used = {name: column.values for name, column in columns.items() if len(column.values)}
    X = pd.DataFrame(used, cells.index)
    if X.empty:
        reasons = "; ".join(f"{name!r}: {c.detail}" for name, c in list(columns.items())[:10])
        raise table.error(f"{table.path.name} has no column to use as a feature. {reasons}.")
    widths = X.select_dtypes(exclude="number").nunique().clip(upper=MOST_CATEGORIES)
    check_limit(table.path, len(X) * (X.shape[1] + (widths - 1).sum()), "values once encoded")
    if len(blank := X.index[(X.isna() | (X == "")).all(axis=1)]):
        table.notes.append(f"Rows with no feature at all: {len(blank)}, first in row {blank[0]}.")
    return X, account


def _is_serial(values: np.ndarray) -> bool:
    """Whether whole numbers run in order, or lie so close that measurements would repeat."""
    values = values[~np.isnan(values)]
    if len(values) < SHORTEST_SERIAL or (values % 1).any():
        return False
    steps, gaps = np.diff(values), np.diff(np.sort(values))
    in_order = min(max(np.mean(steps > 0), np.mean(steps < 0)), np.mean(gaps > 0)) >= NEARLY_ALL
    return bool(in_order or gaps.all() and len(values) >= SHORTEST_SERIAL * np.median(gaps))


def decimal_mark(cells: Iterable[str], default: str) -> str:
    """The mark under which more of the cells are numbers."""
    lead = sum(isnan(number(cell, ",")) - isnan(number(cell, ".")) for cell in cells)
    return "." if lead > 0 else "," if lead < 0 else default


def decimal_of(table: Table) -> str:
    """The decimal mark: the reader's, or else the cells', or else the separator's usual partner."""
    sample = table.cells[:: table.cells.size // MARK_CELLS + 1].to_numpy().ravel()
    return table.decimal or decimal_mark(sample, "," if table.separator == ";" else ".")


def listed(given: object, table: Table) -> list[str]:
    """Column names from a list, or from one text with commas between them."""
    items = map(str, given if isinstance(given, list | tuple) else [given])
    split = ([item] if table.find(item) else item.split(",") for item in items if item)
    return [name.strip() for names in split for name in names]


def _interpret(name: str, cells: np.ndarray, rows: pd.Index, mark: str, wish: str | None) -> Column:
    """``cells`` is an array, since a Series for each of thousands of columns is slow."""
    if wish == "ignore":
        return Column("left out", "named in ignore")
    if wish == "categories":
        return _category(cells)
    values = _values(cells, mark)
    unread = np.flatnonzero(np.isnan(values))
    missing = [i for i in unread if is_missing(cells[i])]
    odd = np.setdiff1d(unread, missing)  # the places of cells that are neither numbers nor missing
    if len(odd) and (other := decimal_mark(pd.unique(cells)[:MARK_CELLS], mark)) != mark:
        return _interpret(name, cells, rows, other, wish)
    if len(odd) > 1 and len(unread) == len(cells) and (unit := _UNIT.fullmatch(cells[odd[0]])):
        bare = np.array([cell.removesuffix(unit[1]).strip() for cell in cells], object)
        if not np.isnan(_values(bare[odd], decimal_mark(bare[:GLANCE], mark))).any():
            return _interpret(name, bare, rows, mark, wish)
    present = np.delete(cells, missing)
    distinct = len(set(present))
    mostly_differ = 2 * distinct > len(present)
    whole = not (values[np.isfinite(values)] % 1).any()
    if not wish and whole and distinct > 1 and _ID.fullmatch(name):
        return Column("left out", "an identifier") if mostly_differ else _category(cells)
    if not wish and _share(_DATE, present[:GLANCE]) > 0.5:
        return Column("left out", "dates; to use them, make them numbers")
    # Levels recur. A stray word among measurements does not.
    levels = distinct <= MOST_LEVELS and 1 not in Counter(cells[odd]).values()
    strays = len(odd) <= max(1, STRAY_SHARE * len(present)) and len(present) > 2 and not levels
    free = distinct > 2 and mostly_differ
    many = free or distinct > MOST_CATEGORIES or distinct - len(set(cells[odd])) > MOST_LEVELS
    near = many and len(odd) and _share(_NEAR_NUMBER, pd.unique(present)[:GLANCE]) >= NEARLY_ALL
    if wish or strays or near or len(present) and not len(odd):
        if len(bad := np.union1d(odd, np.flatnonzero(abs(values) > LARGEST))):
            raise InputError(
                f"Column {name!r} holds numbers, but row {rows[bad[0]]} has {cells[bad[0]][:60]!r} "
                f"(cells like it: {len(bad)}). Make it a finite number or leave it empty, or name "
                "the column in `categories` or `ignore`. `skip` leaves out rows under the header."
            )
        return _number(name, cells, rows, values)
    return Column("left out", "free text: most values differ") if free else _category(cells)


def _share(pattern: re.Pattern[str], cells: np.ndarray) -> float:
    return sum(bool(pattern.fullmatch(cell[:50])) for cell in cells) / max(len(cells), 1)


def _values(cells: np.ndarray, mark: str) -> np.ndarray:
    codes, distinct = pd.factorize(cells)
    return np.array([number(cell, mark) for cell in distinct])[codes]


def _number(name: str, cells: np.ndarray, rows: pd.Index, values: np.ndarray) -> Column:
    known, empty = np.flatnonzero(~np.isnan(values)), np.flatnonzero(np.isnan(values))
    if len(np.unique(values[known])) < 2:
        return Column("left out", "has fewer than two values")
    if re.search(SIGN, "\n".join(cells), re.MULTILINE):
        signs = pd.Series(cells)[known[values[known] != 0]].str.extract(f"({SIGN})")[0]
        signs = (signs.fillna("") if (signs == "%").any() else signs.dropna()).drop_duplicates()
        if len(signs) > 1:
            both = " and ".join(f"{cells[i]!r} in row {rows[i]}" for i in signs.index[:2])
            raise InputError(f"Column {name!r} mixes units: {both}. Use one throughout.")
    detail = f"from {values[known].min():.6g} to {values[known].max():.6g}"
    for i in known[:GLANCE]:  # only 1.200 read as 1.2 surprises nobody
        if _AMBIGUOUS.fullmatch(cell := cells[i]) and ("," in cell or abs(values[i]) >= 1000):
            detail += f"; “{cell}” in row {rows[i]} is read as {values[i]:g} (see decimal)"
            break
    if len(empty):
        detail += f"; {len(empty):,} missing, first in row {rows[empty[0]]}, filled with the median"
    return Column("number", detail, values)


def _category(cells: np.ndarray) -> Column:
    codes, distinct = pd.factorize(cells)
    values = np.array([folded(cell) for cell in distinct], object)[codes]
    sizes = Counter(values)
    if len(sizes) < 2:
        return Column("left out", "has fewer than two values")
    detail = quoted(name for name, _ in sizes.most_common() if name)
    if len(sizes) > MOST_CATEGORIES:
        detail += f"; all but the commonest {MOST_CATEGORIES - 1} are pooled"
    if "" in sizes:
        detail += f"; {sizes['']:,} empty, which form a category of their own"
    return Column("category", detail, values)


def encoder(X: pd.DataFrame) -> ColumnTransformer:
    """Fill and standardise numbers; give each category a column of 0 and 1."""
    numeric = (X.dtypes == "float64").to_numpy()
    scale = make_pipeline(
        SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler()
    )
    one_hot = OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=MOST_CATEGORIES, sparse_output=False
    )
    return ColumnTransformer([("numbers", scale, numeric), ("categories", one_hot, ~numeric)])
