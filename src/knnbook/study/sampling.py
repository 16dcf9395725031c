"""The readings under which a page is judged: all of them, or a balanced sample."""

import itertools
import math
from collections.abc import Collection, Sequence

import numpy as np

from knnbook.core.choices import Choice, Reading

MOST_READINGS = 60  # past this many combinations, a page is judged on a sample of this size
SHUFFLES = 300  # tried for each choice, to find one that is even against the choices before it


def part_of(reading: Reading, names: Collection[str]) -> Reading:
    """What bears on a page with these parameters."""
    return {name: value for name, value in reading.items() if name in names}


def is_small(choices: Sequence[Choice]) -> bool:
    return math.prod(len(choice.values) for choice in choices) <= MOST_READINGS


def every_reading(choices: Sequence[Choice]) -> list[Reading]:
    names = [choice.parameter for choice in choices]
    combinations = itertools.product(*(choice.values for choice in choices))
    return [dict(zip(names, values, strict=True)) for values in combinations]


def balanced_sample(choices: Sequence[Choice]) -> list[Reading]:
    """Readings in which each value is equally common, and each pair of values nearly so.

    The first is the default reading. The sample follows from the choices alone, so that another
    seed asks the same questions of other draws.
    """
    rng = np.random.default_rng(0)
    columns: list[np.ndarray] = []

    def unevenness(column: np.ndarray) -> int:
        pairs = (np.bincount(column * MOST_READINGS + other) for other in columns)
        return sum(int(counts @ counts) for counts in pairs)

    readings: list[Reading] = [{} for _ in range(MOST_READINGS)]
    for choice in choices:
        values = choice.default_first
        rest = np.arange(1, MOST_READINGS) % len(values)
        shuffles = (np.r_[0, rng.permutation(rest)] for _ in range(SHUFFLES))
        columns.append(min(shuffles, key=unevenness))
        for reading, place in zip(readings, columns[-1], strict=True):
            reading[choice.parameter] = values[place]
    return readings
