"""Every document here was written for these tests."""

import numpy as np
import pytest

from knnbook.datasets.fudan_fields import parse, split_document

TAGGED = """【 文献号 】9-001
【原文出处】果树月刊
【分 类 号】F9
【分 类 名】果树经济
【 标  题 】山区苹果的储运
【英文标题】Storing Apples
【 作  者 】某甲
【内容提要】苹果在山区采收以后要走很长的路才能到达市场，本文比较了三种储
运办法。
结论是冷藏最好。
【关 键 词】苹果/储运
【 正  文 】
    山区的道路弯多坡陡，卡车从果园开到县城往往需要大半天，途中的颠
簸会碰伤果实。
    冷藏可以减少损失。
【责任编辑】某乙
"""
JOURNAL = """果树学报
JOURNAL OF ORCHARDS
1999年　第3卷　第2期　Vol.3　No.2　1999



山区苹果的
储运办法
某　甲　某乙丙
　　摘　要　比较了三种办法。
　　关键词：苹果；储运
　　中图分类号：S661　文献标识码：A
　　山区的道路弯多坡陡。
"""
OLD_JOURNAL = "果树学报\nORCHARDS\n1998年 第1期科技期刊\n山区苹果\n［摘要］　比较办法。\n道路弯多。"
NEWSPAPER = (
    "【 日  期 】19960101\n【 版  号 】2\n【 标  题 】苹果丰收\n【 正  文 】\n    果农很忙。"
)
WIRE = """           苹果丰收
某通讯社某地５月１日电今年山区的苹果长势良好，果
             农正忙着修路。
                 县里派来了卡车。（完）
"""
BOARD = """某站精华区

发信人: someone (某人), 信区: Orchard
标  题: 苹果熟了
发信站: 某站 (Fri Apr  3 20:18:23 1998)

周末去摘苹果。

--
※ 来源:·某站
"""
ENGLISH = """Storing apples

Abstract: We compare three
ways to store them.
Keywords: apples, storage

Mountain roads are
steep.

Cold stores help.
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r\r\n"])
@pytest.mark.parametrize(
    "text, layout, fields",
    [
        (
            TAGGED,
            "tagged",
            [
                "山区苹果的储运",
                "苹果在山区采收以后要走很长的路才能到达市场，本文比较了三种储运办法。\n结论是冷藏最好。",
                "苹果/储运",
                "山区的道路弯多坡陡，卡车从果园开到县城往往需要大半天，途中的颠簸会碰伤果实。\n"
                "冷藏可以减少损失。\nStoring Apples",
            ],
        ),
        (
            JOURNAL,
            "journal",
            [
                "山区苹果的储运办法",
                "比较了三种办法。",
                "苹果；储运",
                "某　甲　某乙丙\n山区的道路弯多坡陡。",
            ],
        ),
        (OLD_JOURNAL, "journal", ["山区苹果", "比较办法。", "", "道路弯多。"]),
        (NEWSPAPER, "tagged", ["苹果丰收", "", "", "果农很忙。"]),
        (
            WIRE,
            "plain",
            [
                "苹果丰收",
                "",
                "",
                "某通讯社某地５月１日电今年山区的苹果长势良好，果农正忙着修路。\n县里派来了卡车。（完）",
            ],
        ),
        (BOARD, "board", ["苹果熟了", "", "", "周末去摘苹果。"]),
        (
            ENGLISH,
            "plain",
            [
                "Storing apples",
                "We compare three ways to store them.",
                "apples, storage",
                "Mountain roads are steep.\nCold stores help.",
            ],
        ),
        ("标题：苹果\n摘要：储运\n正文：冷藏。", "plain", ["苹果", "储运", "", "冷藏。"]),
        (
            "Abstract art is hard.\nSo is\0 this.",
            "plain",
            ["", "", "", "Abstract art is hard.\nSo is this."],
        ),
        ("\ufeff只有一行", "plain", ["", "", "", "只有一行"]),
        ("", "plain", ["", "", "", ""]),
    ],
)
def test_layouts(text, layout, fields, newline):
    text = text.replace("\n", newline)
    assert split_document(text) == dict(
        zip(["title", "abstract", "keywords", "body"], fields, strict=True)
    )
    assert parse(text).layout == layout


@pytest.mark.parametrize(
    "text, hints",
    [
        (TAGGED, ["果树月刊", "果树经济", "F9"]),
        (JOURNAL, ["果树学报", "S661"]),
        (BOARD, ["Orchard"]),
    ],
)
def test_what_names_the_class_goes_to_the_header(text, hints):
    document = parse(text)
    assert all(hint in document.header and hint not in "".join(document[:4]) for hint in hints)


def test_no_words_of_a_plain_document_are_lost():
    rng = np.random.default_rng(0)
    lines = [
        "",
        "苹果",
        "苹果熟了。",
        "摘要：苹果",
        "摘要",
        "Keywords: 苹果",
        "Title:",
        "苹果" * 40,
        "第3期的苹果很好吃",
    ]
    for _ in range(2000):
        text = "\n".join(rng.choice(lines, rng.integers(8)))
        assert "".join(split_document(text).values()).count("苹") == text.count("苹")
