"""Links from equations to the code that implements them and the tests that check them."""

import ast
import re
from pathlib import Path

from knnbook.paths import PACKAGE
from knnbook.runner.errors import BuildError

UNLISTED = "---\norphan: true\nnosearch: true\n---"
LINK = re.compile(r"\]\(code:([\w/]+\.py)::(\w+)\)")


def link(pages: dict[str, str], root: Path) -> dict[str, str]:
    """The pages with each ``code:`` link resolved, and a page of listings for each file linked."""
    wanted: dict[str, dict[str, None]] = {}

    def resolve(match: re.Match[str]) -> str:
        wanted.setdefault(match[1], {})[match[2]] = None
        return f"](#{_label(match[1], match[2])})"

    linked = {name: LINK.sub(resolve, text) for name, text in pages.items()}
    for file, names in wanted.items():
        path = (PACKAGE.parent if file.startswith("knnbook/") else root) / file
        sections = [
            f"({_label(file, name)})=\n## `{name}`\n\n````python\n{_source(path, name)}\n````"
            for name in names
        ]
        head = f"{UNLISTED}\n# `{file}`\n\nThe parts of this file that the book refers to."
        linked[f"code/{file.removesuffix('.py')}.md"] = "\n\n".join([head, *sections]) + "\n"
    return linked


def _label(file: str, name: str) -> str:
    return re.sub(r"[\W_]+", "-", f"{file}-{name}").lower()


def _source(path: Path, name: str) -> str:
    code = path.read_text(encoding="utf-8") if path.is_file() else ""
    for node in ast.parse(code).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name:
            first = min(part.lineno for part in [node, *node.decorator_list])
            return "\n".join(code.splitlines()[first - 1 : node.end_lineno])
    raise BuildError(f"A page links to {name}, which {path} does not define.")
