"""Markers in prose pages, such as ``<!-- knnbook: claims <paper> <id> -->``, and their filling."""

import inspect
import re
from collections.abc import Callable, Mapping

from knnbook.errors import BuildError

MARKER = re.compile(r"^<!-- knnbook: (\S+)(.*?)-->[ \t]*$", re.MULTILINE | re.DOTALL)


def fill(page: str, text: str, fillers: Mapping[str, Callable[..., str]]) -> str:
    """Put in place of each marker what its filler makes of the words after its name."""

    def content(marker: re.Match[str]) -> str:
        name, words = marker[1], marker[2].split()
        place = f"book/{page} has the marker {marker[0]}."
        if name not in fillers:
            raise BuildError(f"{place} The markers are: {', '.join(fillers)}.")
        try:
            inspect.signature(fillers[name]).bind(*words)
        except TypeError as error:
            raise BuildError(f"{place} Its words do not fit: {error}.") from error
        try:
            return fillers[name](*words)
        except BuildError as error:
            raise BuildError(f"{place} {error}") from error

    return MARKER.sub(content, text)
