"""What the notebooks' parameters ask for: a table, its known classes and its documents."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import pandas as pd
from tqdm import tqdm

from knnbook.datasets.readers.cells import InputError
from knnbook.datasets.readers.numerals import is_number
from knnbook.datasets.readers.table import Table, files_under, read_folder, read_table
from knnbook.datasets.readers.telling import quoted
from knnbook.estimators.text.records import FIELDS, field_of
from knnbook.paths import root, switch

SHORTEST_BODY = 60  # bytes on average; a column of shorter texts holds names or codes
EXAMPLES = Path("data", "your_data")  # the files that stand in for a reader's own
LONG_TABLE = 1000  # rows at which even one step is slow, so that the bar shows at once

T = TypeVar("T")


def open_table(
    path: object,
    example: str,
    *,
    output: object = "",
    header: object = "",
    skip: object = "",
    folders: bool = False,
    **options: object,
) -> Table:
    """Read ``path``, or else the built-in ``example``, once ``output`` is seen to be safe.

    papermill turns a value such as 1 into a number, so every parameter is made text again.
    """
    if switch("FOR_BOOK") and (path or output):
        raise InputError(
            "The book is built on its examples, so that no file of yours is published or replaced. "
            "Set `path` and `output` in the parameters cell only, or use `knnbook run -p`."
        )
    source = Path(str(path)).expanduser() if path != "" else root() / EXAMPLES / example
    if output != "":
        _check_output(Path(str(output)).expanduser(), source)
    texts = {name: str(value) for name, value in options.items() if value != ""}
    if folders and source.is_dir():
        return read_folder(source, encoding=texts.get("encoding", ""))
    texts["separator"] = texts.get("separator", "").replace("\\t", "\t")
    if len(texts["separator"]) > 1 or texts["separator"] in ('"', "\n", "\r"):
        raise InputError(f"`separator` must be one character, or \\t; got {texts['separator']!r}.")
    return read_table(
        source,
        header=_whole(header, "`header` must be a row's number, or 0 for none"),
        skip=_whole(skip, "`skip` must be a number of rows"),
        **texts,
    )


def _whole(given: object, wanted: str) -> int | None:
    if given in ("", None):
        return None
    if not str(given).isdecimal():
        raise InputError(f"{wanted}; got {given!r}.")
    return int(str(given))


def progress(steps: Iterable[T], doing: str, table: Table) -> Iterable[T]:
    """A bar on stderr for slow work on a reader's file. The book's own pages show none."""
    delay = 0 if len(table.cells) >= LONG_TABLE else 1
    return tqdm(steps, doing, delay=delay, disable=table.path.parent == root() / EXAMPLES)


def _check_output(output: Path, source: Path) -> None:
    target = output.resolve()  # the file that would be replaced
    if target.is_file() and source.exists():
        inputs = files_under(source) if source.is_dir() else [source]
        read = (file for file in inputs if file == source or file.suffix.lower() == ".txt")
        if any(file.exists() and target.samefile(file) for file in read):
            raise InputError(
                f"`output` must not be the input, or a link to it; got {str(output)!r}."
            )
    if target.is_dir() or output.suffix.lower() not in (".csv", ".tsv"):
        raise InputError(f"`output` must be a file that ends in .csv or .tsv; got {str(output)!r}.")


def known_classes(table: Table, label: object) -> pd.Series | None:
    """Classes by which to score clusters: the column ``label`` or, by default, any so named."""
    name = table.find("label") if label == "" else table.column(str(label), "label")
    if name is None:
        return None
    table.notes.append(f"“{name}” is not a feature. It only scores the clusters.")
    if label == "" and not 2 <= table.cells[name].nunique() <= len(table.cells) / 2:
        table.notes[-1] = f"“{name}” is not a feature, and has no classes that recur."
        return pd.Series("", table.cells.index, name=name)
    return table.cells[name]


def documents(table: Table, label: str) -> pd.DataFrame:
    """The title, abstract, keywords and body of each row, of those that the table has."""
    # Of two columns for one field, that with the field's own name is read, or else the first.
    names = sorted(table.cells.columns.drop(label), key=lambda name: name not in FIELDS)
    named = {field_of(name): name for name in reversed(names)}
    found = {field: named[field] for field in FIELDS if field in named}
    others = table.cells.drop(columns=[label, *found.values()])
    if "body" not in found and not others.empty and not table.path.is_dir():
        lengths = others.map(lambda cell: 0 if is_number(cell) else len(cell.encode())).mean()
        if lengths.max() > (SHORTEST_BODY if found else 0):
            found["body"] = lengths.idxmax()
    if not found:
        raise InputError(
            f"{table.path.name} must have a column of text, such as {', '.join(FIELDS)}; "
            f"it has {quoted(table.cells.columns)}."
        )
    uses = ", ".join(f"“{name}” as the {field}" for field, name in found.items())
    table.notes.append(f"The methods read {uses}.")
    if unused := [name for name in others if name not in found.values()]:
        table.notes.append(f"They do not read {quoted(unused)}.")
    texts = pd.DataFrame({field: table.cells[name] for field, name in found.items()})
    if len(empty := texts.index[(texts == "").all(axis=1)]):
        table.notes.append(f"Documents with no text: {len(empty)}, first in row {empty[0]}.")
    return texts
