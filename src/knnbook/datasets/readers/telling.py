"""Names from a reader's file, as they are quoted in a sentence."""

from collections.abc import Iterable

MOST_QUOTED = 8  # names that a sentence can carry


def quoted(names: Iterable[str]) -> str:
    """The first few of some names, for a sentence."""
    shown = [f"“{name[:60]}”" for name in names]
    if len(shown) > MOST_QUOTED:
        return f"{', '.join(shown[:MOST_QUOTED])} and {len(shown) - MOST_QUOTED} more"
    return ", ".join(shown)
