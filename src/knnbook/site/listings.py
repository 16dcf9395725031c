"""Links from equations to the code that implements them and the tests that check them.

A listing leads back to each place that links to it, and on to the listings of what it uses.
"""

import re
from collections.abc import Mapping
from pathlib import Path

from knnbook.errors import BuildError
from knnbook.site import definitions, titles
from knnbook.site.definitions import Definition

UNLISTED = "---\norphan: true\nnosearch: true\n---"
LINK = re.compile(r"\]\(code:([\w/]+\.py)::(\w+)\)")
HEADING = re.compile(r"^##+ (.*)", re.MULTILINE)
TITLE = re.compile(r"# ([^\n\\\"]*)")  # also in a notebook's JSON

Places = dict[
    Definition, dict[str, str]
]  # for each listing: the address of each place, by its name


def link(pages: dict[str, str], root: Path, names: Mapping[str, str]) -> dict[str, str]:
    """The pages with each ``code:`` link resolved, and a page of listings for each file."""
    places: Places = {}
    linked = {page: _resolve(page, text, names, places) for page, text in pages.items()}
    uses: dict[Definition, list[Definition]] = {}
    pending = list(places)
    while pending:
        if (definition := pending.pop(0)) not in uses:
            if definitions.source(root, definition) is None:
                file, name = definition
                raise BuildError(f"A page links to {name}, which {file} does not define.")
            uses[definition] = definitions.used_by(root, definition)
            pending += uses[definition]
    for file in {definition.file for definition in uses}:
        head = f"{UNLISTED}\n# `{file}`\n\nThe parts of this file that the book leads to."
        own = [_listing(root, each, places, uses) for each in uses if each.file == file]
        linked[f"code/{file.removesuffix('.py')}.md"] = "\n\n".join([head, *own]) + "\n"
    return linked


def _resolve(page: str, text: str, names: Mapping[str, str], places: Places) -> str:
    """Point each link at its listing, and add its own place to ``places``."""
    title = found[1] if (found := TITLE.search(text)) else page
    title = titles.prefix(page, title, names) + title

    def resolve(match: re.Match[str]) -> str:
        definition = Definition(match[1], match[2])
        section = HEADING.findall(text, 0, match.start())[-1:]
        anchor = f"to-code-{len(LINK.findall(text, 0, match.end()))}"
        address = f"{page.rpartition('.')[0]}.html#{anchor}"
        places.setdefault(definition, {}).setdefault(" › ".join([title, *section]), address)
        return f"](#{_label(definition)})<span id='{anchor}'></span>"

    return LINK.sub(resolve, text)


def _listing(
    root: Path, definition: Definition, places: Places, uses: dict[Definition, list[Definition]]
) -> str:
    up = "../" * (definition.file.count("/") + 1)
    own = places.get(definition, {})
    links = {
        "Back to": [f'<a href="{up}{address}">{place}</a>' for place, address in own.items()],
        "Used by": [_link(user) for user, used in uses.items() if definition in used],
        "Uses": [_link(used) for used in uses[definition]],
    }
    lines = [f"- {kind}: {'; '.join(each)}" for kind, each in links.items() if each]
    code = f"````python\n{definitions.source(root, definition)}\n````"
    return "\n\n".join([f"({_label(definition)})=\n## `{definition.name}`", "\n".join(lines), code])


def _link(definition: Definition) -> str:
    return f"[`{definition.name}`](#{_label(definition)})"


def _label(definition: Definition) -> str:
    """Labels know neither case nor underscores, yet ``f``, ``_f`` and ``F`` may share a file."""
    file, name = definition
    private, is_class = name.startswith("_"), name.lstrip("_")[0].isupper()
    words = [file, "private" if private else "", "class" if is_class else "", name]
    return re.sub(r"[\W_]+", "-", "-".join(words)).lower()
