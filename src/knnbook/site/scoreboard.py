"""Every claim's verdict, gathered from the runs for the landing page and ``claims.json``."""

from collections import Counter
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
from nbformat import NotebookNode

from knnbook.core.tidy import to_csv
from knnbook.errors import BuildError
from knnbook.report import markup, strips, verdict_tables
from knnbook.report.facts import Facts
from knnbook.site.layout import title
from knnbook.study.claims import load_claims, papers_of
from knnbook.study.rules import REPLICATED, VERDICTS, number

FIELDS = (
    *("id", "paper", "item", "claim", "rule", "published", "reproduced", "verdict"),
    *("default_verdict", "readings", "decided_by", "substitute", "recorded"),
)
TRIAL_FIELDS = ["id", "notebook", "parameters", "reproduced", "verdict"]  # of readings.csv

Result = dict[str, Any]


def collect(root: Path, executed: dict[str, NotebookNode]) -> list[Result]:
    """The results in the order of the claims files, each with a link to its page."""
    found: dict[str, Result] = {}
    for name, notebook in executed.items():
        for result in Facts.of(notebook).results:
            if (other := found.get(result["id"])) and other["notebook"] != name:
                raise BuildError(
                    f"Both {other['notebook']} and {name} judge {result['id']}. "
                    "If one is a copy, give it a name that _toc.yml does not match."
                )
            found[result["id"]] = result | {"notebook": name, "name": title(notebook).split(":")[0]}
    ids = [f"{paper}-{claim}" for paper in papers_of(root) for claim in load_claims(paper, root)]
    if unjudged := [claim for claim in ids if claim not in found]:
        raise BuildError(f"No notebook judges {', '.join(unjudged)}. Check each claim's `item`.")
    studied = {finding["id"]: finding for finding in Facts.of(*executed.values()).findings}
    return [_with_readings(found[claim], studied.get(claim)) for claim in ids]


def _with_readings(result: Result, finding: Result | None) -> Result:
    """The book's verdict is the study's. A claim that no study judged keeps that of its page."""
    result = result | {"default_verdict": result["verdict"], "readings": {}}
    result |= {"decided_by": [], "questions": []}
    if finding is None:
        return result
    if finding["recorded"] and not result["recorded"]:
        result |= {"recorded": True, "caveats": [*result["caveats"], "recorded, not re-run"]}
    return result | {
        field: finding[field] for field in ("verdict", "readings", "decided_by", "questions")
    }


def readings(executed: dict[str, NotebookNode]) -> str:
    """``readings.csv``: a row for each claim and reading."""
    return to_csv(pd.DataFrame(Facts.of(*executed.values()).trials, columns=TRIAL_FIELDS))


def public(results: list[Result]) -> list[Result]:
    return [{field: result[field] for field in FIELDS} for result in results]


def headlines(results: list[Result], runs: list[Result], names: dict[str, str]) -> str:
    """The plot of the main claims: a strip for each, with a dot for each of its ``runs``."""
    parts = []
    for paper, own in _by_paper([result for result in results if result["headline"]]).items():
        parts.append(f"<b>{escape(names.get(paper, paper))}</b>")
        parts += [_headline(r, [run for run in runs if run["id"] == r["id"]]) for r in own]
    return f'<div class="knn-headlines {markup.PLAIN}">{"".join(parts)}</div>'


def _headline(result: Result, runs: list[Result]) -> str:
    link = verdict_tables.link(result, result["headline"])
    words = f"{link} {markup.badge(result['verdict'])}"
    if runs:
        words += (
            f" <small>holds in {result['readings'].get(REPLICATED, 0)} of {len(runs)} runs</small>"
        )
    plot = ""
    if result["target"] is not None:
        mark = "published" if result["numeric"] else "bar"
        label = f"{mark}: {number(result['target'])} {result['unit']}".replace(" ×", "×")
        mean = ", mean of sets" if result["sets"] else ""
        plot = strips.across_readings(result, runs, label + mean)
    return f"<div><p>{words}</p>{plot}</div>"


def tally(results: list[Result], paper: str) -> str:
    """Markdown: how many of a paper's claims got each verdict."""
    if paper not in (papers := _by_paper(results)):
        raise BuildError(f"The papers that have claims are {list(papers)}.")
    counts = Counter(result["verdict"] for result in papers[paper])
    badges = (f"{counts[v]}&nbsp;{markup.badge(v)}" for v in VERDICTS[:-1] if counts[v])
    return f'<p class="knn-tally">Its claims: {" ".join(badges)}</p>'


def chosen(results: list[Result], up: str, paper: str, first: str, *others: str) -> str:
    """Some of a paper's claims, by id. ``up`` leads from the page to the top of the site."""
    own = {r["id"].removeprefix(f"{paper}-"): r for r in results if r["paper"] == paper}
    if unknown := [claim for claim in (first, *others) if claim not in own]:
        raise BuildError(f"{paper} has no claim {unknown}; it has {list(own)}.")
    return verdict_tables.scoreboard([own[claim] for claim in (first, *others)], up)


def tables(results: list[Result], titles: dict[str, str]) -> str:
    """A section for each paper, after the place where ``knnbook.js`` puts their filters."""
    sections = (
        f"### {titles.get(paper, paper)}\n\n{verdict_tables.scoreboard(own)}"
        for paper, own in _by_paper(results).items()
    )
    return "\n\n".join(['<div class="knn-filter"></div>', *sections])


def _by_paper(results: list[Result]) -> dict[str, list[Result]]:
    papers = dict.fromkeys(result["paper"] for result in results)
    return {paper: [result for result in results if result["paper"] == paper] for paper in papers}
