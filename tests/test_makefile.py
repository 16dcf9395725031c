import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_names_the_python_that_it_needs_and_leaves_nothing(tmp_path):
    # `false` answers the version check as an old Python does.
    command = ["make", "-f", Path(__file__).parents[1] / "Makefile", "book", "PYTHON=false"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode and "3.11 or later" in result.stderr
    assert "make book PYTHON=" in result.stderr and not list(tmp_path.iterdir())
