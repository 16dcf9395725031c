"""Running a paper's pages under many readings.

A trial runs the very cells of the page that measure and judge: those tagged ``evidence``. So it
gives the verdict that the page gives with the same parameters.
"""

import json
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from knnbook.datasets.registry import DataUnavailable
from knnbook.fingerprint import digest
from knnbook.paths import root, switch
from knnbook.report import measurements
from knnbook.report.choices import Reading, load_choices
from knnbook.report.page import Page, unseen
from knnbook.report.rules import INCONCLUSIVE, Outcome
from knnbook.report.study import ROUNDS, Study
from knnbook.runner.contents import studied_pages
from knnbook.runner.notebooks import defaults, evidence_code, read


def run_study(page: Page, seed: int) -> Study:
    """Judge each measured claim of the page's paper under the choices of ``data/readings/``."""
    notebooks = {path.stem: _Notebook(path, seed) for path in studied_pages(root(), page.paper)}
    studied = {name for name, claim in page.claims.items() if claim.has_readings}
    with tqdm(desc=f"{page.paper} readings", unit="run", disable=switch("FOR_BOOK")) as progress:

        def run(name: str, parameters: Reading) -> Mapping[str, Outcome]:
            progress.update()
            outcomes = notebooks[name].trial(parameters)
            return {claim: outcome for claim, outcome in outcomes.items() if claim in studied}

        names = {name: list(notebook.defaults) for name, notebook in notebooks.items()}
        rounds = {name: notebook.rounds for name, notebook in notebooks.items()}
        study = Study(load_choices(page.paper), names, run, seed, rounds)
    study.recorded = {name for name, notebook in notebooks.items() if notebook.missing}
    page.keep([notebook.measurement() for notebook in notebooks.values()])
    return study


class _Notebook:
    """One page's trials: run here or, once its data proves missing, looked up in the record."""

    def __init__(self, path: Path, seed: int) -> None:
        self.defaults = defaults(path)
        self.rounds = read(path).metadata.get("knnbook_rounds", ROUNDS)
        self.code = compile(evidence_code(path), f"<{path.stem}>", "exec")
        self.file = f"{path.parent.name}/readings-{path.stem}-{digest(seed)[:8]}.csv"
        self.trials: dict[str, dict[str, Outcome]] = {}
        self.missing: str | None = None

    def trial(self, parameters: Reading) -> dict[str, Outcome]:
        key = json.dumps(parameters, ensure_ascii=False)
        if self.missing is None and key not in self.trials:  # a page with no seed is asked again
            try:
                self.trials[key] = self._run(parameters)
            except DataUnavailable as error:
                self._recall(error)
            except Exception as error:
                error.add_note(f"That was in {self.code.co_filename}, under the reading {key}.")
                raise
        if key in self.trials:
            return self.trials[key]
        claims = next(iter(self.trials.values()))
        return dict.fromkeys(claims, Outcome(INCONCLUSIVE, "not in the record"))

    def _run(self, parameters: Reading) -> dict[str, Outcome]:
        with unseen() as outcomes:
            exec(self.code, {"__name__": "__main__"} | deepcopy(self.defaults) | parameters)
        # As the record would give them, so that both lead to the same second looks.
        return {
            claim: Outcome(verdict, text, *(float(f"{number:.6g}") for number in numbers))
            for claim, (verdict, text, *numbers) in outcomes.items()
        }

    def _recall(self, error: DataUnavailable) -> None:
        self.missing, self.trials = error.name, {}
        table = measurements.from_csv(measurements.recorded(self.file, error))
        for key, claim, *outcome in table.itertuples(index=False):
            self.trials.setdefault(key, {})[claim] = Outcome(*outcome)

    def measurement(self) -> measurements.Measurement:
        rows = [
            {"parameters": key, "claim": claim} | outcome._asdict()
            for key, outcomes in self.trials.items()
            for claim, outcome in outcomes.items()
        ]
        csv = measurements.to_csv(pd.DataFrame(rows))
        return measurements.Measurement(self.file, csv, self.missing)
