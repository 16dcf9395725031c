"""Nothing of a user's is deleted, overwritten or left running."""

import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from filelock import FileLock

KNNBOOK = str(Path(sys.executable).parent / "knnbook")
TABLE = """
import pandas as pd
from knnbook.report import Page
frame = pd.DataFrame({"twice": [2 * a]})
Page("aaknn", "fig01").table(frame, "", data=frame)
"""
HOLD = """
import time
from filelock import FileLock
with FileLock({folder!r} + "/held"):
    open({folder!r} + "/started", "w").close()
    time.sleep(90)
"""


def test_build_refuses_a_folder_that_holds_other_things(book, tmp_path):
    diary = tmp_path / "mine/book/diary.md"
    diary.parent.mkdir(parents=True)
    diary.write_text("# Diary")
    result = book.knnbook("build", str(tmp_path / "mine"))
    assert result.exit_code == 1 and "holds other things" in result.output
    assert list((tmp_path / "mine").glob("**/*.*")) == [diary]


def test_only_our_own_unedited_result_is_replaced(book):
    book.notebook("fig01_a", "", "print(1)")
    result = Path("out/aaknn/fig01_a.ipynb")
    book.knnbook("run", "--out", "out")
    assert book.knnbook("run", "--out", "out", "--force").exit_code == 0
    annotated = nbformat.read(result, 4)
    annotated.cells[0].source += "\n\nMy notes."
    own = Path("notebooks/aaknn/fig01_a.ipynb").read_text()
    for text in (nbformat.writes(annotated), own, "not JSON", "[]"):
        result.write_text(text)
        refusal = book.knnbook("run", "--out", "out")
        assert refusal.exit_code == 1 and "is in the way" in refusal.output
        assert result.read_text() == text


def test_a_failed_run_leaves_the_earlier_result(book):
    book.notebook("fig01_a", "", "print(1)")
    book.knnbook("run", "--out", "out")
    book.notebook("fig01_a", "", "1 / 0")
    assert book.knnbook("run", "--out", "out").exit_code == 1
    assert book.outputs("out/aaknn/*.ipynb")[0].text == "1\n"


def test_a_second_sweep_keeps_the_first(book):
    for name in ("fig01_a", "fig02_b"):
        book.notebook(name, "a = 1", TABLE)
    for page, values in (("fig01", "1"), ("fig01", "1,2"), ("fig02", "3")):
        book.knnbook("run", f"aaknn/{page}", "--grid", "a", values)
    tables = {path.name: pd.read_csv(path).twice.tolist() for path in Path("runs").glob("sw*")}
    assert tables == {"sweep-1.csv": [2, 4], "sweep.csv": [6]}


def test_each_run_of_a_grid_writes_its_own_output(book):
    book.notebook("fig01_a", "a = 1\noutput = ''", "open(output, 'w').write(str(a))")
    for _ in range(2):
        printed = book.knnbook("run", "--grid", "a", "2,3", "-p", "output", "g.csv").output
        files = sorted(Path().glob("g*.csv"))
        assert [file.read_text() for file in files] == ["2", "3"]
        assert all(file.name in printed for file in files)
        files[0].unlink()  # which makes its run stale


def test_saved_parameters_serve_the_readers_runs_but_not_the_books(book):
    book.notebook("fig01_a", "output = 'mine.csv'", "print(output)", knnbook_example=["output = 0"])
    book.knnbook("run")
    book.knnbook("run", "--out", "out")
    assert book.outputs("book/runs/aaknn/*.ipynb")[0].text == "0\n"
    assert book.outputs("out/aaknn/*.ipynb")[0].text == "mine.csv\n"


def stop_a_run(book, how, *options):
    book.notebook("fig01_a", "", HOLD.format(folder=str(book.root)))
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    command = subprocess.Popen([KNNBOOK, "run", *options], preexec_fn=heed)
    while command.poll() is None and not Path("started").exists():
        time.sleep(0.05)
    assert command.poll() is None
    command.send_signal(how)
    command.wait(60)
    FileLock("held").acquire(timeout=30)  # raises unless the notebook's process has ended


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_stopping_the_command_stops_its_notebooks(book, how):
    stop_a_run(book, how)


def test_workers_obey_the_clients_settings_and_stop_with_it(book, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.delenv("KNNBOOK_OFFLINE")
    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **addresses) as cluster:
        monkeypatch.setenv("KNNBOOK_OFFLINE", "1")
        monkeypatch.setenv("MY_TOKEN", "private")
        names = "'KNNBOOK_OFFLINE', 'KNNBOOK_STRICT', 'MY_TOKEN'"
        book.notebook("fig01_a", "", f"import os\nprint(*map(os.getenv, [{names}]))")
        book.knnbook("run", "--scheduler", cluster.scheduler_address)
        assert book.outputs("book/runs/aaknn/*.ipynb")[0].text == "1 None None\n"
        stop_a_run(book, signal.SIGTERM, "--scheduler", cluster.scheduler_address)


def test_a_long_temporary_folder_will_do(book, tmp_path):
    (folder := tmp_path / ("t" * 99)).mkdir()
    book.notebook("fig01_a", "", "print(1)")
    subprocess.run([KNNBOOK, "run"], env=os.environ | {"TMPDIR": str(folder)}, check=True)
    assert book.outputs("book/runs/aaknn/*.ipynb")[0].text == "1\n"
