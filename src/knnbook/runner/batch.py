"""Running what is stale among many notebooks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from threading import Event

from tqdm import tqdm

from knnbook import workers
from knnbook.datasets.registry import SOURCES, ChecksumError, DataUnavailable, fetch
from knnbook.errors import BuildError
from knnbook.paths import switch
from knnbook.runner import kernel, standalone
from knnbook.runner.answers import printable
from knnbook.runner.kernel import Execution, Job
from knnbook.runner.runs import Run

# One BLAS thread, whatever the number of jobs, makes sums round the same way in every build.
ONE_THREAD = {
    f"{library}_THREADS": "1"
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM")
}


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

    A run that fails leaves its earlier result in place.
    """
    unavailable = gather_data(run.folder for run in runs)
    keys = {run: run.key(unavailable) for run in runs}
    stale = [run for run in runs if force or not run.is_fresh(keys[run])]
    for run in stale:
        run.check_output()
    failures = {}
    with (
        _kernels(jobs, scheduler) as start,
        tqdm(desc="notebooks", total=len(stale), unit="run", disable=not stale) as progress,
    ):
        for group in filter(None, _groups(stale)):
            cores = 1 if scheduler else max((jobs or workers.default_jobs()) // len(group), 1)
            started = {start(_job(run, cores, here=not scheduler)): run for run in group}
            for future in as_completed(started):
                run, error = started[future], future.exception()
                result = Execution(None, str(error)) if error else future.result()
                if result.executed and not result.error:
                    # If anything was edited meanwhile, the run may have seen either version.
                    run.store(
                        result.executed, keys[run] if keys[run] == run.key(unavailable) else ""
                    )
                    standalone.discard(run)
                else:
                    failures[run.name] = result.error + run.keep_failed(result.executed)
                progress.set_postfix_str(run.name, refresh=False)
                progress.update()
    return failures


def raise_for(failures: dict[str, str]) -> None:
    if failures:
        raise BuildError(
            "\n\n".join(f"{name} failed:\n{printable(why)}" for name, why in failures.items())
        )


def recorded_notice(runs: Iterable[Run]) -> str:
    """Which sets the finished runs lacked, or nothing."""
    missing = {name for run in runs for name in run.facts.missing}
    if not missing:
        return ""
    return f"recorded, not re-run: {', '.join(sorted(missing))}. `knnbook data` says why."


def differing_notice(runs: Iterable[Run]) -> str:
    """Which trials that were run again differ from the record. A strict build stops at them."""
    trials = [text for run in runs for check in run.facts.checks for text in check["differing"]]
    if not trials:
        return ""
    notice = "\n".join(
        [
            "These trials differ from the recorded study. Another processor may round in another "
            "way; if the code has changed, run `knnbook study`.",
            *trials,
        ]
    )
    if switch("STRICT"):
        raise BuildError(notice)
    return notice


@contextmanager
def _kernels(jobs: int | None, scheduler: str | None) -> Iterator[Callable[[Job], Future]]:
    """Gives the function that starts a job. Leaving ends the kernels that still run."""
    if scheduler:
        with workers.cluster(scheduler) as submit:
            yield lambda job: submit(kernel.execute, job, workers.is_cancelled)
        return
    threads, stopped = ThreadPoolExecutor(jobs or workers.default_jobs()), Event()
    try:
        yield lambda job: threads.submit(kernel.execute, job, stopped.is_set)
    finally:
        stopped.set()
        threads.shutdown(cancel_futures=True)


def _groups(runs: Sequence[Run]) -> list[list[Run]]:
    """First the runs that may share the machine, then each timed one alone."""
    untimed = [run for run in runs if not run.timed]
    # Neighbouring pages often share a measurement, and one would only wait for the other. So the
    # two halves of the list take turns.
    half = (len(untimed) + 1) // 2
    turns = [untimed[i] for i in sorted(range(len(untimed)), key=lambda i: i % half)]
    return [turns, *([run] for run in runs if run.timed)]


def _job(run: Run, cores: int, *, here: bool) -> Job:
    """``cores`` is its share, for any workers that it starts."""
    variables: dict[str, str] = {}
    if here:  # the data is gathered, so no page need try again
        variables |= {"KNNBOOK_OFFLINE": "1", "KNNBOOK_ROOT": str(run.root)}
    if run.parameters:
        variables["KNNBOOK_STRICT"] = "1"
    if run.for_book:
        variables |= {"KNNBOOK_FOR_BOOK": "1", "TQDM_DISABLE": "1"}
    if not (run.timed or "path" in run.parameters):  # a reader's own file is one large job
        variables |= ONE_THREAD | {"LOKY_MAX_CPU_COUNT": str(cores)}
    return Job(run.notebook, run.parameters, variables, watched=not run.for_book)
