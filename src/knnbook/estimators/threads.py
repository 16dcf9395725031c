"""Threads for compiled kernels.

Kernels release the GIL and run on plain threads rather than in numba's parallel loops: they
compile faster, survive a fork, and may be called from several threads at once.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack
from functools import cache
from threading import Lock
from typing import TypeVar

import numba
from threadpoolctl import ThreadpoolController

T = TypeVar("T")


@cache
def _pools() -> ThreadpoolController:
    """BLAS alone: lifting a limit resets every library that the controller knows."""
    return ThreadpoolController().select(user_api="blas")


def n_threads() -> int:
    """The usable cores, or ``NUMBA_NUM_THREADS``, which joblib lowers in its workers."""
    return int(numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]


class _SharedLimit:
    """BLAS has one limit for the whole process: the first caller in sets it, the last out lifts it.

    ``threadpool_limits`` alone puts back what it found, which may be another caller's limit.
    """

    def __init__(self) -> None:
        self._lock, self._callers, self._undo = Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if self._callers == 0:
                self._undo.enter_context(_pools().limit(limits=1))
            self._callers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._callers -= 1
            if self._callers == 0:
                self._undo.close()


_limit = _SharedLimit()


def one_blas_thread() -> AbstractContextManager:
    """BLAS threads only get in the way of ours, and change how sums are rounded."""
    return _limit


def map_blocks(work: Callable[[slice], T], n: int, size: int) -> list[T]:
    """Call ``work`` on consecutive slices of ``range(n)`` in threads; results keep their order.

    The slices do not depend on the number of threads, so neither does the result.
    """
    blocks = [slice(start, min(start + size, n)) for start in range(0, n, size)]
    if len(blocks) <= 1 or n_threads() == 1:
        return [work(block) for block in blocks]
    with one_blas_thread(), ThreadPoolExecutor(n_threads()) as pool:
        return list(pool.map(work, blocks))
