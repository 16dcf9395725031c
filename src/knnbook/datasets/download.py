"""Downloading one file, and trying again where that can help."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

TRIES = 4
FIRST_PAUSE = 1.0  # seconds; it doubles after each try
LONGEST_PAUSE = 30.0  # a server that asks for longer is given up on, so that a build goes on
PASSING = {408, 429, 500, 502, 503, 504}  # statuses that may be gone on the next try


class DownloadError(Exception):
    """``pause`` is the least wait before another try, or None if another would not help."""

    def __init__(self, reason: str, pause: float | None = None) -> None:
        super().__init__(reason)
        self.pause = pause


def download(url: str, path: Path, is_right: Callable[[Path], bool]) -> None:
    """Put the file at ``path``, but only if ``is_right`` accepts it."""
    partial = path.with_name(f"{path.name}.part")
    for attempt in range(TRIES):
        try:
            _transfer(url, partial, is_right)
            partial.replace(path)
            return
        except DownloadError as error:
            if error.pause is None or error.pause > LONGEST_PAUSE or attempt == TRIES - 1:
                raise
            time.sleep(max(error.pause, FIRST_PAUSE * 2**attempt))
        finally:
            partial.unlink(missing_ok=True)


def _transfer(url: str, partial: Path, is_right: Callable[[Path], bool]) -> None:
    import pooch  # only now: in a kernel, importing it prints a warning into the page
    from requests import exceptions
    from urllib3.exceptions import MaxRetryError

    try:
        pooch.HTTPDownloader(progressbar=True, timeout=(5, 60))(url, partial, None)
    except exceptions.HTTPError as error:
        answer: Any = error.response
        status, asked = answer.status_code, answer.headers.get("Retry-After", "")
        pause = float(asked) if asked.isdecimal() else 0
        reason = f"the server answered {status} {answer.reason}"
        raise DownloadError(reason, pause if status in PASSING else None) from error
    except exceptions.RequestException as error:
        name = type(error).__name__
        if error.args and isinstance(error.args[0], MaxRetryError):  # as with no network at all
            raise DownloadError(f"no connection could be made ({name})") from error
        raise DownloadError(f"the transfer was cut ({name})", 0) from error
    if not is_right(partial):
        if partial.read_bytes().lstrip().startswith(b"<"):
            raise DownloadError("a web page came in place of the file, as from a proxy")
        raise DownloadError("what came has the wrong checksum, and was discarded", 0)
