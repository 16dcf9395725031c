from knnbook.estimators.kernels import kernel


def test_a_kernel_with_nowhere_to_be_cached_compiles_in_memory():
    # numba finds no cache folder for a function with no file, as for one in a read-only install.
    scope = {}
    exec("def double(x): return 2 * x", scope)
    assert kernel()(scope["double"])(21) == 42
