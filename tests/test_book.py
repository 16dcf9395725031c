"""The book's sources are complete, and keep to its conventions."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

from knnbook.report.choices import load_choices
from knnbook.report.claims import load_claims
from knnbook.runner.contents import listed, select, studied_pages
from knnbook.runner.notebooks import code_of, defaults, evidence_code, facts, on_its_example, read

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
    assert set(defaults(path)) - names_read(code_of(read(path), path.stem)) == set()


def names_read(code):
    nodes = ast.walk(ast.parse(code))
    return {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}


def test_a_parameter_is_not_used_by_being_part_of_a_word():
    assert "n" not in names_read("n = 1\nprint(noise, 'n', f(n=2).n)")


@pytest.mark.parametrize(
    "path", select(ROOT) + listed(ROOT, "book", ".md"), ids=lambda p: f"{p.parent.name}/{p.stem}"
)
def test_links_lead_to_files_so_that_they_work_in_jupyterlab(path):
    targets = re.findall(r"\]\(([\w./]+\.(?:md|ipynb))", path.read_text(encoding="utf-8"))
    assert [target for target in targets if not (path.parent / target).is_file()] == []


def test_a_real_page_runs_under_plain_papermill(tmp_path):
    source, result = ROOT / "notebooks/kls3c/fig04_moons.ipynb", tmp_path / "out.ipynb"
    papermill = Path(sys.executable).with_name("papermill")
    subprocess.run([papermill, source, result, "-p", "noise", "0.5"], check=True)
    (results,) = facts(read(result), "results")
    # At the page's own noise the claim holds, so this also shows that the parameter arrived.
    assert {r["id"]: r["verdict"] for r in results}["kls3c-moons_need_knn"] == "not replicated"


@pytest.mark.parametrize("path", select(ROOT, ["your_data"]), ids=lambda path: path.stem)
def test_a_page_for_private_files_knows_its_example(path):
    assert read(path).metadata["knnbook_example"] and not defaults(path)["path"]
    assert on_its_example(read(path)).cells == read(path).cells


@pytest.mark.parametrize("paper", PAPERS)
def test_each_choice_is_a_parameter_with_our_default(paper):
    pages, choices = studied_pages(ROOT, paper), load_choices(paper, ROOT)
    assert choices
    for choice in choices:
        own = [defaults(page) for page in pages if choice.parameter in defaults(page)]
        assert {parameters[choice.parameter] for parameters in own} == {choice.default}, choice


@pytest.mark.parametrize("paper", PAPERS)
def test_each_choice_of_a_page_reaches_its_evidence(paper):
    names = {choice.parameter for choice in load_choices(paper, ROOT)}
    for page in studied_pages(ROOT, paper):
        code = evidence_code(page)
        assert names & defaults(page).keys() <= names_read(code), page.stem
        assert "timed=True" not in code and "page.figure" not in code, page.stem
