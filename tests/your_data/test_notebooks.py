"""The three notebooks from end to end. Their cells run in this process, which is quick."""

import base64
import csv
import html
import io
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

from knnbook.paths import root
from knnbook.runner.notebooks import read

LABELS = ["007", "NA", "=1+1", "<b>x</b>", "$5", r"$\x$", "-1", "+", "_猫"]
WORDS = ["bread", "comet", "tennis", "violin", "granite", "sparrow", "harbour", "cotton", "金鱼"]

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def facts():
    """What the notebooks keep in their outputs' metadata."""
    return []


@pytest.fixture
def run(tmp_path, monkeypatch, facts):
    """Run a notebook in an empty folder. Gives its markup, and the text of its figures."""
    notebooks, shown, drawn, save = root() / "notebooks" / "your_data", [], [], Figure.savefig

    def savefig(figure, *args, **kwargs):
        save(figure, *args, **kwargs)
        drawn.extend(t.get_text() for t in figure.findobj(Text) if not t.get_parse_math())

    def run(name, **parameters):
        names = {}
        for cell in read(notebooks / f"{name}.ipynb").cells:
            if cell.cell_type == "code":
                exec(cell.source, names)
                names |= parameters
        return "\n".join(b.get("text/html") or b.get("text/markdown", "") for b in shown), drawn

    def display(bundle, metadata=None, **_):
        shown.append(bundle)
        facts.append((metadata or {}).get("knnbook", {}))

    for module in ("page", "facts"):
        monkeypatch.setattr(f"knnbook.report.{module}.display", display)
    monkeypatch.setattr("knnbook.your_data.classifiers.REPEATED_BELOW", 0)
    monkeypatch.setattr(Figure, "savefig", savefig)
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return run


def written(name="out.csv", sep=","):
    return pd.read_csv(name, sep=sep, dtype=str, keep_default_na=False)


@pytest.mark.parametrize("name", ["classify", "cluster", "classify_text"])
def test_the_example_gives_advice_and_leaves_no_trace(run, name, tmp_path, capsys):
    page, _ = run(name)
    assert "**Use " in page and str(root()) not in html.unescape(page)
    assert not any((tmp_path / "work").iterdir()) and capsys.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["classify", "cluster", "classify_text"])
def test_awkward_text_stays_text_and_rows_keep_their_order(run, name):
    rng = np.random.default_rng(0)
    kinds = rng.permutation(np.arange(108) % 9)
    given = [LABELS[kind] if row % 12 else "" for row, kind in enumerate(kinds)]
    table = {"id": range(108, 0, -1), " Label ": given}
    table |= {"=x": 10 * kinds + rng.normal(size=108), r"$\y$": 10 * kinds + rng.normal(size=108)}
    table["text"] = [f"=<i>{WORDS[kind]} {row}" for row, kind in enumerate(kinds)]
    pd.DataFrame(table).to_csv("in.csv", sep=";", decimal=",", index=False, encoding="gbk")

    page, drawn = run(name, path="in.csv", output="out.csv", n_clusters=9, encoding="gb18030")

    out = written(sep=";")
    assert list(out["id"]) == [str(i) for i in table["id"]]
    assert "GB18030 text, split at semicolons" in page and not re.search("<b>x|<i>", page)
    if name == "cluster":
        assert (
            len(set(zip(out["prediction"], kinds, strict=True))) == out["prediction"].nunique() == 9
        )
        assert r"$\y$" in drawn
    else:
        assert list(out["prediction"]) == [LABELS[kind].replace("=", "'=") for kind in kinds]
        assert set(LABELS) <= set(drawn)
    downloads = [base64.b64decode(data) for data in re.findall('base64,([^"]*)', page)]
    cells = [
        c for d in downloads for row in csv.reader(io.StringIO(d.decode("utf-8-sig"))) for c in row
    ]
    assert cells and not any(cell.startswith("=") for cell in [*cells, *out, *out.to_numpy().flat])


def test_the_text_page_says_what_the_cascades_saved(run):
    assert "saved nothing" in run("classify_text")[0]
    rows = [(i % 2, WORDS[i % 2], f"{WORDS[i % 2]} number {i} " * 9) for i in range(600)]
    pd.DataFrame(rows, columns=["label", "title", "body"]).to_csv("in.csv", index=False)
    assert re.search(r"MDP-3WD read \d\s% of the text", run("classify_text", path="in.csv")[0])


def test_a_folder_of_documents(run, tmp_path):
    folder = tmp_path / "documents"
    for label, word in (("体育", "足球比赛"), ("经济", "股票市场")):
        (folder / label).mkdir(parents=True)
        for i in range(6):
            (folder / label / f"{i}.txt").write_bytes(f"{word}\n今天的{word}{i}。".encode("gbk"))
    (folder / "new.txt").write_text("股票市场涨了", encoding="utf-8")
    run("classify_text", path=str(folder), output="results/out.csv")
    out = written("results/out.csv").set_index("file")["prediction"]
    assert len(out) == 13 and out["new.txt"] == "经济" and out["体育/3.txt"] == "体育"


@pytest.mark.parametrize("name", ["classify", "cluster"])
@pytest.mark.parametrize("x", [[0.5, 9.5] * 5, ["red", "blue"] * 5])
def test_the_smallest_table_with_a_column_named_prediction(run, name, x):
    pd.DataFrame({"prediction": x, "label": list("ab" * 5)}).to_csv("in.csv", index=False)
    run(name, path="in.csv", output="out.csv")
    out = written()
    assert list(out["prediction"]) == list(("12" if name == "cluster" else "ab") * 5)
    assert list(out["prediction (input)"]) == list(map(str, x))


@pytest.mark.parametrize("name", ["classify", "cluster", "classify_text"])
def test_header_0_makes_the_first_row_data(run, name):
    rows = [(["label", "other"][i % 2], f"{WORDS[i % 2]} {WORDS[i % 5 + 2]}") for i in range(30)]
    pd.DataFrame(rows).to_csv("in.csv", index=False, header=False)
    run(name, path="in.csv", output="out.csv", header=0, label="column 1")
    assert list(written()["column 1"]) == [label for label, _ in rows]


@pytest.mark.parametrize("name", ["classify", "cluster", "classify_text"])
def test_a_page_holds_nothing_that_it_does_not_show(run, facts, name, tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": rng.uniform(18, 80, 120), "pay": rng.uniform(2e4, 9e4, 120)})
    table = table.round(1)
    if name != "cluster":
        kinds = np.r_[np.arange(105) % 15, [15] * 4]
        table["label"] = pd.Series(np.array([f"kind{i}" for i in range(15)] + ["unseen"])[kinds])
        table["text"] = [f"{WORDS[row % 5]} secret{row}" for row in range(120)]
    table.to_csv("in.csv", index=False)

    page, _ = run(name, path=str(tmp_path / "work/in.csv"), output=str(tmp_path / "out.csv"))

    files = [base64.b64decode(data).decode() for data in re.findall('base64,([^"]*)', page)]
    hidden = " ".join([*files, str(facts)])
    shown = html.unescape(re.sub('base64,[^"]*', "", page))
    private = [*map(str, table["pay"]), "unseen", "secret", str(tmp_path)]
    assert [text for text in private if text in hidden and text not in shown] == []
    assert str(tmp_path) not in shown and "secret119" not in shown
    tables = [table for fact in facts for table in fact.get("tables", [])]
    assert tables[0].startswith("method,split")  # which a grid gathers into sweep.csv
    assert not any("unseen" in text for text in tables)
    if name == "cluster":
        assert len(tables) == 1 and files[0].count("<use ") < 120  # a shape for each row
