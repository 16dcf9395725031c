"""Runs with changed parameters, and the one table that a grid of them makes."""

import itertools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
import yaml

from knnbook.build.notebooks import BuildError, Run, check_names, facts, parse_parameters, read
from knnbook.fingerprint import digest
from knnbook.report.measurements import from_csv


def plan(
    sources: Sequence[Path], fixed: Mapping[str, str], grid: Mapping[str, str], out: Path
) -> list[Run]:
    """One run for each notebook and each combination of the grid's values that it has."""
    check_names(sources, [*fixed, *grid])
    if both := fixed.keys() & grid.keys():
        raise BuildError(f"{', '.join(both)} may be given by -p or by --grid, not by both.")
    runs = {}
    for values in itertools.product(*(_split(name, text) for name, text in grid.items())):
        for source in sources:
            parameters = parse_parameters(source, {**fixed, **dict(zip(grid, values, strict=True))})
            words = "_".join(f"{name}={value}" for name, value in parameters.items())
            label = re.sub(r"[^\w.=]+", "-", words)[:50].strip("-")
            output = (
                out / source.parent.name / f"{source.stem}__{label}_{digest(parameters)[:6]}.ipynb"
            )
            runs[output] = Run(source, output, parameters)
    return list(runs.values())


def _split(name: str, text: str) -> list[str]:
    """Split at the commas that are outside brackets, so that ``[3,5],[7]`` is two lists."""
    try:
        values = getattr(yaml.compose(f"[{text}]"), "value", [])
    except yaml.YAMLError:
        values = []
    if not values:
        raise BuildError(f"--grid {name} needs values such as 1,2,3 or [1,2],[3]; got {text!r}.")
    return [f"[{text}]"[value.start_mark.index : value.end_mark.index] for value in values]


def gather(runs: Sequence[Run], names: Sequence[str]) -> pd.DataFrame:
    """The table behind each finished run's first figure, under its notebook and grid values."""
    tables = []
    for run in (run for run in runs if run.output.is_file()):
        for csv in facts(read(run.output), "table")[:1]:
            table = from_csv(csv).rename(columns={name: f"{name}_in_table" for name in names})
            labels = {"notebook": f"{run.folder}/{run.source.stem}"}
            labels |= {name: str(run.parameters.get(name, "")) for name in names}
            tables.append(table.assign(**labels)[[*labels, *table]])
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
