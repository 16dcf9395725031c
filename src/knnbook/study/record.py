"""The recorded study of a paper: the evidence of every trial, to which the rules are applied anew.

"How we judge" in the book describes the format.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from knnbook.cache import write_whole
from knnbook.core.choices import Reading, load_choices
from knnbook.core.tidy import from_csv
from knnbook.errors import BuildError
from knnbook.keys import digest
from knnbook.paths import root
from knnbook.study import evidence
from knnbook.study.claims import Claim, studied_claims
from knnbook.study.evidence import Evidence, key
from knnbook.study.rules import Outcome
from knnbook.study.search import Plan, Study

VERSION = 2
VERSION_1 = "readings-*"  # a table of verdicts for each page

Trials = dict[tuple[str, str], Evidence]  # by the item, and the ``key`` of the parameters


def path_of(paper: str, seed: int) -> Path:
    return root() / "data" / "recorded" / paper / f"study-{seed}.jsonl"


def line(item: str, parameters: str, found: Evidence) -> str:
    trial = {"item": item, "parameters": json.loads(parameters), "evidence": found}
    return json.dumps(trial, ensure_ascii=False, separators=(",", ":")) + "\n"


def parse(text: str) -> Trials:
    trial = json.loads(text)
    return {(trial["item"], key(trial["parameters"])): trial["evidence"]}


def write(record: "Record") -> Path:
    head = json.dumps({"version": VERSION, "together": record.together}, ensure_ascii=False)
    lines = (line(*name, record.trials[name]) for name in sorted(record.trials))
    path = path_of(record.paper, record.seed)
    write_whole(path, "".join([head, "\n", *lines]).encode())
    return path


def read(paper: str, seed: int) -> "Record | None":
    if path_of(paper, seed).is_file():
        return _evidence(paper, seed)
    tables = sorted(path_of(paper, seed).parent.glob(f"{VERSION_1}-{digest(seed)[:8]}.csv"))
    return _verdicts(paper, seed, tables) if tables else None


def _evidence(paper: str, seed: int) -> "Record":
    path = path_of(paper, seed)
    trials: Trials = {}
    try:
        first, *lines = path.read_text(encoding="utf-8").splitlines()
        head = json.loads(first)
        if head["version"] > VERSION:
            raise BuildError(f"{path} is from a later release of knnbook. Upgrade to read it.")
        for text in filter(None, lines):
            trials |= parse(text)
        return Record(paper, seed, trials, head["together"])
    except (ValueError, KeyError, TypeError) as error:
        raise BuildError(f"{path} is damaged. {remedy(paper, seed)}") from error


def _verdicts(paper: str, seed: int, tables: Sequence[Path]) -> "Record":
    items = {name: item for item, own in studied_claims(paper).items() for name in own}
    trials: Trials = {}
    for path in tables:
        for given, claim, *outcome in from_csv(path.read_text("utf-8")).itertuples(index=False):
            if claim in items:  # the tables also list illustrations
                name = items[claim], key(json.loads(given))
                trials.setdefault(name, {})[claim] = Outcome(*outcome)
    return _Version1(paper, seed, trials, None)


def remedy(paper: str, seed: int) -> str:
    return f"Run the study: `knnbook study {paper}{f' --seed {seed}' if seed else ''}`."


class Record:
    """A source of trials that measures nothing."""

    def __init__(self, paper: str, seed: int, trials: Trials, together: Reading | None) -> None:
        self.paper, self.seed, self.trials, self.together = paper, seed, trials, together
        self.claims = studied_claims(paper)
        self.cut_short = False  # whether the search, under today's rules, would have gone further

    def study(self) -> Study:
        plans = {item: self._plan(item) for item in self.claims}
        return Study(load_choices(self.paper), plans, self, self.seed, self.together)

    def _plan(self, item: str) -> Plan:
        if page := evidence.functions_of(self.paper).get(item):
            return Plan(page.varied, page.rounds)
        for recorded, parameters in self.trials:  # as many rounds as there are
            if recorded == item:
                return Plan(list(json.loads(parameters)), len(self.trials))
        raise BuildError(f"The recorded study lacks {item}. {remedy(self.paper, self.seed)}")

    def outcomes(self, page: str, parameters: Sequence[Reading]) -> list[dict[str, Outcome]]:
        claims, outcomes = self.claims[page], []
        for given in map(key, parameters):
            found = self.trials.get((page, given), {})
            if lacking := claims.keys() - found.keys():
                what = f"the evidence for {min(lacking)!r}" if found else f"a trial of {page}"
                raise BuildError(
                    f"The recorded study lacks {what}, as it may after a change to the choices, "
                    f"claims or rules. {remedy(self.paper, self.seed)} The trial is {given}."
                )
            outcomes.append(self._judged(claims, found))
        return outcomes

    def offers(self, page: str, parameters: Sequence[Reading]) -> bool:
        recorded = any((page, key(given)) in self.trials for given in parameters)
        if not recorded:
            self.cut_short = True
        return recorded

    def caveat(self) -> str:
        """What a reader should know about the verdicts of the ``study``, if anything."""
        if not self.cut_short:
            return ""
        return (
            "These verdicts follow changed rules, under which the search would have gone further."
        )

    def _judged(self, claims: Mapping[str, Claim], found: Evidence) -> dict[str, Outcome]:
        return evidence.judge(claims, found)


class _Version1(Record):
    def caveat(self) -> str:
        return "An earlier release recorded these verdicts. A changed rule does not reach them."

    def _judged(self, claims: Mapping[str, Claim], found: Evidence) -> dict[str, Outcome]:
        return {name: found[name] for name in claims}
