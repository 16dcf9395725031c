"""The batch against stock papermill, a rebuild against a cold build, and importing."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.harness import Row, clock, typical
from knnbook.paths import root
from knnbook.runner.contents import select

BIN = Path(sys.executable).parent


def _commands(commands: list[list], scratch: Path) -> Row:
    """Two at a time. Nothing is measured or compiled yet, but by earlier ones in ``scratch``."""
    caches = {"KNNBOOK_CACHE": str(scratch / "cache"), "NUMBA_CACHE_DIR": str(scratch / "numba")}
    run = partial(subprocess.run, env=os.environ | caches, check=True, capture_output=True)
    with ThreadPoolExecutor(2) as pool:
        return {"seconds": clock(lambda: list(pool.map(run, commands)))[0]}


def batch() -> Iterator[Row]:
    """The pages of one paper: from nothing, and then with their tables cached, as after an edit."""
    figures = [path for path in select(root(), ["kls3c"]) if path.name.startswith("fig")]
    items = [f"{path.parent.name}/{path.stem}" for path in figures]
    for method in ("knnbook", "papermill, two jobs"):
        with tempfile.TemporaryDirectory() as folder:
            for state in ("cold", "cached"):
                commands = [[BIN / "papermill", path, Path(folder, path.name)] for path in figures]
                if method == "knnbook":
                    out = Path(folder, state)
                    commands = [[BIN / "knnbook", "run", *items, "--jobs", "2", "--out", out]]
                labels = {"input": f"figures, {state}", "size": len(figures), "method": method}
                yield labels | _commands(commands, Path(folder))


def rebuild() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        command = [BIN / "knnbook", "build", Path(folder, "book")]
        for method in ("cold build", "knnbook"):
            labels = {"input": "the book", "size": len(select(root())), "method": method}
            yield labels | _commands([command], Path(folder))


def imports() -> Iterator[Row]:
    for statement in ("import knnbook", "from knnbook import *", "import sklearn.neighbors"):
        seconds = typical(lambda code=statement: subprocess.run([sys.executable, "-c", code]), 3)
        yield {"input": statement, "method": "new process", "seconds": seconds}
