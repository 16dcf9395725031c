import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from knnbook.runner import recorded_tables, sweep
from knnbook.runner.notebooks import parse_parameters

ROOT = Path(__file__).parents[2]
RUN = "book/runs/aaknn/fig01_a.ipynb"
TABLE = """
import pandas as pd
from knnbook.report import Page
with open("log", "a") as log:
    print(a, b, file=log)
frame = pd.DataFrame({"ratio": [a / b]})
Page("aaknn", "fig01").table(frame, "", data=frame)
"""
MEASURE = """
from knnbook.aaknn import experiments
from knnbook.report import Page
page = Page("aaknn", "fig01")
table = page.measure(experiments.rows_used, "haberman", centres_per_root=c, splits=1, seed=0)
print(table.kept.sum())
"""


def test_a_misspelt_parameter_fails_before_computing(book):
    book.notebook("fig01_a", "n_neighbors = 7\nseed = 0", "open('ran', 'w')")
    result = book.knnbook("run", "-p", "n_neighbours", "3")
    assert result.exit_code == 1 and "n_neighbors, seed" in result.output
    assert not Path("ran").exists()
    assert "got 'many'" in book.knnbook("run", "-p", "seed", "many").output
    assert "aaknn/fig01_a" in book.knnbook("run", "aaknn/fig9").output


def test_values_take_the_kind_of_their_defaults_and_spare_the_books_run(book):
    book.notebook(
        "fig01_a", "ks = [1]\nsets = ['a']\nlabel = ''\nlam = 1", "print([ks, sets, label, lam])"
    )
    book.knnbook("run")
    given = {"ks": "[3, 5]", "sets": "[x, y]", "label": "007", "lam": "1e-3"}
    book.knnbook("run", *(word for pair in given.items() for word in ("-p", *pair)))
    assert book.outputs("runs/aaknn/*.ipynb")[0].text == "[[3, 5], ['x', 'y'], '007', 0.001]\n"
    assert book.outputs(RUN)[0].text == "[[1], ['a'], '', 1]\n"


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("No", ["No"]),
        ("Note #1", ["Note #1"]),
        ("a, b", ["a, b"]),
        ("[007, 010]", ["007", "010"]),
        ("[12:30, null, 1e3]", ["12:30", "null", "1e3"]),
        ("[Note #1, 'a, b', mine:forest]", ["Note #1", "a, b", "mine:forest"]),
        ("[]", []),
    ],
)
def test_names_stay_as_typed(book, typed, names):
    book.notebook("fig01_a", "ignore = []", "")
    (source,) = Path("notebooks/aaknn").iterdir()
    assert parse_parameters(source, {"ignore": typed}) == {"ignore": names}
    (run,) = sweep.plan([source], {}, {"ignore": typed if "[" in typed else f"[{typed!r}]"}, Path())
    assert run.parameters == {"ignore": names}


def test_no_state_passes_between_notebooks(book):
    for name in ("fig01_a", "fig02_b"):
        book.notebook(name, "", "import numpy\nprint(hasattr(numpy, 'mark'))\nnumpy.mark = 1")
    book.knnbook("run", "--jobs", "1")
    assert [book.outputs(f"book/runs/*/fig0{n}*.ipynb")[0].text for n in (1, 2)] == ["False\n"] * 2


def test_plain_plots_and_last_values_reach_the_page(book):
    book.notebook("fig01_a", "", "import matplotlib.pyplot as plt\nplt.plot([1])\n6 * 7")
    book.knnbook("run")
    value, figure = book.outputs(RUN)
    assert value.data["text/plain"] == "42" and "image/png" in figure.data


def test_a_crash_fails_only_its_own_notebook(book):
    book.notebook("fig01_a", "", "print('fine')")
    book.notebook("fig02_b", "", "import os\nos._exit(1)")
    result = book.knnbook("run")
    assert result.exit_code == 1 and "aaknn/fig02_b failed" in result.output
    assert book.outputs(RUN)[0].text == "fine\n"


def test_only_stale_or_damaged_runs_are_repeated(book):
    book.notebook("fig01_a", "a = 1\nb = 2", TABLE)
    changes = [
        lambda: None,
        lambda: None,
        lambda: book.write("data/claims/aaknn.yml", "[] # edited"),
        lambda: book.write(RUN, Path(RUN).read_text()[:200]),
        lambda: book.notebook("fig01_a", "a = 1\nb = 3", TABLE),
    ]
    counts = []
    for change in changes:
        change()
        book.knnbook("run")
        counts.append(len(Path("log").read_text().splitlines()))
    assert counts == [1, 1, 2, 3, 4]


def test_a_run_is_stale_once_a_file_or_module_that_it_read_changes(book):
    code = "import mine\nprint(mine.A, open('data/b/c').read())"
    book.notebook("fig01_a", "", code)
    for a, c in (("1", "x"), ("1", "y"), ("22", "y")):
        book.write("mine.py", f"A = {a}")
        book.write("data/b/c", c)
        book.knnbook("run")
        assert book.outputs(RUN)[0].text == f"{a} {c}\n"


