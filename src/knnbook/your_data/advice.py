"""Which method to use, in words that claim no more than the paired intervals support."""

from typing import NamedTuple

import pandas as pd

from knnbook.core.intervals import Interval, lead

NAMES = {"accuracy": "accuracy", "balanced_accuracy": "balanced accuracy", "nmi": "NMI"}

# Rules of thumb for clusters without labels. A graph method aims to cut few links, so it must
# cut under this share of the baseline's: the first if it is as stable, the second if not.
FEWER, FAR_FEWER = 2 / 3, 1 / 4
STABILITY_SLACK = 5  # points of stability that ten samples cannot resolve
STEADY = 80  # a stability that k-means seldom reaches on data without groups
# Methods that place these shares of the rows alike give the same answer, or differ at the borders.
SAME, SIMILAR = 0.99, 0.9
SMALL = 1 / 3  # of an even share of the rows: such a cluster may be a clump of outliers


class Advice(NamedTuple):
    method: str
    text: str  # Markdown
    alternative: str = ""  # another method, if the evidence cannot choose between the two

    def adding(self, *remarks: str) -> "Advice":
        """With a paragraph for each remark that is not empty."""
        return self._replace(text="\n\n".join(filter(None, [self.text.rstrip(), *remarks])))


def by_split(scores: pd.DataFrame, measure: str) -> pd.DataFrame:
    """A column for each method, in their order, which starts with the baseline."""
    return scores.pivot(index="split", columns="method", values=measure)[scores["method"].unique()]


def in_words(gap: Interval) -> str:
    words = f"{gap.mean:.1f} points (95 % interval {gap.low:+.1f} to {gap.high:+.1f})"
    return words.replace("-", "−")


def best_of(scores: pd.DataFrame, measure: str, share: float, slow: str = "") -> Advice:
    """The method with the highest mean, or the earliest of those that tie, against each other one.

    ``share`` says how far the splits overlap, as ``lead`` takes it. A ``slow`` method is
    advised only if it is shown to beat the best of the rest.
    """
    table = by_split(scores, measure)
    means = table.mean().round(9)
    best = str(means.drop(slow, errors="ignore").idxmax())
    if slow and lead(table, [slow], [best], share).low > 0:
        best = slow
    text = f"**Use {best}.** Its mean {NAMES[measure]} is {means[best]:.1f} %"
    text += ", and none is higher.\n" if means[best] == means.max() else f", and {slow} is slow.\n"
    for other in table.columns.drop(best):
        gap = lead(table, [best], [other], share)
        if gap.low > 0:
            text += f"\n- It beats {other} by {in_words(gap)}."
        elif gap.low == gap.high:
            text += f"\n- It ties with {other} on every split."
        else:
            text += f"\n- These data do not show that it beats {other}: the gap is {in_words(gap)}."
    if f"guess_{measure}" in scores:
        guess = by_split(scores, f"guess_{measure}")[best]
        if lead(table.assign(guess=guess), [best], ["guess"], share).low <= 0:
            text += (
                "\n\n**Do not rely on its predictions.** It is not shown to beat always naming the "
                f"commonest class, whose {NAMES[measure]} is {guess.mean():.1f} %."
            )
    return Advice(best, text)


def without_labels(
    scores: pd.DataFrame, baseline: str, graph: str, alike: float, smallest: float, trivial: bool
) -> Advice:
    """The method that the links cut and the stability favour, or both if they cannot tell.

    ``alike`` is the share of the rows that the two place alike. ``smallest`` is the size of the
    graph method's smallest cluster over an even share. A ``trivial`` division follows the steps
    of a few-valued column, which cuts few links in any data.
    """
    cut = by_split(scores, "links_cut_percent").mean()
    stability = by_split(scores, "stability_rand").mean()
    as_stable = stability[graph] >= stability[baseline] - STABILITY_SLACK
    finds_gaps = cut[graph] < (FEWER if as_stable else FAR_FEWER) * cut[baseline]
    steady = stability[baseline] > STEADY
    method, alternative = baseline, ""
    if alike >= SAME or (alike >= SIMILAR and not finds_gaps):
        reason = f"It is the simplest, and {graph} finds much the same clusters."
    elif trivial and steady:
        reason = f"Its clusters are steady, and those of {graph} only repeat a column's values."
    elif finds_gaps and smallest >= SMALL:
        method, reason = graph, f"It follows gaps in the data that {baseline} cuts across."
    elif finds_gaps:
        method, alternative = graph, baseline
        reason = (
            f"{graph} sets a small group apart, which may be a real group or a clump of outliers. "
            "If it hides a division of the other rows, raise `n_clusters` by one."
        )
    elif steady and cut[graph] >= FEWER * cut[baseline]:
        reason = f"Its clusters are steady, and {graph} finds no clearly better division."
    else:
        alternative = graph
        reason = "The two disagree, and neither has both steady clusters and clear gaps."
    text = f"**Use {method}.** {reason}\n"
    if alternative:
        text = (
            f"**Without known classes, these data cannot tell which method is better.** {reason} "
            f"Compare the two in the plot. In the results, `prediction` holds the clusters of "
            f"{method} and `alternative` those of {alternative}.\n"
        )
    for name in (baseline, graph):
        text += f"\n- {name} cuts {cut[name]:.1f} % of the links, "
        text += f"with stability {stability[name]:.0f} %."
    text += f"\n- They place {100 * alike:.1f} % of the rows alike."
    return Advice(method, text, alternative)
