"""What each other reading of the paper's open points changes."""

from typing import Any

import numpy as np
import pandas as pd

from knnbook.aaknn import reference, roc
from knnbook.aaknn.baselines import AKNN, KNN
from knnbook.aaknn.protocol import Reading, paper_aaknn


def _readings(scaling: str, n: int, k: int) -> dict[str, dict[str, Any]]:
    if scaling != "min-max":
        return {f"Scaling: {scaling}": {}}
    small = {"lambda1": 0.01, "lambda2": 0.01}
    return {
        "Our default reading": {},
        **{
            f"Centres: {c}√n".replace("1√", "√"): {"n_centers": min(int(np.ceil(c * n**0.5)), n)}
            for c in (1, 2, 8)
        },
        "Least ball: K rows": {"min_candidates": k},
        "Balls accumulate": {"balls": "accumulate"},
        "Positive weights vote": {"voters": "positive"},
        "Votes weighted by size": {"voters": "weighted"},
        "Empty code: majority class": {"empty": "majority"},
        "Ties: a vertex's support": {"ties": "vertex"},
        "σ: median feature distance": {"sigma": "median"},
        "λ₂ = 0": {"lambda2": 0},
        "λ₁ = λ₂ = 0.01": small,
        "λ₁ = λ₂ = 0.01, weighted": small | {"voters": "weighted"},
    }


def alternatives(dataset: str, *, n_neighbors: int, splits: int, seed: int) -> pd.DataFrame:
    """AAKNN under each reading, with its lead over the baselines on the same scaled split."""
    rows = []
    for scaling in ("min-max", "z-score", "unit length"):
        for split in Reading(scaling=scaling).splits(dataset, splits, seed):
            number, X, y, Q, truth = split
            lambda1, lambda2 = Reading().lambdas(splits, seed)[number]
            own = {"lambda1": lambda1, "lambda2": lambda2, "random_state": number}
            aknn = AKNN(n_neighbors, exact=False, random_state=number).fit(X, y).predict_proba(Q)
            knn = KNN(n_neighbors).fit(X, y).predict_proba(Q)
            for reading, changes in _readings(scaling, len(X), n_neighbors).items():
                model = paper_aaknn(X, y, n_neighbors=n_neighbors, **own | changes)
                shares = model.predict_proba(Q)
                accuracy = 100 * np.mean(shares.argmax(axis=1) == truth)
                rows.append(
                    {
                        "reading": reading,
                        "split": number,
                        "accuracy": accuracy,
                        "accuracy_lead": accuracy - 100 * np.mean(aknn.argmax(axis=1) == truth),
                        "auc_lead": roc.summary(shares, truth)["shares_auc"]
                        - roc.summary(knn, truth)["shares_auc"],
                        "reduction": 100 * (1 - model.candidates(Q).mean()),
                        "empty_percent": 100 * np.mean(np.diff(model.ballots(Q).indptr) == 0),
                    }
                )
    return pd.DataFrame(rows).round(2)


def against_algorithm_1(
    dataset: str, *, queries: int, lambda1: float, lambda2: float, seed: int
) -> pd.DataFrame:
    """The exact code beside Algorithm 1's on a few queries, and the size of the Laplacian term."""
    _, X, y, Q, *_ = next(Reading().splits(dataset, 1, seed))
    model, Q = paper_aaknn(X, y, lambda1, lambda2), Q[:queries]
    rows = []
    kept, ballots = model.candidates(Q).toarray(), model.ballots(Q).toarray()
    for query, mask, ballot, answer in zip(Q, kept, ballots, model.predict(Q), strict=True):
        voters = reference.support(reference.algorithm_1(X[mask], query, lambda1, lambda2))
        # KNN with every voter as a neighbour is their vote, with ties broken as ours are.
        printed = (
            KNN(voters.sum()).fit(X[mask][voters], y[mask][voters])
            if voters.any()
            else KNN(7).fit(X, y)
        )
        rows.append(
            {
                "exact_voters": ballot.sum(),
                "printed_voters": voters.sum(),
                "other_answer": printed.predict([query])[0] != answer,
                "laplacian_norm": lambda2 * np.linalg.norm(reference.laplacian(X[mask]), 2),
            }
        )
    return pd.DataFrame(rows)
