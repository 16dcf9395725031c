import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from knnbook.mdp3wd.baselines import RoughSetVote


@pytest.mark.parametrize("purity", [100, 90, 70])
def test_rough_set_knn_follows_its_definition(purity):
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=260)
    X = normalize(rng.random((260, 6)) ** 3 + 0.5 * np.eye(6)[y]).astype(np.float32)
    train, queries, y = X[:60], X[60:], y[:60]
    regions = []
    for c in range(3):
        centroid = normalize([train[y == c].mean(axis=0)])[0]
        cosines = train @ centroid
        pure = [least for least in cosines if 100 * np.mean(y[cosines >= least] == c) >= purity]
        regions.append((centroid, min(pure, default=np.inf)))
    expected, at_once = [], 0
    for query in queries:
        inside = [c for c, (centroid, least) in enumerate(regions) if query @ centroid >= least]
        top = np.argsort(-train @ query)[:4]
        voted = np.bincount(y[top], train[top] @ query).argmax()
        expected.append(inside[0] if len(inside) == 1 else voted)
        at_once += len(inside) == 1
    assert 20 < at_once < 190
    found = RoughSetVote(4, purity).fit(csr_array(train), y).judge(csr_array(queries))
    assert found.label.tolist() == expected


def test_a_region_must_be_mostly_its_own_class():
    with pytest.raises(ValueError, match="above 50 and at most 100, got 0.9"):
        RoughSetVote(1, 0.9).fit(csr_array(np.eye(2, dtype=np.float32)), np.arange(2))
