import json

import numpy as np
import pandas as pd
import pytest

from knnbook.core.intervals import Interval
from knnbook.study import evidence
from knnbook.study.claims import Claim

LEAD = Interval(np.float64(2), 1, 3.5)


@pytest.mark.parametrize(
    ("record", "found"),
    [
        ({"rule": "accuracy", "published": 90}, np.float32(88.1)),
        ({"rule": "accuracy", "published": 90}, np.nan),
        ({"rule": "beats"}, LEAD),
        ({"rule": "beats", "over": "every"}, {"a": LEAD, "b": Interval(-9, -10, -8)}),
        ({"rule": "flat"}, pd.Series([90, 93.5], [0.1, 10])),
        ({"rule": "flat_rmse", "over": "all"}, {"a": np.array([1, 1.2]), "b": [1, 1]}),
        ({"rule": "best", "published": [4]}, {np.int64(k): LEAD for k in (1, 4, 10)}),
    ],
)
def test_evidence_that_has_been_stored_is_judged_as_it_was_on_the_page(record, found):
    claim = Claim("paper", "c", "fig01", "1", "", **record)
    stored = json.loads(json.dumps({"c": evidence.plain(found)}))
    outcome, on_page = evidence.judge({"c": claim}, stored)["c"], claim.judge(found)
    assert outcome[:2] == on_page[:2]
    np.testing.assert_allclose(outcome[2:], on_page[2:], rtol=1e-5)
