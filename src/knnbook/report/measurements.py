"""Measuring for a page: the record stands in for data that cannot be had, and the page says so."""

from collections.abc import Iterable
from pathlib import Path

from knnbook import keys
from knnbook.datasets.readers.classes import read_classified
from knnbook.datasets.registry import DataUnavailable, fetch
from knnbook.datasets.tables import is_path
from knnbook.paths import root, switch
from knnbook.report import interactive, markup, style
from knnbook.report.facts import Facts, emit, notice
from knnbook.study.measuring import Experiment, Measurer


class PageMeasurer(Measurer):
    def __init__(self, paper: str) -> None:
        super().__init__(paper)
        self.measured: set[str] = set()
        self.missing: set[str] = set()

    def each(self, names: list[str | None]) -> Iterable[str | None]:
        """Each set in turn. Afterwards the reader is told of any that were missing."""
        self._introduce([name for name in names if name])
        missing = set(self.missing)
        yield from interactive.with_progress(names, "Measuring")
        if new := sorted(self.missing - missing):
            note = (
                f"Recorded, not re-run: {', '.join(new)}. The data could not be had for this "
                "build, so those rows are from the project's last full run."
            )
            emit(markup.paragraph(note, "notice"), Facts(missing=new))

    def _introduce(self, names: list[str]) -> None:
        """Say how each of the reader's files was read, the first time that it is measured."""
        for name, title in style.name_files(filter(is_path, [*self.measured, *names])).items():
            if name not in self.measured:
                *_, account = read_classified(Path(name).expanduser())
                notice(f"Your file {title} takes no part in a verdict. It has {account}")
        self.measured.update(names)

    def table(self, experiment: Experiment, name: str | None, timed: bool, given: dict) -> str:
        interactive.check_lists({"datasets": name, **given})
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
