"""Every claim's verdict, gathered from the runs for the landing page and ``claims.json``."""

from collections import Counter
from html import escape
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from knnbook.build.errors import BuildError
from knnbook.build.notebooks import facts
from knnbook.report import markup
from knnbook.report.claims import load_claims
from knnbook.report.rules import VERDICTS

PAPERS = {
    "aaknn": "Adaptive-K classifier",
    "kls3c": "Subspace clusterer",
    "mdp3wd": "Progressive text classifier",
}
FIELDS = ("id", "paper", "item", "published", "reproduced", "verdict", "substitute", "recorded")

Result = dict[str, Any]


def collect(root: Path, executed: dict[str, NotebookNode]) -> list[Result]:
    """The results in the order of the claims files, each with a link to its page."""
    found: dict[str, Result] = {}
    for name, notebook in executed.items():
        for result in (result for results in facts(notebook, "results") for result in results):
            if (other := found.get(result["id"])) and other["link"] != f"{name}.html":
                raise BuildError(
                    f"Both {other['link'].removesuffix('.html')} and {name} judge {result['id']}. "
                    "If one is a copy, give it a name that _toc.yml does not match."
                )
            title = notebook.cells[0].source.splitlines()[0].lstrip("# ").split(":")[0]
            found[result["id"]] = result | {"link": f"{name}.html", "name": escape(title)}
    ids = [f"{paper}-{claim}" for paper in PAPERS for claim in load_claims(paper, root)]
    if unjudged := [claim for claim in ids if claim not in found]:
        raise BuildError(f"No notebook judges {', '.join(unjudged)}. Check each claim's `item`.")
    return [found[claim] for claim in ids]


def public(results: list[Result]) -> list[Result]:
    return [{field: result[field] for field in FIELDS} for result in results]


def headlines(results: list[Result]) -> str:
    """A card for each paper: its main claims, and a tally of them all."""
    cards = []
    for paper, title in PAPERS.items():
        own = [result for result in results if result["paper"] == paper]
        claims = "".join(
            f'<li><a href="{r["link"]}">{escape(r["headline"])}</a> '
            f"{markup.badge(r['verdict'])}</li>"
            for r in own
            if r["headline"]
        )
        counts = Counter(result["verdict"] for result in own)
        tally = ", ".join(f"{counts[v]} {v}" for v in VERDICTS[:-1] if counts[v])
        if any(substitute := [result["substitute"] for result in own if result["headline"]]):
            tally += f". {'Judged' if all(substitute) else 'Partly judged'} on substitute data"
        heading = f'<a href="{paper}/method.html"><b>{title}</b></a>'
        cards.append(f"<div>{heading}<ul>{claims}</ul><small>All claims: {tally}.</small></div>")
    return f'<div class="knn-cards">{"".join(cards)}</div>'


def tables(results: list[Result]) -> str:
    return "\n\n".join(
        f"### {title}\n\n{markup.verdicts(r for r in results if r['paper'] == paper)}"
        for paper, title in PAPERS.items()
    )
