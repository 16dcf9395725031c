import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell

from knnbook.paths import PACKAGE
from knnbook.runner.notebooks import facts, read

ROOT = Path(__file__).parents[1]


def test_the_recipe_for_a_figure_runs_as_pasted(book, tmp_path, monkeypatch):
    text = (ROOT / "book/contributing.md").read_text(encoding="utf-8")
    recipe = text.split("## Add a figure")[1].split("\n## ")[0]
    experiment, claim, parameters, *cells = re.findall(r"(?s)```\w+\n(.*?)```", recipe)
    package = shutil.copytree(PACKAGE, tmp_path / "src/knnbook")
    (package / "aaknn/sizes.py").write_text(experiment)
    book.write("data/claims/aaknn.yml", claim)
    book.notebook("fig07_class_sizes", parameters, "")
    notebook = read(source := Path("notebooks/aaknn/fig07_class_sizes.ipynb"))
    notebook.cells += map(new_code_cell, cells)
    nbformat.write(notebook, source)
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    monkeypatch.setenv("KNNBOOK_MIRROR", str(ROOT / "data/open"))
    subprocess.run([Path(sys.executable).with_name("knnbook"), "run", "aaknn/fig07"], check=True)
    ((result,),) = facts(read(Path("book/runs/aaknn/fig07_class_sizes.ipynb")), "results")
    assert result["verdict"] == "replicated" and "fertility: 88 rows" in result["reproduced"]
