"""Reading notebooks: their code and their parameters."""

import ast
import contextlib
from collections.abc import Iterable, Mapping
from os.path import exists, expanduser
from pathlib import Path
from typing import Any

import nbformat
import yaml
from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

from knnbook.datasets.tables import is_path
from knnbook.errors import BuildError

HASH = "\ue000"  # stands in for #, which would begin a comment in YAML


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


def defaults(source: Path, notebook: NotebookNode | None = None) -> dict[str, Any]:
    """The literals of the ``parameters`` cell. Give the ``notebook`` if it has been read."""
    cells = [c for c in (notebook or read(source)).cells if has_tag(c, "parameters")]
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
    if isinstance(default, list) and all(isinstance(item, str) for item in default):
        return _names(name, text)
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


def _names(parameter: str, text: str) -> list[str]:
    """One name, or several in brackets. Each stays as typed, though it look like a number."""
    if not (text.startswith("[") and text.endswith("]")):
        return [text] if text else []
    try:  # this loader reads no value as a number, a time or a truth value
        names = yaml.load(text.replace("#", HASH), yaml.BaseLoader)
        return [name.replace(HASH, "#") for name in names]
    except (yaml.YAMLError, AttributeError) as error:
        raise BuildError(
            f'{parameter} must be a list such as [a, b], with "quotes" around any name that has a '
            f"comma, a colon or a bracket; got {text!r}."
        ) from error


def shown(value: Any) -> Any:
    """A parameter's value for others to see: of a file's path, only its name."""
    if isinstance(value, list):
        return list(map(shown, value))
    is_a_place = isinstance(value, str) and (is_path(value) or exists(expanduser(value)))
    return Path(value).name or value if is_a_place else value


def code_of(notebook: NotebookNode, name: str) -> str:
    """All its code cells, as plain Python."""
    cells = (cell.source for cell in notebook.cells if cell.cell_type == "code")
    code = "\n".join(map(TransformerManager().transform_cell, cells))
    try:
        ast.parse(code)
    except SyntaxError as error:
        raise BuildError(f"{name} has a syntax error: {error.text}") from error
    return code
