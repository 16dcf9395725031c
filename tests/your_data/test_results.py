import pandas as pd
import pytest

from knnbook.your_data.results import inert


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "＝1", "-ve"])
def test_a_formula_is_made_text_in_cells_and_names(text):
    safe = inert(pd.DataFrame({text: [text]}))
    assert safe.to_dict("list") == {"'" + text: ["'" + text]}


@pytest.mark.parametrize(
    "text", ["-1", "+1", "+", "-", "+/-", "007", "-1,5", "-2e-3", "A+", "NA", ""]
)
def test_an_ordinary_label_is_left_alone(text):
    assert inert(pd.DataFrame({"label": [text]}))["label"][0] == text
