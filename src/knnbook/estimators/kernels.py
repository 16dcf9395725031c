"""The one way in which this package compiles a function with numba."""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(**options: Any) -> Callable[[Callable], Any]:
    """``njit`` that releases the GIL, and keeps its machine code on disk if there is a place."""

    def decorate(function: Callable) -> Any:
        try:
            return njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # a read-only install, and no writable home
            return njit(nogil=True, **options)(function)

    return decorate
