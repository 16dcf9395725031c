import os
import subprocess
import sys

import numba
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from knnbook.estimators.threads import map_blocks, one_blas_thread


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.fixture
def two_threads(monkeypatch):
    """Other threads can change no limit while this holds, so overlaps need a fresh process."""
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 2)
    with threadpool_limits(2, "blas"):
        yield


def test_the_limit_lasts_until_the_outer_caller_leaves(two_threads):
    with one_blas_thread():
        with one_blas_thread():
            inner = blas_threads()
        outer = blas_threads()
    assert (inner, outer, blas_threads()) == ({1}, {1}, {2})


def test_an_error_in_a_block_lifts_the_limit(two_threads):
    with pytest.raises(ZeroDivisionError):
        map_blocks(lambda block: 1 / block.start, 4, 1)
    assert blas_threads() == {2}


OVERLAPS = """
from concurrent.futures import ThreadPoolExecutor
import numpy as np
from threadpoolctl import threadpool_info
from knnbook import KLS3C, AAKNNClassifier, SimplexKNNClassifier
from knnbook.estimators.threads import one_blas_thread

def show():
    print({pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"})

show()
with ThreadPoolExecutor(1) as a, ThreadPoolExecutor(1) as b:  # the first in is the first out
    first, second = one_blas_thread(), one_blas_thread()
    a.submit(first.__enter__).result()
    b.submit(second.__enter__).result()
    a.submit(first.__exit__, None, None, None).result()
    b.submit(second.__exit__, None, None, None).result()
show()

X = np.random.default_rng(0).random((600, 10))
for make in (lambda: KLS3C(2)), AAKNNClassifier, SimplexKNNClassifier:
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: make().fit(X[:n], X[:n, 0] > 0.5).predict(X), range(300, 600, 40)))
    show()
"""


def test_calls_that_overlap_in_threads_leave_blas_as_it_was():
    limits = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "NUMBA_NUM_THREADS"], "2")
    command = [sys.executable, "-c", OVERLAPS]
    before, *after = subprocess.check_output(command, env=os.environ | limits).splitlines()
    assert after == [before] * 4
