"""The values that our copy of a paper has lost, as a reader fills them in, beside ours."""

import numpy as np
import pandas as pd

from knnbook.datasets.readers.cells import InputError
from knnbook.datasets.readers.form import read_form
from knnbook.paths import root
from knnbook.report.facts import Facts, emit
from knnbook.report.page import Page
from knnbook.study import rules

# How far a cell may lie from the published one, either way, for "replicated" and for "partly".
TOLERANCES = {"scores": (2, 5, "points"), "ratios": (10, 25, "%"), "counts": (0, 10, "%")}


def beside_published(page: Page, reproduced: pd.DataFrame, kind: str = "scores") -> None:
    """Judge each cell that is filled in the page's form, or say how to fill it.

    ``reproduced`` has every row and column of the blank form, with NaN where this run measured
    nothing. ``kind`` says what its values are: "scores" in percent, "ratios" or "counts".
    """
    form = f"data/published/{page.paper}_{page.item}.csv"
    filled = read_form(root() / form, reproduced.index, reproduced.columns)
    if filled.empty:
        return page.say(
            f"Our copy of the paper has lost these values. If yours has them, type them into "
            f"`{form}`, and the next build compares them here, cell by cell."
        )
    published = filled["value"]
    ours = reproduced.stack().reindex(published.index).astype(float)
    near, far, unit = TOLERANCES[kind]
    for cause, slips in _slips(filled["text"], published, ours, kind).items():
        if slips.any():
            row, column = place = slips.idxmax()
            raise InputError(
                f"{form} has {filled['text'][place]!r} for {row} and {column}. {cause}"
            )
    rule = rules.between([[-near, near], [-far, far]], unit)
    table = pd.DataFrame({"Published": published, "Reproduced": ours})
    table["Difference"] = ours - published
    gaps = table["Difference"]
    if unit == "%":
        gaps = table["Difference, %"] = (100 * gaps / published).mask(gaps == 0, 0)
    table["Verdict"] = [
        rules.INCONCLUSIVE if np.isnan(gap) else rule.judge(round(gap, 6)).verdict for gap in gaps
    ]
    tally = ", ".join(f"{n} {verdict}" for verdict, n in table["Verdict"].value_counts().items())
    close = f"within {near} {unit} either way" if near else "if it is equal"
    page.table(
        table,
        f"Your copy of the paper beside this run: {tally}. A cell is replicated {close}, and "
        f"partly within {far} {unit}.",
        digits=2,
        data=table.rename_axis(["row", "column"]).reset_index(),
    )
    emit("", Facts(notices=[f"Cells of {form}: {tally}."]))


def _slips(text: pd.Series, values: pd.Series, ours: pd.Series, kind: str) -> dict[str, pd.Series]:
    """The cells that cannot mean what they are read as, under what to tell the reader."""
    if kind == "counts":
        return {"A count is a whole number. Leave out the mark of thousands.": values % 1 > 0}
    thousands = (values >= 1000) & text.str.fullmatch(r"\d{1,3}[.,]\d{3} ?%?")
    slips = {"Its mark is read as one of thousands. For decimals, use the other mark.": thousands}
    if kind == "scores":
        far, as_fraction = TOLERANCES[kind][1], (100 * values - ours).abs()
        # Among percentages, a score may well be under 1. It must then fit ours far better.
        nearer = (as_fraction < (values - ours).abs()) | (ours > 1 + far)
        fits = nearer if values.max() <= 1 else (as_fraction <= far) & (ours > 1 + far)
        fractions = (values > 0) & (values <= 1) & fits
        advice = "Give percent, not fractions: 85.3 for 0.853. If it is percent, write % after it."
        slips["A score is from 0 to 100."] = ~values.between(0, 100)
        slips[advice] = fractions & ~text.str.endswith("%")
    return slips
