"""Keys that change whenever the code or the libraries behind a result change."""

import ast
import hashlib
import json
import platform
import re
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from importlib.util import resolve_name
from pathlib import Path
from typing import NamedTuple

from knnbook.paths import PACKAGE, SAVED_AT_IMPORT


class _Import(NamedTuple):
    module: str
    name: str  # what is taken from the module; "*" for all of it
    bound: str = ""  # what the importer calls it


def digest(value: object) -> str:
    """A short hash of plain data. Tuples, ranges and arrays count as lists."""
    text = json.dumps(value, sort_keys=True, default=_plain)
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def sha256(path: Path) -> str:
    state = path.stat()
    return _sha256(path.resolve(), (state.st_size, state.st_mtime_ns, state.st_ctime_ns))


@cache
def _sha256(path: Path, state: tuple[int, ...]) -> str:
    """A large file is read once for as long as it stays as it is."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def versions() -> dict[str, str]:
    """The versions of Python and of each library that the package requires."""
    required = [line for line in metadata.requires("knnbook") or [] if "extra ==" not in line]
    names = sorted(re.split(r"[^\w.-]", line)[0] for line in required)
    return {"python": platform.python_version()} | {name: metadata.version(name) for name in names}


@cache
def of_module(name: str) -> str:
    """The key of a module of this package, of all that it uses, and of the libraries.

    It is that of the code in this process, unless the module has been ``edited``.
    """
    return digest([_used_by(name), versions()])


@cache
def _used_by(module: str) -> dict[str, str]:
    return sources(f"from {module} import *")


def edited(module: str) -> bool:
    """Whether ``module``, or one that it uses, was saved after this process loaded the package."""
    return any_edited(_used_by(module))


def any_edited(modules: Iterable[str]) -> bool:
    files = _files(tuple(modules))
    try:
        return any(file.stat().st_mtime_ns != SAVED_AT_IMPORT.get(file) for file in files)
    except FileNotFoundError:
        return True


@cache
def _files(modules: tuple[str, ...]) -> list[Path]:
    return list(filter(None, map(_file, modules)))


def sources(code: str) -> dict[str, str]:
    """The text of each module of the package that ``code`` uses, at any depth."""
    found: dict[str, str] = {}
    pending, seen = set(_imports(code, "")), set()
    while pending:
        module, name, _ = wanted = pending.pop()
        if wanted in seen or (file := _file(module)) is None:
            continue
        seen.add(wanted)
        if module not in found:
            found[module] = file.read_text(encoding="utf-8")
        if file.name != "__init__.py":
            pending.update(_imports(found[module], module.rpartition(".")[0]))
            continue
        # Taking one name from a package does not make its other names matter.
        imports = _imports(found[module], module)
        if passed_on := [each for each in imports if each.bound == name]:
            pending.update(passed_on)
        if _file(f"{module}.{name}"):
            pending.add(_Import(f"{module}.{name}", "*"))
        elif not passed_on:
            pending.update(imports)
    return found


@cache
def _imports(code: str, package: str) -> tuple[_Import, ...]:
    """What ``code``, in ``package``, imports from this package."""
    found = []
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            for alias in node.names:
                found.append(_Import(alias.name, "*"))
                if not alias.asname:  # `import a.b` gives access to all of `a` too
                    found.append(_Import(alias.name.partition(".")[0], "*"))
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = resolve_name("." * node.level + (node.module or ""), package)
            found += [_Import(module, a.name, a.asname or a.name) for a in node.names]
    return tuple(each for each in found if each.module.partition(".")[0] == "knnbook")


def _file(module: str) -> Path | None:
    stem = PACKAGE.joinpath(*module.split(".")[1:])
    return next((p for p in (stem / "__init__.py", stem.with_suffix(".py")) if p.is_file()), None)


def _plain(value: object) -> object:
    return value.tolist() if hasattr(value, "tolist") else list(value)  # type: ignore[call-overload]
