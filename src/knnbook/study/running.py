"""Running a paper's study, with its trials spread over workers."""

import contextlib
from collections.abc import Sequence
from concurrent.futures import as_completed
from pathlib import Path
from threading import Lock

from tqdm import tqdm

from knnbook import cache, keys
from knnbook.core.choices import Reading, default_reading, load_choices
from knnbook.errors import BuildError
from knnbook.study import evidence, record
from knnbook.study.claims import studied_claims
from knnbook.study.evidence import Evidence, key
from knnbook.study.record import Record, Trials
from knnbook.study.rules import Outcome
from knnbook.study.search import Plan, Study
from knnbook.workers import Submit


def run(paper: str, seed: int, submit: Submit) -> Record:
    """Measure each trial that the search asks for, unless this code has measured it before."""
    pages, claims = evidence.functions_of(paper), studied_claims(paper)
    if absent := [item for item in claims if item not in pages]:
        raise BuildError(
            f"{paper} has measured claims on {', '.join(absent)}, so src/knnbook/{paper}/pages.py "
            'needs a function of that name. See "Add a figure" in book/contributing.md.'
        )
    plans = {item: Plan(pages[item].varied, pages[item].rounds) for item in claims}
    with tqdm(desc=paper, total=0, unit="trial") as progress:
        bench = _Bench(paper, _Journal(paper, seed), submit, progress)
        study = Study(load_choices(paper), plans, bench, seed)
    return Record(paper, seed, bench.used, study.together)


class _Journal:
    """Each trial as it is finished, in the cache, so that a study which was stopped can resume."""

    def __init__(self, paper: str, seed: int) -> None:
        self.module = f"knnbook.{paper}.pages"
        name = keys.digest([seed, default_reading(paper), keys.of_module(evidence.__name__)])
        self.path: Path = cache.folder_of(self.module) / f"{name}.jsonl"
        self.trials: Trials = {}
        if self.path.is_file() and cache.is_usable(self.path) and not keys.edited(self.module):
            for text in self.path.read_bytes().splitlines():
                with contextlib.suppress(ValueError):  # a line that a kill cut short
                    self.trials |= record.parse(text.decode())
        else:
            self.path.unlink(missing_ok=True)

    def add(self, item: str, parameters: str, found: Evidence) -> None:
        if keys.edited(self.module):  # workers that start now would load other code
            raise BuildError("The code was edited while the study ran. Run it again.")
        self.trials[item, parameters] = found
        with self.path.open("ab") as file:
            file.write(b"\n" + record.line(item, parameters, found).encode())


class _Bench:
    """A source of trials that measures them. The pages' threads share it."""

    def __init__(self, paper: str, journal: _Journal, submit: Submit, progress: tqdm) -> None:
        self.paper, self.journal, self.submit, self.progress = paper, journal, submit, progress
        self.claims = studied_claims(paper)
        self.used: Trials = {}
        self.lock = Lock()

    def outcomes(self, page: str, parameters: Sequence[Reading]) -> list[dict[str, Outcome]]:
        names = [(page, key(given)) for given in parameters]
        wanted = dict(zip(names, parameters, strict=True))
        futures = {
            self.submit(evidence.measure, self.paper, page, given): name
            for name, given in wanted.items()
            if name not in self.journal.trials
        }
        with self.lock:
            self.progress.total += len(futures)  # the search asks for more as it goes
        for future in as_completed(futures):
            with self.lock:
                self.journal.add(*futures[future], future.result())
                self.progress.update()
        self.used.update({name: self.journal.trials[name] for name in names})
        return [evidence.judge(self.claims[page], self.used[name]) for name in names]

    def offers(self, page: str, parameters: Sequence[Reading]) -> bool:
        return True
