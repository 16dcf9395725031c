"""A disposable cache that several processes can share, and writes that are all or nothing."""

import pickle
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from knnbook.fingerprint import digest
from knnbook.paths import cache_folder

T = TypeVar("T")


def write_whole(path: Path, content: bytes) -> None:
    """Write under a temporary name and rename, so that no reader sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def cached(name: str, key: object, compute: Callable[[], T]) -> T:
    """The value stored under ``key``. One process computes it while the others wait."""
    path = cache_folder(name) / f"{digest(key)}.pickle"
    with FileLock(path.with_suffix(".lock")):
        try:
            return pickle.loads(path.read_bytes())
        except (FileNotFoundError, EOFError, pickle.UnpicklingError):
            pass  # absent or truncated
        value = compute()
        write_whole(path, pickle.dumps(value))
        return value
