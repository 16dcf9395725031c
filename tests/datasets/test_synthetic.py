import numpy as np
import pytest

from knnbook.datasets import synthetic


@pytest.mark.parametrize(
    "name", ["blobs", "moons", "spirals", "plane_and_lines", "rotated_subspaces"]
)
def test_the_seed_decides_the_points(name):
    first, again, other = (getattr(synthetic, name)(seed=seed)[0] for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


def ranks(X, y):
    return [np.linalg.matrix_rank(X[y == label]) for label in np.unique(y)]


def test_subspaces_have_their_dimensions():
    assert ranks(*synthetic.plane_and_lines(lines=2, crossing=True)) == [2, 1, 1]
    X, y = synthetic.rotated_subspaces(dimension=4)
    assert ranks(X, y) == [4] * 5
    assert np.linalg.matrix_rank(X) == 20


def test_a_line_that_does_not_cross_keeps_its_distance():
    X, y = synthetic.plane_and_lines()
    assert X[y == 1, 2].min() == pytest.approx(0.5)
