"""Where the study's trials and the notebooks run: on this machine, or on a Dask cluster."""

import os
import signal
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from threading import Thread
from typing import Any

from joblib import cpu_count
from joblib.externals.loky import get_reusable_executor

from knnbook import keys
from knnbook.errors import BuildError
from knnbook.paths import SAVED_AT_IMPORT, root

Submit = Callable[..., Future]  # as an executor's: it takes a function and its arguments

MOST_JOBS = 4  # by default: a text page takes up to 1 GB
FOLDERS = ("KNNBOOK_ROOT", "KNNBOOK_MIRROR", "KNNBOOK_CACHE")


def default_jobs() -> int:
    return min(cpu_count(), MOST_JOBS)


@contextmanager
def processes(jobs: int | None = None) -> Iterator[Submit]:
    """joblib's pool of processes. Leaving it drops whatever has not begun."""
    # It replaces a worker whose memory has grown, as the corpus makes it, and loses nothing.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    pool = get_reusable_executor(jobs or default_jobs(), reuse=False, initializer=_end_with_parent)
    futures: list[Future] = []

    def submit(*task: Any) -> Future:
        futures.append(future := pool.submit(*task))
        return future

    try:
        yield submit
    finally:
        for future in futures:  # the pool's own ``kill_workers`` fails if any are waiting
            future.cancel()
        pool.shutdown()


def _end_with_parent() -> None:
    """A worker whose parent was killed would go on, and then wait for more."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle

    def watch(first: int) -> None:
        while os.getppid() == first:
            time.sleep(0.2)
        os._exit(1)

    Thread(target=watch, args=[os.getppid()], daemon=True).start()


@contextmanager
def cluster(scheduler: str) -> Iterator[Submit]:
    """Its workers have the package, and find their own data. Dask makes up for a lost one."""
    try:
        from distributed import Client
    except ImportError as error:
        raise BuildError('--scheduler needs the dask extra: pip install ".[dask]"') from error
    try:
        client = Client(scheduler)
    except (OSError, ValueError) as error:
        raise BuildError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    # Only knnbook's settings travel; the rest of the environment may hold secrets.
    settings = _settings() | {"KNNBOOK_ROOT": str(root())}
    settings |= {name: os.path.abspath(settings[name]) for name in FOLDERS if settings.get(name)}
    with client, client.get_executor(pure=False) as executor:
        try:
            yield partial(executor.submit, _on_worker, _code(), settings)
        finally:
            executor.shutdown(wait=False)


def _settings() -> dict[str, str]:
    return {n: v for n, v in os.environ.items() if n.startswith(("KNNBOOK_", "NUMBA_NUM_"))}


_OWN_SETTINGS = _settings()  # a worker's, before any client's


def _code() -> str | None:
    """The key of the whole package, unless it has been edited since this process loaded it."""
    if keys.any_edited(SAVED_AT_IMPORT):
        return None
    return keys.digest(sorted(map(keys.sha256, SAVED_AT_IMPORT)))


def _on_worker(code: str, settings: dict[str, str], function: Callable, *arguments: Any) -> Any:
    if code is None or _code() != code:
        raise BuildError(
            "A worker has other knnbook code than this machine. Install the same on both, and "
            "start the workers again."
        )
    usable = {n: v for n, v in settings.items() if n not in FOLDERS or os.path.isdir(v)}
    for name in _settings().keys() - usable.keys() - _OWN_SETTINGS.keys():  # an earlier client's
        os.environ.pop(name, None)
    os.environ.update(_OWN_SETTINGS | usable)
    return function(*arguments)


def is_cancelled() -> bool:
    """On a Dask worker: whether the client has given up the task that this thread runs."""
    from distributed import get_worker

    worker = get_worker()
    return worker.state.tasks[worker.get_current_task()].state == "cancelled"
