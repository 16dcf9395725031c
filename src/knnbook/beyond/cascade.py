"""The text cascade over several classifiers, at thresholds chosen on the training split."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from knnbook.cache import cached
from knnbook.core.intervals import Interval, bootstrap
from knnbook.datasets import fudan
from knnbook.estimators.text.classifier import ProgressiveTextClassifier, read_all
from knnbook.estimators.text.records import STAGES
from knnbook.estimators.text.thresholds import FULL, SKIP, HeldOut, final_stage

GAIN = ["gain_percent", "gain_percent_low", "gain_percent_high"]
CLASSIFIERS = {
    "KNN": None,
    "Linear SVM": LinearSVC(random_state=0),
    "Naive Bayes": MultinomialNB(alpha=0.01),  # the default of 1 would swamp weights below 1
}


def gain(row: pd.Series) -> Interval:
    """The gain in a row of ``cascades``."""
    return Interval(*row[GAIN])


def _split(name: str) -> pd.DataFrame:
    table = fudan.fudan_table()
    return table[(table["split"] == name) & ~table["repeat"]]


def _tested(
    dataset: str, classifier: str, tolerance: float, seed: int
) -> tuple[HeldOut, np.ndarray]:
    """What each stage makes of the test split, and the thresholds chosen without it."""
    if dataset != "fudan":
        raise ValueError(f"The corpus must be 'fudan', got {dataset!r}.")
    if classifier not in CLASSIFIERS:
        raise ValueError(f"The classifiers are {list(CLASSIFIERS)}, got {classifier!r}.")

    def compute() -> tuple[HeldOut, np.ndarray]:
        counts, lengths = fudan.from_table(read_all)
        train, test = _split("train")["label"], _split("test")["label"]
        fitted, tested = train.index.to_numpy(), test.index.to_numpy()
        model = ProgressiveTextClassifier(
            estimator=CLASSIFIERS[classifier], tolerance=tolerance, random_state=seed
        ).fit_counts([c[fitted] for c in counts], lengths[:, fitted], train)
        labels, memberships = model.judge_counts([c[tested] for c in counts])
        right = model.classes_[labels] == test.to_numpy()
        return HeldOut(memberships, right, lengths[:, tested]), model.thresholds_

    return cached(__name__, [classifier, tolerance, seed], compute)


def _documents(held_out: HeldOut, thresholds: np.ndarray) -> pd.DataFrame:
    """For each document: where it ends, 100 if it is right there or in full, and what is read."""
    stage = final_stage(held_out.memberships, thresholds)
    return pd.DataFrame(
        {
            "stage": stage,
            "points": 100.0 * np.choose(stage, held_out.right),
            "full_points": 100.0 * held_out.right[FULL],
            "read": np.choose(stage, held_out.read),
            "length": held_out.read[FULL],
        }
    )


def _summary(documents: pd.DataFrame) -> dict[str, float]:
    read = documents["read"].sum() / documents["length"].sum()
    return {"accuracy": documents["points"].mean(), "read_percent": 100 * read}


def cascades(dataset: str, classifiers: Sequence[str], tolerance: float, seed: int) -> pd.DataFrame:
    """Each classifier's cascade at its own thresholds, on all test documents and on groups of them.

    The gain is over the same classifier on the full text.
    """
    test = _split("test").reset_index()
    named = test["title"].str.contains("|".join(fudan.CHINESE.values()))
    groupings = {
        "All": pd.Series("All", test.index),
        "Class": test["label"],
        "Title": named.map({True: "Title names a class", False: "Title names no class"}),
        "Abstract": (test["abstract"] != "").map({True: "Has an abstract", False: "No abstract"}),
    }
    rows = []
    for classifier in classifiers:
        held_out, thresholds = _tested(dataset, classifier, tolerance, seed)
        documents = _documents(held_out, thresholds)
        for grouping, groups in groupings.items():
            for group, own in documents.groupby(groups):
                rows.append(
                    {"classifier": classifier, "grouping": grouping, "group": group}
                    | {"documents": len(own), "full_accuracy": own["full_points"].mean()}
                    | _summary(own)
                    | dict(zip(GAIN, bootstrap(own.points - own.full_points, seed), strict=True))
                    | {f"{n}_percent": 100 * np.mean(own.stage == s) for s, n in enumerate(STAGES)}
                    | {f"alpha_{STAGES[s]}": thresholds[s, 0] for s in range(FULL)}
                )
    return pd.DataFrame(rows)


def cascade_curves(
    dataset: str, classifiers: Sequence[str], tolerance: float, seed: int
) -> pd.DataFrame:
    """Accuracy against characters read, as each early stage accepts its surest ``share``."""
    rows = []
    for classifier in classifiers:
        held_out, _ = _tested(dataset, classifier, tolerance, seed)
        for share in np.linspace(0, 1, 21):
            alphas = np.quantile(held_out.memberships[:FULL], 1 - share, axis=1)
            thresholds = np.array([(alpha, 0) if share else SKIP for alpha in alphas])
            summary = _summary(_documents(held_out, thresholds))
            rows.append({"classifier": classifier, "share": share} | summary)
    return pd.DataFrame(rows)
