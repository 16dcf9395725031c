import pandas as pd
import pytest

from knnbook.your_data.advice import best_of, without_labels


def scores(measure, **methods):
    table = pd.DataFrame(methods).rename_axis("split").reset_index()
    return table.melt("split", var_name="method", value_name=measure)


def test_a_lead_is_claimed_only_beyond_the_spread():
    table = scores(
        "accuracy", A=[80, 90, 80, 90, 80], B=[88, 85, 88, 85, 88], C=[70, 68, 71, 66, 70]
    )
    method, text, _ = best_of(table, "accuracy", 0.2)
    assert method == "B" and "It beats C by 17.8 points" in text
    assert "do not show that it beats A" in text and "It beats A" not in text


def test_a_tie_goes_to_the_baseline_and_a_useless_model_is_called_so():
    table = scores("accuracy", Z=[90, 91, 89], A=[90, 91, 89])
    method, text, _ = best_of(table.assign(guess_accuracy=90), "accuracy", 0.2)
    assert method == "Z" and "ties with A" in text and "Do not rely" in text
    assert "Do not rely" not in best_of(table.assign(guess_accuracy=50), "accuracy", 0.2).text


@pytest.mark.parametrize(
    ("cut", "stabilities", "alike", "smallest", "trivial", "methods"),
    [
        (0.5, (95, 60), 0.8, 1, False, "B"),
        (2, (95, 95), 0.8, 1, False, "B"),
        (3, (95, 95), 0.8, 1, False, "A"),
        (0, (95, 95), 1, 1, False, "A"),
        (2, (95, 60), 0.95, 1, False, "A"),
        (0, (95, 100), 0.5, 1, True, "A"),
        (0, (40, 100), 0.5, 1, True, "B"),
        (2, (95, 60), 0.8, 1, False, "AB"),
        (4, (40, 40), 0.6, 1, False, "AB"),
        (0, (95, 100), 0.5, 0.14, False, "BA"),
    ],
)
def test_without_labels_a_method_needs_a_clear_lead(
    cut, stabilities, alike, smallest, trivial, methods
):
    table = scores("links_cut_percent", A=[4] * 10, B=[cut] * 10)
    table["stability_rand"] = table["method"].map(dict(zip("AB", stabilities, strict=True)))
    method, text, alternative = without_labels(table, "A", "B", alike, smallest, trivial)
    assert method + alternative == methods
    assert ("cannot tell" in text) == ("**Use" not in text) == bool(alternative)


def test_a_slow_method_must_win_clearly():
    table = scores("accuracy", A=[80, 84, 82], B=[86, 81, 83], C=[95, 98, 97])
    assert best_of(table, "accuracy", 0.2, slow="C").method == "C"
    method, text, _ = best_of(table[table["method"] != "C"], "accuracy", 0.2, slow="B")
    assert method == "A" and "none is higher" not in text
