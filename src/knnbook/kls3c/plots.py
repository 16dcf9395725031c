"""Drawings and tables that several of this paper's pages share."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from knnbook.core.metrics import clustering_scores
from knnbook.kls3c.experiments import PRINTED, REPAIRED, summarise
from knnbook.report import style

_SYMBOLS = {"k": "k", "lam": "λ", "sigma": "σ"}
_MARKERS = "o^sDv"


def scatter(axes: Axes, X: np.ndarray, labels: np.ndarray, title: str) -> None:
    """Points in two or three dimensions, with a colour and a marker for each label."""
    for i, label in enumerate(pd.unique(labels)):
        colour, marker = style.CLASSES[i % len(style.CLASSES)], _MARKERS[i % len(_MARKERS)]
        axes.plot(*X[labels == label].T, marker, color=colour, markersize=3, markeredgewidth=0)
    axes.set(title=title, aspect="equal", xlabel="x", ylabel="y")
    axes.locator_params(nbins=3)
    if X.shape[1] == 3:
        axes.set(zlabel="z")
        axes.view_init(elev=14)  # type: ignore[attr-defined]
        axes.tick_params(pad=0)
        axes.set_box_aspect(np.ptp(X, axis=0), zoom=0.82)  # type: ignore[call-arg]


def result(
    axes: Axes,
    X: np.ndarray,
    y: np.ndarray,
    name: str,
    setting: dict[str, float],
    labels: np.ndarray,
) -> pd.DataFrame:
    """Draw a clustering under its setting and accuracy, and return the table behind it."""
    facts = [f"{_SYMBOLS[key]} = {value:g}" for key, value in setting.items()]
    accuracy = 100 * clustering_scores(y, labels)["accuracy"]
    scatter(axes, X, labels, f"{name}\n{', '.join([*facts, f'{accuracy:.1f} %'])}")
    return as_table(X, y).assign(panel=name, cluster=labels)


def as_table(X: np.ndarray, y: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(X, columns=list("xyz"[: X.shape[1]])).assign(group=y)


def two_views(X: np.ndarray, y: np.ndarray) -> Figure:
    """Three-dimensional points from an angle, and along the plane z = 0."""
    figure = plt.figure()
    scatter(figure.add_subplot(1, 2, 1, projection="3d"), X, y, "From an angle")
    side = figure.add_subplot(1, 2, 2)
    scatter(side, X[:, ::2], y, "Along the plane")
    side.set(ylabel="z")
    return figure


def graphs(X: np.ndarray, y: np.ndarray, edges: pd.DataFrame) -> Figure:
    """Each method's edges, thicker where heavier, and red where they join two classes."""
    figure, panels = plt.subplots(
        1, 2, sharey=True, figsize=(7.5, 0.9 + 3.3 * np.ptp(X[:, 1]) / np.ptp(X[:, 0]))
    )
    for axes, (method, own) in zip(panels, edges.groupby("method", sort=False), strict=True):
        ends = X[own[["point", "neighbour"]].to_numpy()]
        colours = np.where(own["inside"], style.BLACK, style.RED)
        widths = np.where(own["inside"], 0.2 + own["weight"], 1.2)
        axes.add_collection(LineCollection(list(ends), colors=colours, linewidths=widths))
        scatter(axes, X, y, str(method))
        axes.label_outer()
    return figure


def curves(table: pd.DataFrame, along: str) -> Figure:
    """Accuracy and the number of pieces against ``k`` or ``lam``, with the range over draws."""
    figure, (left, right) = plt.subplots(1, 2, width_ratios=[3, 2], sharex=True, figsize=(7.5, 3.6))
    for axes, method, column, dashes, label in [
        (left, PRINTED, "best_accuracy", "-", "k-LS3C, best run"),
        (left, PRINTED, "mean_accuracy", ":", "k-LS3C, mean of the runs"),
        (left, REPAIRED, "mean_accuracy", "--", REPAIRED),
        (right, PRINTED, "pieces", "-", None),
        (right, REPAIRED, "pieces", "--", None),
    ]:
        values, colour = (
            table[table["method"] == method].groupby(along)[column],
            style.METHODS[method],
        )
        axes.plot(values.mean(), dashes, marker=".", color=colour, label=label)
        if dashes != ":":
            axes.fill_between(
                values.min().index, values.min(), values.max(), color=colour, alpha=0.12, lw=0
            )
    name = {"k": "Neighbours k", "lam": "Penalty λ"}[along]
    left.set(xlabel=name, xscale="log", ylabel="Accuracy (%)", ylim=(30, 102))
    right.set(xlabel=name, yscale="log", ylabel="Connected pieces of the graph")
    right.yaxis.set(major_formatter="{x:g}", minor_formatter=plt.NullFormatter())
    right.set_yticks([1, 2, 3, 10, 30])
    left.xaxis.set(minor_locator=plt.NullLocator())
    if along == "k":
        left.xaxis.set(major_formatter="{x:g}")
        left.set_xticks([k for k in (2, 3, 5, 7, 10, 20, 40) if k <= table["k"].max()])
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def grid(axes: Axes, table: pd.DataFrame, title: str) -> None:
    """The best run's accuracy at each k and λ, averaged over the draws."""
    cells = table.pivot_table("best_accuracy", "k", "lam").rename(index=int, columns="{:g}".format)
    look = {"cmap": "Blues", "vmin": 0, "vmax": 100, "cbar": False, "annot_kws": {"size": 8}}
    sns.heatmap(cells, annot=True, fmt=".0f", ax=axes, **look)
    axes.set(title=title, xlabel="λ")
    axes.tick_params(labelsize=7, length=0, labelrotation=0)


def montage(axes: Axes, images: np.ndarray, columns: int) -> None:
    """32 × 32 images in rows of ``columns``."""
    sheet = images.reshape(-1, columns, 32, 32).swapaxes(1, 2).reshape(-1, 32 * columns)
    axes.imshow(sheet, cmap="gray", vmin=0, vmax=1, extent=(0, columns, len(sheet) // 32, 0))
    axes.set(xticks=[], yticks=[])


def protocols(table: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """``summarise``, with headings for a reader."""
    names = ["Best (%)", "Mean (%)", "S.d.", "Median pieces"]
    shown = summarise(table, by).iloc[:, :4].set_axis(names, axis=1)
    return shown.rename_axis([None] * len(by))


def league(table: pd.DataFrame, metric: str) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Sets × methods: the best scores, the mean scores, and the means as text with their spread."""
    summary = summarise(table, ["dataset", "method"], metric)
    best, mean, sd = (
        summary[f"{kind}_{metric}"]
        .unstack(sort=False)
        .rename(style.title)
        .rename_axis(index=None, columns=None)
        for kind in ("best", "mean", "sd")
    )
    text = mean.map("{:.1f}".format) + "\u202f±\u202f" + sd.map("{:.1f}".format)
    return best, mean, text.where(sd > 0, mean)
