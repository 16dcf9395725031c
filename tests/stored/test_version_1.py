"""Claim records and a recorded table, byte for byte as release 0.1 stored them, still open."""

from pathlib import Path

import pandas as pd
import pytest
import yaml

from knnbook.report import Page
from knnbook.report.claims import load_claims

BOOK = Path(__file__).parent


@pytest.mark.parametrize("path", sorted(BOOK.glob("data/claims/*.yml")), ids=lambda path: path.stem)
def test_claim_records_open_whole(path):
    claims = load_claims(path.stem, BOOK)
    for record in yaml.safe_load(path.read_text(encoding="utf-8")):
        assert {field: getattr(claims[record["id"]], field) for field in record} == record


def test_a_recorded_table_stands_in_whole(monkeypatch):
    def memory(dataset, *, seed):
        raise AssertionError("The data is not here, so nothing should be measured.")

    monkeypatch.setenv("KNNBOOK_ROOT", str(BOOK))
    monkeypatch.delenv("KNNBOOK_MIRROR", raising=False)
    table = Page("aaknn", "fig05").measure(memory, "seeds", seed=0)
    (stored,) = BOOK.glob("data/recorded/aaknn/*.csv")
    pd.testing.assert_frame_equal(table.drop(columns="dataset"), pd.read_csv(stored))
