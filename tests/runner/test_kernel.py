"""A notebook runs as it would in Jupyter, on the book's own Python."""

import json
import sys
from pathlib import Path

import nbformat
from bs4 import BeautifulSoup

RUN = "book/runs/aaknn/fig01_a.ipynb"
RICH = r"""
from IPython.display import SVG, clear_output, display
from PIL import Image
print("wiped")
clear_output()
print("\x1b[31mred\x1b[0m")
display(Image.new("RGB", (2, 2)), SVG('<svg xmlns="http://www.w3.org/2000/svg"/>'))
"""
THREADS = """
import sklearn.cluster, threadpoolctl
print({pool["num_threads"] for pool in threadpoolctl.threadpool_info()})
"""


def test_images_colours_and_clearing_reach_the_page(book):
    book.notebook("fig01_a", "", RICH)
    assert book.knnbook("run").exit_code == 0
    page = BeautifulSoup(Path(RUN).with_suffix(".html").read_text("utf-8"), "html.parser")
    assert [pre.text for pre in page.select(".cell_output pre")] == ["red\n"]
    kinds = [image["src"].partition(";")[0] for image in page.select("img")]
    assert kinds[0] in ("data:image/png", "data:image/jpeg") and kinds[1] == "data:image/svg+xml"


def test_a_failure_gives_its_traceback_and_is_kept_until_the_page_runs(book):
    code = "from knnbook.core.intervals import over_splits\nover_splits({})"
    book.notebook("fig01_a", "", code.format([1]))
    printed = book.knnbook("run").output
    failed = Path("book/runs/aaknn/failed/fig01_a.ipynb")
    assert "intervals.py" in printed and "at least 2 splits" in printed and str(failed) in printed
    assert nbformat.read(failed, 4).cells[-1].outputs[-1].ename == "ValueError"
    book.notebook("fig01_a", "", code.format([1, 2]))
    assert book.knnbook("run").exit_code == 0 and not failed.exists()


def test_a_notebooks_own_workers_end_with_it(book):
    code = "import joblib, os\nprint(*joblib.Parallel(2)([joblib.delayed(os.getpid)()]))"
    book.notebook("fig01_a", "", code)
    assert book.command("run").returncode == 0
    state = Path(f"/proc/{book.outputs(RUN)[0].text.strip()}/stat")
    assert not state.exists() or state.read_text().split()[2] == "Z"


def test_neither_an_active_environment_nor_a_users_kernel_takes_over(book, tmp_path, monkeypatch):
    version = "python{}.{}".format(*sys.version_info)
    (library := tmp_path / f"other/lib/{version}/site-packages").mkdir(parents=True)
    (library / "tqdm.py").write_text("raise ImportError('the wrong environment')")
    (kernel := tmp_path / "jupyter/kernels/python3").mkdir(parents=True)
    (kernel / "kernel.json").write_text(json.dumps({"argv": ["false"], "display_name": "Other"}))
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "other"))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    book.notebook("fig01_a", "", "import sys, tqdm\nprint(sys.prefix)")
    book.knnbook("run")
    assert book.outputs(RUN)[0].text == f"{sys.prefix}\n"


def test_libraries_that_a_notebook_loads_have_one_thread(book):
    book.notebook("fig01_a", "", THREADS)
    book.knnbook("run")
    assert book.outputs(RUN)[0].text == "{1}\n"
