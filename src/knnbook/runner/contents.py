"""What ``_toc.yml`` lists. Nothing else in a book's folder is run or published."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

from knnbook.errors import BuildError


def listed(root: Path, folder: str, suffix: str) -> list[Path]:
    """The files of ``folder`` with this suffix that are pages of the book."""
    patterns = (entry.removesuffix(suffix) + suffix for entry in _entries(_read(root)))
    return sorted({path for pattern in patterns for path in (root / folder).glob(pattern)})


def captions(root: Path) -> dict[str, str]:
    """For each folder of pages, the caption of the part that it is in."""
    return {
        entry.partition("/")[0]: part["caption"]
        for part in _read(root).get("parts", [])
        if "caption" in part
        for entry in _entries(part)
    }


def _read(root: Path) -> dict[str, Any]:
    try:
        return yaml.safe_load((root / "_toc.yml").read_text(encoding="utf-8"))
    except yaml.YAMLError as error:
        raise BuildError(f"_toc.yml cannot be read: {error}") from error


def _entries(part: Any) -> Iterator[str]:
    if isinstance(part, dict):
        yield from (part[key] for key in ("root", "file", "glob") if key in part)
        part = list(part.values())
    if isinstance(part, list):
        for inner in part:
            yield from _entries(inner)


def select(root: Path, items: Sequence[str] = ()) -> list[Path]:
    """The notebooks that ``items`` name: folders, or prefixes such as ``<paper>/fig10``.

    A notebook that the contents do not list is chosen only by a prefix that matches no page.
    """
    pages = _by_name(listed(root, "notebooks", ".ipynb"))
    everything = _by_name(sorted(root.glob("notebooks/*/*.ipynb")))
    chosen = {} if items else pages
    for item in items:
        folder, _, start = item.removeprefix("notebooks/").removesuffix(".ipynb").partition("/")
        prefix = f"{folder}/{start}"
        matches = [prefix] if prefix in everything else [n for n in pages if n.startswith(prefix)]
        if start and not matches:
            matches = [name for name in everything if name.startswith(prefix)]
        if not matches:
            near = [name for name in pages if name.startswith(f"{folder}/")]
            valid = near or sorted({path.parent.name for path in pages.values()})
            raise BuildError(
                f"No notebook in _toc.yml matches {item!r}. Choose from: {', '.join(valid)}."
            )
        chosen |= {name: everything[name] for name in matches}
    return list(chosen.values())


def _by_name(paths: list[Path]) -> dict[str, Path]:
    return {f"{path.parent.name}/{path.stem}": path for path in paths}
