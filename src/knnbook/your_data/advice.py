"""Which method to use, in words that claim no more than the paired intervals support."""

from typing import NamedTuple

import pandas as pd

from knnbook.core.intervals import Interval, over_splits

NAMES = {"accuracy": "accuracy", "nmi": "NMI"}

# Rules of thumb for clusters without labels. A graph method aims to cut few links, so it must
# cut under this share of the baseline's: the first if it is as stable, the second if not.
FEWER, FAR_FEWER = 2 / 3, 1 / 4
STABILITY_SLACK = 5  # points of stability that ten samples cannot resolve
STEADY = 80  # a stability that k-means seldom reaches on data without groups
ALIKE = 0.99  # methods that agree on this share of the rows give the same answer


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


def without_labels(
    scores: pd.DataFrame, baseline: str, graph: str, alike: float, trivial: bool
) -> Advice:
    """The baseline, unless the graph method cuts far fewer links, or fewer and is as stable.

    ``alike`` is the share of the rows that the two place alike. A ``trivial`` division follows
    the steps of a few-valued column, which cuts few links in any data.
    """
    cut = by_split(scores, "links_cut_percent").mean()
    stability = by_split(scores, "stability_rand").mean()
    as_stable = stability[graph] >= stability[baseline] - STABILITY_SLACK
    if cut[graph] >= (FEWER if as_stable else FAR_FEWER) * cut[baseline] or alike >= ALIKE:
        method = baseline
        reason = f"It is the simplest, and {graph} finds no clearly better division."
    elif trivial and stability[baseline] > STEADY:
        method = baseline
        reason = f"Its clusters are steady, and those of {graph} only repeat a column's values."
    else:
        method, reason = graph, f"It follows gaps in the data that {baseline} cuts across."
    facts = [
        f"\n- {name} cuts {cut[name]:.1f} % of the links, with stability {stability[name]:.0f} %."
        for name in (baseline, graph)
    ]
    return Advice(
        method,
        f"**Use {method}.** {reason}\n{''.join(facts)}\n"
        f"- They place {100 * alike:.1f} % of the rows alike.",
    )
