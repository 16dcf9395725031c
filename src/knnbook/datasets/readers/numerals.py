"""Numbers as people and spreadsheets write them."""

import re
from math import isnan, nan
from unicodedata import category, normalize

_MISSING = re.compile(r"(?i)|n/?a|nan|null|none|missing|[-–—]+|[?./]|<na>|#[a-z/0]+[!?]?|缺失")
_CURRENCIES = "".join(sign for sign in map(chr, range(0x10000)) if category(sign) == "Sc")
SIGN = rf"[A-Z]{{0,3}}[{_CURRENCIES}]|[%％]$"  # with a country's letters, as in R$
_UNIT = re.compile(rf"\s?(?:{SIGN})\s?")
_DURATION = re.compile(r"(?:(-?\d+) days?,? \+?)?(?:(\d+):)?(\d+):([0-5]\d(?:\.\d+)?)")
_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")
_WRITTEN = {
    mark: re.compile(
        rf"[-+]?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}([{group}]\d\d)*([{group} '’]\d{{3}})+)"
        rf"([{mark}]\d*)?([eE][-+]?\d+)?"
    )
    for mark, group in {".": ",", ",": "."}.items()  # the decimal mark, and that of thousands
}
_PLAIN = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}


def is_missing(cell: str) -> bool:
    """Whether a cell among numbers stands for no value."""
    return bool(_MISSING.fullmatch(cell))


def number(cell: str, mark: str) -> float:
    """A cell's value with ``mark`` as the decimal mark, or NaN. A duration is in seconds."""
    if len(cell) > 400:  # longer than any float written out
        return nan
    if not _WRITTEN[mark].fullmatch(cell):
        cell = normalize("NFKC", _UNIT.sub("", cell)).replace("−", "-").replace("–", "-")
        if duration := _DURATION.fullmatch(cell):
            days, hours, minutes, seconds = map(float, duration.groups("0"))
            return ((days * 24 + hours) * 60 + minutes) * 60 + seconds
        if negative := _NEGATIVE.fullmatch(cell):
            cell = "-" + (negative[1] or negative[2])
        if not _WRITTEN[mark].fullmatch(cell):
            return float(cell) if re.fullmatch(r"(?ai)[-+]?inf(inity)?", cell) else nan
    return float(cell.translate(_PLAIN[mark]))


def is_number(cell: str) -> bool:
    return not (isnan(number(cell, ".")) and isnan(number(cell, ",")))