def test_another_papers_files_make_no_run_stale(book):
    book.notebook("fig01_a", "a = 1\nb = 2", TABLE)
    book.knnbook("run")
    for file in ("claims/new.yml", "readings/new.yml", "recorded/new/a.csv", "published/new_a.csv"):
        book.write(f"data/{file}", "[]")
    book.knnbook("run")
    assert Path("log").read_text() == "1 2\n"


def test_force_reaches_every_cache(book):
    code = "import time\nfrom knnbook.cache import cached\ncached('knnbook.paths', 0, time.time)"
    book.notebook("fig01_a", "", code)
    values = []
    for options in ([], ["--out", "other"], ["--force"]):
        book.knnbook("run", *options)
        values.append(book.outputs("other/*/*.ipynb" if "other" in options else RUN)[0].data)
    assert values[0] == values[1] != values[2] and "KNNBOOK_FORCED_AT" not in os.environ


def test_a_sweep_goes_on_past_a_failure_and_resumes(book):
    book.notebook("fig01_a", "a = 1\nb = 1", TABLE)
    for _ in range(2):
        result = book.knnbook("run", "--grid", "a", "2,6", "--grid", "b", "0,2")
        assert result.exit_code == 1 and result.output.count("ZeroDivisionError: ") == 2
    assert pd.read_csv("runs/sweep.csv").values.tolist() == [
        ["aaknn/fig01_a", 2, 2, 1],
        ["aaknn/fig01_a", 6, 2, 3],
    ]
    assert sorted(Path("log").read_text().splitlines()) == [
        "2 0",
        "2 0",
        "2 2",
        "6 0",
        "6 0",
        "6 2",
    ]


def test_a_sweep_on_a_cluster_survives_a_lost_worker(book, tmp_path):
    distributed = pytest.importorskip("distributed")
    # The first run to start kills its worker, and itself.
    kill = f"""
import os, signal
try:
    os.mkdir({str(tmp_path / "killed")!r})
    os.kill(os.getppid(), signal.SIGKILL)
    os._exit(1)
except FileExistsError:
    pass
"""
    book.notebook("fig01_a", "a = 1\nb = 1", kill + TABLE)
    with distributed.LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        address = cluster.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--nthreads=1"]
        command += ["--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
        workers = [subprocess.Popen(command) for _ in range(2)]
        try:
            result = book.knnbook("run", "--grid", "b", "0,1,2", "--scheduler", address)
            assert sorted(str(worker.poll()) for worker in workers) == ["-9", "None"]
        finally:
            for worker in workers:
                worker.kill()
    assert result.exit_code == 1 and result.output.count(" failed:") == 1
    assert pd.read_csv("runs/sweep.csv").ratio.tolist() == [1, 0.5]


def test_recorded_rows_stand_in_only_when_they_may(book, monkeypatch):
    book.notebook("fig01_a", "c = 4", MEASURE)
    assert "leave it out of `datasets`" in book.knnbook("run").output

    monkeypatch.setenv("KNNBOOK_MIRROR", str(ROOT / "data/open"))
    assert book.knnbook("record").exit_code == book.knnbook("record", "--check").exit_code == 0
    fresh = book.outputs(RUN)[-1].text
    del os.environ["KNNBOOK_MIRROR"], os.environ["KNNBOOK_STRICT"]

    assert "recorded, not re-run: haberman" in book.knnbook("run", "--force").output
    *_, notice, total = book.outputs(RUN)
    assert "Recorded, not re-run: haberman" in notice.data["text/html"] and total.text == fresh
    assert "leave it out of `datasets`" in book.knnbook("run", "-p", "c", "2").output
    (file,) = Path("data/recorded").glob("*/*.csv")
    pd.read_csv(file).assign(kept=0).to_csv(file, index=False)
    book.knnbook("run")
    assert book.outputs(RUN)[-1].text == "0\n"

    monkeypatch.setenv("KNNBOOK_MIRROR", str(ROOT / "data/open"))
    assert "recorded" not in book.knnbook("run").output
    book.write("data/open/haberman.csv", "altered")
    assert "should have SHA-256" in book.knnbook("run").output


def test_strict_runs_refuse_recorded_rows(book, monkeypatch):
    book.notebook("fig01_a", "c = 4", MEASURE)
    monkeypatch.setenv("KNNBOOK_STRICT", "1")
    result = book.knnbook("run")
    assert result.exit_code == 1 and "'haberman' cannot be had" in result.output


@pytest.mark.parametrize(
    ("fresh", "drifted"),
    [("90.4,100.9,5", ""), ("90.6,100,1", "accuracy"), ("90,101.1,1", "rows")],
)
def test_drift_is_half_a_point_or_one_percent_times_aside(fresh, drifted, tmp_path):
    head = "accuracy,rows,seconds\n"
    (tmp_path / "t.csv").write_text(head + "90,100,1")
    expected = [f"t.csv has drifted in {drifted}"] if drifted else []
    assert recorded_tables.drift({"t.csv": head + fresh}, tmp_path) == expected


def test_data_names_what_cannot_be_had(book, monkeypatch):
    monkeypatch.setenv("KNNBOOK_MIRROR", str(ROOT / "data/open"))
    result = book.knnbook("data")
    assert result.exit_code == 1 and "balance     verified" in result.output
    assert "seeds       KNNBOOK_OFFLINE forbids downloads" in result.output
