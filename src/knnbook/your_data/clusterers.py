"""Cluster a reader's rows by three methods, and score each on random samples of the rows."""

import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.tree import DecisionTreeClassifier

from knnbook.core.metrics import clustering_scores
from knnbook.datasets.readers.cells import InputError
from knnbook.datasets.readers.columns import encoder
from knnbook.datasets.readers.table import Table
from knnbook.estimators.distinct import distinct_rows
from knnbook.estimators.kls3c.clusterer import AS_PRINTED, KLS3C, PiecesWarning
from knnbook.estimators.kls3c.near_copies import without_near_copies
from knnbook.estimators.search import NeighborIndex, Neighbors
from knnbook.your_data.advice import Advice, best_of, without_labels
from knnbook.your_data.inputs import progress
from knnbook.your_data.remarks import extreme_values

SAMPLES = 10  # enough for an interval; each costs a fit of every method
SAMPLE_SHARE, SAMPLE_ROWS = 0.8, 10_000  # most of the rows keep a table's shape; more are slow
LINKS = 5  # so few neighbours seldom reach across a gap
MOST_CLUSTERS = 100  # the graph methods need an eigenvector for each
UNSTEADY = 50  # a stability below this is nearer to chance than to agreement
FEW_VALUES = 5  # a column with no more is a category or a rating, with gaps between its values
SAME_DIVISION = 0.9  # an adjusted Rand index above this differs only in a few rows
BASELINE, REPAIRED = "k-means", "k-LS3C, repaired"


class Clustering(NamedTuple):
    scores: pd.DataFrame  # a row for each method and sample
    advice: Advice
    clusters: pd.DataFrame  # a column for each method; numbered from 1 by first appearance
    points: np.ndarray  # the encoded rows


def compare(
    table: Table, X: pd.DataFrame, y: pd.Series | None, n_clusters: object, seed: int
) -> Clustering:
    """Known classes ``y`` score the clusters, and play no part in making them."""
    points = encoder(X).fit_transform(X)
    size = min(int(SAMPLE_SHARE * len(points)), SAMPLE_ROWS)
    most = min(size // 2, len(X.drop_duplicates()), MOST_CLUSTERS)
    if not isinstance(n_clusters, int) or not 2 <= n_clusters <= most:
        raise InputError(
            f"`n_clusters` must be a whole number from 2 to {MOST_CLUSTERS}, and these "
            f"{len(points):,} rows allow at most {most}; got {n_clusters!r}."
        )
    models = {
        BASELINE: KMeans(n_clusters, n_init=10, random_state=seed),
        REPAIRED: KLS3C(n_clusters),
        "k-LS3C": KLS3C(n_clusters, lam=0.1, random_state=seed, **AS_PRINTED),
    }
    rng, rows = np.random.default_rng(seed), []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PiecesWarning)  # the samples show what is left to chance
        warnings.simplefilter("ignore", ConvergenceWarning)  # a sample may lack distinct rows
        found = {
            name: models[name].fit_predict(points) for name in progress(models, "Clustering", table)
        }
        for split in progress(range(SAMPLES), "Scoring on samples", table):
            sample = np.sort(rng.choice(len(points), size, replace=False))
            ends, links = near_links(points[sample], n_clusters)
            for name, model in models.items():
                # The reader gets the whole table's clusters, so those are the ones to score.
                labels, again = found[name][sample], clone(model).fit_predict(points[sample])
                row = {
                    "method": name,
                    "split": split,
                    "links_cut_percent": links_cut(labels[ends], links),
                }
                row["stability_rand"] = 100 * adjusted_rand_score(labels, again)
                if y is not None and (known := y.to_numpy()[sample] != "").any():
                    agreement = clustering_scores(y.to_numpy()[sample][known], labels[known])
                    row |= {key: 100 * agreement[key] for key in ("nmi", "accuracy")}
                rows.append(row)
    scores = pd.DataFrame(rows)
    if "nmi" in scores and scores["nmi"].notna().all():
        # With this share, the interval has the variance of the delete-d jackknife.
        advice = best_of(scores, "nmi", size / len(points))
    else:
        alike = clustering_scores(found[BASELINE], found[REPAIRED])["accuracy"]
        trivial = repeats_categories(points, found[REPAIRED])
        smallest = np.bincount(found[REPAIRED]).min() * n_clusters / len(points)
        advice = without_labels(scores, BASELINE, REPAIRED, alike, smallest, trivial)
    remarks = f"These figures come from samples of {size:,} of the {len(points):,} rows."
    if scores.groupby("method")["stability_rand"].mean()[advice.method] < UNSTEADY:
        remarks += " The clusters vary between samples, so **treat them with caution**."
    clusters = {name: pd.factorize(labels)[0] + 1 for name, labels in found.items()}
    sizes = "; ".join(f"{rows:,}" for rows in np.bincount(clusters[advice.method])[1:])
    asked = (
        f"`n_clusters` is {n_clusters}: the methods do not choose it. "
        f"Rows in each cluster of {advice.method}: {sizes}."
    )
    advice = advice.adding(remarks, asked, extreme_values(X))
    return Clustering(scores, advice, pd.DataFrame(clusters, X.index), points)


