import re
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell

from knnbook.runner.notebooks import read

ROOT = Path(__file__).parents[1]


def test_the_recipes_for_a_figure_and_a_choice_run_as_pasted(book, package, monkeypatch):
    text = (ROOT / "book/contributing.md").read_text(encoding="utf-8")
    recipe = text.split("## Add a figure")[1].split("\n## Link")[0]
    blocks = re.findall(r"(?s)```\w+\n(.*?)```", recipe)
    experiment, claim, function, parameters, *cells, choice = blocks
    (package / "aaknn/sizes.py").write_text(experiment)
    with (package / "aaknn/pages.py").open("a") as pages:
        pages.write(function)
    book.write("data/claims/aaknn.yml", claim)
    book.write("data/readings/aaknn.yml", choice)
    book.notebook("fig07_class_sizes", parameters, "")
    notebook = read(source := Path("notebooks/aaknn/fig07_class_sizes.ipynb"))
    notebook.cells += map(new_code_cell, cells)
    nbformat.write(notebook, source)
    monkeypatch.setenv("KNNBOOK_MIRROR", str(ROOT / "data/open"))
    assert book.command("run", "aaknn/fig07").returncode == 0
    (result,) = book.facts("book/runs/aaknn/fig07_class_sizes.ipynb").results
    assert result["verdict"] == "replicated" and "fertility: 88 rows" in result["reproduced"]
    assert re.search(r"replicated +largest_class", book.command("study", "aaknn").stdout)
