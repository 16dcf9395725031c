"""A disposable cache that several processes can share, and writes that are all or nothing."""

import contextlib
import errno
import os
import pickle
import shutil
import stat
import uuid
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from knnbook import fingerprint
from knnbook.paths import cache_folder

T = TypeVar("T")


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
        partial.touch(_shared_mode(made_from))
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


def _shared_mode(sources: Iterable[Path]) -> int:
    mode = 0o666
    for source in sources:
        state = source.stat()
        if not state.st_mode & stat.S_IROTH:  # its group may read on, if the new file will have it
            in_our_group = state.st_mode & stat.S_IRGRP and state.st_gid == os.getegid()
            mode &= 0o660 if in_our_group else 0o600
    return mode


def cached(module: str, key: object, compute: Callable[[], T], not_before: float = 0) -> T:
    """The value that the code of ``module`` gives for ``key``, computed by one process for all.

    Storing a value removes those of the module's earlier code. One stored before the time
    ``not_before`` is computed again.
    """
    code = fingerprint.of_module(module)
    if fingerprint.edited(module):  # this process may be running other code than the files hold
        return compute()
    folder = cache_folder(f"{module}/{code}")
    path = folder / f"{fingerprint.digest(key)}.pickle"
    with FileLock(path.with_suffix(".lock")):
        with contextlib.suppress(FileNotFoundError, EOFError, pickle.UnpicklingError):
            if path.stat().st_mtime >= not_before:
                return pickle.loads(path.read_bytes())
        value = compute()
        if not fingerprint.edited(module):
            for superseded in set(folder.parent.iterdir()) - {folder}:
                shutil.rmtree(superseded, ignore_errors=True)
            write_whole(path, pickle.dumps(value))
        return value
