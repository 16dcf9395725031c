"""A study of readings, from its records to the site, on a throwaway book."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from knnbook.runner.notebooks import facts, read

ROOT = Path(__file__).parents[2]
CLAIMS = """
- {id: c, item: fig01, section: '1', claim: Old., headline: Old, rule: at_least, bounds: [60, 55]}
"""
CHOICES = """
- {parameter: ward, question: Who, section: '2', default: young, values: {young: A., old: B.}}
"""
PAGE = """
import numpy as np
from knnbook.datasets import load
from knnbook.report import Page
ages = np.sort(load("haberman")[0][:, 0])
drawn = np.random.default_rng(seed).choice(ages[-50:] if ward == "old" else ages[:50], 5)
Page("aaknn", "fig01").verdicts(c=drawn.mean());
"""


@pytest.fixture
def studied(book, monkeypatch):
    monkeypatch.setenv("KNNBOOK_MIRROR", str(ROOT / "data/open"))
    book.write("data/claims/aaknn.yml", CLAIMS)
    book.write("data/readings/aaknn.yml", CHOICES)
    book.write("book/verdicts.md", "---\norphan: true\n---\n# Rules\n\n## Across readings\n")
    book.notebook("fig01_a", "ward = 'young'\nseed = 0", PAGE)
    shutil.copy(ROOT / "notebooks/aaknn/open_points.ipynb", "notebooks/aaknn")
    return book


def finding():
    return facts(read(Path("book/runs/aaknn/open_points.ipynb")), "findings")[0][0]


def test_the_site_gives_the_books_verdict_and_rows_that_run_as_pages(studied):
    subprocess.run([Path(sys.executable).with_name("jupyter-book"), "build", "."], check=True)
    (claim,) = json.loads(Path("_build/html/claims.json").read_text())
    assert (claim["verdict"], claim["default_verdict"]) == (
        "depends on the reading",
        "not replicated",
    )
    assert claim["readings"] == {"replicated": 10, "not replicated": 10}
    assert claim["decided_by"] == ["ward"] and "at least 60" in claim["rule"]
    for row in pd.read_csv("_build/html/readings.csv", dtype=str).tail(2).itertuples():
        given = json.loads(row.parameters).items()
        studied.knnbook("run", row.notebook, *(w for n, v in given for w in ("-p", n, str(v))))
        table = pd.read_csv("runs/verdicts.csv", dtype=str)
        assert table.values.tolist() == [[row.id, row.verdict, row.reproduced]]


def test_the_record_stands_in_and_an_edited_page_makes_the_study_stale(studied):
    assert studied.knnbook("record").exit_code == 0
    fresh = finding()
    del os.environ["KNNBOOK_MIRROR"], os.environ["KNNBOOK_STRICT"]
    assert "recorded, not re-run" in studied.knnbook("run", "aaknn/open", "--force").output
    assert finding() == fresh | {"recorded": True}

    studied.notebook("fig01_a", "ward = 'young'\nseed = 0", PAGE.replace('"haberman"', '"iris"'))
    studied.knnbook("run", "aaknn/open")
    assert (finding()["verdict"], finding()["recorded"]) == ("not replicated", False)
