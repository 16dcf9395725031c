"""The batch against a loop of papermill, a rebuild against a cold build, and importing."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row, clock, typical
from knnbook.paths import root
from knnbook.runner.contents import select

BIN = Path(sys.executable).parent


def _commands(commands: list[list], scratch: Path) -> Row:
    """Cold: nothing is measured, parsed or compiled, except by earlier commands in ``scratch``."""
    caches = {"KNNBOOK_CACHE": str(scratch / "cache"), "NUMBA_CACHE_DIR": str(scratch / "numba")}
    settings = {"env": os.environ | caches, "check": True, "capture_output": True}
    return {"seconds": clock(lambda: [subprocess.run(c, **settings) for c in commands])[0]}


def batch() -> Iterator[Row]:
    figures = [path for path in select(root()) if path.name.startswith(("fig", "table"))]
    items = [f"{path.parent.name}/{path.stem}" for path in figures]
    for method in ("knnbook", "papermill loop"):
        with tempfile.TemporaryDirectory() as folder:
            commands = [[BIN / "papermill", path, Path(folder, path.name)] for path in figures]
            if method == "knnbook":
                commands = [[BIN / "knnbook", "run", *items, "--out", folder]]
            labels = {"input": "figures and tables", "size": len(figures), "method": method}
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
