"""Sending runs to a Dask cluster, whose workers have the package and find their own data."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

from nbformat import NotebookNode

from knnbook.build import engine
from knnbook.build.notebooks import BuildError, Run, read


def on_cluster(
    runs: Sequence[Run], scheduler: str
) -> Iterator[tuple[Run, NotebookNode | BaseException]]:
    """Yield each result as it arrives. Dask gives a lost worker's runs to the others."""
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise BuildError('--scheduler needs the dask extra: pip install ".[dask]"') from error
    try:
        client = Client(scheduler)
    except (OSError, ValueError) as error:
        raise BuildError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    timed = [run for run in runs if run.timed]
    with client:
        for group in ([run for run in runs if run not in timed], *([run] for run in timed)):
            futures = {
                client.submit(_execute, read(run.source), run.parameters, pure=False): run
                for run in group
            }
            for future in as_completed(futures):
                yield futures[future], future.exception() or future.result()


def _execute(notebook: NotebookNode, parameters: dict[str, Any]) -> NotebookNode:
    """In a kernel of its own, since a Dask worker may not fork."""
    os.environ["KNNBOOK_STRICT"] = "1"
    return engine.execute(notebook, parameters, None)
