import numpy as np
import pandas as pd
import pytest

from knnbook.report import Page, beside_published

OURS = pd.DataFrame({"KNN": [90.0, 70], "CM-KNN": [80, np.nan]}, ["Seeds", "Blood"])


@pytest.fixture
def judged(book, monkeypatch):
    def judge(form, encoding="utf-8", ours=OURS, **options):
        book.write("data/published/aaknn_fig04.csv", "")
        (book.root / "data/published/aaknn_fig04.csv").write_bytes(form.encode(encoding))
        page, shown = Page("aaknn", "fig04"), []
        monkeypatch.setattr(page, "table", lambda table, *_, **__: shown.append(table))
        beside_published(page, ours, **options)
        return shown[0] if shown else None

    return judge


def test_a_blank_form_judges_nothing(judged):
    assert judged("percent,KNN,CM-KNN\nSeeds,,\nBlood,,\n") is None


@pytest.mark.parametrize(
    ("form", "encoding"),
    [
        ("percent,KNN,CM-KNN\nSeeds,88,83.5\nBlood,,60\n", "utf-8"),
        ("percent;KNN;CM-KNN\r\nSeeds;88;83,5\r\nBlood;;60\r\n;;\r\n", "utf-8-sig"),
        ("percent\tknn\tcm-knn\r\nseeds\t88 %\t83.5%\r\nblood \t–\t60\r\n", "utf-16"),
    ],
)
def test_each_filled_cell_is_judged_however_the_form_was_saved(judged, form, encoding):
    table = judged(form, encoding)
    assert list(table.index) == [("Seeds", "KNN"), ("Seeds", "CM-KNN"), ("Blood", "CM-KNN")]
    assert list(table.Difference[:2]) == [2, -3.5]
    assert list(table.Verdict) == ["replicated", "partly", "inconclusive"]


def test_ratios_are_judged_in_percent_and_counts_must_be_equal(judged):
    table = judged("rows,KNN,CM-KNN\nSeeds,99,100\nBlood,0,\n", kind="ratios")
    assert list(table.Verdict) == ["replicated", "partly", "not replicated"]
    table = judged("rows,KNN,CM-KNN\nSeeds,90,81\n", kind="counts")
    assert list(table.Verdict) == ["replicated", "partly"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("KNN,CM-KNN\nSeed,88,", "'Seed', which is none of: Seeds, Blood"),
        ("KNN,CMKNN\nSeeds,,88", "'CMKNN', which is none of"),
        ("KNN,CM-KNN\nSeeds,88±1,", "one plain number.*88±1"),
        ("KNN,CM-KNN\nSeeds,88,\nSeeds,87,", "another before it"),
        ("KNN,CM-KNN\nSeeds,88,5,\nBlood,,", "has 4 cells"),
        ("KNN,CM-KNN\nSeeds,0.88,0.8", "fractions"),
    ],
)
def test_a_slip_is_an_error(judged, rows, cause):
    with pytest.raises(ValueError, match=cause):
        judged(f"percent,{rows}\n")


LOW = pd.DataFrame({"KNN": [80.0, 3], "CM-KNN": [96, 0.4]}, ["Seeds", "Blood"])


@pytest.mark.parametrize(
    ("rows", "kind", "cell"),
    [
        ("Seeds;0,8058;0,96\nBlood;0,03;", "scores", "'0,8058' for Seeds and KNN.*fractions"),
        ("Seeds;80;0,95\nBlood;3;", "scores", "'0,95' for Seeds and CM-KNN.*fractions"),
        ("Blood;0,03;", "scores", "'0,03' for Blood and KNN.*fractions"),
        ("Seeds;80;96.667", "scores", "'96.667' for Seeds and CM-KNN.*thousands"),
        ("Seeds;8058;", "scores", "'8058' for Seeds and KNN.*0 to 100"),
        ("Blood;2.857;", "ratios", "'2.857' for Blood and KNN.*thousands"),
        ("Seeds;9,804;", "counts", "'9,804' for Seeds and KNN.*whole"),
    ],
)
def test_a_cell_on_another_scale_is_named(judged, rows, kind, cell):
    with pytest.raises(ValueError, match=cell):
        judged(f"percent;KNN;CM-KNN\n{rows}\n", ours=LOW, kind=kind)


@pytest.mark.parametrize("rows", ["Seeds,80,\nBlood,0.03,0.5", "Blood,,0.5", "Seeds,0.8 %,"])
def test_a_score_may_be_under_one_percent(judged, rows):
    assert judged(f"percent,KNN,CM-KNN\n{rows}\n", ours=LOW).Published.iloc[-1] in (0.5, 0.8)
