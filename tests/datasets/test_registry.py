import dataclasses
import functools
import hashlib
import http.server
import io
import tarfile
import threading

import pytest

from knnbook.datasets import ChecksumError, DataUnavailable, download, fetch, load
from knnbook.datasets.registry import SOURCES, Source

BODY = b"1,2,a\n" * 100


class Faulty(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        fault = self.server.faults.pop() if self.server.faults else None
        if fault is None:
            super().do_GET()
        elif isinstance(fault, int):
            self.send_error(fault)
        elif fault != "hang up":
            body = {"cut": BODY[:60], "block page": b"<html>No", "other bytes": b"0,0,b"}[fault]
            self.send_response(200)
            self.send_header("Content-Length", len(BODY if fault == "cut" else body))
            self.end_headers()
            self.wfile.write(body)


@pytest.fixture
def faults(monkeypatch):
    """What the server does to its next requests."""
    monkeypatch.setattr(download, "FIRST_PAUSE", 0)
    return []


@pytest.fixture
def served(tmp_path, monkeypatch, faults):
    """A data set `toy` on a loopback server. Returns the served file."""
    folder = tmp_path / "host"
    folder.mkdir()
    (folder / "toy.csv").write_bytes(BODY)
    handler = functools.partial(Faulty, directory=folder)
    server = http.server.HTTPServer(("127.0.0.1", 0), handler)
    server.faults = faults
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/toy.csv"
    monkeypatch.setitem(
        SOURCES, "toy", Source("toy.csv", hashlib.sha256(BODY).hexdigest(), (), url)
    )
    monkeypatch.delenv("KNNBOOK_OFFLINE")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield folder / "toy.csv"
    server.shutdown()
    server.server_close()


def test_a_download_shows_progress_and_is_then_cached(served, capsys):
    assert fetch("toy").read_bytes() == BODY
    assert "100%" in capsys.readouterr().err
    served.unlink()
    assert fetch("toy").read_bytes() == BODY


def test_offline_forbids_a_download(served, monkeypatch):
    monkeypatch.setenv("KNNBOOK_OFFLINE", "1")
    with pytest.raises(DataUnavailable, match="'toy'.*KNNBOOK_OFFLINE"):
        fetch("toy")


@pytest.mark.parametrize("fault", [429, 503, "cut", "hang up", "other bytes"])
def test_a_passing_fault_is_tried_again(fault, served, faults, tmp_path):
    faults += [fault, fault]
    (tmp_path / "cache/data").mkdir(parents=True)
    (tmp_path / "cache/data/toy.csv.part").write_bytes(BODY[:9])  # as a killed download leaves it
    assert fetch("toy").read_bytes() == BODY and not faults


@pytest.mark.parametrize(
    ("fault", "cause", "tries"),
    [
        (404, "404 Not Found", 1),
        ("block page", "web page", 1),
        (429, "429 Too Many Requests", 4),
        ("cut", "transfer was cut", 4),
        ("other bytes", "wrong checksum", 4),
    ],
)
def test_a_lasting_fault_names_its_cause_and_address(fault, cause, tries, served, faults, tmp_path):
    faults += [fault] * 9
    with pytest.raises(DataUnavailable, match=f"{SOURCES['toy'].url}.*{cause}"):
        fetch("toy")
    assert len(faults) == 9 - tries and not (tmp_path / "cache/data/toy.csv").exists()


def test_a_truncated_cache_file_is_replaced_or_refused(served, monkeypatch):
    fetch("toy").write_bytes(BODY[:60])
    assert fetch("toy").read_bytes() == BODY
    fetch("toy").write_bytes(BODY[:60])
    monkeypatch.setenv("KNNBOOK_OFFLINE", "1")
    with pytest.raises(ChecksumError, match="Delete it"):
        fetch("toy")


def test_the_mirror_comes_first_and_is_verified(served, monkeypatch):
    monkeypatch.setenv("KNNBOOK_MIRROR", str(served.parent))
    assert fetch("toy") == served
    served.write_bytes(BODY + b"3,4,b\n")
    with pytest.raises(ChecksumError, match="toy.csv should have SHA-256"):
        fetch("toy")


@pytest.mark.parametrize("compression", ["gz", "xz"])
def test_the_corpus_is_verified_by_content(compression, tmp_path, monkeypatch):
    listing = f"{hashlib.sha256(b'text').hexdigest()}  train/C1/1.txt\n".encode()
    source = dataclasses.replace(SOURCES["fudan"], checksum=hashlib.sha256(listing).hexdigest())
    monkeypatch.setitem(SOURCES, "fudan", source)
    monkeypatch.setenv("KNNBOOK_MIRROR", str(tmp_path))
    with tarfile.open(tmp_path / source.file, f"w:{compression}") as tar:
        for name in ("train/C1/1.txt", "train/C1/.ipynb_checkpoints/1.txt", "train/.DS_Store"):
            member = tarfile.TarInfo(f"top/Corpus_Fudan/{name}")
            member.size = 4
            tar.addfile(member, io.BytesIO(b"text"))
    archive = fetch("fudan")
    archive.write_bytes(archive.read_bytes()[:70])
    with pytest.raises(ChecksumError):
        fetch("fudan")


@pytest.mark.parametrize(
    ("name", "rows", "features", "classes"),
    [
        *[("fertility", 100, 9, 2), ("balance", 625, 4, 3), ("haberman", 306, 3, 2)],
        *[("seeds", 210, 7, 3), ("blood", 748, 4, 2), ("australian", 690, 14, 2)],
        *[("crx", 653, 46, 2), ("crx_codes", 653, 15, 2), ("lung_uci", 32, 56, 3)],
        *[("tox171", 171, 5748, 4), ("lung", 73, 325, 7), ("yaleb", 2414, 1024, 38)],
    ],
)
def test_each_set_has_its_documented_shape(name, rows, features, classes):
    try:
        X, y = load(name)
    except DataUnavailable as error:
        pytest.skip(str(error))
    assert (*X.shape, len(y), len(set(y))) == (rows, features, rows, classes)


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match="'seed'.*seeds"):
        load("seed")
