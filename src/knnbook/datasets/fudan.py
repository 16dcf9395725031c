"""The Fudan University text classification corpus (Li Ronglu), parsed and cleaned."""

import re
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

import pandas as pd

from knnbook import keys
from knnbook.cache import cached
from knnbook.datasets.fudan_fields import parse
from knnbook.datasets.registry import fetch, fudan_files

# The nine large classes by folder, with their labels and their Chinese names. The other eleven
# have at most 150 files each.
CLASSES = {
    "C3-Art": ("Art", "艺术"),
    "C7-History": ("History", "历史"),
    "C11-Space": ("Space", "航天"),
    "C19-Computer": ("Computer", "计算机"),
    "C31-Enviornment": ("Environment", "环境"),
    "C32-Agriculture": ("Agriculture", "农业"),
    "C34-Economy": ("Economy", "经济"),
    "C38-Politics": ("Politics", "政治"),
    "C39-Sports": ("Sports", "体育"),
}
CHINESE = dict(CLASSES.values())
COLUMNS = ["title", "abstract", "keywords", "body", "label"]

T = TypeVar("T")


def _parse_archive(archive: Path) -> pd.DataFrame:
    rows = []

    @cache  # many files are copies, which can share their strings
    def document(content: bytes) -> dict:
        fields = parse(content.decode("utf-8", "replace"))
        text = "".join((fields.body or fields.title + fields.abstract + fields.keywords).split())
        return fields._asdict() | {"digest": sha256(text.encode()).digest()}

    for path, content in fudan_files(archive):
        split, folder, name = path.split("/")
        if folder in CLASSES:
            label = CLASSES[folder][0]
            rows.append({"split": split, "file": name, "label": label} | document(content))
    # Training comes first, so that of two copies it is the test document that is the repeat.
    table = pd.DataFrame(rows).sort_values(["split", "file"], ascending=[False, True])
    # A few files hold a web server's error message in place of a document.
    chinese = re.compile("[一-龥]").search
    table = table[[any(map(chinese, texts)) for texts in table[["title", "body"]].to_numpy()]]
    table = table.assign(repeat=table["digest"].duplicated())
    return table.drop(columns="digest").reset_index(drop=True)


def fudan_table() -> pd.DataFrame:
    """Every document of the nine classes, with its ``split``, ``header`` and ``layout``.

    ``repeat`` marks one whose body, white space aside, occurred earlier; training comes first.
    """
    archive = fetch("fudan")
    return cached(__name__, "documents", lambda: _parse_archive(archive))


def from_table(function: Callable[[pd.DataFrame], T]) -> T:
    """``function(fudan_table())``, cached for every chapter until its code or ours changes."""
    if keys.edited(__name__):  # the key would name other code than is running
        return function(fudan_table())
    key = [function.__name__, keys.of_module(__name__)]
    return cached(function.__module__, key, lambda: function(fudan_table()))


def load_fudan() -> tuple[pd.DataFrame, pd.DataFrame]:
    """The training and test splits, with columns title, abstract, keywords, body and label.

    Repeated documents are left out, and so are the headers that name a document's class.
    """
    table = fudan_table()
    train, test = (table[~table["repeat"] & (table["split"] == s)] for s in ("train", "test"))
    return train[COLUMNS].reset_index(drop=True), test[COLUMNS].reset_index(drop=True)
