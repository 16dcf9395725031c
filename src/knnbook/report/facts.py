"""What a run tells the terminal and the site. It travels in the metadata of the outputs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from IPython.display import display

from knnbook.report import markup

Row = dict[str, Any]


@dataclass
class Facts:
    """Each field lists what the outputs told, in their order."""

    machines: list[str] = field(default_factory=list)
    measurements: list[tuple[str, str]] = field(default_factory=list)  # place in the record, CSV
    missing: list[str] = field(default_factory=list)  # data sets that could not be had
    tables: list[str] = field(default_factory=list)  # as CSV, behind the figures and tables
    results: list[Row] = field(default_factory=list)  # the claims, under the page's one reading
    findings: list[Row] = field(default_factory=list)  # the claims, across the study's readings
    trials: list[Row] = field(default_factory=list)  # the rows of readings.csv
    checks: list[Row] = field(default_factory=list)  # the fields of a ``study.checking.Check``
    accounts: list[str] = field(default_factory=list)  # Markdown: how a reader's file was read
    advice: list[str] = field(default_factory=list)  # Markdown: which method to use on it
    rivals: list[str] = field(default_factory=list)  # plain text: tables with a reader's methods
    notices: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, *executed: Mapping) -> "Facts":
        cells = (cell for notebook in executed for cell in notebook["cells"])
        each = [cls.of_output(output) for cell in cells for output in cell.get("outputs", [])]
        names = (one.name for one in fields(cls))
        return cls(**{n: [entry for facts in each for entry in getattr(facts, n)] for n in names})

    @classmethod
    def of_output(cls, output: Mapping) -> "Facts":
        return cls(**output.get("metadata", {}).get("knnbook", {}))


def emit(html: str, facts: Facts | None = None) -> None:
    """Show HTML from ``markup``, and tell the ``facts``."""
    told = {name: entries for name, entries in vars(facts or Facts()).items() if entries}
    display({"text/html": html}, raw=True, metadata={"knnbook": told} if told else {})


def notice(text: str) -> None:
    """Tell the reader something about their own run, on the page and in the terminal."""
    emit(markup.paragraph(text, "notice"), Facts(notices=[text]))
