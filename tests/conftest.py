import os

import pytest


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No test downloads anything, or touches the user's cache."""
    monkeypatch.setenv("KNNBOOK_OFFLINE", "1")
    monkeypatch.setenv("KNNBOOK_CACHE", str(tmp_path / "cache"))
    for name in ("STRICT", "ROOT"):
        monkeypatch.delenv(f"KNNBOOK_{name}", raising=False)
    if mirror := os.environ.get("KNNBOOK_MIRROR"):
        monkeypatch.setenv("KNNBOOK_MIRROR", os.path.abspath(mirror))
