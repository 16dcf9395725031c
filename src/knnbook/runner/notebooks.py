"""Reading notebooks: their code, their parameters, and what their outputs reported."""

import ast
import contextlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import nbformat
import yaml
from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

from knnbook.runner.errors import BuildError


def read(path: Path) -> NotebookNode:
    try:
        return nbformat.reads(path.read_text(encoding="utf-8"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise BuildError(f"{path} is not a notebook, or is damaged.") from error


def has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def on_its_example(notebook: NotebookNode) -> NotebookNode:
    """Undo the parameters that a reader saved in a notebook that is meant for private files.

    Such a notebook keeps the text of its parameters cell in its metadata, as ``knnbook_example``.
    """
    if example := notebook.metadata.get("knnbook_example"):
        notebook.cells = [c for c in notebook.cells if not has_tag(c, "injected-parameters")]
        for cell in notebook.cells:
            if has_tag(cell, "parameters"):
                cell.source = "\n".join(example)
    return notebook


def facts(executed: NotebookNode, kind: str) -> list[Any]:
    """What the page's outputs reported under ``kind``, in order."""
    outputs = (output for cell in executed.cells for output in cell.get("outputs", []))
    reports = (output.get("metadata", {}).get("knnbook", {}) for output in outputs)
    return [report[kind] for report in reports if kind in report]


def missing_sets(executed: NotebookNode) -> set[str]:
    return {name for names in facts(executed, "missing") for name in names}


def defaults(source: Path) -> dict[str, Any]:
    """The literals of a notebook's ``parameters`` cell."""
    cells = [c for c in read(source).cells if has_tag(c, "parameters")]
    try:
        return literals("\n".join(cell.source for cell in cells))
    except (AttributeError, SyntaxError, ValueError) as error:
        raise BuildError(
            f"The parameters cell of {source.name} may hold only `name = literal`."
        ) from error


def literals(code: str) -> dict[str, Any]:
    lines: list[Any] = ast.parse(code).body
    return {line.targets[0].id: ast.literal_eval(line.value) for line in lines}


def check_names(sources: Iterable[Path], names: Iterable[str]) -> None:
    valid = sorted({name for source in sources for name in defaults(source)})
    for name in names:
        if name not in valid:
            raise BuildError(
                f"There is no parameter {name!r}. "
                f"The valid names are: {', '.join(valid) or 'none'}."
            )


def parse_parameters(source: Path, given: Mapping[str, str]) -> dict[str, Any]:
    """Those of ``given`` that the notebook has, each read as the kind of value its default is."""
    own = defaults(source)
    return {name: _parse(name, text, own[name]) for name, text in given.items() if name in own}


def _parse(name: str, text: str, default: Any) -> Any:
    if isinstance(default, str):
        return text
    value: Any = text
    with contextlib.suppress(yaml.YAMLError):
        value = yaml.safe_load(text)  # true, and lists of bare words
    with contextlib.suppress(ValueError, SyntaxError):
        value = ast.literal_eval(text)  # None, and 1e-3
    if isinstance(default, list):
        return list(value) if isinstance(value, list | tuple) else [value]
    if isinstance(default, int | float) and not isinstance(value, int | float | None):
        raise BuildError(f"{name} must be a value like {default!r}; got {text!r}.")
    return value


def evidence_code(source: Path) -> str:
    """The code that a page's verdicts need: its cells tagged ``evidence``, or else all of them."""
    notebook = read(source)
    cells = [cell for cell in notebook.cells if not has_tag(cell, "parameters")]
    notebook.cells = [cell for cell in cells if has_tag(cell, "evidence")] or cells
    return code_of(notebook, source.stem)


def code_of(notebook: NotebookNode, name: str) -> str:
    """All its code cells, as plain Python."""
    cells = (cell.source for cell in notebook.cells if cell.cell_type == "code")
    code = "\n".join(map(TransformerManager().transform_cell, cells))
    try:
        ast.parse(code)
    except SyntaxError as error:
        raise BuildError(f"{name} has a syntax error: {error.text}") from error
    return code
