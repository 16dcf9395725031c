"""Which columns are numbers, which are categories, and which are left out."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from knnbook.datasets.readers.cells import InputError, check_limit
from knnbook.datasets.readers.numerals import is_missing, number
from knnbook.datasets.readers.table import Table, folded
from knnbook.your_data.inputs import progress, quoted

MOST_CATEGORIES = 30
_ID = re.compile(r"(?i:(.*[\W_])?(id|uuid)|index|no\.?|#|unnamed: 0)|.*([a-z]I[Dd]|编号|序号)")
_SIGN = "[$€£¥%]"
_UNIT = re.compile(r"[-+]?\d[\d.,]* ?([^\d\s.,+-]\D{0,9})")
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_DATE = re.compile(
    r"(\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?([-/.])(\d\d?|[A-Za-z]{3})\2\d{2,4}"
    r"|\d\d? [A-Za-z]{3,9} \d{4})([ T].*)?"
)


class Column(NamedTuple):
    kind: str  # "number", "category" or "left out"
    detail: str
    values: pd.Series | None = None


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
        for name in _listed(given, table)
    }
    cells = table.cells.drop(columns=[] if label is None else label)
    table.decimal = decimal
    mark = decimal_of(table)
    columns = {
        name: _interpret(cells[name], mark, wishes.get(name))
        for name in progress(cells.columns, "Reading columns", table)
    }
    account = pd.DataFrame(
        [(name, *column[:2]) for name, column in columns.items()],
        columns=["Column", "Used as", "Detail"],
    )
    X = pd.DataFrame({name: c.values for name, c in columns.items() if c.values is not None})
    if X.empty:
        reasons = "; ".join(f"{name!r}: {c.detail}" for name, c in list(columns.items())[:10])
        raise InputError(f"{table.path.name} has no column to use as a feature. {reasons}")
    widths = X.select_dtypes(exclude="number").nunique().clip(upper=MOST_CATEGORIES)
    check_limit(table.path, len(X) * (X.shape[1] + (widths - 1).sum()), "values once encoded")
    if len(blank := X.index[(X.isna() | (X == "")).all(axis=1)]):
        table.notes.append(f"Rows with no feature at all: {len(blank)}, first in row {blank[0]}.")
    return X, account


def decimal_mark(cells: Iterable[str], default: str) -> str:
    """The mark under which more of the cells are numbers."""
    lead = sum(int(np.isnan(number(c, ","))) - int(np.isnan(number(c, "."))) for c in cells)
    return "." if lead > 0 else "," if lead < 0 else default


def decimal_of(table: Table) -> str:
    """The decimal mark: the reader's, or else the cells', or else the separator's usual partner."""
    sample = table.cells[:: len(table.cells) // 200 + 1].to_numpy().ravel()
    return table.decimal or decimal_mark(sample, "," if table.separator == ";" else ".")


def _listed(given: object, table: Table) -> list[str]:
    """Column names from a list, or from one text with commas between them."""
    items = map(str, given if isinstance(given, list | tuple) else [given])
    split = ([item] if table.find(item) else item.split(",") for item in items if item)
    return [name.strip() for names in split for name in names]


def _interpret(cells: pd.Series, mark: str, wish: str | None) -> Column:
    if wish == "ignore":
        return Column("left out", "named in ignore")
    if wish == "categories":
        return _category(cells)
    values = _values(cells, mark)
    unread = cells[values.isna()]
    odd = unread[[not is_missing(cell) for cell in unread]]
    if len(odd) and decimal_mark(cells.unique()[:2000], mark) != mark:
        return _interpret(cells, "." if mark == "," else ",", wish)
    if len(odd) > 1 and (unit := _UNIT.fullmatch(odd.iloc[0])) and values.isna().all():
        bare = cells.str.removesuffix(unit[1]).str.strip()
        if _values(bare[odd.index], decimal_mark(bare[:200], mark)).notna().all():
            return _interpret(bare, mark, wish)
    present = cells.drop(unread.index.difference(odd.index))
    distinct = present.nunique()
    whole = not (values[np.isfinite(values)] % 1).any()
    if not wish and whole and distinct > 1 and _ID.fullmatch(str(cells.name)):
        return (
            Column("left out", "an identifier") if 2 * distinct > len(present) else _category(cells)
        )
    # Levels such as 1, 2, "3+" recur. A stray word among measurements does not.
    levels = distinct <= 10 and odd.value_counts().min() > 1
    strays = len(odd) <= max(1, len(present) / 5) and len(present) > 2 and not levels
    if wish or strays or odd.empty and len(present):
        return _number(cells, values, odd, bool(wish))
    if distinct and np.mean([bool(_DATE.fullmatch(cell)) for cell in present[:200]]) > 0.5:
        return Column("left out", "dates; to use them, make them numbers")
    mixed = ""
    if 0 < len(odd) < len(present):
        mixed = f"; mixes numbers with text such as {quoted(odd[:1])} in row {odd.index[0]}"
    if distinct > 2 and 2 * distinct > len(present):
        return Column("left out", "free text or names: most values differ" + mixed)
    column = _category(cells)
    return column._replace(detail=column.detail + mixed)


def _values(cells: pd.Series, mark: str) -> pd.Series:
    codes, distinct = pd.factorize(cells)
    values = np.array([number(cell, mark) for cell in distinct.tolist()])
    return pd.Series(values[codes], cells.index)


def _number(cells: pd.Series, values: pd.Series, odd: pd.Series, wished: bool) -> Column:
    if len(bad := odd.index.union(values.index[values.abs() > 1e100])):
        raise InputError(
            f"Column {cells.name!r} holds numbers, but row {bad[0]} has {cells[bad[0]][:60]!r} "
            f"(cells like it: {len(bad)}). Make it a finite number or leave it empty, or name "
            "the column in `categories` or `ignore`."
        )
    known = values.dropna()
    if known.nunique() < 2:
        return Column("left out", "has fewer than two values")
    if re.search(_SIGN, "".join(cells.tolist())):
        signs = cells[known.index[known != 0]].str.extract(f"({_SIGN})")[0]
        signs = (signs.fillna("") if (signs == "%").any() else signs.dropna()).drop_duplicates()
        if len(signs) > 1:
            both = " and ".join(f"{cells[row]!r} in row {row}" for row in signs.index[:2])
            raise InputError(f"Column {cells.name!r} mixes units: {both}. Use one throughout.")
    steps = np.diff(np.sort(known))
    if not wished and len(known) >= 20 and (steps == 1).all():
        return Column("left out", "a row counter")
    detail = f"from {known.min():.6g} to {known.max():.6g}"
    for row in known.index[:200]:
        if _AMBIGUOUS.fullmatch(cell := cells[row]) and ("," in cell or abs(known[row]) >= 1000):
            detail += f"; “{cell}” in row {row} is read as {known[row]:g} (see decimal)"
            break
    if len(empty := values.index[values.isna()]):
        detail += f"; {len(empty):,} missing, first in row {empty[0]}, filled with the median"
    return Column("number", detail, values)


def _category(cells: pd.Series) -> Column:
    values = cells.map({cell: folded(cell) for cell in cells.unique()})
    sizes = values.value_counts()
    if len(sizes) < 2:
        return Column("left out", "has fewer than two values")
    detail = quoted(name for name in sizes.index if name)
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
