"""Running many notebooks, each in a new process."""

import multiprocessing
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from knnbook.build import engine
from knnbook.build.notebooks import BuildError, Run, missing_sets, read
from knnbook.cache import write_whole
from knnbook.datasets.registry import SOURCES, ChecksumError, DataUnavailable, fetch

Result = tuple[Run, NotebookNode | BaseException]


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
    """Run what is stale, going on past failures. Returns each failed run's name and cause."""
    unavailable = set(gather_data(run.folder for run in runs))
    stale = [run for run in runs if force or not run.is_fresh(unavailable)]
    # Taken first, so that an edit made during a run leaves it stale.
    keys = {run.output: (run.key(False), run.key(True)) for run in stale}
    for run in stale:
        run.output.unlink(missing_ok=True)
    if scheduler:
        from knnbook.build.cluster import on_cluster

        results = on_cluster(stale, scheduler)
    else:
        results = _on_this_machine(stale, jobs or min(os.cpu_count() or 1, 4))
    failures = {}
    with tqdm(results, "notebooks", len(stale), unit="run", disable=not stale) as progress:
        for run, result in progress:
            progress.set_postfix_str(run.name, refresh=False)
            if isinstance(result, BaseException):
                failures[run.name] = str(result)
                continue
            result.metadata["knnbook_key"] = keys[run.output][bool(missing_sets(result))]
            write_whole(run.output, nbformat.writes(result).encode())
    return failures


def raise_for(failures: dict[str, str]) -> None:
    if failures:
        raise BuildError("\n\n".join(f"{name} failed: {why}" for name, why in failures.items()))


def recorded_notice(runs: Iterable[Run]) -> str:
    """Which sets the finished runs lacked, or nothing."""
    missing = {
        name for run in runs if run.output.is_file() for name in missing_sets(read(run.output))
    }
    if not missing:
        return ""
    return f"recorded, not re-run: {', '.join(sorted(missing))}. `knnbook data` says why."


def _on_this_machine(runs: Sequence[Run], jobs: int) -> Iterator[Result]:
    timed = [run for run in runs if run.timed]
    # Neighbouring pages often share a measurement, and one would only wait for the other.
    others = [run for run in runs if run not in timed]
    half = (len(others) + 1) // 2
    spread = [others[i] for i in sorted(range(len(others)), key=lambda i: i % half)]
    for group, workers in ((spread, jobs), (timed, 1)):
        pool = ThreadPoolExecutor(workers)
        try:
            futures = {pool.submit(_in_new_process, run, run in timed): run for run in group}
            for future in as_completed(futures):
                yield futures[future], future.exception() or future.result()
        finally:
            pool.shutdown(cancel_futures=True)


def _in_new_process(run: Run, timed: bool) -> NotebookNode:
    # Forking is unsafe on macOS and absent on Windows; there each process imports for itself.
    context = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
    context.set_forkserver_preload(["knnbook.build.preload"])
    # The data is gathered, so no page need try the network again.
    variables = {**os.environ, "KNNBOOK_OFFLINE": "1", "KNNBOOK_ROOT": str(run.root)}
    if run.parameters:
        variables["KNNBOOK_STRICT"] = "1"
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(_execute, run, timed, variables, Path.cwd()).result()


def _execute(run: Run, timed: bool, variables: dict[str, str], folder: Path) -> NotebookNode:
    os.environ.clear()
    os.environ.update(variables)
    os.chdir(folder)
    # One BLAS thread whatever the number of jobs, so that sums round the same way in every build.
    # A reader's own file is a single large job, and gets every core.
    with threadpool_limits(None if timed or "path" in run.parameters else 1):
        return engine.execute(read(run.source), run.parameters, "knnbook")
