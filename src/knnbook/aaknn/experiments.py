"""The measurements behind Figures 1 to 6."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from knnbook.aaknn import protocol
from knnbook.aaknn.baselines import AKNN, KNN, LCKNN, RCKNN, KTree
from knnbook.aaknn.cmknn import CMKNN
from knnbook.aaknn.protocol import Split, each_split, paper_aaknn
from knnbook.estimators.search import NeighborIndex

Ranges = Sequence[Sequence[float]]


def two_queries(*, seed: int, n_neighbors: int, lambda1: float, lambda2: float) -> pd.DataFrame:
    """Two overlapping Gaussian classes, and two queries chosen by their neighbours alone.

    The first has the longest run of nearest rows that agree with the KNN vote, and the second the
    longest run that the vote overrules.
    """
    rng = np.random.default_rng(seed)
    y = np.arange(60) % 2
    X = rng.normal(0.42 + 0.16 * y[:, None], 0.15, (60, 2))
    Q = rng.uniform(0.3, 0.7, (200, 2))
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
    split = next(each_split(dataset, 1, seed))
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


def lambda_grid(dataset: str, *, lambdas: Sequence[float], splits: int, seed: int) -> pd.DataFrame:
    """RMSE on class numbers and on one-hot scores: mean and standard deviation over splits."""
    rows = []
    for split in each_split(dataset, splits, seed):
        model = split.aaknn()
        one_hot = np.eye(len(model.classes_))[split.truth]
        for lambda1, lambda2 in itertools.product(lambdas, lambdas):
            shares = model.set_params(lambda1=lambda1, lambda2=lambda2).predict_proba(split.Q)
            errors = shares.argmax(axis=1) - split.truth, shares - one_hot
            rows.append([lambda1, lambda2, *(np.sqrt(np.mean(e**2)) for e in errors)])
    cells = pd.DataFrame(rows, columns=["lambda1", "lambda2", "rmse", "rmse_one_hot"])
    cells_by_lambda = cells.groupby(["lambda1", "lambda2"])
    return cells_by_lambda.mean().assign(rmse_sd=cells_by_lambda["rmse"].std()).reset_index()


def sparsity(dataset: str, *, lambdas: Sequence[float], splits: int, seed: int) -> pd.DataFrame:
    """The mean number of non-zero weights in a code, and the share of empty codes, by λ₁."""
    rows = []
    for split in each_split(dataset, splits, seed):
        model = split.aaknn()
        for lambda1 in lambdas:
            sizes = np.diff(model.set_params(lambda1=lambda1).sparse_codes(split.Q).indptr)
            rows.append([lambda1, sizes.mean(), 100 * np.mean(sizes == 0)])
    table = pd.DataFrame(rows, columns=["lambda1", "weights", "empty_percent"])
    return table.groupby("lambda1", as_index=False).mean()


def _votes(
    split: Split, k: int, landmarks: Sequence[int], without: Sequence[str] = ()
) -> Iterator[tuple[dict, np.ndarray]]:
    """Each method's vote shares, under its name and landmark count."""
    seed, lambda1, lambda2 = split.number, split.lambda1, split.lambda2
    models = {
        ("KNN", 0): KNN(k),
        ("AKNN", 0): AKNN(k, exact=False, random_state=seed),
        **{("LC-KNN", count): LCKNN(k, count, seed) for count in landmarks},
        ("RC-KNN", 0): RCKNN(k, seed),
        ("CM-KNN", 0): CMKNN(lambda1, lambda1 / 10, lambda2, k),
        ("kTree", 0): KTree(lambda1, lambda2),
        ("AAKNN", 0): split.aaknn(n_neighbors=k),
    }
    for (method, count), model in models.items():
        if method not in without:
            labels = {"split": split.number, "method": method, "landmarks": count}
            yield labels, model.fit(split.X, split.y).predict_proba(split.Q)


def accuracies(
    dataset: str,
    *,
    n_neighbors: int,
    landmarks: Sequence[int],
    ranges: Ranges,
    splits: int,
    seed: int,
) -> pd.DataFrame:
    """Each method on each split: accuracy, ROC area, and how often it agrees with two others."""
    rows = []
    for split in each_split(dataset, splits, seed, ranges=ranges):
        knn = KNN(n_neighbors).fit(split.X, split.y).predict(split.Q)
        for labels, shares in _votes(split, n_neighbors, landmarks):
            scores = {
                "accuracy": protocol.accuracy(shares, split.truth),
                "auc": protocol.auc(shares, split.truth),
                "as_knn_percent": protocol.accuracy(shares, knn),
                "as_majority_percent": protocol.accuracy(shares, np.bincount(split.y).argmax()),
            }
            rows.append(labels | scores)
    return pd.DataFrame(rows)


def roc_curves(
    dataset: str,
    *,
    n_neighbors: int,
    landmarks: Sequence[int],
    ranges: Ranges,
    splits: int,
    seed: int,
) -> pd.DataFrame:
    """Each split's accuracy and ROC area, and its true positive rates in columns ``tpr_<fpr>``."""
    grid, rows = np.linspace(0, 1, 21), []
    for split in each_split(dataset, splits, seed, ranges=ranges):
        for labels, shares in _votes(split, n_neighbors, landmarks, ["AKNN", "CM-KNN", "kTree"]):
            scores = {f.__name__: f(shares, split.truth) for f in (protocol.accuracy, protocol.auc)}
            curve = zip(grid, protocol.roc(shares, split.truth, grid).round(3), strict=True)
            rows.append(labels | scores | {f"tpr_{x:.2f}": y for x, y in curve})
    return pd.DataFrame(rows)


def rows_used(dataset: str, *, centres_per_root: float, splits: int, seed: int) -> pd.DataFrame:
    """How many training rows the filter keeps for each query."""
    tables = []
    for split in each_split(dataset, splits, seed):
        n = len(split.X)
        m = min(int(np.ceil(centres_per_root * n**0.5)), n)
        model = split.aaknn(n_centers=m)
        kept = np.diff(model.candidates(split.Q).indptr)
        tables.append(
            pd.DataFrame(
                {"split": split.number, "query": range(len(kept)), "kept": kept, "rows": n}
            )
        )
    return pd.concat(tables)
