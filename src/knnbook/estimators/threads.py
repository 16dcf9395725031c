"""Threads for compiled kernels.

Kernels release the GIL and run on plain threads rather than in numba's parallel loops: they
compile faster, survive a fork, and may be called from several threads at once.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock
from typing import TypeVar

import numba
from threadpoolctl import ThreadpoolController

T = TypeVar("T")

_changing_limit = Lock()


@cache
def _pools() -> ThreadpoolController:
    """BLAS alone: lifting a limit resets every library that the controller knows."""
    return ThreadpoolController().select(user_api="blas")


def n_threads() -> int:
    """The usable cores, or ``NUMBA_NUM_THREADS``, which joblib lowers in its workers."""
    return int(numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS threads only get in the way of ours, and change how sums are rounded.

    BLAS has one limit for the whole process, and only the thread that set it can lift it. So a
    caller that finds a limit of one leaves it alone: it would put that back after its owner left.
    """
    undo = ExitStack()
    with _changing_limit:
        if any(pool["num_threads"] > 1 for pool in _pools().info()):
            undo.enter_context(_pools().limit(limits=1))
    try:
        yield
    finally:
        with _changing_limit:
            undo.close()


def map_blocks(work: Callable[[slice], T], n: int, size: int) -> list[T]:
    """Call ``work`` on consecutive slices of ``range(n)`` in threads; results keep their order.

    The slices do not depend on the number of threads, so neither does the result.
    """
    blocks = [slice(start, min(start + size, n)) for start in range(0, n, size)]
    if len(blocks) <= 1 or n_threads() == 1:
        return [work(block) for block in blocks]
    with one_blas_thread(), ThreadPoolExecutor(n_threads()) as pool:
        return list(pool.map(work, blocks))
