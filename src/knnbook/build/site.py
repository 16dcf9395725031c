"""The pages that Sphinx reads: prose with its blanks filled, and runs with their code folded."""

from copy import deepcopy
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from knnbook.build import contents, listings, provenance, scoreboard
from knnbook.build.notebooks import missing_sets
from knnbook.cache import write_whole
from knnbook.report import markup

NOTHING = {"text/html": ""}  # an output that only carries metadata


def pages(
    root: Path, executed: dict[str, NotebookNode], results: list[scoreboard.Result]
) -> dict[str, bytes]:
    """Every source of the site, by its path."""
    missing = ", ".join(sorted(set().union(*map(missing_sets, executed.values()))))
    notice = f"Recorded, not re-run: {missing}. That data could not be had for this build."
    blanks = {
        "recorded": markup.paragraph(notice, "notice") if missing else "",
        "headlines": scoreboard.headlines(results),
        "scoreboard": scoreboard.tables(results),
        "provenance": provenance.describe(root),
    }
    texts = {}
    for path in contents.listed(root, "book", ".md"):
        text = path.read_text(encoding="utf-8")
        for name, content in blanks.items():
            text = text.replace(f"<!-- knnbook: {name} -->", content)
        texts[path.relative_to(root / "book").as_posix()] = text
    texts |= {f"{name}.ipynb": nbformat.writes(_folded(run)) for name, run in executed.items()}
    return {name: text.encode() for name, text in listings.link(texts, root).items()}


def write(sources: dict[str, bytes], folder: Path) -> None:
    """Touch only what changed, so that Sphinx rereads only that."""
    for path in folder.glob("**/*"):
        if path.is_file() and path.relative_to(folder).as_posix() not in sources:
            path.unlink()
    for name, content in sources.items():
        if not (folder / name).is_file() or (folder / name).read_bytes() != content:
            write_whole(folder / name, content)


def _folded(run: NotebookNode) -> NotebookNode:
    """Code folds away, parameters aside. Each output gets a cell, which is where alt text goes."""
    cells = []
    for cell in run.cells:
        if cell.cell_type == "markdown":
            cells.append(new_markdown_cell(cell.source))
            continue
        tag = "parameters" if "parameters" in cell.metadata.get("tags", []) else "hide-input"
        cells.append(new_code_cell(cell.source, metadata={"tags": [tag]}))
        cells += [_shown(out) for out in cell.get("outputs", []) if out.get("data") != NOTHING]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # not random, or every page would change in every build
    kept = {key: run.metadata[key] for key in ("kernelspec", "language_info")}
    return new_notebook(cells=cells, metadata=kept)


def _shown(output: NotebookNode) -> NotebookNode:
    output = deepcopy(output)
    reported = output.get("metadata", {})
    reported.pop("knnbook", None)
    settings: dict = {"tags": ["remove-input"]}
    if alt := reported.get("image/png", {}).get("alt"):
        settings["mystnb"] = {"image": {"alt": alt}}
    return new_code_cell("# Output of the code above.", metadata=settings, outputs=[output])
