"""A reader's own methods, measured beside a paper's. Nothing of theirs is cached or recorded."""

import importlib.util
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from tqdm import tqdm

from knnbook.datasets.registry import DataUnavailable
from knnbook.report.facts import notice
from knnbook.report.page import Page
from knnbook.report.style import YOURS, title
from knnbook.study.measuring import Datasets, Experiment, names_of

PATIENCE = 2  # seconds before a progress bar shows

Failures = dict[tuple[str, str], list[Any]]  # by rival and cause, the sets


def measure_rivals(
    page: Page,
    experiment: Experiment,
    rivals: Any,
    datasets: Datasets = None,
    **parameters: Any,
) -> pd.DataFrame:
    """The rows of ``experiment(name, rival=estimator, **parameters)`` for each set and rival.

    They gain the columns ``dataset`` and ``method``. A rival is an estimator, or the
    ``module:callable`` that returns one. One that fails is named on the page, and the rest go on.
    """
    names = names_of(datasets)
    failures: Failures = {}
    jobs = [(*rival, name) for rival in _estimators(rivals, failures).items() for name in names]
    tables = []
    for method, estimator, name in tqdm(jobs, f"{page.item}: rivals", delay=PATIENCE, leave=False):
        with _excused(failures, method, name):
            rows = experiment(*filter(None, [name]), rival=clone(estimator), **parameters)
            tables.append(rows.assign(method=method, **({"dataset": name} if name else {})))
    for (method, what), sets in failures.items():
        where = f" on {', '.join(map(title, sets))}" if any(sets) else ""
        notice(f"The rival {method} is left out{where}. {what}")
    if not tables:
        return pd.DataFrame(columns=["dataset", "method"] if datasets else ["method"])
    return pd.concat(tables, ignore_index=True)


def _estimators(rivals: Any, failures: Failures) -> dict[str, Any]:
    """Each under a name that no other rival, and no method of the book, has."""
    found: dict[str, Any] = {}
    for rival in rivals if isinstance(rivals, list | tuple) else filter(None, [rivals]):
        with _excused(failures, str(rival)):
            estimator = clone(_make(rival) if isinstance(rival, str) else rival)
            last = estimator[-1] if isinstance(estimator, Pipeline) else estimator
            name = rival.partition(":")[2] if isinstance(rival, str) else type(last).__name__
            if f"{name} {YOURS}" in found:
                name += f" {len(found) + 1}"
            found[f"{name} {YOURS}"] = estimator
    return found


def _make(rival: str) -> Any:
    module, _, function = rival.partition(":")
    if not module or not function or module.endswith(".py"):
        raise ValueError("Name it as module:callable, such as mine:forest for mine.py.")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # last, so that no file there hides a library
    importlib.invalidate_caches()
    # Python would keep the code that it has loaded, and trust bytecode from the same second.
    if (own := Path(f"{module.replace('.', '/')}.py").resolve()).is_file():
        Path(importlib.util.cache_from_source(str(own))).unlink(missing_ok=True)
        if getattr(sys.modules.get(module), "__file__", None) == str(own):
            del sys.modules[module]
    return getattr(importlib.import_module(module), function)()


@contextmanager
def _excused(failures: Failures, rival: str, dataset: str | None = None) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        cause = f"It failed with {type(error).__name__}: {error}"
        if isinstance(error, DataUnavailable):
            cause = "The data could not be had."
        failures.setdefault((rival, cause), []).append(dataset)
