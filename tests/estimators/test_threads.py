from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numba
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from knnbook import KLS3C, AAKNNClassifier, SimplexKNNClassifier
from knnbook.estimators.threads import map_blocks, one_blas_thread


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 2)
    with threadpool_limits(2, "blas"):
        yield


def test_the_limit_lasts_until_the_last_of_overlapping_callers_leaves():
    first, second = ExitStack(), ExitStack()
    first.enter_context(one_blas_thread())
    second.enter_context(one_blas_thread())
    first.close()
    during = blas_threads()
    second.close()
    assert (during, blas_threads()) == ({1}, {2})


def test_an_error_in_a_block_lifts_the_limit():
    with pytest.raises(ZeroDivisionError):
        map_blocks(lambda block: 1 / block.start, 4, 1)
    assert blas_threads() == {2}


@pytest.mark.parametrize("estimator", [AAKNNClassifier, SimplexKNNClassifier, KLS3C])
def test_four_threads_leave_blas_as_it_was(estimator):
    X = np.random.default_rng(0).random((600, 10))

    def use(rows):
        if estimator is KLS3C:
            return KLS3C(2).fit_predict(X[:rows])
        return estimator().fit(X, X[:, 0] > 0.5).predict(X[:rows])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(use, range(300, 600, 25)))
    assert blas_threads() == {2}
