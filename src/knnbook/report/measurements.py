"""Measuring for a page: the record stands in for data that cannot be had, and the page says so."""

from collections.abc import Iterable
from pathlib import Path

from knnbook import keys
from knnbook.datasets.readers.classes import read_classified
from knnbook.datasets.registry import DataUnavailable, fetch
from knnbook.datasets.tables import is_path
from knnbook.paths import root, switch
from knnbook.report import interactive, markup
from knnbook.report.facts import Facts, emit, notice
from knnbook.study.measuring import Experiment, Measurer


class PageMeasurer(Measurer):
    def __init__(self, paper: str) -> None:
        super().__init__(paper)
        self.measured: set[str] = set()
        self.missing: set[str] = set()

    def each(self, names: list[str | None]) -> Iterable[str | None]:
        """Each set in turn. Afterwards the reader is told of any that were missing."""
        missing = set(self.missing)
        yield from interactive.with_progress(names, "Measuring")
        if new := sorted(self.missing - missing):
            note = (
                f"Recorded, not re-run: {', '.join(new)}. The data could not be had for this "
                "build, so those rows are from the project's last full run."
            )
            emit(markup.paragraph(note, "notice"), Facts(missing=new))

    def table(self, experiment: Experiment, name: str | None, timed: bool, given: dict) -> str:
        interactive.check_lists({"datasets": name, **given})
        if name and name not in self.measured:
            self.measured.add(name)
            if is_path(name):
                _introduce(name)
        stem = "-".join(filter(None, [experiment.__name__, name, keys.digest(given)[:8]]))
        file = f"{self.paper}/{stem}.csv"
        try:
            csv = super().table(experiment, name, timed, given)
        except DataUnavailable as error:
            self.missing.add(error.name)
            return _recorded(file, error)
        if not is_path(name):
            emit("", Facts(measurements=[(file, csv)]))
        return csv

    def can_show(self, dataset: str) -> bool:
        """Whether the data itself is here to be drawn. If not, a note takes its place."""
        try:
            fetch(dataset)
        except DataUnavailable:
            if switch("STRICT"):
                raise
            note = f"Left out: this part needs the data set {dataset}, which could not be had."
            emit(markup.paragraph(note, "notice"), Facts(missing=[dataset]))
            return False
        return True


def _introduce(name: str) -> None:
    account = read_classified(Path(name).expanduser()).account
    notice(f"Your file {Path(name).name} takes no part in a verdict. It has {account}")


def _recorded(file: str, error: DataUnavailable) -> str:
    """The recorded table that stands in after ``error``, which is raised again if none may."""
    record = root() / "data" / "recorded" / file
    if switch("STRICT") or not record.is_file():
        error.__notes__ = [
            "Recorded rows stand in only at the book's own parameters, and not under "
            "KNNBOOK_STRICT. To go on without this set, leave it out of `datasets`."
        ]
        raise error
    return record.read_text(encoding="utf-8")
