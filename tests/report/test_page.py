import warnings

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from markdown_it import MarkdownIt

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
