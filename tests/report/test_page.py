import base64
import json
import re
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

from knnbook.datasets.registry import ChecksumError
from knnbook.report import Page, literal, markup


def test_users_text_stays_text():
    text = "<b>x</b> *$5* [a](b) `c` _d_ | # 007"
    assert MarkdownIt().parseInline(literal(text))[0].children[0].content == text
    html = markup.table(pd.DataFrame({text: [text]}, index=pd.Index([text], name=text)), 1, None)
    assert "<b>" not in html and html.count("&lt;b&gt;x") == 4


def test_the_best_is_bold_and_the_second_underlined():
    frame = pd.DataFrame({"a": [1.0], "b": [3.01], "c": [3.04], "d": [2.0]})
    html = markup.table(frame, 1, frame)
    assert (html.count("<b>3.0</b>"), html.count("<u>2.0</u>"), html.count("<td>1.0")) == (2, 1, 1)


@pytest.mark.parametrize(("label", "missing"), [("計算機 网络 λ₁ √n", False), ("\U00013000", True)])
def test_chinese_renders_and_a_missing_glyph_warns(label, missing):
    page = Page("none", "fig01")
    figure, axes = plt.subplots()
    axes.set_title(label)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        page.figure(figure, "", alt="", data=None)
    assert any("Glyph" in str(warning.message) for warning in caught) == missing


def test_evidence_for_another_pages_claim_is_refused():
    with pytest.raises(ValueError, match="fig01 has no claim.*gain"):
        Page("aaknn", "fig01").verdicts(gain=1)


def test_a_set_that_the_reader_left_out_is_not_missing_evidence():
    page = Page("aaknn", "fig05")
    page.measure(lambda name: pd.DataFrame({"kept": [1]}), ["balance"])
    assert page.judge("reduction", {"balance": 91}).verdict == "replicated"
    with pytest.raises(ValueError, match="'balance'.*'Balance'"):
        page.judge("reduction", {"Balance": 91})


def downloads(shown):
    links = re.findall(r'download="(.*?)" href="data:.*?,(.*?)"', str(shown))
    return {name: base64.b64decode(payload) for name, payload in links}


def test_downloads_have_distinct_names_and_a_dense_figure_is_small_and_repeatable(shown):
    page, points = Page("none", "fig01"), np.random.default_rng(0).random((2, 20_000))
    for _ in range(2):
        figure, axes = plt.subplots(figsize=(2, 2))
        axes.scatter(*points)
        page.figure(figure, "", alt="", data=pd.DataFrame({"x": [1]}))
    files = downloads(shown)
    assert list(files) == [f"none_fig01{end}" for end in (".csv", ".svg", "_2.csv", "_2.svg")]
    assert files["none_fig01.svg"] == files["none_fig01_2.svg"]
    assert len(files["none_fig01.svg"]) < 200_000


def test_photographs_whose_data_is_withheld_offer_no_file(shown):
    figure, axes = plt.subplots()
    axes.imshow(np.eye(3))
    Page("none", "fig01").figure(figure, "", alt="", data=None)
    assert downloads(shown) == {}


def test_each_set_gets_a_row_and_a_plot_with_its_published_value(shown):
    page = Page("aaknn", "fig05")
    published = page.claims["reduction"].published
    page.verdicts(reduction=published | {"seeds": 10.0, "blood": np.nan}, memory_saved=80)
    html = shown[-1][0]["text/html"]
    json.dumps(shown[-1][1].results, allow_nan=False)
    rows = {row[0]: row[1] for row in re.findall(r"<tr><td>(\w+)</td>(.*?)</tr>", html)}
    assert len(rows) == len(published) and "<br>" not in html
    assert rows["Seeds"].startswith("<td>86.2</td><td>10</td>") and 'cx="4.0%"' in rows["Seeds"]
    assert 'x1="96.0%"' in rows["Blood"] and "<circle" not in rows["Blood"]


def test_a_download_names_a_readers_file_but_not_its_folder(shown, tmp_path):
    file = tmp_path / "mine.csv"
    pd.DataFrame({"x": np.arange(20) % 7, "label": ["a", "b"] * 10}).to_csv(file, index=False)
    page = Page("none", "fig01")
    table = page.measure(lambda name: pd.DataFrame({"rows": [20]}), [str(file)])
    page.caption("", table)
    assert downloads(shown)["none_fig01.csv"].decode("utf-8-sig") == "dataset,rows\nmine.csv,20\n"
    assert str(tmp_path) not in str(shown)


def test_an_altered_file_is_refused_under_any_name_of_its_set(tmp_path, monkeypatch):
    (tmp_path / "crx.data").write_text("altered")
    monkeypatch.setenv("KNNBOOK_MIRROR", str(tmp_path))
    with pytest.raises(ChecksumError, match="crx.data"):
        Page("none", "fig01").measure(lambda name: pd.DataFrame({"rows": [1]}), "crx_codes")
