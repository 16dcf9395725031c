"""Which columns of a table hold text, and what each stage reads of a record."""

import re
from collections.abc import Hashable, Iterable, Mapping
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from knnbook.estimators.text.characters import composed

# Each field, and the other names under which its column is found.
ALIASES = {
    "title": ("标题", "標題", "题目", "headline"),
    "abstract": ("摘要", "summary"),
    "keywords": ("关键词", "關鍵詞", "关键字", "keyword"),
    "body": ("正文", "内容", "文本", "text", "content"),
}
FIELDS = tuple(ALIASES)
STAGES = ("title", "summary", "full")

_ALLOWED = f"X must be a list of texts, or a table with any of the text columns {FIELDS}"
# A paragraph that stands in for a field is cut at the first break after 300 characters.
_PARAGRAPH = re.compile(r"\s*[^\r\n]{0,300}\w{0,30}")
_LINE = re.compile(r"\s*[^\r\n]{0,1400}")  # enough for that, were each character written as four


def field_of(column: Hashable) -> str | None:
    """The field that a column's name means, whatever its case, character width or spacing."""
    name = normalize("NFKC", str(column)).casefold().strip().removesuffix(".")
    return next((field for field in FIELDS if name in (field, *ALIASES[field])), None)


def is_text(value: Any) -> bool:
    """Whether a cell is a string or, as keywords may be, a list with one."""
    if isinstance(value, list | tuple | set | np.ndarray):
        return any(isinstance(item, str) for item in value)
    return isinstance(value, str)


def _string(value: Any) -> str:
    if isinstance(value, list | tuple | set | np.ndarray):
        return " ".join(map(str, value))
    if isinstance(value, bytes):
        raise ValueError("X must hold text, got bytes. Decode them first.")
    if not pd.api.types.is_scalar(value):
        raise ValueError(f"{_ALLOWED}, got a cell of type {type(value).__name__}.")
    return "" if pd.isna(value) else str(value)


def as_table(X: Any) -> pd.DataFrame:
    """``X`` as a table. Bare texts become its one column, which has the name 0."""
    if isinstance(X, pd.DataFrame):
        return X
    whole = isinstance(X, str | bytes) or not isinstance(X, Iterable)
    if whole or issparse(X) or getattr(X, "ndim", 1) not in (1, 2):
        raise ValueError(f"{_ALLOWED}, got {type(X).__name__}.")
    if isinstance(X, pd.Series):
        return X.to_frame(field_of(X.name) or 0)
    if hasattr(X, "get_columns"):  # polars, whose own to_pandas needs pyarrow
        return pd.DataFrame({column.name: column.to_list() for column in X.get_columns()})
    if hasattr(X, "to_frame"):
        return pd.DataFrame({field_of(X.name) or 0: X.to_list()})
    rows = X if isinstance(X, Mapping) or hasattr(X, "shape") else list(X)
    return pd.DataFrame(rows) if len(rows) else pd.DataFrame({0: []})


def as_records(X: Any) -> list[tuple[str, ...]]:
    """The four fields of each row. A bare text is a body; columns of one field are joined."""
    table = as_table(X)
    fields = ["body"] if list(table.columns) == [0] else [field_of(name) for name in table.columns]
    if not any(fields):
        raise ValueError(f"{_ALLOWED}, got the columns {list(table.columns)[:10]}.")
    columns = [(field, table.iloc[:, i].tolist()) for i, field in enumerate(fields) if field]
    texts: dict[str, list[str]] = {}
    for field, cells in columns:
        new = [cell if isinstance(cell, str) else _string(cell) for cell in cells]
        if field in texts:
            new = ["\n".join(pair) for pair in zip(texts[field], new, strict=True)]
        texts[field] = new
    every_cell = [cell for _, cells in columns for cell in cells]
    if not any(map(is_text, every_cell)) and any(map(_string, every_cell)):
        example = next(filter(None, map(_string, every_cell)))
        raise ValueError(f"{_ALLOWED}, got no text but values such as {example[:40]}.")
    return list(zip(*(texts.get(field, [""] * len(table)) for field in FIELDS), strict=True))


def unread_columns(table: pd.DataFrame, classes: np.ndarray) -> list[Hashable]:
    """The columns that hold text, but are neither a field nor the labels."""
    others = ((name, cells) for name, cells in table.items() if not field_of(name))
    labels = set(map(str, classes))
    return [
        name
        for name, cells in others
        if any(is_text(cell) and str(cell) not in labels for cell in cells)
    ]


def _first_paragraph(text: str) -> tuple[str, str]:
    """The first paragraph, and the rest. Where it ends does not depend on how it is encoded."""
    line = _LINE.match(text).group()  # type: ignore[union-attr]
    start = composed(line)
    end = _PARAGRAPH.match(start).end()  # type: ignore[union-attr]
    return start[:end], start[end:] + text[len(line) :]


def portion(record: tuple[str, ...], stage: int) -> tuple[str, ...]:
    """The pieces of text that a stage adds. The three stages read each character once.

    The first paragraph stands in for a missing title, and the first unread paragraph of the
    body for a missing abstract.
    """
    title, abstract, keywords, body = record
    has_abstract, from_body, from_abstract = bool(abstract.strip()), "", ""
    if not title.strip():
        from_body, body = _first_paragraph(body)
        if not from_body.strip():
            from_abstract, abstract = _first_paragraph(abstract)
    if stage == 0:
        return title, from_body, from_abstract
    from_body, body = ("", body) if has_abstract else _first_paragraph(body)
    return (abstract, keywords, from_body) if stage == 1 else (body,)


def read(records: Iterable[tuple[str, ...]], stage: int) -> tuple[list[str], np.ndarray]:
    """The text that a stage adds to each record, and its length in characters."""
    pieces = [portion(record, stage) for record in records]
    texts = [composed(" ".join(p)) for p in pieces]
    spaces = len(pieces[0]) - 1 if pieces else 0
    return texts, np.fromiter(map(len, texts), int) - spaces
