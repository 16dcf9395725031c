"""HTML for verdicts, tables and notices. Every piece of text is escaped here."""

import base64
import re
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import pandas as pd

_BADGES = {"replicated": "#00704F", "partly": "#8A5A00", "not replicated": "#B3400A"}
_COLUMNS = ("Claim", "Published", "Reproduced", "Verdict")
_PLAIN = "tex2jax_ignore mathjax_ignore"


def literal(text: object) -> str:
    """Markdown that shows ``text`` exactly as it is."""
    return re.sub(r"[^\w .,]|_", lambda match: f"&#{ord(match[0])};", str(text))


def badge(verdict: str) -> str:
    colour = _BADGES.get(verdict, "#5F6670")
    return f'<span class="knn-badge" style="background:{colour};color:#fff">{verdict}</span>'


def paragraph(text: str, kind: str, tail: str = "") -> str:
    return f'<p class="knn-{kind} {_PLAIN}">{escape(text)} {tail}</p>'


def download(csv: str, name: str) -> str:
    payload = base64.b64encode(csv.encode("utf-8-sig")).decode()
    return f'<a download="{escape(name)}" href="data:text/csv;base64,{payload}">Data (CSV)</a>'


def table(frame: pd.DataFrame, digits: int, best: pd.DataFrame | None) -> str:
    """Where ``best`` is given, its largest value in each row is bold and the next underlined."""
    cells = frame.map(lambda value: escape(_cell(value, digits)))
    if best is not None:
        rank = best.round(digits).rank(axis=1, method="dense", ascending=False).reindex_like(cells)
        cells = cells.mask(rank == 1, "<b>" + cells + "</b>").mask(
            rank == 2, "<u>" + cells + "</u>"
        )
    labelled = any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index)
    cells = cells.rename(index=_label, columns=_label).rename_axis(index=_label, columns=_label)
    if cells.index.name and not any(cells.columns.names):  # or it takes a header row of its own
        cells.columns.name, cells.index.name = cells.index.name, None
    body = cells.to_html(escape=False, index=labelled, border=0, justify="left")
    return f'<div class="knn-table {_PLAIN}">{body}</div>'


def _label(value: object) -> str | None:
    return None if value is None else escape(str(value))


def _cell(value: Any, digits: int) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "–"
    return f"{value:,.{digits}f}".replace("-", "−") if isinstance(value, float) else str(value)


def summary(results: Iterable[Mapping[str, Any]]) -> str:
    """The verdicts of a page in a line each, for its top."""
    lines = []
    for result in results:
        measured = result["reproduced"].split("\n")[0]
        reason = f"<small>We measure: {_lines(measured)}.</small>" if measured else ""
        lines.append(f"<li>{badge(result['verdict'])} {escape(result['claim'])} {reason}</li>")
    return f'<ul class="knn-summary {_PLAIN}">{"".join(lines)}</ul>'


def verdicts(results: Iterable[Mapping[str, Any]]) -> str:
    """Published beside reproduced. Results with a ``notebook`` make a scoreboard."""
    rows = []
    for result in results:
        published, reproduced = result["stated"], result["reproduced"]
        source = escape(
            f"§{result['section']}" if result["section"][0].isdigit() else result["section"]
        )
        if "notebook" in result:
            source = f'<a href="{result["notebook"]}.html">{result["name"]}</a>, {source}'
            published = "by set" if "\n" in published else published
            reproduced = reproduced.split("\n")[0]
        notes = [f"<small>{escape(note)}</small>" for note in result["caveats"]]
        cells = {
            "Claim": f"{escape(result['claim'])} <small>{source}</small>",
            "Published": _lines(published),
            "Reproduced": _lines(reproduced),
            "Verdict": " ".join([badge(result["verdict"]), *notes]),
        }
        rows.append(cells)
    names = [name for name in _COLUMNS if any(row[name] != "–" for row in rows)]
    head = "".join(f"<th>{name}</th>" for name in names)
    lines = ("".join(f'<td data-label="{n}">{row[n]}</td>' for n in names) for row in rows)
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    parts = f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody>"
    return f'<table class="knn-verdicts {_PLAIN}">{parts}</table>'


def _lines(text: str) -> str:
    return escape(text).replace("\n", "<br>").replace(" %", "&nbsp;%") or "–"
