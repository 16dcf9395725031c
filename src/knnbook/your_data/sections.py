"""The tables and figures that the three pages share. A reader's text is shown as it is."""

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.decomposition import PCA

from knnbook.datasets.readers.table import Table
from knnbook.report import Page, literal, style
from knnbook.your_data import results
from knnbook.your_data.advice import by_split

MOST_DRAWN, MOST_CLASSES, MOST_LISTED = 5000, 15, 60
MEASURES = {
    "accuracy": "Accuracy (%)",
    "balanced_accuracy": "Balanced accuracy (%)",
    "characters_read": "Characters read",
    "nmi": "NMI (%)",
    "links_cut_percent": "Links cut (%)",
    "stability_rand": "Stability (%)",
}

_plain_text = mpl.rc_context({"text.parse_math": False})


def _short(text: object, most: int = 24) -> str:
    text = " ".join(str(text).split())
    return text if len(text) <= most else f"{text[: most - 8]}…{text[-7:]}"


def reading(page: Page, table: Table, y: pd.Series | None, account: pd.DataFrame | None) -> None:
    """Say how the file was read, and what became of each column."""
    text = f"**{literal(table.path.name)}** has {len(table.cells):,} rows of data. "
    if y is not None:
        text += f"The column “{literal(y.name)}” puts {(y != '').sum():,} of them in "
        text += f"{y[y != ''].nunique()} classes, and leaves {(y == '').sum():,} without a label."
    page.say(text + "\n" + "".join(f"\n- {literal(note)}" for note in table.notes))
    if account is not None:
        caption = "How each column was treated."
        listed = account
        if len(account) > MOST_LISTED:
            plain = (account["Used as"] == "number") & ~account["Detail"].str.contains(";")
            listed = account.loc[plain.sort_values(kind="stable").index[:MOST_LISTED]]
            caption += f" The download lists all {len(account):,}."
        page.table(listed, caption, data=results.inert(account))


def scores(page: Page, table: pd.DataFrame, splits: str) -> None:
    """Every split's score by each measure, and their means."""
    measures = [measure for measure in MEASURES if measure in table]
    methods = list(table["method"].unique())
    figure, panels = plt.subplots(
        1, len(measures), sharey=True, figsize=(7.5, 0.5 * len(methods) + 0.8)
    )
    for axes, measure in zip(panels, measures, strict=True):
        for place, (method, values) in enumerate(by_split(table, measure).items()):
            spread = place + np.linspace(-0.2, 0.2, len(values))
            axes.scatter(values, spread, s=14, color=style.METHODS[method], alpha=0.6, linewidth=0)
            axes.vlines(values.mean(), place - 0.35, place + 0.35, color=style.METHODS[method])
        axes.set_xlabel(MEASURES[measure])
    panels[0].set_yticks(range(len(methods)), methods)
    panels[0].invert_yaxis()
    caption = f"A dot for each of {table['split'].nunique()} {splits}, and a line at their mean."
    page.figure(figure, caption, alt="The scores of each method, as rows of dots.", data=table)
    summary = table.groupby("method", sort=False)[measures].agg(
        lambda values: f"{values.mean():,.1f} ± {values.std():,.1f}"
    )
    page.table(summary.rename(columns=MEASURES).rename_axis(None), "Mean ± standard deviation.")


@_plain_text
def confusion(page: Page, y: pd.Series, predicted: pd.Series, method: str) -> None:
    """Given labels against the predictions made while each row was held out."""
    pairs = pd.DataFrame({"label": y, "prediction": predicted})[y != ""]
    tidy = pairs.value_counts().reset_index(name="rows")
    sizes = pairs["label"].value_counts()
    shown = sorted(sizes.index[:MOST_CLASSES])
    counts = pd.crosstab(pairs["label"], pairs["prediction"]).reindex(
        shown, columns=shown, fill_value=0
    )
    side, names = min(2.6 + 0.4 * len(shown), 7.5), [_short(name) for name in shown]
    figure, axes = plt.subplots(figsize=(min(side + 1, 7.5), side - 0.6))
    sns.heatmap(
        100 * counts.div(sizes[shown], axis=0),
        annot=counts,
        fmt="d",
        annot_kws={"size": 10 if len(shown) < 9 else 7},
        cmap="Blues",
        vmin=0,
        vmax=100,
        cbar_kws={"label": "Share of the given label (%)"},
        ax=axes,
    )
    axes.set_xticklabels(names, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_yticklabels(names, rotation=0)
    axes.set(xlabel="Predicted", ylabel="Given label")
    caption = f"What {method} predicted for labelled rows that it had not seen."
    caption += f" The {MOST_CLASSES} largest classes are drawn." * (len(sizes) > MOST_CLASSES)
    page.figure(
        figure,
        caption,
        alt="A grid of counts: given against predicted labels.",
        data=results.inert(tidy),
    )


@_plain_text
def cluster_maps(page: Page, X: pd.DataFrame, points: np.ndarray, clusters: pd.DataFrame) -> None:
    """Each method's clusters on the two features, or on the first two principal components."""
    rows = np.random.default_rng(0).permutation(len(X))[:MOST_DRAWN]
    if points.shape[1] == X.shape[1] <= 2:
        plane = X.iloc[rows].reset_index(names="Row", allow_duplicates=True).iloc[:, -2:]
    else:
        pca = PCA(2, random_state=0).fit(points[rows])
        names = [
            f"Component {i} ({100 * v:.0f} %)"
            for i, v in enumerate(pca.explained_variance_ratio_, 1)
        ]
        plane = pd.DataFrame(pca.transform(points[rows]), columns=names)
    drawn = clusters.iloc[rows].reset_index(drop=True)
    figure, panels = plt.subplots(1, drawn.shape[1], sharex=True, sharey=True, figsize=(7.5, 3))
    for axes, (method, labels) in zip(panels, drawn.items(), strict=True):
        for label, part in plane.groupby(labels):
            turn, colour = divmod(label - 1, len(style.CLASSES))
            look = {"color": style.CLASSES[colour], "marker": "o^sDvP"[turn % 6], "linewidth": 0}
            axes.scatter(*part.to_numpy().T, s=9 if len(rows) < 1500 else 3, label=label, **look)
        axes.set(title=method, xlabel=_short(plane.columns[0]))
    panels[0].set_ylabel(_short(plane.columns[1]))
    if (count := drawn.max().max()) <= len(style.CLASSES):
        figure.legend(
            *panels[0].get_legend_handles_labels(),
            loc="outside lower center",
            ncols=count,
            markerscale=2,
        )
    caption = "The clusters of each method, by number."
    caption += f" A random {MOST_DRAWN:,} rows are drawn." * (len(X) > MOST_DRAWN)
    data = results.inert(results.beside(plane, drawn))
    page.figure(
        figure, caption, alt="A scatter plot for each method, coloured by cluster.", data=data
    )


def predictions(
    page: Page, table: Table, found: pd.DataFrame, output: object, preview: pd.DataFrame
) -> None:
    """Write ``output``, if there is one, and show the results for the first rows of ``preview``."""
    if len(preview):
        rows = preview.iloc[:10, :4].fillna("").map(_short, most=40)
        shown = results.beside(rows, found).rename_axis("Row")
        page.table(shown, f"The first {len(rows)} of {len(preview):,} rows.", digits=2)
    if output == "":
        return page.say("No file was written. Give `output` to get a result for every row.")
    results.write(table, found, output)
    page.say(
        f"Results for all {len(found):,} rows are in **{literal(output)}**, in the input's order."
    )
