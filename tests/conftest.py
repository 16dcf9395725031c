import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from threadpoolctl import threadpool_limits

from knnbook.cli import main
from knnbook.datasets.readers.table import Table
from knnbook.paths import PACKAGE
from knnbook.report.facts import Facts

ROOT = Path(__file__).parents[1]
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

    def command(self, *arguments, **variables):
        """The same in a new process, which imports the ``package`` fixture's copy."""
        options = {"capture_output": True, "text": True, "env": os.environ | variables}
        return subprocess.run([Path(sys.executable).with_name("knnbook"), *arguments], **options)

    def facts(self, pattern):
        (path,) = self.root.glob(pattern)
        return Facts.of(nbformat.read(path, 4))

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
    shutil.copy(ROOT / "book/references.bib", book.root / "book")
    shutil.copytree(ROOT / "book/static", book.root / "book/static")
    monkeypatch.chdir(book.root)
    monkeypatch.delenv("KNNBOOK_MIRROR", raising=False)
    return book


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A copy of the package that a test may edit, and that new processes import."""
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "src"))
    return shutil.copytree(PACKAGE, tmp_path / "src/knnbook")


@pytest.fixture
def shown(monkeypatch):
    """Each output of a page: its bundle, and the facts that it told."""
    outputs = []

    def display(bundle, raw, metadata=None):
        outputs.append((bundle, Facts.of_output({"metadata": metadata or {}})))

    for module in ("page", "facts"):
        monkeypatch.setattr(f"knnbook.report.{module}.display", display)
    return outputs


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No test downloads anything, or touches the user's cache."""
    monkeypatch.setenv("KNNBOOK_OFFLINE", "1")
    monkeypatch.setenv("KNNBOOK_CACHE", str(tmp_path / "cache"))
    for name in ("STRICT", "ROOT"):
        monkeypatch.delenv(f"KNNBOOK_{name}", raising=False)
    if mirror := os.environ.get("KNNBOOK_MIRROR"):
        monkeypatch.setenv("KNNBOOK_MIRROR", os.path.abspath(mirror))


TOPICS = {
    "farm": "小麦 水稻 农民 灌溉 收成 土壤 化肥 种子 果园 耕地 tractor harvest",
    "sport": "足球 比赛 冠军 教练 球队 训练 奥运会 体操 裁判 游泳 goal league",
    "tech": "软件 网络 算法 芯片 数据库 程序 服务器 内存 编译 电脑 kernel compiler",
}
COMMON = "研究 发展 问题 工作 方法 今年 我们 的 地区 报告 分析 情况"


@pytest.fixture
def documents():
    """Make seeded documents whose words are those of their topic only part of the time."""

    def make(n, seed=0, purity=0.3):
        rng = np.random.default_rng(seed)
        anything = " ".join([*TOPICS.values(), COMMON]).split()

        def text(label, length):
            pools = (TOPICS[label].split() if r < purity else anything for r in rng.random(length))
            return "".join(rng.choice(pool) + rng.choice(["，", " "]) for pool in pools)

        sizes = {"title": 6, "abstract": 10, "keywords": 2, "body": 50}
        labels = np.sort(rng.choice(list(TOPICS), n)).tolist()
        rows = [{f: text(y, size) for f, size in sizes.items()} | {"label": y} for y in labels]
        return pd.DataFrame(rows)

    return make


@pytest.fixture(scope="module")
def one_library_thread():
    """On small problems, BLAS and OpenMP threads only wait for each other on a busy machine."""
    with threadpool_limits(1):
        yield


@pytest.fixture
def table_of():
    """Make a table from columns, as if it had been read with its header in row 1."""

    def make(**columns):
        cells = pd.DataFrame({name: list(map(str, v)) for name, v in columns.items()}, dtype=object)
        return Table(Path("a.csv"), cells.set_axis(cells.index + 2), [])

    return make
