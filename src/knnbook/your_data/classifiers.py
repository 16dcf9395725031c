"""Cross-validate classifiers on a reader's labelled rows, and predict the others."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from knnbook.datasets.readers.cells import InputError
from knnbook.datasets.readers.columns import encoder
from knnbook.datasets.readers.table import Table
from knnbook.estimators.text.thresholds import FEWEST_HELD_OUT
from knnbook.your_data import copies, methods, remarks
from knnbook.your_data.advice import Advice, best_of
from knnbook.your_data.copies import FOLDS, folds
from knnbook.your_data.inputs import progress

REPEATED_BELOW = 2000  # fewer labelled rows are cross-validated three times over
SCORED_ROWS = 10_000  # of a fold: five such samples give an accuracy to half a point
SLOW, SLOW_ROWS = "AAKNN", 400  # it solves a lasso for every query

Pair = tuple[pd.DataFrame, pd.DataFrame]  # training rows and queries


class Comparison(NamedTuple):
    scores: pd.DataFrame  # a row for each method and split
    advice: Advice
    results: pd.DataFrame  # the advised method's answer for each row of the input


def compare_tables(
    table: Table, X: pd.DataFrame, y: pd.Series, seed: int, balanced: bool = False
) -> Comparison:
    """The columns are encoded anew for each fold, from its training rows alone."""
    groups, repeats = copies.of_rows(X[y != ""], pd.factorize(y[y != ""])[0])
    models = methods.for_tables(seed, balanced)
    found = _compare(models, table, X, y, groups, seed, balanced, _encoded)
    return found._replace(advice=found.advice.adding(remarks.extreme_values(X), repeats))


def _encoded(X: pd.DataFrame, Q: pd.DataFrame) -> Pair:
    encode = encoder(X)
    return pd.DataFrame(encode.fit_transform(X)), pd.DataFrame(encode.transform(Q), Q.index)


def compare_texts(
    table: Table, X: pd.DataFrame, y: pd.Series, seed: int, balanced: bool = False
) -> Comparison:
    """Documents with the same words are copies."""
    texts, labelled = pd.Series(map(" ".join, X.to_numpy()), X.index), (y != "").to_numpy()
    words = copies.words_of(texts)
    if not words[labelled].nnz:
        raise table.error(f"The labelled documents of {table.path.name} have no words.")
    alike = copies.same_words(words)
    groups, repeats = copies.grouped(alike[labelled], "texts")
    unknown = remarks.unknown_words(words, alike, labelled)
    found = _compare(methods.for_texts(texts, seed, balanced), table, X, y, groups, seed, balanced)
    return found._replace(advice=found.advice.adding(unknown, repeats))


def savings(scores: pd.DataFrame) -> str:
    """How much of the text each cascade read, in Markdown."""
    read = scores.groupby("method")["characters_read"].mean()
    shares = read[["MDP-3WD", "SVM cascade"]] / read["KNN"]
    if (shares < 1).any():
        return " ".join(f"{name} read {100 * s:.0f} % of the text." for name, s in shares.items())
    return (
        "**The cascades saved nothing here: they read every document to its end.** A cascade stops "
        "early only where its training documents show that this costs little accuracy. That takes "
        f"{FEWEST_HELD_OUT} different ones at the least, and often several hundred. These folds "
        f"train on at most {scores['training_rows'].max():,}."
    )


def _sample(y: np.ndarray, size: int, balanced: bool, rng: np.random.Generator) -> np.ndarray:
    """The places of at most ``size`` rows. If ``balanced``, the classes take turns."""
    if len(y) <= size:
        return np.arange(len(y))
    order = pd.Series(rng.permutation(len(y)))
    turns = order.groupby(y[order]).cumcount() if balanced else order.index
    return order.to_numpy()[np.argsort(turns.to_numpy(), kind="stable")[:size]]


def _score(
    found: pd.DataFrame, truth: np.ndarray, fold: np.ndarray, training: np.ndarray
) -> dict[str, float]:
    """``truth`` has the classes of the answered rows, and ``fold`` those of their whole fold."""
    recalls = 100 * (found["prediction"] == truth).groupby(truth).mean()
    commonest = np.bincount(training).argmax()
    score = {
        "rows": len(truth),
        "accuracy": np.average(recalls, weights=np.bincount(fold)[recalls.index]),
        "training_rows": len(training),
        "balanced_accuracy": recalls.mean(),
        "guess_accuracy": 100 * np.mean(fold == commonest),
        "guess_balanced_accuracy": 100 * np.mean(recalls.index == commonest),
    }
    return score | found.filter(["characters_read"]).mean().to_dict()


def _compare(
    models: dict[str, methods.Method],
    table: Table,
    X: pd.DataFrame,
    y: pd.Series,
    groups: np.ndarray,
    seed: int,
    balanced: bool,
    prepare: Callable[[pd.DataFrame, pd.DataFrame], Pair] = lambda X, Q: (X, Q),
) -> Comparison:
    """A labelled row is answered by a model that did not see it, any other by one fitted on all."""
    if balanced not in (True, False):
        raise InputError(f"`balanced` must be True or False; got {balanced!r}.")
    labelled = (y != "").to_numpy()
    known, (codes, classes) = X[labelled], pd.factorize(y[labelled])
    rng, repeats = np.random.default_rng(seed), 3 if len(known) < REPEATED_BELOW else 1
    deals = [folds(codes, groups, rng) for _ in range(repeats)]
    tests = [deal == fold for deal in deals for fold in range(FOLDS)]
    slow = SLOW if SLOW in models and len(known) > FOLDS * SLOW_ROWS else ""

    @lru_cache(1)  # the methods share it: on a wide table, encoding takes longer than they do
    def prepared(split: int) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
        test = tests[split]
        return *prepare(known[~test], known[test]), _sample(codes[test], SCORED_ROWS, balanced, rng)

    rows, answers = [], {}
    steps = [(split, name) for split in range(len(tests)) for name in models]
    for split, name in progress(steps, "Cross-validating", table):
        training, fold = codes[~tests[split]], codes[tests[split]]
        seen, asked, sample = prepared(split)
        if name == slow:
            sample = _sample(fold, SLOW_ROWS, balanced, rng)
        found = answers[name, split] = models[name](seen, training, asked.iloc[sample])
        rows.append({"method": name, "split": split} | _score(found, fold[sample], fold, training))
    scores = pd.DataFrame(rows)
    advice = best_of(scores, "balanced_accuracy" if balanced else "accuracy", 1 / FOLDS, slow)

    parts = [answers[advice.method, split] for split in range(FOLDS)]
    unanswered = ~known.index.isin(pd.concat(parts).index)
    jobs = [(~test, known[test & unanswered]) for test in tests[:FOLDS]]
    jobs.append((np.full(len(known), True), X[~labelled]))
    for train, asked in progress([job for job in jobs if len(job[1])], "Predicting", table):
        seen, asked = prepare(known[train], asked)
        parts.append(models[advice.method](seen, codes[train], asked))
    results = pd.concat(parts).loc[X.index]
    results["prediction"] = classes[results["prediction"]]
    sampled = f"{slow} is slow, so it was scored on {SLOW_ROWS} rows of each fold." if slow else ""
    missed = remarks.missed_classes(y, results["prediction"], balanced)
    return Comparison(scores, advice.adding(missed, sampled), results)
