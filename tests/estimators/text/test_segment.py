import tempfile

import jieba
import numpy as np
import pytest

from knnbook.estimators.text.characters import fold, to_text
from knnbook.estimators.text.segment import count_words, jieba_tokenizer

PROSE = "研究生命的起源需要耐心。他说的确实在理，南京市长江大桥上有COVID-19的café广告，卖T恤。"


def same(a, b):
    return (a != b).nnz == 0


@pytest.fixture(scope="module")
def texts():
    """Dictionary words run together at random, with stray characters among them."""
    rng = np.random.default_rng(0)
    with jieba.get_dict_file() as file:
        words = file.read().decode().split()[::21]
    pool = np.array(words + [chr(c) for c in range(0x4E00, 0x9FD6, 5)] + ["，", "x1"] * 500)
    return [PROSE, "", *("".join(rng.choice(pool, 200)) for _ in range(50))]


@pytest.mark.parametrize("fast", ["compiled", "rjieba"])
def test_fast_segmenters_find_the_words_of_jieba(texts, fast):
    assert same(count_words(texts, fast), count_words(texts, "jieba"))


def test_counts_are_those_of_the_words_taken_singly():
    expected = count_words(["猫", "吃", "鱼", "猫", "吃", "计算机", "covid", "-", "19", "café"])
    found = count_words(["猫吃鱼，猫吃计算机COVID-19 café."])
    assert expected.nnz == 10
    words, counts = np.unique(expected.indices, return_counts=True)
    assert found.indices.tolist() == words.tolist() and found.data.tolist() == counts.tolist()


@pytest.mark.parametrize(
    "a, b",
    [
        ("计算机网络发展", "計算機網絡發展"),
        ("gdp", "ＧＤＰ"),
        ("привет", "ПРИВЕТ"),
        ("猫 狗", "猫\0\ud800狗"),
        ("然后饼干很干燥 属于 特征", "然後餅乾很乾燥 屬於 特徵"),
        ("乾隆年间", "乾隆年間"),
        ("c++ ❤", "Ｃ＋＋❤\ufe0f"),
    ],
)
def test_variants_of_a_text_have_the_same_words(a, b):
    assert count_words([a]).nnz and same(count_words([a]), count_words([b]))


def test_rows_stay_apart_across_blocks():
    counts = count_words([f"w{i}" if i % 3 else "" for i in range(5000)])
    assert np.diff(counts.indptr).tolist() == [int(i % 3 > 0) for i in range(5000)]
    assert len(set(counts.indices)) == counts.nnz


@pytest.mark.parametrize("text", ["乾隆年间", "扭转乾坤", "哪吒闹海", "文徵明的画", "蒜薹炒肉"])
def test_simplified_text_is_left_as_it_is_and_cut_as_jieba_cuts_it(text):
    words = list(jieba_tokenizer().cut(text, HMM=False))
    assert to_text(fold(text)) == text
    assert count_words([text]).sum() == len(words)
    assert same(count_words([text]), count_words([" ".join(words)]))


def test_jieba_neither_reads_nor_writes_the_temporary_folder(tmp_path, monkeypatch, caplog):
    (tmp_path / "jieba.cache").mkdir()  # like another user's file, it cannot be replaced
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    jieba_tokenizer.cache_clear()
    assert count_words(["计算机网络"], "jieba").nnz
    assert not caplog.records and [file.name for file in tmp_path.iterdir()] == ["jieba.cache"]
