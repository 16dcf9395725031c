"""What ``knnbook run`` prints, and the page that it writes."""

import re
from pathlib import Path

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from knnbook.report import Page
from knnbook.runner import batch
from knnbook.runner.runs import book_runs

ROOT = Path(__file__).parents[2]
CLAIM = "- {{id: big{n}, item: fig0{n}, section: '1', claim: It is <big>., rule: at_least, {b}}}\n"
JUDGE = """
import sys
import matplotlib.pyplot as plt, pandas as pd
from knnbook.report import Page
from knnbook.report.facts import notice
page = Page("aaknn", "fig0{n}")
page.figure(plt.figure(), "Blank.", alt="Nothing", data=pd.DataFrame({{"a": [a]}}))
page.say(r"$x_1 \\ge 0$, $x^$, [inside](../../book/x.md), [outside](https://example.org/)")
print(sys.prefix, file=sys.stderr)
notice(f"It failed in {{sys.prefix}}/mine.py")
_ = page.verdicts(big{n}=a)
"""


def add_pages(book, count):
    numbers = range(1, count + 1)
    book.write(
        "data/claims/aaknn.yml", "".join(CLAIM.format(n=n, b="bounds: [5, 3]") for n in numbers)
    )
    for n in numbers:
        book.notebook(f"fig0{n}_a", f"a = {2 * n}", JUDGE.format(n=n))


def only_page(pattern):
    (path,) = Path().glob(pattern)
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def test_a_run_prints_its_verdict_and_has_its_page_even_when_it_is_skipped(book):
    add_pages(book, 1)
    first = book.knnbook("run", "-p", "a", "4").stdout
    assert "Under this one reading" in first and re.search(r"partly +It is <big>\.", first)
    (file,) = Path("runs/aaknn").glob("*.html")
    written, ran_at = file.read_bytes(), file.with_suffix(".ipynb").stat().st_mtime_ns
    file.unlink()
    assert book.knnbook("run", "-p", "a", "4").stdout == first and str(file) in first
    assert file.read_bytes() == written and file.with_suffix(".ipynb").stat().st_mtime_ns == ran_at

    page = only_page("runs/aaknn/*.html")
    assert "partly It is <big>." in page.main.find("div").text  # before any cell
    links = [tag.get("href") or tag["src"] for tag in page.select("[href], [src]")]
    assert {link.partition(":")[0] for link in links} == {"data", "https"}
    assert "inside" in page.text and page.select("math msub") and page.select("a[download]")
    assert "It failed in …/mine.py" in page.text and str(ROOT) not in str(page)


def test_a_grid_gives_verdicts_by_setting(book):
    add_pages(book, 1)
    printed = book.knnbook("run", "--grid", "a", "1,4,6").stdout
    rows = re.findall(r"^(\d) +(\w.*)$", printed, re.MULTILINE)
    assert rows == [("1", "not replicated"), ("4", "partly"), ("6", "replicated")]


def test_many_pages_are_summed_up_and_a_build_leaves_no_outdated_page(book):
    add_pages(book, 4)
    printed = book.knnbook("run").stdout
    assert re.search(r"  replicated +big3, big4\n +partly +big2\n +not replicated +big1\n", printed)
    assert "fig01" not in printed and len(list(Path("book/runs").glob("*/*.html"))) == 4
    book.notebook("fig01_a", "a = 9", JUDGE.format(n=1))
    batch.run_all(book_runs(book.root))
    assert sorted(path.stem[:5] for path in Path("book/runs").glob("*/*.html"))[0] == "fig02"


def test_only_our_own_unedited_page_is_replaced(book):
    book.notebook("fig01_a", "", "print(1)")
    book.knnbook("run", "--out", "out")
    page = Path("out/aaknn/fig01_a.html")
    for text in (page.read_bytes().replace(b"<pre>1", b"<pre>2"), b"<p>Mine \xff</p>", b""):
        page.write_bytes(text)
        refusal = book.knnbook("run", "--out", "out", "--force")
        assert refusal.exit_code == 1 and "fig01_a.html is in the way" in refusal.output
        assert page.read_bytes() == text


