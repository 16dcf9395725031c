"""One notebook in a process of its own, which ends when the process that started it does."""

import multiprocessing
import os
import pickle
import sys
import sysconfig
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Thread
from typing import Any, NamedTuple

from nbformat import NotebookNode
from threadpoolctl import threadpool_limits

from knnbook import fingerprint, paths
from knnbook.runner import engine


class Job(NamedTuple):
    notebook: NotebookNode
    parameters: dict[str, Any]
    variables: dict[str, str]  # the whole environment
    folder: Path
    # One BLAS thread whatever the number of jobs makes sums round the same way in every build.
    # A page that reads the clock, and a reader's own file, which is one large job, get every core.
    every_core: bool


Result = NotebookNode | str  # the executed notebook, or why there is none
DIED = "Its process died, as it may when memory runs out."


def serve(job: Job, sender: Connection) -> None:
    """The target of a ``multiprocessing`` process."""
    _end_after(multiprocessing.parent_process().join)  # type: ignore[union-attr]
    sender.send(_execute(job))


def _end_after(wait: Callable[[], object]) -> None:
    def watch() -> None:
        wait()
        os._exit(1)

    Thread(target=watch, daemon=True).start()


def _execute(job: Job) -> Result:
    os.environ.clear()
    os.environ.update(job.variables)
    os.chdir(job.folder)
    opened: list[Any] = []
    sys.addaudithook(lambda event, details: opened.append(details[0]) if event == "open" else None)
    loaded = set(sys.modules)
    try:
        with threadpool_limits(None if job.every_core else 1):
            executed = engine.execute(job.notebook, job.parameters)
    except Exception as error:
        return str(error)
    modules = [getattr(sys.modules[name], "__file__", None) for name in set(sys.modules) - loaded]
    executed.metadata["knnbook_run"] = {"files": _inputs(opened, modules)}
    return executed


def _inputs(opened: list[Any], modules: list[Any]) -> dict[str, str]:
    """The hashes of the book's data files that a run read, and of the reader's own modules."""
    root = paths.root().resolve()
    installed = [paths.PACKAGE, *(Path(path).resolve() for path in sysconfig.get_paths().values())]
    data = [file for file in _files(opened) if file.is_relative_to(root / "data")]
    own = [file for file in _files(modules) if not any(map(file.is_relative_to, installed))]
    return {
        str(file.relative_to(root) if file.is_relative_to(root) else file): fingerprint.sha256(file)
        for file in data + own
    }


def _files(names: list[Any]) -> set[Path]:
    given = {os.path.realpath(name) for name in set(names) if isinstance(name, str | Path)}
    return {Path(name) for name in given if os.path.isfile(name)}


if __name__ == "__main__":  # for a Dask worker, which may not use multiprocessing
    exchange = Path(sys.argv[1])
    _end_after(lambda: os.read(0, 1))  # the worker holds our input open while it wants the result
    exchange.write_bytes(pickle.dumps(_execute(pickle.loads(exchange.read_bytes()))))
