"""Finding notebooks, checking their parameters, and telling when a run is stale."""

import ast
import contextlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
import yaml
from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

from knnbook import fingerprint
from knnbook.paths import switch


class BuildError(Exception):
    """A fault that the user can mend; shown without a traceback."""


@dataclass(frozen=True)
class Run:
    """A notebook of ``notebooks/<folder>/``, its parameters, and where the result goes."""

    source: Path
    output: Path
    parameters: dict[str, Any] = field(default_factory=dict)

    @property
    def folder(self) -> str:
        return self.source.parent.name

    @property
    def root(self) -> Path:
        return self.source.parents[2]

    @property
    def name(self) -> str:
        return f"{self.folder}/{self.output.stem}"

    @property
    def timed(self) -> bool:
        """Whether it reads the clock, and so must have the machine to itself."""
        return "timed=True" in _code(self.source)

    def key(self, used_record: bool) -> str:
        """A hash of everything that the result depends on. Data sets are pinned in the code."""
        data = self.root / "data"
        inputs = [
            self.source,
            data / "claims" / f"{self.folder}.yml",
            *data.glob(f"{self.folder}/**/*"),
        ]
        if used_record:
            inputs += data.glob(f"recorded/{self.folder}/*")
        files: list[object] = [fingerprint.sha256(p) for p in sorted(inputs) if p.is_file()]
        if given := self.parameters.get("path"):  # a reader's own, and perhaps too large to hash
            own = sorted([Path(given), *Path(given).glob("**/*")])
            files += [(p.stat().st_size, p.stat().st_mtime_ns) for p in own if p.is_file()]
        code = fingerprint.of_code(_code(self.source))
        return fingerprint.digest([files, code, self.parameters, switch("PUBLISH")])

    def is_fresh(self, unavailable: set[str]) -> bool:
        """A run that lacked a data set stays fresh only while the set still cannot be had."""
        try:
            executed = read(self.output)
        except (FileNotFoundError, ValueError):
            return False
        missing = missing_sets(executed)
        if missing and (switch("STRICT") or not missing <= unavailable):
            return False
        return executed.metadata.get("knnbook_key") == self.key(bool(missing))


def read(path: Path) -> NotebookNode:
    return nbformat.reads(path.read_text(encoding="utf-8"), as_version=4)


def facts(executed: NotebookNode, kind: str) -> list[Any]:
    """What the page's outputs reported under ``kind``, in order."""
    outputs = (output for cell in executed.cells for output in cell.get("outputs", []))
    reports = (output.get("metadata", {}).get("knnbook", {}) for output in outputs)
    return [report[kind] for report in reports if kind in report]


def missing_sets(executed: NotebookNode) -> set[str]:
    return {name for names in facts(executed, "missing") for name in names}


def select(root: Path, items: Sequence[str] = ()) -> list[Path]:
    """The notebooks that ``items`` name: folders (``kls3c``) or prefixes (``kls3c/fig10``)."""
    names = {f"{p.parent.name}/{p.stem}": p for p in sorted(root.glob("notebooks/*/*.ipynb"))}
    chosen = {} if items else names
    for item in items:
        prefix = item.removeprefix("notebooks/").removesuffix(".ipynb")
        prefix += "" if "/" in prefix else "/"
        matches = [prefix] if prefix in names else [n for n in names if n.startswith(prefix)]
        if not matches:
            near = [name for name in names if name.startswith(prefix.split("/")[0] + "/")]
            valid = near or sorted({path.parent.name for path in names.values()})
            raise BuildError(f"No notebook matches {item!r}. Choose from: {', '.join(valid)}.")
        chosen |= {name: names[name] for name in matches}
    return list(chosen.values())


def book_runs(root: Path, items: Sequence[str] = (), out: Path | None = None) -> list[Run]:
    """Runs at the notebooks' own parameters."""
    out = out or root / "book" / "runs"
    return [Run(path, out / path.parent.name / path.name) for path in select(root, items)]


def defaults(source: Path) -> dict[str, Any]:
    """The literals of a notebook's ``parameters`` cell."""
    cells = [c for c in read(source).cells if "parameters" in c.metadata.get("tags", [])]
    lines: list[Any] = [line for cell in cells for line in ast.parse(cell.source).body]
    try:
        return {line.targets[0].id: ast.literal_eval(line.value) for line in lines}
    except (AttributeError, ValueError) as error:
        raise BuildError(
            f"The parameters cell of {source.name} may hold only `name = literal`."
        ) from error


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


def _code(source: Path) -> str:
    cells = (cell.source for cell in read(source).cells if cell.cell_type == "code")
    code = "\n".join(map(TransformerManager().transform_cell, cells))
    try:
        ast.parse(code)
    except SyntaxError as error:
        raise BuildError(
            f"{source.parent.name}/{source.stem} has a syntax error: {error.text}"
        ) from error
    return code