def test_a_readers_file_gets_its_advice_and_its_text_stays_text(book):
    source = ROOT / "notebooks/your_data/classify.ipynb"
    book.write("notebooks/your_data/classify.ipynb", source.read_text(encoding="utf-8"))
    name = "<i>$a$ **b** [c](d)"
    rows = {name: [i % 2 + i / 100 for i in range(20)], "same": 1, "label": ["p", "q"] * 10}
    pd.DataFrame(rows).to_csv("in.csv", index=False)
    printed = book.knnbook("run", "your_data/classify", "-p", "path", "in.csv").stdout
    assert "in.csv has 20 rows" in printed and "Columns left out: same." in printed
    assert f"used as a number: {name}." in printed and "Use Tuned KNN." in printed
    page = only_page("runs/your_data/*.html")
    assert page.main.find("div").text.strip().startswith("Use Tuned KNN.")
    assert name in page.text and not page.select("i, math") and str(book.root) not in str(page)


def test_results_are_as_private_as_the_file_and_do_not_say_where_it_lies(book, tmp_path):
    (file := tmp_path / "secret folder" / "pay.csv").parent.mkdir()
    file.touch(0o600)
    code = "from knnbook.report import Page; import pandas as pd\n"
    code += "Page('aaknn', 'fig01').caption('', pd.DataFrame({'a': [1 / a]}))"
    book.notebook("fig01_a", f"path = ''\nsaved = {str(file)!r}\na = 1", code)
    book.knnbook("run", "-p", "path", str(file), "--grid", "a", "0,1")
    written = [path for path in Path("runs").glob("**/*") if path.is_file()]
    assert sorted(path.suffix for path in written) == [".csv", ".html", ".ipynb", ".ipynb"]
    assert {path.stat().st_mode & 0o777 for path in written} == {0o600}
    page = str(only_page("runs/aaknn/*.html"))
    assert "pay.csv" in page and "secret" not in page + str(written)


def test_the_terminal_gives_a_rivals_table_and_each_note_under_its_setting(book):
    code = """
import pandas as pd
from knnbook.report import Page
from knnbook.report.facts import notice
page = Page("aaknn", "fig01")
page.table(pd.DataFrame({"Lead": [a / 2]}, ["forest (yours)"]), "Its lead.")
page.table(pd.DataFrame({"Lead": [1]}, ["KNN"]), "Not about it.")
notice("For all.")
notice(f"{a} cells.")
"""
    book.notebook("fig01_a", "a = 1", code)
    printed = book.knnbook("run", "--grid", "a", "3,5").stdout
    assert re.search(r"fig01_a, a = 5:\nIts lead.\n +Lead\nforest \(yours\) +2.5", printed)
    assert "fig01_a, a = 3:\nNote: 3 cells." in printed and "\n\nNote: For all." in printed
    assert "Not about it" not in printed


def test_a_terminal_that_lacks_a_letter_still_gets_its_text_and_files(book):
    book.notebook("fig01_a", "a = 1", "from knnbook.report.facts import notice\nnotice('Big λ')")
    done = book.command("run", "-p", "a", "2", PYTHONIOENCODING="cp1252")
    assert done.returncode == 0 and "Note: Big" in done.stdout and only_page("runs/*/*.html")


def test_only_a_live_notebook_shows_a_bar(book, monkeypatch, capsys):
    def sizes(name):
        return pd.DataFrame({"letters": [len(name)]})

    monkeypatch.delenv("JPY_SESSION_NAME", raising=False)
    Page("aaknn", "fig01").measure(sizes, ["a", "bb"])
    assert "0/2" not in capsys.readouterr().out
    monkeypatch.setenv("JPY_SESSION_NAME", "fig01.ipynb")
    Page("aaknn", "fig01").measure(sizes, ["a", "bb"])
    assert "0/2" in capsys.readouterr().out


@pytest.mark.parametrize("given", [{"datasets": "[a, b]"}, {"datasets": "a", "ks": "[3, 5]"}])
def test_a_list_that_papermill_passed_as_text_gets_the_form_that_works(book, given):
    name, text = list(given.items())[-1]
    with pytest.raises(TypeError, match=re.escape(f'-y "{name}: {text}"')):
        Page("aaknn", "fig01").measure(print, **given)
