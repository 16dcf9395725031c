"""Tidy tables as text, which is how they are cached, recorded and offered for download."""

import io

import pandas as pd


def to_csv(table: pd.DataFrame) -> str:
    return table.to_csv(index=False, float_format="%.6g", lineterminator="\n")


def from_csv(text: str) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(text), keep_default_na=False, na_values=[""], low_memory=False)
