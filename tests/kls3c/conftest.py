import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="module")
def one_library_thread():
    """On small problems, BLAS and OpenMP threads only wait for each other on a busy machine."""
    with threadpool_limits(1):
        yield
