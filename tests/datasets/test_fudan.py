import io
import tarfile

import pytest

from knnbook import ProgressiveTextClassifier
from knnbook.datasets import DataUnavailable, fudan
from knnbook.estimators.text.classifier import read_all


def test_repeats_small_classes_and_error_pages_are_left_out(tmp_path, monkeypatch):
    files = {
        "test/C3-Art/1.txt": "壁画\n洞窟里 的壁画\r\n褪色了。",
        "test/C3-Art/2.txt": "陶器\n陶器出窑了。",
        "train/C3-Art/3.txt": "壁画\n洞窟里的壁画褪色了。",
        "train/C31-Enviornment/4.txt": "河水\n河水变清了。",
        "train/C31-Enviornment/5.txt": "Error\nTimed out.",
        "train/C35-Law/6.txt": "合同\n合同生效了。",
    }
    with tarfile.open(tmp_path / "corpus.tar", "w") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(f"top/Corpus_Fudan/{name}")
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    monkeypatch.setattr(fudan, "fetch", lambda name: tmp_path / "corpus.tar")
    train, test = fudan.load_fudan()
    assert train[["title", "label"]].to_numpy().tolist() == [
        ["壁画", "Art"],
        ["河水", "Environment"],
    ]
    assert test.to_dict("records") == [
        {"title": "陶器", "abstract": "", "keywords": "", "body": "陶器出窑了。", "label": "Art"}
    ]
    (tmp_path / "corpus.tar").unlink()
    assert fudan.load_fudan()[0].equals(train)  # from the cache


def test_the_real_corpus_is_clean_and_the_defaults_meet_their_targets():
    try:
        train, test = fudan.load_fudan()
    except DataUnavailable as error:
        pytest.skip(str(error))
    assert train["label"].nunique() == test["label"].nunique() == 9
    assert set(train["body"]) & set(test["body"]) <= {""}
    assert not any("【分 类 名】" in body or "中图分类号：" in body for body in train["body"])
    assert not train["title"].str.contains("科技期刊$|发信人").any()
    model = ProgressiveTextClassifier().fit(train, train["label"])
    found, (counts, lengths) = model.decide(test), read_all(test)
    accuracy = (found["label"] == test["label"]).mean()
    in_full = (model.classes_[model.stages_[2].judge(counts[2]).label] == test["label"]).mean()
    assert accuracy > max(0.88, in_full - 0.01)
    assert found["characters_read"].sum() < lengths[2].sum() / 4
