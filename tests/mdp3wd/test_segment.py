import jieba
import numpy as np
import pytest

from knnbook.mdp3wd.segment import count_words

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
    expected = count_words(["猫", "吃", "鱼", "猫", "吃", "计算机", "covid", "19", "café"])
    found = count_words(["猫吃鱼，猫吃计算机COVID-19 café!"])
    assert expected.nnz == 9
    words, counts = np.unique(expected.indices, return_counts=True)
    assert found.indices.tolist() == words.tolist() and found.data.tolist() == counts.tolist()


@pytest.mark.parametrize(
    "a, b",
    [
        ("计算机网络发展", "計算機網絡發展"),
        ("gdp", "ＧＤＰ"),
        ("привет", "ПРИВЕТ"),
        ("猫 狗", "猫\0\ud800😀狗"),
    ],
)
def test_variants_of_a_text_have_the_same_words(a, b):
    assert count_words([a]).nnz and same(count_words([a]), count_words([b]))


def test_rows_stay_apart_across_blocks():
    counts = count_words([f"w{i}" if i % 3 else "" for i in range(5000)])
    assert np.diff(counts.indptr).tolist() == [int(i % 3 > 0) for i in range(5000)]
    assert len(set(counts.indices)) == counts.nnz
