"""A disposable cache that several processes can share, and writes that are all or nothing."""

import contextlib
import errno
import os
import pickle
import shutil
import stat
import time
import uuid
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from knnbook import keys
from knnbook.paths import cache_folder

T = TypeVar("T")
KEPT = 7 * 24 * 3600  # seconds since their last use; the other code may be another checkout's


def write_whole(path: Path, content: bytes, made_from: Iterable[Path] = ()) -> None:
    """Write under a temporary name and rename, so that no reader sees half a file.

    A file that is there already keeps its permissions, and a link to it stays a link. A new one
    is closed to all who may not read the files or folders that it was ``made_from``.
    """
    target = path.resolve()
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise PermissionError(errno.EACCES, "Not a file that may be written", str(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        partial.touch(_shared_mode(made_from, target))
        if target.exists():
            with contextlib.suppress(PermissionError, AttributeError):  # Windows has no groups
                os.chown(partial, -1, target.stat().st_gid)
            shutil.copymode(target, partial)
        partial.write_bytes(content)
        partial.replace(target)
    except OSError as error:  # such as a full disk, which would not name the file
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


def _shared_mode(sources: Iterable[Path], target: Path) -> int:
    """A closed folder above a source counts too, unless it closes in the target as well."""
    mode = 0o666
    for source in (each.resolve() for each in sources):
        folders = dict.fromkeys(set(source.parents) - set(target.parents), stat.S_IXOTH)
        for place, needed in (folders | {source: stat.S_IROTH}).items():
            state = place.stat()
            if not state.st_mode & needed:  # its group may read on, if the new file will have it
                in_our_group = state.st_mode >> 3 & needed and state.st_gid == os.getegid()
                mode &= 0o660 if in_our_group else 0o600
    return mode


def cached(module: str, key: object, compute: Callable[[], T]) -> T:
    """The value that the code of ``module`` gives for ``key``, computed by one process for all."""
    if keys.edited(module):
        return compute()
    path = folder_of(module) / f"{keys.digest(key)}.pickle"
    with FileLock(path.with_suffix(".lock")):
        with contextlib.suppress(FileNotFoundError, EOFError, pickle.UnpicklingError):
            if is_usable(path):
                return pickle.loads(path.read_bytes())
        value = compute()
        if not keys.edited(module):
            write_whole(path, pickle.dumps(value))
        return value


def is_usable(entry: Path) -> bool:
    """Under ``--force``, only what was stored since the command began is."""
    return entry.stat().st_mtime >= float(os.environ.get("KNNBOOK_FORCED_AT", 0))


def folder_of(module: str) -> Path:
    """Where the results of the module's present code go. Those of other code go once unused."""
    folder = cache_folder(f"{module}/{keys.of_module(module)}")
    os.utime(folder)
    for other in folder.parent.iterdir():
        with contextlib.suppress(FileNotFoundError):  # another process is clearing up too
            if other.stat().st_mtime < time.time() - KEPT:
                shutil.rmtree(other, ignore_errors=True)
    return folder
