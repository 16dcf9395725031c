"""The function behind a studied page, which both its notebook and the study call."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from knnbook.core.choices import Reading

ROUNDS = 8  # at most, of all a page's readings, while a tally is too near a bar to call

# ``measure(experiment, datasets, **settings)`` gives the experiment's rows on each set.
Measure = Callable[..., pd.DataFrame]


class Measured(NamedTuple):
    evidence: dict[str, Any]  # by claim, what its rule judges. The study keeps only this
    tables: list[pd.DataFrame]  # for the page to draw
    settings: dict[str, Any]  # the experiments' keywords, for it to measure more on the same terms


@dataclass(frozen=True)
class StudiedPage:
    function: Callable[..., Measured]
    choices: tuple[str, ...]
    rounds: int

    def __call__(self, measure: Measure, reading: Reading, **others: Any) -> Measured:
        return self.function(measure, reading, **others)

    def reading(self, parameters: Mapping[str, Any]) -> Reading:
        """The page's choices, from among a notebook's variables or a trial's parameters."""
        if absent := [name for name in self.choices if name not in parameters]:
            raise ValueError(f"{self.function.__name__} needs a parameter for each of {absent}.")
        return {name: parameters[name] for name in self.choices}

    @property
    def parameters(self) -> list[str]:
        """What a trial sets: the choices and, if anything is random, the seed."""
        return [*self.choices, *{"seed"} & set(inspect.signature(self.function).parameters)]


def studied(*choices: str, rounds: int = ROUNDS) -> Callable[[Callable], StudiedPage]:
    """Mark ``item(measure, reading, *, seed, ...)``, and name the choices that bear on it.

    Its other keywords have the defaults of the notebook's parameters, which the study leaves alone.
    """
    return partial(StudiedPage, choices=choices, rounds=rounds)
