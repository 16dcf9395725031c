import numpy as np

from knnbook.estimators.top_k import offer


def test_offers_in_any_order_leave_the_nearest_rows_with_ties_to_the_lower():
    rng = np.random.default_rng(0)
    table = rng.integers(0, 9, size=(3, 40)).astype(float)
    distances, rows = np.full((3, 7), np.inf), np.full((3, 7), -1)
    for query, row in rng.permutation(list(np.ndindex(table.shape))):
        offer(distances, rows, query, table[query, row], row)
    np.testing.assert_array_equal(rows, table.argsort(kind="stable")[:, :7])
    np.testing.assert_array_equal(distances, np.sort(table)[:, :7])
