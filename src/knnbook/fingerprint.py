"""Keys that change whenever the code or the libraries behind a result change."""

import ast
import hashlib
import json
import platform
import re
from functools import cache
from importlib import metadata
from pathlib import Path

from knnbook.paths import PACKAGE


def digest(value: object) -> str:
    """A short hash of plain data. Tuples, ranges and arrays count as lists."""
    text = json.dumps(value, sort_keys=True, default=_plain)
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def versions() -> dict[str, str]:
    """The versions of Python and of each library that the package requires."""
    required = [line for line in metadata.requires("knnbook") or [] if "extra ==" not in line]
    names = sorted(re.split(r"[^\w.-]", line)[0] for line in required)
    return {"python": platform.python_version()} | {name: metadata.version(name) for name in names}


def of_module(name: str) -> str:
    """The key of a module of this package."""
    return of_code(f"import {name}")


def of_code(code: str) -> str:
    """The key of ``code``, of each package module it imports at any depth, and of the libraries."""
    sources: dict[str, str] = {}
    pending = list(_imports(code))
    while pending:
        name = pending.pop()
        if name not in sources and (path := _file(name)):
            sources[name] = path.read_text(encoding="utf-8")
            pending += _imports(sources[name])
    return digest([code, sources, versions()])


@cache
def _imports(code: str) -> tuple[str, ...]:
    """Every name in ``code``'s import statements that may be a module."""
    names = []
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return tuple(name for name in names if name.split(".")[0] == "knnbook")


def _file(module: str) -> Path | None:
    stem = PACKAGE.joinpath(*module.split(".")[1:])
    return next((p for p in (stem / "__init__.py", stem.with_suffix(".py")) if p.is_file()), None)


def _plain(value: object) -> object:
    return value.tolist() if hasattr(value, "tolist") else list(value)  # type: ignore[call-overload]
