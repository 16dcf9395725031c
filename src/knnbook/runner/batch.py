"""Running what is stale among many notebooks."""

import os
import time
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from pathlib import Path

from tqdm import tqdm

from knnbook.datasets.registry import SOURCES, ChecksumError, DataUnavailable, fetch
from knnbook.runner import standalone
from knnbook.runner.dask_workers import on_cluster
from knnbook.runner.errors import BuildError
from knnbook.runner.notebooks import missing_sets
from knnbook.runner.pool import on_this_machine
from knnbook.runner.process import Job, Result
from knnbook.runner.runs import Run

MOST_JOBS = 4  # by default: a text page takes up to 1 GB


def gather_data(folders: Iterable[str]) -> dict[str, DataUnavailable]:
    """Download and verify the sets that these folders use. Returns those that cannot be had."""
    wanted, unavailable = set(folders), {}
    for name in (name for name, source in SOURCES.items() if wanted & set(source.used_by)):
        try:
            fetch(name)
        except DataUnavailable as error:
            unavailable[name] = error
        except ChecksumError as error:
            raise BuildError(str(error)) from error
    return unavailable


def run_all(
    runs: Sequence[Run],
    jobs: int | None = None,
    *,
    force: bool = False,
    scheduler: str | None = None,
) -> dict[str, str]:
    """Run what is stale, going on past failures. Returns each failed run's name and cause.

    A run that fails leaves its earlier result in place. ``force`` also sets cached tables aside.
    """
    unavailable = set(gather_data(run.folder for run in runs))
    stale = [run for run in runs if not run.is_fresh(unavailable) or force]
    for run in stale:
        run.check_output()
    settings = {"KNNBOOK_FORCED_AT": str(time.time())} if force else {}
    if not scheduler:
        settings["KNNBOOK_OFFLINE"] = "1"  # the data is gathered, so no page need try again
    failures = {}
    tqdm.monitor_interval = 0  # a process with that thread could not fork
    with (
        closing(_results(stale, settings, jobs, scheduler)) as results,
        tqdm(results, "notebooks", len(stale), unit="run", disable=not stale) as progress,
    ):
        for run, result in progress:
            progress.set_postfix_str(run.name, refresh=False)
            if isinstance(result, str):
                failures[run.name] = result
            else:
                run.store(result)
                standalone.discard(run)
    return failures


def raise_for(failures: dict[str, str]) -> None:
    if failures:
        raise BuildError("\n\n".join(f"{name} failed: {why}" for name, why in failures.items()))


def recorded_notice(runs: Iterable[Run]) -> str:
    """Which sets the finished runs lacked, or nothing."""
    missing = {name for run in runs for name in missing_sets(run.executed)}
    if not missing:
        return ""
    return f"recorded, not re-run: {', '.join(sorted(missing))}. `knnbook data` says why."


def _results(
    runs: Sequence[Run], settings: dict[str, str], jobs: int | None, scheduler: str | None
) -> Generator[tuple[Run, Result], None, None]:
    """First the runs that may share the machine, then each timed one alone."""
    untimed = [run for run in runs if not run.timed]
    # Neighbouring pages often share a measurement, and one would only wait for the other. So the
    # two halves of the list take turns.
    half = (len(untimed) + 1) // 2
    turns = [untimed[i] for i in sorted(range(len(untimed)), key=lambda i: i % half)]
    # The studies take longest, so they go first, and the other pages fill the time beside the last.
    turns.sort(key=lambda run: not run.is_study)
    groups = [
        {run: _job(run, settings) for run in group}
        for group in (turns, *([run] for run in runs if run.timed))
    ]
    if scheduler:
        yield from on_cluster(groups, scheduler)
        return
    at_once = jobs or min(os.cpu_count() or 1, MOST_JOBS)
    for group in filter(None, groups):
        yield from on_this_machine(group, at_once, only=len(runs) == 1)


def _job(run: Run, settings: dict[str, str]) -> Job:
    variables = os.environ | settings | {"KNNBOOK_ROOT": str(run.root)}
    variables.pop("JPY_SESSION_NAME", None)  # a batch may be started from a live notebook
    if run.parameters:
        variables["KNNBOOK_STRICT"] = "1"
    if run.for_book:
        variables["KNNBOOK_FOR_BOOK"] = "1"
    every_core = run.timed or "path" in run.parameters
    return Job(run.notebook, run.parameters, variables, Path.cwd(), every_core)
