import shutil
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from knnbook.build.cli import main

ROOT = Path(__file__).parents[2]
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


class Book:
    """A throwaway book, and the real command run inside it."""

    def __init__(self, root):
        self.root = root

    def write(self, file, text):
        (self.root / file).parent.mkdir(parents=True, exist_ok=True)
        (self.root / file).write_text(text, encoding="utf-8")

    def notebook(self, name, parameters, code, folder="aaknn", **metadata):
        cells = [
            new_markdown_cell(f"# {name}"),
            new_code_cell(parameters, metadata={"tags": ["parameters"]}),
            new_code_cell(code),
        ]
        metadata |= {"kernelspec": KERNEL, "language_info": {"name": "python"}}
        notebook = new_notebook(cells=cells, metadata=metadata)
        self.write(f"notebooks/{folder}/{name}.ipynb", nbformat.writes(notebook))

    def knnbook(self, *arguments):
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    def outputs(self, pattern):
        (path,) = self.root.glob(pattern)
        return nbformat.read(path, 4).cells[-1].outputs


@pytest.fixture
def book(tmp_path, monkeypatch):
    book = Book(tmp_path / "我的 book")
    book.write("_toc.yml", "format: jb-book\nroot: index\nchapters:\n  - glob: aaknn/*\n")
    book.write(
        "book/index.md",
        "# Home\n\n<!-- knnbook: recorded -->\n\n## All\n\n<!-- knnbook: scoreboard -->\n",
    )
    book.write("data/claims/aaknn.yml", "[]")
    shutil.copy(ROOT / "_config.yml", book.root)
    shutil.copytree(ROOT / "book/static", book.root / "book/static")
    monkeypatch.chdir(book.root)
    monkeypatch.delenv("KNNBOOK_MIRROR", raising=False)
    return book
