import subprocess
import sys

import pytest

from knnbook import KLS3C, ProgressiveTextClassifier, keys

TEXT, CLUSTERER = ProgressiveTextClassifier.__module__, KLS3C.__module__
MEASURE = """
from pathlib import Path
from knnbook import extra
from knnbook.cache import cached
{edit}
print(cached("knnbook.extra", "key", lambda: extra.VALUE))
"""


def measure(edit=""):
    code = MEASURE.format(edit=edit)
    return subprocess.check_output([sys.executable, "-B", "-c", code], text=True).strip()


@pytest.mark.parametrize(
    ("code", "used"),
    [
        ("from knnbook.report import Page", set()),
        ("from knnbook import keys", set()),
        ("from knnbook.estimators.kls3c import clusterer", {CLUSTERER}),
        ("import knnbook", {CLUSTERER, TEXT}),
        ("import knnbook.paths", {CLUSTERER, TEXT}),
        ("from knnbook import *", {CLUSTERER, TEXT}),
    ],
)
def test_code_depends_only_on_what_it_can_reach(code, used):
    assert {CLUSTERER, TEXT} & keys.imported_by(code).keys() == used


def test_an_edit_in_a_live_process_stores_no_old_result(package):
    (package / "extra.py").write_text("VALUE = 1")
    assert measure("Path(extra.__file__).write_text('VALUE = 2')") == "1"
    assert measure() == "2"


@pytest.mark.parametrize(
    "line", ["from .core.more import VALUE", "from .core import more\nVALUE = more.VALUE"]
)
def test_relative_imports_count_and_each_version_keeps_its_entry(line, package, tmp_path):
    (package / "extra.py").write_text(line)
    for value in "12":
        (package / "core/more.py").write_text(f"VALUE = {value}")
        assert measure() == value
    assert len(list(tmp_path.glob("cache/**/*.pickle"))) == 2
