"""Drawing that several of this paper's pages share."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from knnbook.core.intervals import Interval
from knnbook.datasets.fudan import CHINESE
from knnbook.report import style

REGIONS = {"POS": style.GREEN, "BND": style.ORANGE, "NEG": style.PINK, "best class": style.BLUE}
STAGE_NAMES = {"title": "标题 Title", "summary": "摘要 Summary", "full": "全文 Full text"}
MARKERS = {"MDP-3WD": "o", "KNN": "s", "Rough-set KNN": "^", "Linear SVM": "D"}


def canvas(height: float) -> tuple[Figure, Axes]:
    """Blank axes for a diagram, ten units wide."""
    figure, axes = plt.subplots(figsize=(7.5, 0.75 * height))
    axes.set(xlim=(0, 10), ylim=(0, height))
    axes.set_axis_off()
    return figure, axes


def box(axes: Axes, x: float, y: float, text: str, colour: str = style.GREY) -> plt.Text:
    frame = {"boxstyle": "round,pad=0.55", "facecolor": to_rgba(colour, 0.15), "edgecolor": colour}
    return axes.text(x, y, text, ha="center", va="center", bbox=frame, fontsize=9.5)


def arrow(
    start: plt.Text, end: plt.Text, text: str = "", colour: str = style.BLACK, bend: float = 0
) -> None:
    """Join two boxes. ``bend`` bows the arrow to its right, as a share of its length."""
    a, b, axes = np.array(start.get_position()), np.array(end.get_position()), start.axes
    assert isinstance(axes, Axes)
    line = {"arrowstyle": "-|>", "color": colour, "connectionstyle": f"arc3,rad={bend}", "lw": 1.3}
    line |= {"patchA": start.get_bbox_patch(), "patchB": end.get_bbox_patch()}
    axes.annotate("", tuple(b), tuple(a), arrowprops=line, zorder=4)
    x, y = (a + b) / 2 + bend / 2 * np.array([b[1] - a[1], a[0] - b[0]])
    if text:
        ground = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
        axes.text(x, y, text, ha="center", va="center", fontsize=8.5, bbox=ground, zorder=5)


def by_class(scores: pd.DataFrame, ylabel: str) -> Figure:
    """One metric's rows of ``per_class``: a point and its interval for each class and method."""
    figure, axes = plt.subplots()
    labels = scores["label"].unique()
    for i, (method, marker) in enumerate(MARKERS.items()):
        own = scores[scores["method"] == method]
        x, colour = np.arange(len(own)) + 0.18 * (i - 1.5), style.METHODS[method]
        axes.vlines(x, own["percent_low"], own["percent_high"], color=colour, lw=1.2)
        axes.plot(x, own["percent"], marker, color=colour, markersize=4.5, label=method)
    for edge in np.arange(0.5, len(labels) - 1):
        axes.axvline(edge, color="0.9", lw=0.8, zorder=0)
    names = [f"{CHINESE.get(label, '平均')}\n{label}" for label in labels]
    axes.set_xticks(range(len(labels)), names, fontsize=8)
    axes.set(ylabel=ylabel, xlim=(-0.5, len(labels) - 0.5))
    figure.legend(loc="outside upper center", ncols=len(MARKERS))
    return figure


def interval(row: pd.Series, name: str) -> Interval:
    """The interval that a table's row holds as ``<name>_percent`` and its two bounds."""
    return Interval(*(float(row[f"{name}_percent{end}"]) for end in ("", "_low", "_high")))
