"""An aggregation multigrid for graph Laplacians: coarser graphs, and a rough inverse from them.

With SciPy's ``eigsh`` in place of this file and ``eigen.py``, ``KLS3C.fit`` takes 1.9 times as
long on average, and three times on large graphs.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from knnbook.estimators.kernels import kernel

# The row pointers, columns (both uint32) and weights (float32) of a symmetric sparse matrix.
Edges = tuple[np.ndarray, np.ndarray, np.ndarray]

OVERCORRECTION = 1.4  # a step function has more energy than the smooth one it stands for
# An edge is strong from this share of the strongest edge at either end. Groups then stop at weak
# edges, across which the lowest eigenvectors jump. Just under a half, so that an edge which only
# one end chose can still count beside an equal one which both chose.
STRONG = 0.45
LARGEST_GROUP = 8  # a hub would else swallow more nodes than one value can stand for
ISOLATED = 1e-20  # a lower degree has no inverse that is safe in float32


@dataclass
class Level:
    """A graph whose nodes have a mass, and belong to numbered connected pieces."""

    edges: Edges
    mass: np.ndarray
    piece: np.ndarray

    def merged(self, group: np.ndarray) -> Self:
        """The graph with one node for each group. Groups must not span pieces."""
        # By group and then by node. With no two keys equal, NumPy's quickest sort will do.
        members = np.argsort(group * len(group) + np.arange(len(group)))
        piece = np.empty(group.max() + 1, dtype=np.intp)
        piece[group] = self.piece
        edges = _contract(*self.edges, group, members)
        return type(self)(edges, np.bincount(group, self.mass).astype(np.float32), piece)

    def laplacian(self, X: np.ndarray, rows: slice, values: np.ndarray | None = None) -> np.ndarray:
        """Those rows of L·X, or of the residual L·X − mass·X·values."""
        out = np.empty((rows.stop - rows.start, X.shape[1]), dtype=np.float32)
        shifts = np.zeros(X.shape[1], dtype=np.float32) if values is None else values
        _differences(*self.edges, self.mass, shifts, X, rows.start, out)
        return out


def coarsen(level: Level, size: int) -> tuple[list[Level], list[np.ndarray]]:
    """Ever coarser graphs, down to ``size`` nodes, and each one's map to the next."""
    levels, groups = [level], []
    while len(levels[-1].mass) > size:
        groups.append(_aggregate(*levels[-1].edges))
        levels.append(levels[-1].merged(groups[-1]))
    return levels, groups


def cycle(
    levels: list[Level], groups: list[np.ndarray], inverse: np.ndarray, R: np.ndarray
) -> np.ndarray:
    """Roughly solve L·X = R, given the coarsest level's pseudo-inverse."""
    if not groups:
        return (inverse @ R).astype(np.float32)
    fine, coarse = levels[:2]
    X = np.zeros_like(R)
    rest = np.zeros((len(coarse.mass), R.shape[1]), dtype=np.float32)
    _relax_down(*fine.edges, R, X, groups[0], rest)
    step = cycle(levels[1:], groups[1:], inverse, rest)
    # Two visits to a level with under a third of the edges keep the whole cycle linear in time.
    if len(groups) > 1 and 3 * len(coarse.edges[1]) < len(fine.edges[1]):
        rest -= coarse.laplacian(step, slice(0, len(rest)))
        step += cycle(levels[1:], groups[1:], inverse, rest)
    X += (OVERCORRECTION * step).take(groups[0], axis=0)
    _relax_up(*fine.edges, R, X)
    return X


