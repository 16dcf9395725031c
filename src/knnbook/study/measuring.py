"""Running an experiment on several data sets. Pages and trials share its tables by the cache."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pandas as pd

from knnbook.cache import cached
from knnbook.core.choices import default_reading
from knnbook.core.tidy import from_csv, to_csv
from knnbook.datasets.tables import is_path, verify

Experiment = Callable[..., pd.DataFrame]
Datasets = str | Sequence[str] | None


def names_of(datasets: Datasets) -> list[str | None]:
    return [datasets] if datasets is None or isinstance(datasets, str) else list(datasets)


class Measurer:
    """The ``measure`` that a page's function is given. ``afresh`` sets cached tables aside."""

    def __init__(self, paper: str, *, afresh: bool = False) -> None:
        self.paper, self.afresh = paper, afresh

    def __call__(
        self,
        experiment: Experiment,
        datasets: Datasets = None,
        *,
        timed: bool = False,
        **given: Any,
    ) -> pd.DataFrame:
        """The rows of ``experiment(name, **given)`` for each name, with a ``dataset`` column.

        Without ``datasets`` it is called once, with no name. ``timed`` tables are never cached.
        """
        if not (names := names_of(datasets)):
            raise ValueError("`datasets` must name at least one data set; got none.")
        frames = {n: from_csv(self.table(experiment, n, timed, given)) for n in self.each(names)}
        if datasets is None:
            return frames[None]
        return pd.concat(frames, names=["dataset"]).reset_index(level=0).reset_index(drop=True)

    def each(self, names: list[str | None]) -> Iterable[str | None]:
        """A page puts its progress bar here."""
        return names

    def table(self, experiment: Experiment, name: str | None, timed: bool, given: dict) -> str:
        """Fresh rows pass through CSV as stored ones do, so that nobody can tell them apart."""

        def compute() -> str:
            return to_csv(experiment(*filter(None, [name]), **given))

        verify(name)  # a cached table is no excuse for a missing or altered file
        module = experiment.__module__
        readers_own = is_path(name) or not module.startswith("knnbook.")  # which have no key
        if timed or self.afresh or readers_own:
            return compute()
        key = [experiment.__name__, name, given, default_reading(self.paper)]
        return cached(module, key, compute)
