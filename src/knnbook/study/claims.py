"""What each paper claims, read from ``data/claims/``."""

import inspect
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from knnbook.core.intervals import Interval
from knnbook.paths import root
from knnbook.study import rules, sets
from knnbook.study.rules import Outcome, Rule

_UNMEASURED = {
    "illustration": (rules.ILLUSTRATION, "It claims nothing that could fail."),
    "not_checkable": (rules.NOT_CHECKABLE, "There is nothing here to check it against."),
}
_UNITS = {"accuracy": " %", "reduction": " %", "beats": " points", "time_ratio": "×"}
_signature = cache(inspect.signature)  # reading a study applies a rule many thousand times


@dataclass(frozen=True)
class Claim:
    """One record. "Contributing" in the book describes the fields."""

    paper: str
    id: str
    item: str
    section: str
    claim: str
    rule: str
    published: Any = None
    stated: str | None = None
    over: str | None = None
    bounds: list[Any] | None = None
    unit: str = ""
    headline: str | None = None
    substitute: bool = False
    reconstructed: bool = False
    timed: bool = False

    def __post_init__(self) -> None:
        if self.rule not in (known := [*rules.RULES, *_UNMEASURED]):
            raise ValueError(f"Claim {self.id!r} has rule {self.rule!r}; the rules are {known}.")
        if self.over not in (None, *sets.NEEDED):
            raise ValueError(f"Claim {self.id!r}: `over` must be one of {list(sets.NEEDED)}.")

    def judge(self, evidence: Any = None, left_out: Collection[str] = ()) -> Outcome:
        """Apply the rule. With ``over``, ``evidence`` maps each set's name to its own evidence.

        Each set with a published value needs evidence, unless it was ``left_out`` of this run.
        """
        if self.rule in _UNMEASURED:
            return Outcome(_UNMEASURED[self.rule][0], evidence or "")
        if evidence is None:
            raise ValueError(f"Claim {self.id!r} was given no evidence.")
        if self.over is None:
            return self._apply(evidence)
        evidence = dict(evidence)
        if isinstance(self.published, dict):
            if self.published.keys() - {*evidence, *left_out}:
                raise ValueError(
                    f"Claim {self.id!r} has published values for {list(self.published)}, "
                    f"but was given evidence for {list(evidence)}."
                )
            evidence = self._claimed(evidence)
        if not evidence:
            return Outcome(rules.INCONCLUSIVE, "none of the paper's sets was run")
        outcomes = {name: self._apply(value, name) for name, value in evidence.items()}
        trails = [outcome.estimate < 0 for outcome in outcomes.values()]
        swept = self.rule == "beats" and len(trails) >= sets.CLEAN_SWEEP and all(trails)
        broken = self.over == "every" and self._has_clear_loss(evidence)
        return sets.across(outcomes, self.over, swept or broken)

    def by_set(self, evidence: Any) -> dict[str, tuple[Outcome, Rule]]:
        """Each set's own outcome and rule, if the claim is about several."""
        claimed = self._claimed(dict(evidence)) if self.over and self.rule in rules.RULES else {}
        return {name: (self._apply(each, name), self._rule(name)) for name, each in claimed.items()}

    def _claimed(self, evidence: dict[str, Any]) -> dict[str, Any]:
        names = self.published if isinstance(self.published, dict) else evidence
        return {name: each for name, each in evidence.items() if name in names}

    def _has_clear_loss(self, evidence: dict[str, Any]) -> bool:
        """Whether a set refutes the claim, once its interval allows for the number of sets."""
        n = len(evidence)
        return any(
            self._apply(value.widened(n) if isinstance(value, Interval) else value, name).verdict
            == rules.NOT_REPLICATED
            for name, value in evidence.items()
        )

    def _apply(self, evidence: Any, dataset: str | None = None) -> Outcome:
        if _incomplete(evidence):
            return Outcome(rules.INCONCLUSIVE, "not measured in full at these parameters")
        return self._rule(dataset).judge(evidence)

    def _rule(self, dataset: str | None) -> Rule:
        make, published = rules.RULES[self.rule], self.published
        if isinstance(published, dict):
            published = published.get(dataset)
        offered = {"published": published, "bounds": self.bounds, "unit": self.unit}
        wanted = _signature(make).parameters
        return make(**{k: v for k, v in offered.items() if k in wanted and v is not None})

    def describe(self) -> Rule:
        """The rule of the whole claim: its words, and its target as a mean over the sets."""
        if self.rule in _UNMEASURED:
            return Rule(_UNMEASURED[self.rule][1], self.judge, "", np.nan)
        names = self.published if isinstance(self.published, dict) else [None]
        each = [self._rule(name) for name in names]
        words = each[0].words
        if self.over:
            words += " " + sets.words(self.over, self.rule == "beats")
        return Rule(words, self.judge, each[0].unit, float(np.mean([r.target for r in each])))

    @property
    def has_readings(self) -> bool:
        """Whether the study of readings judges it. A clock cannot be read on a shared machine."""
        return self.rule not in _UNMEASURED and not self.timed

    @property
    def has_published_number(self) -> bool:
        return self.rule in _UNITS and self.published is not None

    def published_text(self) -> str:
        unit = _UNITS.get(self.rule, f" {self.unit}".rstrip())
        if self.stated or self.published is None:
            return self.stated or ""
        if isinstance(self.published, dict):
            return "\n".join(f"{name}: {value}{unit}" for name, value in self.published.items())
        if isinstance(self.published, list):
            return ", ".join(map(str, self.published))
        return f"{self.published}{unit}"

    def caveats(self) -> list[str]:
        flags = {
            "substitute data": self.substitute,
            "rests on a reconstruction": self.reconstructed,
            "depends on the machine": self.timed,
        }
        return [text for text, applies in flags.items() if applies]


def _incomplete(evidence: Any) -> bool:
    """Whether a number, an interval, a curve or a mapping is empty, or lacks any value."""
    values = rules.values_of(evidence)
    return values.size == 0 or bool(pd.isna(values).any())


def papers_of(book: Path) -> list[str]:
    """The folders that have claims."""
    return sorted(path.stem for path in book.glob("data/claims/*.yml"))


def load_claims(paper: str, book: Path | None = None) -> dict[str, Claim]:
    """A paper's claims by id. Our own pages have none."""
    path = (book or root()) / "data" / "claims" / f"{paper}.yml"
    records = yaml.safe_load(path.read_text(encoding="utf-8")) if path.is_file() else []
    claims = {record["id"]: Claim(paper=paper, **record) for record in records}
    if len(claims) < len(records):
        raise ValueError(f"Two claims in {path.name} have the same id.")
    return claims


def studied_claims(paper: str) -> dict[str, dict[str, Claim]]:
    """Those that the study judges, by their page's item."""
    pages: dict[str, dict[str, Claim]] = {}
    for name, claim in load_claims(paper).items():
        if claim.has_readings:
            pages.setdefault(claim.item, {})[name] = claim
    return dict(sorted(pages.items()))
