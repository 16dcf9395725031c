"""What each stage reads of a record."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

FIELDS = ("title", "abstract", "keywords", "body")
STAGES = ("title", "summary", "full")

# A paragraph that stands in for a field is cut at the first break after 300 characters.
_PARAGRAPH = re.compile(r"\s*[^\r\n]{0,300}\w{0,30}")


def _string(value: Any) -> str:
    if isinstance(value, list | tuple | np.ndarray):  # keywords, as a rule
        return " ".join(map(str, value))
    if isinstance(value, bytes):
        raise ValueError("X must hold text, got bytes. Decode them first.")
    return "" if pd.isna(value) else str(value)


def as_records(X: Any) -> list[tuple[str, ...]]:
    """The four fields of each row of a table or list of dicts. A bare string is a body."""
    if isinstance(X, str | bytes) or not isinstance(X, Iterable) or getattr(X, "ndim", 1) > 2:
        raise ValueError(f"X must be a table or a list of texts, got {type(X).__name__}.")
    if not isinstance(X, pd.DataFrame):
        rows = X if isinstance(X, Mapping) or hasattr(X, "shape") else list(X)
        X = pd.DataFrame(rows)
        if list(X.columns) in ([0], []) or isinstance(rows, pd.Series) and rows.name not in FIELDS:
            X = pd.DataFrame({"body": X.to_numpy().ravel()})
    if not any(field in X.columns for field in FIELDS):
        raise ValueError(f"X must have one of the columns {FIELDS}, got {list(X.columns)[:10]}.")
    columns = [X[field].tolist() if field in X.columns else [""] * len(X) for field in FIELDS]
    texts = ([v if isinstance(v, str) else _string(v) for v in column] for column in columns)
    return list(zip(*texts, strict=True))


def _paragraph_end(text: str, start: int = 0) -> int:
    return _PARAGRAPH.match(text, start).end() if text else 0  # type: ignore[union-attr]


def portion(record: tuple[str, ...], stage: int) -> tuple[str, ...]:
    """The pieces of text that a stage adds. The three stages read each character once.

    The first paragraph stands in for a missing title, and the first unread paragraph of the
    body for a missing abstract.
    """
    title, abstract, keywords, body = record
    in_body = in_abstract = 0
    if not title.strip():
        in_body = _paragraph_end(body)
        if not body[:in_body].strip():
            in_abstract = _paragraph_end(abstract)
    if stage == 0:
        return title, body[:in_body], abstract[:in_abstract]
    read = in_body if abstract.strip() else _paragraph_end(body, in_body)
    return (abstract[in_abstract:], keywords, body[in_body:read]) if stage == 1 else (body[read:],)


def read(records: Iterable[tuple[str, ...]], stage: int) -> tuple[list[str], np.ndarray]:
    """The text that a stage adds to each record, and its length in characters."""
    pieces = [portion(record, stage) for record in records]
    return [" ".join(p) for p in pieces], np.array([sum(map(len, p)) for p in pieces], dtype=int)
