"""The book's sources are complete, and keep to its conventions."""

import subprocess
import sys
from pathlib import Path

import pytest

from knnbook import fingerprint
from knnbook.build.contents import select
from knnbook.build.notebooks import defaults, on_its_example, read
from knnbook.report.claims import load_claims

ROOT = Path(__file__).parents[1]
PAPERS = {"aaknn": (6, 0), "kls3c": (18, 4), "mdp3wd": (9, 2)}  # figures and tables


@pytest.mark.parametrize("paper", PAPERS)
def test_every_figure_and_table_has_a_notebook_and_a_claim(paper):
    kinds = zip(("fig", "table"), PAPERS[paper], strict=True)
    items = [f"{kind}{n:02}" for kind, count in kinds for n in range(1, count + 1)]
    prefixes = [path.stem.split("_")[0] for path in select(ROOT, [paper])]
    assert [prefix for prefix in prefixes if prefix.startswith(("fig", "table"))] == items
    assert set(items) <= {claim.item for claim in load_claims(paper, ROOT).values()}


@pytest.mark.parametrize("path", select(ROOT), ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_notebook_is_clean_and_uses_each_parameter(path):
    cells = [cell for cell in read(path).cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in cells)
    assert ["parameters" in cell.metadata.get("tags", []) for cell in cells].count(True) == 1
    code = "\n".join(cell.source for cell in cells[1:])
    assert [name for name in defaults(path) if name not in code] == []


@pytest.mark.parametrize("paper", PAPERS)
def test_papers_do_not_import_each_other(paper):
    for path in (fingerprint.PACKAGE / paper).glob("*.py"):
        code = path.read_text(encoding="utf-8")
        assert not any(f"knnbook.{other}" in code for other in PAPERS.keys() - {paper}), path


def test_estimators_load_no_plotting_or_notebook_code():
    code = "from knnbook import *; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "seaborn", "IPython", "papermill", "sphinx"} & set(loaded)


@pytest.mark.parametrize("path", select(ROOT, ["your_data"]), ids=lambda path: path.stem)
def test_a_page_for_private_files_knows_its_example(path):
    assert read(path).metadata["knnbook_example"] and not defaults(path)["path"]
    assert on_its_example(read(path)).cells == read(path).cells
