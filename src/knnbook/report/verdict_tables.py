"""HTML that sets claims beside their verdicts. Every piece of text is escaped here."""

import re
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

from knnbook.core.choices import Choice
from knnbook.report import strips
from knnbook.report.markup import PLAIN, badge
from knnbook.study.rules import VERDICTS

Result = Mapping[str, Any]
BENEATH = "beneath"  # the key of what goes under a row, across all its columns


def on_page(results: Iterable[Result]) -> str:
    """Published beside reproduced, under the one reading that the page ran."""
    rows = []
    for result in results:
        claim = f'<span id="{result["id"]}-evidence">{escape(result["claim"])}</span>'
        rows.append(
            {
                "Claim": claim + _small(_section(result)),
                "Published": _lines(_published(result)),
                "Reproduced": _lines(_headline(result)),
                "Under this reading": badge(result["verdict"]) + _caveats(result),
                BENEATH: _small(result["rule"]) + (_by_set(result) if result["sets"] else ""),
            }
        )
    return _table(rows)


def _by_set(result: Result) -> str:
    """A row for each set, with a plot of its estimate against the published value or the bar."""
    unit, sets = result["unit"], result["sets"]
    plots, axis = strips.by_set(sets)
    mark = "Published" if result["numeric"] else "Bar"
    head = ["", mark, "Reproduced", "", "Verdict"]
    rows = [
        [
            escape(each["name"]),
            f"{each['target']:.4g}",
            _lines(each["reproduced"].removesuffix(unit).strip()),
            plot,
            badge(each["verdict"]),
        ]
        for each, plot in zip(sets, plots, strict=True)
    ]
    key = _small(f"Unit: {unit}. Dashed line: {mark.lower()}.")
    foot = f'<td colspan="3">{key}</td><td>{axis}</td><td></td>'
    body = "".join(f"<tr>{_cells(row, 'td')}</tr>" for row in rows)
    parts = f"<thead><tr>{_cells(head, 'th')}</tr></thead><tbody>{body}</tbody>"
    return f'<table class="knn-sets">{parts}<tfoot><tr>{foot}</tr></tfoot></table>'


def scoreboard(results: Iterable[Result], up: str = "") -> str:
    """The book's verdicts, each with a link to its page. ``up`` leads to the top of the site."""
    rows = []
    for result in results:
        source = f"<small>{link(result, result['name'], up)}, {escape(_section(result))}</small>"
        rows.append(
            {
                "Claim": f"{escape(result['claim'])} {source}",
                "Published": _lines(_published(result)),
                "Our default reading": _lines(_headline(result)),
                "Verdict": badge(result["verdict"]) + _caveats(result),
                BENEATH: _small(_across(result)),
            }
        )
    return _table(rows)


def link(result: Result, text: str, up: str = "") -> str:
    """To the claim's place in the summary of its page."""
    return f'<a href="{up}{result["notebook"]}.html#{result["id"]}">{escape(text)}</a>'


def summary(results: Iterable[Result]) -> str:
    """The book's verdicts on one page's claims, for its top, with the main claims first."""
    items = []
    for result in sorted(results, key=lambda result: not result["headline"]):
        evidence = f'<a href="#{result["id"]}-evidence">Evidence</a>'
        items.append(
            f'<li id="{result["id"]}">{badge(result["verdict"])} {escape(result["claim"])}'
            f"<small>{_lines(_reason(result))} {evidence}</small></li>"
        )
    return f'<ul class="knn-summary {PLAIN}">{"".join(items)}</ul>'


def _reason(result: Result) -> str:
    """What replicating takes, what we found, and how that varies across the readings."""
    threshold = re.split(r"[;.](?: |$)", result["rule"])[0]  # the rule's first clause
    sentences = [f"{threshold}{', for each row of the evidence' if result['sets'] else ''}."]
    if result["reproduced"]:
        finder = "Our default reading gives" if result["readings"] else "We find"
        sentences.append(f"{finder}: {_headline(result)}.")
    return " ".join([*sentences, _across(result)]).strip()


