"""Saying how much of the recorded study a build ran again, and how much of that agreed."""

from collections.abc import Sequence
from dataclasses import asdict

from knnbook.report import markup
from knnbook.report.facts import Facts, emit
from knnbook.study.checking import Check


def summary(checks: Sequence[Check]) -> str:
    recorded, repeated, agreed = (
        sum(getattr(check, count) for check in checks)
        for count in ("recorded", "repeated", "agreed")
    )
    outcome = f", and {agreed} agreed with the record" if repeated else ""
    text = (
        f"The verdicts come from a recorded study of {recorded:,} trials. A trial measures one "
        f"page under one reading. This build ran {repeated or 'none'} of them again{outcome}."
    )
    return markup.paragraph(text, "check" if agreed == repeated else "notice")


def show(check: Check) -> None:
    missing = sorted(set(check.skipped.values()))
    notes = [f"This trial differs: {text}" for text in check.differing]
    if missing:
        notes.append(
            f"Recorded, not re-run: {', '.join(check.skipped)}. For this build, "
            f"{', '.join(missing)} could not be had."
        )
    html = summary([check]) + "".join(markup.paragraph(note, "notice") for note in notes)
    emit(html, Facts(checks=[asdict(check)], missing=missing))
