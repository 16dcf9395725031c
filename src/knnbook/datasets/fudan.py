"""The Fudan University text classification corpus (Li Ronglu), parsed and cleaned."""

import re
from functools import cache
from hashlib import sha256
from pathlib import Path

import pandas as pd

from knnbook import fingerprint
from knnbook.cache import cached
from knnbook.datasets.layouts import parse
from knnbook.datasets.registry import fetch, fudan_files

# The nine large classes, by folder. The other eleven have at most 150 files each.
CLASSES = {
    "C3-Art": "艺术 Art",
    "C7-History": "历史 History",
    "C11-Space": "航天 Space",
    "C19-Computer": "计算机 Computer",
    "C31-Enviornment": "环境 Environment",
    "C32-Agriculture": "农业 Agriculture",
    "C34-Economy": "经济 Economy",
    "C38-Politics": "政治 Politics",
    "C39-Sports": "体育 Sports",
}
COLUMNS = ["title", "abstract", "keywords", "body", "label"]


def _parse_archive(archive: Path) -> pd.DataFrame:
    rows = []

    @cache  # many files are copies, which can share their strings
    def document(content: bytes) -> dict:
        fields = parse(content.decode("utf-8", "replace"))
        text = "".join((fields.body or "".join(fields[:3])).split())
        return fields._asdict() | {"digest": sha256(text.encode()).digest()}

    for path, content in fudan_files(archive):
        split, folder, name = path.split("/")
        if folder in CLASSES:
            label = CLASSES[folder].split()[1]
            rows.append({"split": split, "file": name, "label": label} | document(content))
    table = pd.DataFrame(rows).sort_values(["split", "file"], ascending=[False, True])
    # A few files hold a web server's error message in place of a document.
    chinese = re.compile("[一-龥]").search
    table = table[[any(map(chinese, texts)) for texts in table[["title", "body"]].to_numpy()]]
    return table.assign(repeat=table["digest"].duplicated()).drop(columns="digest")


def fudan_table() -> pd.DataFrame:
    """Every document of the nine classes, with its ``split``, ``header`` and ``layout``.

    ``repeat`` marks one whose body, white space aside, occurred earlier; training comes first.
    """
    archive = fetch("fudan")
    return cached("fudan", fingerprint.of_module(__name__), lambda: _parse_archive(archive))


def load_fudan() -> tuple[pd.DataFrame, pd.DataFrame]:
    """The training and test splits, with columns title, abstract, keywords, body and label.

    Repeated documents are left out, and so are the headers that name a document's class.
    """
    table = fudan_table()
    train, test = (table[~table["repeat"] & (table["split"] == s)] for s in ("train", "test"))
    return train[COLUMNS].reset_index(drop=True), test[COLUMNS].reset_index(drop=True)
