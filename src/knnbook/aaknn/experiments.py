"""The measurements behind Figures 1 to 6. Keywords beyond those named make a ``Reading``."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from knnbook.aaknn import roc
from knnbook.aaknn.baselines import AKNN, KNN, LCKNN, RCKNN, KTree
from knnbook.aaknn.cmknn import CMKNN
from knnbook.aaknn.protocol import Ranges, Reading, kept_rows, paper_aaknn
from knnbook.aaknn.voting import FilteredQueries
from knnbook.core.splits import Split
from knnbook.estimators.search import NeighborIndex


def two_queries(*, seed: int, n_neighbors: int, lambda1: float, lambda2: float) -> pd.DataFrame:
    """Two overlapping Gaussian classes, and two queries chosen by their neighbours alone.

    The first has the longest run of nearest rows that agree with the KNN vote, and the second the
    longest run that the vote overrules.
    """
    rng = np.random.default_rng(seed)
    # Few enough points to tell apart by eye, in the unit square, with means a deviation apart.
    y = np.arange(60) % 2
    X = rng.normal(0.42 + 0.16 * y[:, None], 0.15, (60, 2))
    Q = rng.uniform(0.3, 0.7, (200, 2))  # where the classes overlap
    neighbours = NeighborIndex(X).query(Q, n_neighbors)[1]
    votes = KNN(n_neighbors).fit(X, y).predict(Q)
    agrees = y[neighbours] == votes[:, None]
    chosen = [np.cumprod(run, axis=1).sum(axis=1).argmax() for run in (agrees, ~agrees)]
    model = paper_aaknn(X, y, lambda1, lambda2, random_state=seed)
    points = pd.DataFrame({"x1": X[:, 0], "x2": X[:, 1], "label": y})
    return pd.concat(
        points.assign(
            query=name,
            query_x1=Q[q, 0],
            query_x2=Q[q, 1],
            candidate=model.candidates(Q[[q]]).toarray()[0],
            KNN_voter=np.isin(np.arange(len(X)), neighbours[q]),
            KNN_answer=votes[q],
            AAKNN_voter=model.ballots(Q[[q]]).toarray()[0] > 0,
            AAKNN_answer=model.predict(Q[[q]])[0],
        )
        for name, q in zip(["clear", "outvoted"], chosen, strict=True)
    )


def trace(dataset: str, *, query: int, lambda1: float, lambda2: float, seed: int) -> pd.DataFrame:
    """The counts at each step of the method, for one test row."""
    split = next(Reading().splits(dataset, 1, seed))
    if not 0 <= query < len(split.Q):
        raise ValueError(f"query must be from 0 to {len(split.Q) - 1}; got {query}.")
    model = paper_aaknn(split.X, split.y, lambda1, lambda2, random_state=seed)
    y = split.Q[[query]]
    voters, answer = split.y[model.ballots(y).indices], model.predict(y)[0]
    counts = {
        "rows": len(split.X),
        "features": split.X.shape[1],
        "centres": len(model.centers_),
        "candidates": model.candidates(y).nnz,
        "weights": model.sparse_codes(y).nnz,
        "voters": len(voters),
        "votes_for_answer": (voters == answer).sum(),
        "right": answer == split.truth[query],
    }
    return pd.DataFrame([counts])


def lambda_grid(
    dataset: str, *, lambdas: Sequence[float], splits: int, seed: int, **choices: Any
) -> pd.DataFrame:
    """For each split and pair of λ: the RMSE, the weights in a code, and the empty codes."""
    reading, rows = Reading(**choices), []
    for split in reading.splits(dataset, splits, seed):
        queries = FilteredQueries(split, reading, split.number)
        one_hot = np.eye(split.y.max() + 1)[split.truth]
        for lambda1, lambda2 in itertools.product(lambdas, lambdas):
            shares, coded, weights = queries.answer(lambda1, lambda2)
            rows.append(
                {
                    "split": split.number,
                    "lambda1": lambda1,
                    "lambda2": lambda2,
                    "rmse_numbers": np.sqrt(np.mean((shares.argmax(axis=1) - split.truth) ** 2)),
                    "rmse_shares": np.sqrt(np.mean((shares - one_hot) ** 2)),
                    "weights": weights.mean(),
                    "empty_percent": _percent(~coded),
                }
            )
    return pd.DataFrame(rows)


def scores(
    dataset: str,
    *,
    landmarks: Sequence[int],
    ranges: Ranges,
    splits: int,
    seed: int,
    **choices: Any,
) -> pd.DataFrame:
    """AAKNN and the methods with a fixed K on each split: accuracy, and the ROC curve."""
    reading, rows = Reading(**choices), []
    k, lambdas = reading.n_neighbors, reading.lambdas(splits, seed, ranges)
    for split in reading.splits(dataset, splits, seed):
        state = split.number
        models = {
            ("KNN", 0): KNN(k),
            ("AKNN", 0): AKNN(k, False, state, **reading.filter(len(split.X))),
            **{("LC-KNN", count): LCKNN(k, count, state) for count in landmarks},
            ("RC-KNN", 0): RCKNN(k, state),
        }
        votes = {
            key: model.fit(split.X, split.y).predict_proba(split.Q) for key, model in models.items()
        }
        aaknn = FilteredQueries(split, reading, state).answer(*lambdas[split.number])
        votes["AAKNN", 0], knn = aaknn.shares, votes["KNN", 0].argmax(axis=1)
        for (method, count), shares in votes.items():
            answers = shares.argmax(axis=1)
            row = _accuracy(split, method, answers) | {
                "landmarks": count,
                "as_knn_percent": _percent(answers == knn),
                "as_majority_percent": _percent(answers == np.bincount(split.y).argmax()),
                "coded_percent": _percent(aaknn.coded),
                "coded_right_percent": _percent(aaknn.coded & (answers == split.truth)),
            }
            rows.append(row | roc.summary(shares, split.truth))
    return pd.DataFrame(rows)


def batch_scores(
    dataset: str, *, method: str, ranges: Ranges, splits: int, seed: int, **choices: Any
) -> pd.DataFrame:
    """The accuracy on the same splits of CM-KNN or kTree, which code by all the training rows."""
    reading, rows = Reading(**choices), []
    lambdas = reading.lambdas(splits, seed, ranges)
    for split in reading.splits(dataset, splits, seed):
        lambda1, lambda2 = lambdas[split.number]
        model = {
            "CM-KNN": CMKNN(lambda1, lambda1 / 10, lambda2, reading.n_neighbors),
            "kTree": KTree(lambda1, lambda2),
        }[method].fit(split.X, split.y)
        rows.append(_accuracy(split, method, model.predict(split.Q)) | {"landmarks": 0})
    return pd.DataFrame(rows)


def rows_used(dataset: str, *, splits: int, seed: int, **choices: Any) -> pd.DataFrame:
    """How many training rows the filter keeps for each query."""
    reading, tables = Reading(**choices), []
    for split in reading.splits(dataset, splits, seed):
        kept = np.diff(kept_rows(split, reading, split.number).indptr)
        columns = {"split": split.number, "query": range(len(kept)), "kept": kept}
        tables.append(pd.DataFrame(columns | {"rows": len(split.X)}))
    return pd.concat(tables)


def _accuracy(split: Split, method: str, answers: np.ndarray) -> dict[str, Any]:
    return {"split": split.number, "method": method, "accuracy": _percent(answers == split.truth)}


def _percent(marks: np.ndarray) -> float:
    return float(100 * marks.mean())
