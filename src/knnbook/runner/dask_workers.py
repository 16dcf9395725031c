"""Sending runs to a Dask cluster, whose workers have the package and find their own data."""

import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from knnbook import fingerprint
from knnbook.runner import process
from knnbook.runner.errors import BuildError
from knnbook.runner.process import Job, Result
from knnbook.runner.runs import Run

FOLDERS = ("KNNBOOK_ROOT", "KNNBOOK_MIRROR", "KNNBOOK_CACHE")


def on_cluster(groups: Sequence[dict[Run, Job]], scheduler: str) -> Iterator[tuple[Run, Result]]:
    """Yield each result as it arrives. Dask gives a lost worker's runs to the others."""
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise BuildError('--scheduler needs the dask extra: pip install ".[dask]"') from error
    try:
        client = Client(scheduler)
    except (OSError, ValueError) as error:
        raise BuildError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        for group in groups:
            futures = {
                client.submit(
                    _execute, _for_worker(job), run.all_code, run.modules, pure=False
                ): run
                for run, job in group.items()
            }
            for future in as_completed(futures):
                fault = future.exception()
                yield futures[future], str(fault) if fault else future.result()


def _for_worker(job: Job) -> bytes:
    """Only knnbook's settings travel; the rest of the environment may hold secrets."""
    ours = {n: v for n, v in job.variables.items() if n.startswith(("KNNBOOK_", "NUMBA_NUM_"))}
    folders = {name: os.path.abspath(ours[name]) for name in FOLDERS if ours.get(name)}
    return pickle.dumps(job._replace(variables=ours | folders))


def _execute(packed: bytes, code: str, modules: dict[str, str]) -> Result:
    """On a worker: run the job under the client's settings, until it ends or is cancelled."""
    from distributed import get_worker

    if fingerprint.sources(code) != modules:
        return "A worker has other knnbook code than this machine. Install the same on both."
    job = pickle.loads(packed)
    settings = {n: v for n, v in job.variables.items() if n not in FOLDERS or os.path.isdir(v)}
    job = job._replace(variables=os.environ | settings, folder=Path.cwd())
    task = get_worker().state.tasks[get_worker().get_current_task()]
    with tempfile.TemporaryDirectory() as folder:
        exchange = Path(folder, "job")
        exchange.write_bytes(pickle.dumps(job))
        command = [sys.executable, "-P", "-m", process.__name__, str(exchange)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, env=job.variables) as child:
            while child.poll() is None and task.state != "cancelled":
                time.sleep(0.1)
        return process.DIED if child.returncode else pickle.loads(exchange.read_bytes())
