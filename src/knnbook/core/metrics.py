"""Agreement between a clustering and the true classes, each measure from 0 to 1."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from scipy.special import entr

METRICS = ("accuracy", "nmi", "rand")


def clustering_scores(classes: ArrayLike, clusters: ArrayLike) -> dict[str, float]:
    """Accuracy under the best one-to-one matching, NMI (geometric) and the plain Rand index."""
    rows, columns = (np.unique(labels, return_inverse=True)[1] for labels in (classes, clusters))
    return dict(zip(METRICS, scores_of_runs(rows, columns[None])[0].tolist(), strict=True))


def scores_of_runs(classes: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """Those three scores for each row of ``runs``. All labels count from 0.

    All come from one table of counts for each run, which is what makes a grid of thousands cheap.
    """
    n, height, width = len(classes), classes.max() + 1, runs.max() + 1
    cells = [np.bincount(run, minlength=height * width) for run in runs + width * classes]
    tables = np.reshape(cells, (-1, height, width))
    matched = [table[linear_sum_assignment(table, maximize=True)].sum() for table in tables]
    counts = tables.sum(axis=2), tables.sum(axis=1), np.array(cells)
    first, second, joint = (entr(count / n).sum(axis=1) for count in counts)
    scale = np.sqrt(first * second)
    # With one class or one cluster there is no information. They agree only if both are single.
    nmi = np.divide(first + second - joint, scale, out=1.0 * (first == second), where=scale > 0)
    in_class, in_cluster, in_both = ((count**2).sum(axis=1) for count in counts)
    rand = 1 - (in_class + in_cluster - 2 * in_both) / max(n * (n - 1), 1)
    return np.column_stack([np.divide(matched, n), nmi.clip(0, 1), rand])
