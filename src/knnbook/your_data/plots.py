"""The figures of the three pages. A reader's text is drawn as it is, never as mathematics."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from knnbook.report import style
from knnbook.your_data.advice import by_split

WIDTH = 7.5  # inches of a page's column
MARKERS = "o^sDvP"  # they tell clusters apart once the colours run out
MEASURES = {
    "accuracy": "Accuracy (%)",
    "balanced_accuracy": "Balanced accuracy (%)",
    "characters_read": "Characters read",
    "nmi": "NMI (%)",
    "links_cut_percent": "Links cut (%)",
    "stability_rand": "Stability (%)",
}


def short(text: object, most: int = 24) -> str:
    """Text on one line. A long one keeps its end too, where similar names often differ."""
    text = " ".join(str(text).split())
    return text if len(text) <= most else f"{text[: most - 8]}…{text[-7:]}"


def scores(table: pd.DataFrame, measures: list[str]) -> Figure:
    methods = list(table["method"].unique())
    figure, panels = plt.subplots(
        1, len(measures), sharey=True, figsize=(WIDTH, 0.5 * len(methods) + 0.8)
    )
    colours = style.colours(methods)
    for axes, measure in zip(panels, measures, strict=True):
        for place, (method, values) in enumerate(by_split(table, measure).items()):
            spread = place + np.linspace(-0.2, 0.2, len(values))
            axes.scatter(values, spread, s=14, color=colours[method], alpha=0.6, linewidth=0)
            axes.vlines(values.mean(), place - 0.35, place + 0.35, color=colours[method])
        axes.set_xlabel(MEASURES[measure])
    panels[0].set_yticks(range(len(methods)), methods)
    panels[0].invert_yaxis()
    return figure


def confusion(counts: pd.DataFrame, sizes: pd.Series) -> Figure:
    """``counts`` has a row for each given label, whose number of rows is in ``sizes``."""
    side, names = min(2.6 + 0.4 * len(counts), WIDTH), [short(name) for name in counts.index]
    figure, axes = plt.subplots(figsize=(min(side + 1, WIDTH), side - 0.6))
    sns.heatmap(
        100 * counts.div(sizes, axis=0),
        annot=counts,
        fmt="d",
        annot_kws={"size": 10 if len(counts) < 9 else 7},
        cmap="Blues",
        vmin=0,
        vmax=100,
        cbar_kws={"label": "Share of the given label (%)"},
        ax=axes,
    )
    axes.set_xticklabels(names, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_yticklabels(names, rotation=0)
    axes.set(xlabel="Predicted", ylabel="Given label")
    return figure


def cluster_maps(plane: pd.DataFrame, clusters: pd.DataFrame) -> Figure:
    """A panel for each column of ``clusters``, on the two columns of ``plane``."""
    figure, panels = plt.subplots(
        1, clusters.shape[1], sharex=True, sharey=True, figsize=(WIDTH, 3)
    )
    for axes, (method, labels) in zip(panels, clusters.items(), strict=True):
        for label, part in plane.groupby(labels):
            turn, colour = divmod(label - 1, len(style.CLASSES))
            marker = MARKERS[turn % len(MARKERS)]
            look = {"color": style.CLASSES[colour], "marker": marker, "linewidth": 0}
            look |= {"s": 9 if len(plane) < 1500 else 3, "label": label}
            # Drawn as shapes, the dots would give away each row's exact values in the SVG.
            axes.scatter(*part.to_numpy().T, rasterized=True, **look)
        axes.set(title=method, xlabel=short(plane.columns[0]))
    panels[0].set_ylabel(short(plane.columns[1]))
    if (count := clusters.max().max()) <= len(style.CLASSES):
        figure.legend(
            *panels[0].get_legend_handles_labels(),
            loc="outside lower center",
            ncols=count,
            markerscale=2,
        )
    return figure