@kernel()
def _aggregate(starts: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Group each free node with its strong free neighbours, or else with its strongest one."""
    group = np.full(len(starts) - 1, -1)
    strongest = np.zeros(len(group), dtype=np.float32)
    for i in range(len(group)):
        for e in range(starts[i], starts[i + 1]):
            strongest[i] = max(strongest[i], weights[e])
    count = 0
    for i in range(len(group)):
        if group[i] >= 0:
            continue
        size, best = 1, np.intp(i)
        for e in range(starts[i], starts[i + 1]):
            j = columns[e]
            if weights[e] == strongest[i]:
                best = np.intp(j)
            strong = weights[e] >= STRONG * max(strongest[i], strongest[j])
            if group[j] < 0 and size < LARGEST_GROUP and strong:
                group[j] = count
                size += 1
        if size == 1 and group[best] >= 0:
            group[i] = group[best]
            continue
        if size == 1:
            group[best] = count
        group[i] = count
        count += 1
    return group


@kernel()
def _contract(
    starts: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    group: np.ndarray,
    members: np.ndarray,
) -> Edges:
    """Sum the edges between groups; ``members`` lists the nodes group by group.

    ``place[h]`` is where the latest edge to group h was written, perhaps for an earlier group.
    """
    n = group[members[-1]] + 1
    new_starts, place = np.zeros(n + 1, dtype=np.uint32), np.full(n, -1)
    new_columns, new_weights = np.empty_like(columns), np.empty_like(weights)
    count = 0
    for i in members:
        g = group[i]
        for e in range(starts[i], starts[i + 1]):
            h = group[columns[e]]
            if place[h] >= new_starts[g]:
                new_weights[place[h]] += weights[e]
            elif h != g:
                place[h], new_columns[count], new_weights[count] = count, h, weights[e]
                count += 1
        new_starts[g + 1] = count
    return new_starts, new_columns[:count], new_weights[:count]


@kernel(fastmath=True)
def _differences(
    starts: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    mass: np.ndarray,
    shifts: np.ndarray,
    X: np.ndarray,
    first: int,
    out: np.ndarray,
) -> None:
    """Σ_j w_ij·(x_i − x_j): in this form float32 resolves even tiny eigenvalues."""
    for row in range(len(out)):
        i = first + row
        for v in range(X.shape[1]):
            out[row, v] = -mass[i] * shifts[v] * X[i, v]
        for e in range(starts[i], starts[i + 1]):
            j, w = columns[e], weights[e]
            for v in range(X.shape[1]):
                out[row, v] += w * (X[i, v] - X[j, v])


@kernel(fastmath=True)
def _relax_down(
    starts: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    R: np.ndarray,
    X: np.ndarray,
    group: np.ndarray,
    rest: np.ndarray,
) -> None:
    """A Gauss-Seidel sweep from zero; what it leaves of R is summed by group in ``rest``."""
    x = np.empty(R.shape[1], dtype=np.float32)
    for i in range(len(R)):
        degree = np.float32(0)
        for e in range(starts[i], starts[i + 1]):
            degree += weights[e]
        scale = np.float32(1 / degree if degree > ISOLATED else 0)
        for v in range(len(x)):
            x[v] = X[i, v] = (R[i, v] + X[i, v]) * scale
        for e in range(starts[i], starts[i + 1]):
            j, w = columns[e], weights[e]
            if j > i:
                for v in range(len(x)):
                    X[j, v] += w * x[v]
            else:
                g = group[j]
                for v in range(len(x)):
                    rest[g, v] += w * x[v]


@kernel(fastmath=True)
def _relax_up(
    starts: np.ndarray, columns: np.ndarray, weights: np.ndarray, R: np.ndarray, X: np.ndarray
) -> None:
    """A Gauss-Seidel sweep in the opposite order, which makes the cycle symmetric."""
    x = np.empty(R.shape[1], dtype=np.float32)
    for i in range(len(R) - 1, -1, -1):
        degree = np.float32(0)
        for v in range(len(x)):
            x[v] = R[i, v]
        for e in range(starts[i], starts[i + 1]):
            j, w = columns[e], weights[e]
            degree += w
            for v in range(len(x)):
                x[v] += w * X[j, v]
        scale = np.float32(1 / degree if degree > ISOLATED else 0)
        for v in range(len(x)):
            X[i, v] = x[v] * scale
