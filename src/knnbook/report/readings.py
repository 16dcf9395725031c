"""How a paper's page of open points shows its study of readings."""

import json
from html import escape
from importlib import resources
from typing import Any

import numpy as np
import pandas as pd

from knnbook import workers
from knnbook.core.choices import defaults_of, in_use
from knnbook.errors import BuildError
from knnbook.paths import root, switch
from knnbook.report import checks, markup, verdict_tables
from knnbook.report.facts import Facts, emit, notice
from knnbook.report.page import Page
from knnbook.report.specification import specification_curve
from knnbook.study import record, running
from knnbook.study.checking import Check, check
from knnbook.study.rules import number
from knnbook.study.search import Study
from knnbook.study.trials import Trial

NOT_USED = "not used"


def open_study(page: Page, seed: int) -> tuple[Study, Check]:
    """The recorded study under today's rules, and how a sample of it fares when run again.

    Outside a build, a seed that has no record is measured now, which takes minutes.
    """
    if (recorded := record.read(page.paper, seed)) is None:
        if switch("FOR_BOOK"):
            raise BuildError(
                f"{page.paper} has no recorded study. {record.remedy(page.paper, seed)}"
            )
        with workers.processes() as submit:
            return running.run(page.paper, seed, submit).study(), Check()
    study = recorded.study()
    if caveat := recorded.caveat():
        notice(f"{caveat} {record.remedy(page.paper, seed)}")
    return study, check(recorded, study)


def show_verdicts(page: Page, study: Study, checked: Check) -> None:
    """The book's verdict on each measured claim. The scoreboard takes them from here."""
    rows = {name: _rows(page, study, name) for name in study.findings}
    questions = {c.parameter: f"{c.question} ({c.parameter})" for c in study.choices}
    findings = [
        {
            "id": f"{page.paper}-{name}",
            "claim": page.claims[name].claim,
            "verdict": finding.verdict,
            "readings": finding.counts(name),
            "decided_by": finding.decided_by,
            "questions": [questions[name] for name in finding.decided_by],
            "confirmed": finding.confirmed and in_use(study.choices, finding.confirmed),
            "recorded": finding.trials[0].page in checked.skipped,
            "reproduced": _spread(rows[name]["estimate"], page.claims[name].describe().unit),
        }
        for name, finding in study.findings.items()
    ]
    every_row = pd.concat(rows.values())
    told = every_row.drop(columns=["low", "high", "margin"])
    trials = json.loads(told.to_json(orient="records"))  # with no NaN
    emit(verdict_tables.findings(findings), Facts(findings=findings, trials=trials))
    page.caption("Every measured claim of the paper, across its readings.", every_row)
    if checked.recorded:
        checks.show(checked)


def show_choices(study: Study) -> None:
    """What the paper leaves open, with the evidence for each value."""
    emit(verdict_tables.choices(study.choices))


def show_curves(page: Page, study: Study) -> None:
    """A specification curve for each main claim."""
    for name, finding in study.findings.items():
        claim = page.claims[name]
        if not claim.headline:
            continue
        page.say(f"**{markup.literal(claim.headline)}.** {markup.literal(claim.describe().words)}")
        page.figure(
            specification_curve(claim, finding, study.choices),
            f"{claim.claim} Each column is one run, and of several rounds the last is drawn. "
            "The choices that decide are in bold.",
            alt=f"Estimates for “{claim.headline}” in order, above the choices behind each.",
            data=_rows(page, study, name),
        )


def show_together(page: Page, study: Study) -> None:
    """The one reading under which most claims hold, and which those are on fresh seeds."""
    held = study.held
    page.say(
        f"On fresh seeds, **{len(held)} of the {len(study.findings)}** measured claims are "
        "confirmed under it."
    )
    used = in_use(study.choices, defaults_of(study.choices) | study.together)
    values = [
        (c.question, c.parameter, used.get(c.parameter, NOT_USED), c.default) for c in study.choices
    ]
    columns = ["Left open", "Parameter", "This reading", "Our default"]
    table = pd.DataFrame(values, columns=columns, dtype=object).map(str)
    page.table(table, "The reading under which most claims hold together.")
    for title, wanted in (("These hold under it:", True), ("These do not:", False)):
        claims = [page.claims[name].claim for name in study.findings if (name in held) == wanted]
        if claims:
            page.say("\n".join([title, "", *(f"- {markup.literal(text)}" for text in claims)]))


def show_picker(page: Page, study: Study) -> None:
    """Menus that select among the readings which were run. It needs no server."""
    pages = [
        {
            "notebook": _notebook(page.paper, name),
            "claims": {
                claim: [page.claims[claim].claim, page.claims[claim].describe().unit]
                for claim in trials[0].outcomes
            },
            "trials": [_plain(study, trial) for trial in trials],
            "again": [_plain(study, trial) for trial in study.second_looks[name].made()],
        }
        for name, trials in study.trials.items()
    ]
    presets = {
        "Any": {},
        "Our defaults": defaults_of(study.choices),
        "Most claims together": study.together,
    }
    data = {
        "choices": [[c.parameter, c.question, list(c.values)] for c in study.choices],
        "presets": {title: in_use(study.choices, each) for title, each in presets.items()},
        "colours": markup.BADGES,
        "pages": pages,
    }
    script = resources.files(__package__).joinpath("picker.js").read_text(encoding="utf-8")
    emit(
        f'<div class="knn-picker {markup.PLAIN}" data-study="{escape(json.dumps(data))}"></div>'
        f"<script>{script}</script>"
    )


def _notebook(paper: str, item: str) -> str:
    """The item's page, as ``knnbook run`` takes it."""
    stems = sorted(path.stem for path in root().glob(f"notebooks/{paper}/{item}*.ipynb"))
    return f"{paper}/{next((s for s in stems if item in (s, s.partition('_')[0])), item)}"


def _rows(page: Page, study: Study, name: str) -> pd.DataFrame:
    notebook = _notebook(page.paper, page.claims[name].item)
    return pd.DataFrame(
        {"id": f"{page.paper}-{name}", "notebook": notebook}
        | {"parameters": json.dumps(in_use(study.choices, trial.parameters), ensure_ascii=False)}
        | trial.outcomes[name]._asdict()
        for trial in study.findings[name].trials
    )


def _spread(estimates: pd.Series, unit: str) -> str:
    if estimates.isna().all():
        return "not measured"
    low, high = number(estimates.min()), number(estimates.max())
    return f"{low if low == high else f'{low} to {high}'} {unit}".replace(" ×", "×")


def _plain(study: Study, trial: Trial) -> dict[str, Any]:
    """As JSON, which has no NaN."""
    outcomes = {
        claim: [outcome.verdict, outcome.estimate if np.isfinite(outcome.estimate) else None]
        for claim, outcome in trial.outcomes.items()
    }
    return {"parameters": in_use(study.choices, trial.parameters), "outcomes": outcomes}
