"""Agreement between a clustering and the true classes, each measure from 0 to 1."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from scipy.special import entr


def clustering_scores(classes: ArrayLike, clusters: ArrayLike) -> dict[str, float]:
    """Accuracy under the best one-to-one matching, NMI (geometric) and the plain Rand index.

    All three come from one contingency table, which is what makes a grid of thousands cheap.
    """
    rows, columns = (np.unique(labels, return_inverse=True)[1] for labels in (classes, clusters))
    table = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(table, (rows, columns), 1)
    n, counts = len(rows), (table.sum(axis=1), table.sum(axis=0), table)
    first, second, joint = (entr(count / n).sum() for count in counts)
    nmi = (first + second - joint) / np.sqrt(first * second) if first * second else first == second
    in_class, in_cluster, in_both = ((count**2).sum() for count in counts)
    return {
        "accuracy": float(table[linear_sum_assignment(table, maximize=True)].sum() / n),
        "nmi": min(max(float(nmi), 0.0), 1.0),
        "rand": float(1 - (in_class + in_cluster - 2 * in_both) / max(n * (n - 1), 1)),
    }
