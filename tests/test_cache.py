import errno
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from knnbook.cache import KEPT, cached, folder_of, write_whole

MODULE = "knnbook.paths"


def test_a_truncated_entry_is_computed_again(tmp_path):
    assert cached(MODULE, [1], lambda: "first" * 99) == cached(MODULE, [1], lambda: "second")
    (path,) = tmp_path.glob("cache/**/*.pickle")
    for size in (0, 1, 50):
        path.write_bytes(path.read_bytes()[:size])
        assert cached(MODULE, [1], lambda size=size: str(size) * 99) == str(size) * 99


def test_one_caller_computes_while_the_others_wait():
    calls = []

    def compute():
        calls.append(time.sleep(0.05))
        return len(calls)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: cached(MODULE, "key", compute), range(4))) == [1] * 4


def test_force_sets_aside_what_was_stored_before_it(monkeypatch):
    cached(MODULE, "key", lambda: 1)
    for moment, expected in ((time.time() - 60, 1), (time.time() + 60, 2)):
        monkeypatch.setenv("KNNBOOK_FORCED_AT", str(moment))
        assert cached(MODULE, "key", lambda: 2) == expected


def test_the_results_of_other_code_stay_until_they_have_long_been_unused():
    in_use, forgotten = (folder_of(MODULE).with_name(name) for name in ("in use", "forgotten"))
    for folder, age in ((in_use, KEPT / 2), (forgotten, 2 * KEPT)):
        folder.mkdir()
        os.utime(folder, (time.time() - age,) * 2)
    cached(MODULE, "key", lambda: 1)
    assert in_use.exists() and not forgotten.exists()


def test_writing_keeps_the_mode_and_the_link(tmp_path):
    file, link = tmp_path / "private.csv", tmp_path / "link.csv"
    file.touch(0o600)
    link.symlink_to(file)
    write_whole(link, b"new")
    assert link.is_symlink() and file.read_bytes() == b"new"
    assert file.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("given", "closed"), [(0o600, 0o077), (0o640, 0o007), (0o700, 0o177)])
def test_a_new_file_is_as_private_as_its_sources(tmp_path, given, closed):
    public, private = tmp_path / "public.csv", tmp_path / "private.csv"
    public.touch()
    private.touch(given)
    write_whole(tmp_path / "open.csv", b"new", [public])
    write_whole(tmp_path / "closed.csv", b"new", [public, private])
    usual = public.stat().st_mode
    assert (tmp_path / "open.csv").stat().st_mode == usual
    assert (tmp_path / "closed.csv").stat().st_mode == usual & ~closed


def test_a_closed_folder_makes_its_files_private(tmp_path):
    (tmp_path / "closed").mkdir(0o700)
    (source := tmp_path / "closed/open.csv").touch(0o644)
    write_whole(tmp_path / "outside.csv", b"new", [source])
    assert (tmp_path / "outside.csv").stat().st_mode & 0o777 == 0o600


def test_what_is_not_a_plain_file_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe.csv")
    with pytest.raises(PermissionError, match="pipe.csv"):
        write_whole(tmp_path / "pipe.csv", b"new")


def test_a_full_disk_names_the_file_and_leaves_the_old_one(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "old.csv").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(OSError, match="No space left.*old.csv"):
        write_whole(tmp_path / "old.csv", b"new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