def findings(results: Iterable[Result]) -> str:
    """What the study of readings made of each claim."""
    rows = []
    for result in results:
        verdict = badge(result["verdict"]) + _small(_deciders(result))
        if result["confirmed"]:
            values = _small("\n".join(f"{n} = {value}" for n, value in result["confirmed"].items()))
            verdict += f"<details><summary>A confirmed reading</summary>{values}</details>"
        rows.append(
            {
                "Claim": escape(result["claim"]),
                "Estimates": _lines(result["reproduced"]),
                "Runs": _lines("\n".join(_counts(result))),
                "Verdict": verdict,
            }
        )
    return _table(rows)


def choices(records: Iterable[Choice]) -> str:
    rows = []
    for choice in records:
        values = (
            f"<b>{escape(str(value))}</b>{' (default)' * (value == choice.default)}. {escape(why)}"
            for value, why in choice.values.items()
        )
        question = escape(choice.question) + _small(f"§{choice.section}; {choice.parameter}")
        for name, needed in choice.when.items():
            question += _small(f"Not used unless {name} is {' or '.join(map(str, needed))}")
        rows.append({"Left open": question, "Values, and the evidence": "<br>".join(values)})
    return _table(rows, "knn-choices")


def _table(cells: Iterable[dict[str, str]], kind: str = "") -> str:
    """Each row has a body of its own, which it shares with what goes ``BENEATH`` it."""
    rows = list(cells)
    columns = [name for name in rows[0] if name != BENEATH] if rows else []
    names = [name for name in columns if any(row[name] != "–" for row in rows)]
    parts = [f"<thead><tr>{_cells(names, 'th')}</tr></thead>"]
    for row in rows:
        line = "".join(_labelled(name, row[name]) for name in names)
        more = row.get(BENEATH, "")
        beneath = f'<tr><td colspan="{len(names)}">{more}</td></tr>' if more else ""
        parts.append(f"<tbody><tr>{line}</tr>{beneath}</tbody>")
    return f'<table class="knn-verdicts {kind} {PLAIN}">{"".join(parts)}</table>'


def _labelled(column: str, content: str) -> str:
    """A phone shows the label in place of the table's head, and leaves out a blank cell."""
    blank = ' class="knn-blank"' if content == "–" else ""
    return f'<td data-label="{column}"{blank}>{content}</td>'


def _cells(contents: Iterable[str], tag: str) -> str:
    return "".join(f"<{tag}>{content}</{tag}>" for content in contents)


def _across(result: Result) -> str:
    """How the verdict varies across the readings, and what decides it."""
    if (total := sum(result["readings"].values())) < 2:
        return ""
    return f"Of {total} runs: {', '.join(_counts(result))}. {_deciders(result)}".strip()


def _published(result: Result) -> str:
    return "by set" if "\n" in result["stated"] else result["stated"]


def _deciders(result: Result) -> str:
    questions = "; ".join(result["questions"])
    return f"Choices that decide: {questions}." if questions else ""


def _counts(result: Result) -> list[str]:
    counts = result["readings"]
    return [f"{counts[verdict]} {verdict}" for verdict in VERDICTS if verdict in counts]


def _headline(result: Result) -> str:
    """The first line of what was reproduced: for several sets, their tally."""
    return result["reproduced"].partition("\n")[0]


def _section(result: Result) -> str:
    return f"§{result['section']}" if result["section"][0].isdigit() else result["section"]


def _caveats(result: Result) -> str:
    return "".join(map(_small, result["caveats"]))


def _small(text: str) -> str:
    return f"<small>{_lines(text)}</small>" if text else ""


def _lines(text: str) -> str:
    return escape(text).replace("\n", "<br>").replace(" %", "&nbsp;%") or "–"
