"""What the three pages say and show: text, tables, and figures with their captions and data.

A page may be sent to someone, so its downloads hold nothing of the reader's that it does not show.
"""

from pathlib import Path

import matplotlib as mpl
import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from knnbook.datasets.readers.table import Table
from knnbook.report import Page, literal
from knnbook.report.facts import Facts, emit
from knnbook.your_data import plots, results
from knnbook.your_data.advice import Advice
from knnbook.your_data.plots import MEASURES

MOST_DRAWN, MOST_CLASSES, MOST_LISTED = 5000, 15, 60  # points, classes and columns stay legible
MOST_NAMED = 8  # columns of a kind that fill a line or two of a terminal

# Tick labels are made when a figure is saved, so this must hold until the page has it.
_plain_text = mpl.rc_context({"text.parse_math": False})


def how_read(page: Page, table: Table, y: pd.Series | None, account: pd.DataFrame | None) -> None:
    """Say how the file was read, and what became of each column."""
    text = f"**{literal(table.path.name)}** has {len(table.cells):,} rows of data. "
    if y is not None:
        text += f"The column “{literal(y.name)}” puts {(y != '').sum():,} of them in "
        text += f"{y[y != ''].nunique()} classes, and leaves {(y == '').sum():,} without a label."
    text += "\n" + "".join(f"\n- {literal(note)}" for note in table.notes)
    in_short = "" if account is None else _columns_in_short(account)
    page.say(text + in_short)
    emit("", Facts(accounts=[text + in_short]))
    if account is not None:
        caption = "How each column was treated."
        if len(account) > MOST_LISTED:
            caption += f" {MOST_LISTED} of {len(account):,} are listed, plain numbers last."
            plain = (account["Used as"] == "number") & ~account["Detail"].str.contains(";")
            account = account.loc[plain.sort_values(kind="stable").index[:MOST_LISTED]]
        page.table(account, caption)


def _columns_in_short(account: pd.DataFrame) -> str:
    lines = ""
    for kind, names in account.groupby("Used as")["Column"]:
        use = kind if kind == "left out" else f"used as a {kind}"
        more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
        lines += f"\n- Columns {use}: {', '.join(map(literal, names[:MOST_NAMED]))}{more}."
    return lines


def advise(page: Page, advice: Advice) -> None:
    """Say which method to use, on the page and in the terminal."""
    page.say(advice.text)
    emit("", Facts(advice=[advice.text]))


def scores(page: Page, table: pd.DataFrame, splits: str) -> None:
    """Every split's score by each measure, and their means."""
    measures = [measure for measure in MEASURES if measure in table]
    figure = plots.scores(table, measures)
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
    sizes = pairs["label"].value_counts()
    shown = sorted(sizes.index[:MOST_CLASSES])
    counts = pd.crosstab(pairs["label"], pairs["prediction"]).reindex(
        shown, columns=shown, fill_value=0
    )
    drawn = counts.rename(index=plots.short, columns=plots.short)
    tidy = drawn.melt(ignore_index=False, value_name="rows").reset_index().query("rows > 0")
    caption = f"What {method} predicted for labelled rows that it had not seen."
    if len(sizes) > MOST_CLASSES:
        caption += f" The {MOST_CLASSES} largest classes are drawn."
    alt = "A grid of counts: given against predicted labels."
    page.figure(plots.confusion(counts, sizes[shown]), caption, alt=alt, data=results.inert(tidy))


@_plain_text
def cluster_maps(page: Page, X: pd.DataFrame, points: np.ndarray, clusters: pd.DataFrame) -> None:
    """Each method's clusters on the two features, or on the first two principal components."""
    rows = np.random.default_rng(0).permutation(len(X))[:MOST_DRAWN]
    if points.shape[1] == X.shape[1] <= 2:  # a lone feature is drawn against the row's number
        plane = X.iloc[rows].reset_index(names="Row", allow_duplicates=True).iloc[:, -2:]
    else:
        pca = PCA(2, random_state=0).fit(points[rows])
        names = [
            f"Component {i} ({100 * v:.0f} %)"
            for i, v in enumerate(pca.explained_variance_ratio_, 1)
        ]
        plane = pd.DataFrame(pca.transform(points[rows]), columns=names)
    drawn = clusters.iloc[rows].reset_index(drop=True)
    caption = "The clusters of each method, by number."
    if len(X) > MOST_DRAWN:
        caption += f" A random {MOST_DRAWN:,} rows are drawn."
    alt = "A scatter plot for each method, coloured by cluster."
    page.figure(plots.cluster_maps(plane, drawn), caption, alt=alt, data=None)


def predictions(
    page: Page, table: Table, found: pd.DataFrame, output: object, preview: pd.DataFrame
) -> None:
    """Write ``output``, if there is one, and show the results for the first rows of ``preview``."""
    if len(preview):
        rows = preview.iloc[:10, :4].fillna("").map(plots.short, most=40)
        shown = results.beside(rows, found).rename_axis("Row")
        page.table(shown, f"The first {len(rows)} of {len(preview):,} rows.", digits=2)
    if output == "":
        return page.say("No file was written. Give `output` to get a result for every row.")
    results.write(table, found, output)
    name = literal(Path(str(output)).name)
    page.say(f"Results for all {len(found):,} rows are in **{name}**, in the input's order.")
