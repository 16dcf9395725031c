"""Whole commands: builds, the study, and what a new user waits for."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Row, clock, typical
from knnbook.paths import PACKAGE, root
from knnbook.runner.contents import select

BIN = Path(sys.executable).parent
FIRST_CALL = (
    "from knnbook import {0}, datasets; X, y = datasets.load('wine'); {0}().fit(X, y).predict(X)"
)
FIRST_TEXT = (
    "from knnbook import ProgressiveTextClassifier as P; P().fit([*'ab'], [0, 1]).predict(['a'])"
)


def _timed(command: list, scratch: Path) -> Row:
    """Nothing is measured or compiled yet, but by earlier commands in ``scratch``."""
    caches = {"KNNBOOK_CACHE": str(scratch / "cache"), "NUMBA_CACHE_DIR": str(scratch / "numba")}
    caches["PYTHONPATH"] = str(scratch / "src")  # a copy of the package, if one has been made
    run = partial(subprocess.run, env=os.environ | caches, check=True, capture_output=True)
    return {"seconds": clock(lambda: run(command))[0]}


def study() -> Iterator[Row]:
    """In a copy of the book, so that the record stays as it is."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(root() / "data", Path(folder, "data"))
        shutil.copy(root() / "_config.yml", folder)
        command = ["env", f"KNNBOOK_ROOT={folder}", BIN / "knnbook", "study"]
        yield {"input": "the study", "method": "cold study"} | _timed(command, Path(folder))


def rebuild() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        command = [BIN / "knnbook", "build", Path(folder, "book")]
        package = shutil.copytree(PACKAGE, Path(folder, "src", "knnbook"))
        (package / "_book").symlink_to(root())
        edits = {
            "cold build": None,
            "knnbook": None,
            "after editing a page": Path(folder, "book", "book", "data.md"),
            "after editing an experiment": package / "aaknn" / "cost.py",
        }
        for method, file in edits.items():
            if file:
                file.write_bytes(file.read_bytes() + b"\n")
            labels = {"input": "the book", "size": len(select(root())), "method": method}
            yield labels | _timed(command, Path(folder))


def waits() -> Iterator[Row]:
    """Each on a new machine, where the kernels must be compiled, and then a second time."""
    example = root() / "data" / "your_data" / "leaves.csv"
    names = ("AAKNNClassifier", "SimplexKNNClassifier", "KLS3C")
    commands: dict[str, list] = {
        name: [sys.executable, "-c", FIRST_CALL.format(name)] for name in names
    }
    commands["ProgressiveTextClassifier"] = [sys.executable, "-c", FIRST_TEXT]
    commands["your_data/classify"] = [
        BIN / "knnbook",
        "run",
        "your_data/classify",
        "-p",
        "path",
        example,
    ]
    for name, command in commands.items():
        with tempfile.TemporaryDirectory() as folder:
            for method in ("first time", "second time"):
                out = ["--out", Path(folder, method)] if "/" in name else []
                yield {"input": name, "method": method} | _timed(command + out, Path(folder))


def imports() -> Iterator[Row]:
    for statement in ("import knnbook", "from knnbook import *", "import sklearn.neighbors"):
        seconds = typical(lambda code=statement: subprocess.run([sys.executable, "-c", code]), 3)
        yield {"input": statement, "method": "new process", "seconds": seconds}
