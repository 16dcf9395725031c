import subprocess
import sys

from knnbook.estimators.kernels import kernel


def test_a_kernel_with_nowhere_to_be_cached_compiles_in_memory():
    # numba finds no cache folder for a function with no file, as for one in a read-only install.
    scope = {}
    exec("def double(x): return 2 * x", scope)
    assert kernel()(scope["double"])(21) == 42


def test_an_edit_to_an_imported_kernel_reaches_its_cached_callers(tmp_path):
    def write(name, imports, result):
        lines = ["from knnbook.estimators.kernels import kernel", imports, "@kernel()"]
        (tmp_path / f"{name}.py").write_text("\n".join([*lines, f"def {name}(): return {result}"]))

    def answer():
        command = [sys.executable, "-B", "-c", "from outer import outer; print(outer())"]
        return int(subprocess.check_output(command, cwd=tmp_path))

    write("outer", "from middle import middle", "middle()")
    write("middle", "from inner import inner", "inner()")
    write("inner", "", 1)
    assert answer() == 1
    write("inner", "", 22)
    assert answer() == 22
