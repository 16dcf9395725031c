"""Removing what Sphinx would leave behind, since it only adds to its output."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from knnbook.cache import write_whole
from knnbook.keys import digest

# What other pages show of a page, or link to: its headings, labels and numbered equations.
# A notebook's lines are strings of JSON.
OUTLINE = re.compile(rb'^(?: *")?(?:#+ |\(\S+\)=|\$\$ *\().*', re.MULTILINE)


def clear(app: Sphinx, sources: dict[str, bytes]) -> None:
    """Empty the site, unless a finished build made it from pages with these names and outlines.

    Otherwise it would keep a deleted page, the old titles in other pages' sidebars, and the
    half-written files of an interrupted build.
    """
    static = sorted(map(str, Path(app.confdir).glob("book/static/**/*")))
    outlines = {name: repr(OUTLINE.findall(text)) for name, text in sources.items()}
    state = digest([static, outlines])
    stamp = Path(app.outdir) / ".sources"
    finished = stamp.read_text() if stamp.exists() else None
    stamp.unlink(missing_ok=True)
    if finished is None:
        shutil.rmtree(app.doctreedir, ignore_errors=True)
        Path(app.doctreedir).mkdir(parents=True)
    if finished != state:
        for path in Path(app.outdir).glob("[!.]*"):  # a .git of the reader's may be here
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()

    def finish(_: Sphinx, error: Exception | None) -> None:
        if error is None:
            _drop_old_images(app)
            write_whole(stamp, state.encode())

    app.connect("html-collect-pages", _drop_old_words)  # the last event before the index is saved
    app.connect("build-finished", finish, priority=900)  # after the other extensions' last files


def _drop_old_images(app: Sphinx) -> None:
    used = {name for _, name in app.env.images.values()}
    for path in Path(app.outdir).glob("_images/*"):
        if path.name not in used:
            path.unlink()


def _drop_old_words(app: Sphinx) -> Iterable[Any]:
    """The search index keeps a word after its last page has lost it."""
    index = app.builder.indexer  # type: ignore[attr-defined]
    for pages_by_word in (index._mapping, index._title_mapping):
        for word in [word for word, pages in pages_by_word.items() if not pages]:
            del pages_by_word[word]
    return []  # no pages to add
