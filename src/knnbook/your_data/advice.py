"""Which method to use, in words that claim no more than the paired intervals support."""

from typing import NamedTuple

import pandas as pd

from knnbook.core.intervals import Interval, over_splits

NAMES = {"accuracy": "accuracy", "nmi": "NMI"}


class Advice(NamedTuple):
    method: str
    text: str  # Markdown


def by_split(scores: pd.DataFrame, measure: str) -> pd.DataFrame:
    """A column for each method, in their order, which starts with the baseline."""
    return scores.pivot(index="split", columns="method", values=measure)[scores["method"].unique()]


def lead_in_words(lead: Interval) -> str:
    words = f"{lead.mean:.1f} points (95 % interval {lead.low:+.1f} to {lead.high:+.1f})"
    return words.replace("-", "−")


def best_of(scores: pd.DataFrame, measure: str, share: float, slow: str = "") -> Advice:
    """The method with the highest mean, or the earliest of those that tie, against each other one.

    ``share`` says how far the splits overlap, as ``over_splits`` takes it. A ``slow`` method is
    advised only if it is shown to beat the best of the rest.
    """
    table = by_split(scores, measure)
    means = table.mean().round(9)
    best = str(means.drop(slow, errors="ignore").idxmax())
    if slow and over_splits(table[slow] - table[best], share).low > 0:
        best = slow
    text = f"**Use {best}.** Its mean {NAMES[measure]} is {means[best]:.1f} %"
    text += ", and none is higher.\n" if means[best] == means.max() else f", and {slow} is slow.\n"
    for other in table.columns.drop(best):
        lead = over_splits(table[best] - table[other], share)
        if lead.low > 0:
            text += f"\n- It beats {other} by {lead_in_words(lead)}."
        elif lead.low == lead.high:
            text += f"\n- It ties with {other} on every split."
        else:
            text += f"\n- These data do not show that it beats {other}: the gap is "
            text += f"{lead_in_words(lead)}."
    if "guess_accuracy" in scores:
        guess = by_split(scores, "guess_accuracy")[best]
        if over_splits(table[best] - guess, share).low <= 0:
            text += (
                "\n\n**Do not rely on its predictions.** It is not shown to beat always naming the "
                f"commonest class, which is right for {guess.mean():.1f} % of the rows."
            )
    return Advice(best, text)


def without_labels(scores: pd.DataFrame, baseline: str, graph: str, alike: float) -> Advice:
    """The baseline, unless the graph method cuts under half as many links on nine samples in ten.

    ``alike`` is the share of the rows that the two place alike.
    """
    cut = by_split(scores, "links_cut_percent")
    clear = cut[graph] < cut[baseline] / 2
    method = graph if clear.mean() >= 0.9 and alike < 0.99 else baseline
    reason = (
        f"It follows gaps in the data that {baseline} cuts across."
        if method == graph
        else f"It is the simplest, and {graph} finds no clearly better division."
    )
    return Advice(
        method,
        f"**Use {method}.** {reason}\n\n- On {clear.sum()} of {len(clear)} samples, {graph} cuts "
        f"under half as many links as {baseline}.\n"
        f"- They place {100 * alike:.1f} % of the rows alike.",
    )
