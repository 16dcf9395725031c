import numpy as np
import pandas as pd
import pytest

TOPICS = {
    "farm": "小麦 水稻 农民 灌溉 收成 土壤 化肥 种子 果园 耕地 tractor harvest",
    "sport": "足球 比赛 冠军 教练 球队 训练 奥运会 体操 裁判 游泳 goal league",
    "tech": "软件 网络 算法 芯片 数据库 程序 服务器 内存 编译 电脑 kernel compiler",
}
COMMON = "研究 发展 问题 工作 方法 今年 我们 的 地区 报告 分析 情况"


@pytest.fixture
def documents():
    """Make seeded documents whose words are those of their topic only part of the time."""

    def make(n, seed=0, purity=0.3):
        rng = np.random.default_rng(seed)
        anything = " ".join([*TOPICS.values(), COMMON]).split()

        def text(label, length):
            pools = (TOPICS[label].split() if r < purity else anything for r in rng.random(length))
            return "".join(rng.choice(pool) + rng.choice(["，", " "]) for pool in pools)

        sizes = {"title": 6, "abstract": 10, "keywords": 2, "body": 50}
        labels = np.sort(rng.choice(list(TOPICS), n)).tolist()
        rows = [{f: text(y, size) for f, size in sizes.items()} | {"label": y} for y in labels]
        return pd.DataFrame(rows)

    return make
