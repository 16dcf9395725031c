"""What each paper claims, read from ``data/claims/``."""

import inspect
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from knnbook.paths import root
from knnbook.report import rules
from knnbook.report.rules import Outcome

_UNMEASURED = {"illustration": rules.ILLUSTRATION, "not_checkable": rules.NOT_CHECKABLE}
_SHARE_OF_SETS = {"all": 1.0, "nearly all": 0.8}
_UNITS = {"accuracy": " %", "reduction": " %", "beats": " points", "time_ratio": "×"}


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
    bounds: list[float] | None = None
    unit: str = ""
    headline: str | None = None
    substitute: bool = False
    reconstructed: bool = False
    timed: bool = False

    def __post_init__(self) -> None:
        if self.rule not in (known := [*rules.RULES, *_UNMEASURED]):
            raise ValueError(f"Claim {self.id!r} has rule {self.rule!r}; the rules are {known}.")

    def judge(self, evidence: Any = None, left_out: Collection[str] = ()) -> Outcome:
        """Apply the rule. With ``over``, ``evidence`` maps each set's name to its own evidence.

        Each set with a published value needs evidence, unless it was ``left_out`` of this run.
        """
        if self.rule in _UNMEASURED:
            return Outcome(_UNMEASURED[self.rule], evidence or "")
        if evidence is None:
            raise ValueError(f"Claim {self.id!r} was given no evidence.")
        if self.over is None:
            return self._apply(evidence, self.published)
        evidence, outcomes = dict(evidence), {}
        if isinstance(self.published, dict) and self.published.keys() - {*evidence, *left_out}:
            raise ValueError(
                f"Claim {self.id!r} has published values for {list(self.published)}, "
                f"but was given evidence for {list(evidence)}."
            )
        for name, value in evidence.items():
            own = self.published.get(name) if isinstance(self.published, dict) else self.published
            if own is not None or self.published is None:  # else the paper did not use this set
                outcomes[name] = self._apply(value, own)
        if not outcomes:
            return Outcome(rules.INCONCLUSIVE, "none of the paper's sets was run")
        return rules.across(outcomes, _SHARE_OF_SETS[self.over])

    def _apply(self, evidence: Any, published: Any) -> Outcome:
        if _incomplete(evidence):
            return Outcome(rules.INCONCLUSIVE, "not measured in full at these parameters")
        rule = rules.RULES[self.rule]
        offered = {"published": published, "bounds": self.bounds, "unit": self.unit}
        wanted = inspect.signature(rule).parameters
        return rule(evidence, **{k: v for k, v in offered.items() if k in wanted and v is not None})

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
    values = np.ravel(list(evidence.values()) if isinstance(evidence, Mapping) else evidence)
    return values.size == 0 or bool(pd.isna(values).any())


def load_claims(paper: str, book: Path | None = None) -> dict[str, Claim]:
    """A paper's claims by id. Our own pages have none."""
    path = (book or root()) / "data" / "claims" / f"{paper}.yml"
    records = yaml.safe_load(path.read_text(encoding="utf-8")) if path.is_file() else []
    claims = {record["id"]: Claim(paper=paper, **record) for record in records}
    if len(claims) < len(records):
        raise ValueError(f"Two claims in {path.name} have the same id.")
    return claims