def advised(clusters: pd.DataFrame, advice: Advice) -> pd.DataFrame:
    """Each row's cluster by the advised method, and by the alternative if there is one."""
    methods = {"prediction": advice.method, "alternative": advice.alternative}
    return pd.DataFrame({name: clusters[method] for name, method in methods.items() if method})


def repeats_categories(points: np.ndarray, labels: np.ndarray) -> bool:
    """Whether the clusters only restate few-valued columns, by one question for each border."""
    few = pd.DataFrame(points).nunique().to_numpy() <= FEW_VALUES
    if not few.any() or labels.max() == 0:
        return False
    tree = DecisionTreeClassifier(max_leaf_nodes=labels.max() + 1, random_state=0)
    restated = tree.fit(points[:, few], labels).predict(points[:, few])
    return adjusted_rand_score(labels, restated) > SAME_DIVISION


def near_links(points: np.ndarray, n_clusters: int) -> tuple[np.ndarray, np.ndarray]:
    """One of each set of equal or nearly equal rows, and each one's nearest among those.

    No method parts equal rows, so links between them would say nothing.
    """
    rows = distinct_rows(points)
    if len(rows.first) == 1:
        return rows.first, np.array([[0]])

    def nearest(ends: np.ndarray) -> Neighbors:
        k = int(np.clip(len(ends) // n_clusters - 1, 1, LINKS))
        return NeighborIndex(points[ends]).others(k)

    ends = without_near_copies(rows, points[rows.first], nearest(rows.first), n_clusters).first
    return ends, nearest(ends)[1]


def links_cut(labels: np.ndarray, links: np.ndarray) -> float:
    """The mean percentage of a cluster's links to near neighbours that leave it."""
    leaving = (labels[links] != labels[:, None]).mean(axis=1)
    return float(100 * pd.Series(leaving).groupby(labels).mean().mean())


def profiles(X: pd.DataFrame, clusters: pd.Series) -> pd.DataFrame:
    """Each cluster's size, and its median or commonest value in the columns that differ most."""
    numbers, words = X.select_dtypes("number"), X.select_dtypes(exclude="number")
    spread = numbers.groupby(clusters).transform("mean").var() / numbers.var()
    medians = numbers[spread.nlargest(5).index].groupby(clusters).median().map("{:.4g}".format)
    modes = [words[name].groupby(clusters).agg(lambda v: v.mode()[0]) for name in words.columns[:3]]
    sizes = clusters.value_counts().sort_index().rename("Rows")
    return pd.concat([sizes, medians, *modes], axis=1).rename_axis("Cluster")
