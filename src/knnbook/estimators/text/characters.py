"""Folding characters: to their compatibility form, to lower case and to simplified script."""

import re
import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import opencc

SPACE = ord(" ")
FIRST_HAN, LAST_HAN = 0x4E00, 0x9FD5  # the characters that jieba looks up
CODES = 0x32400  # Unicode has no letter or symbol from here on
# Flags, in bits that no code point uses: a sign, which is a word alone, and one of BOTH_SCRIPTS.
SIGN, UNDECIDED = 1 << 24, 1 << 25

# Punctuation that only parts words, and the selectors that draw a symbol as text or as an emoji.
SILENT = ",.;:'\"_。、‘’“”„«»「」『』…·\ufe0e\ufe0f"
# Traditional forms that some simplified words keep: 乾燥 becomes 干燥, but 乾隆 stays.
BOTH_SCRIPTS = "乾吒徵薹矇蹠夥摺捱袷拚"
# Letters that stand for several or for a part of one: ligatures such as ﬁ, the Thai and Lao vowel
# "am", and half-width kana.
_VARIANTS = re.compile("[\u0132\u0133\u0587\u0e33\u0eb3\ufb00-\ufdff\ufe70-\ufefc\uff66-\uff9f]")


def composed(text: str) -> str:
    """The text with each letter written in one way: é as one character, not as e and an accent.

    Unicode's form NFKC does that too, but is slow on Chinese, and takes signs such as ℃ apart.
    """
    if text.isascii():
        return text
    plain = _VARIANTS.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), text)
    return unicodedata.normalize("NFC", plain)


def to_codes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def to_text(codes: np.ndarray) -> str:
    return codes.astype("<u4").tobytes().decode("utf-32-le")


def jieba_words() -> tuple[list[str], np.ndarray]:
    """The words of jieba's dictionary, and their frequencies."""
    path = Path(find_spec("jieba").origin).with_name("dict.txt")  # type: ignore[arg-type, union-attr]
    entries = path.read_text("utf-8").split()  # word, frequency, part of speech
    return entries[::3], np.array(entries[1::3], dtype=float)


def _simplified(characters: str) -> np.ndarray:
    """The simplified form of each character, taken alone."""
    lines = opencc.OpenCC("t2s").convert("\n".join(characters))
    return to_codes(lines)[::2]  # without the line breaks


def _fold_one(character: str) -> int:
    kind = unicodedata.category(character)[0]  # letter, mark, number, punctuation, symbol or other
    folded = unicodedata.normalize("NFKC", character).lower()
    if len(folded) > 1:
        folded = character
    if kind not in "LMNPS" or folded in SILENT:
        return SPACE
    return ord(folded) | SIGN if kind in "PS" else ord(folded)


@cache
def _table() -> np.ndarray:
    """Each code point's folded form and flags, or a space for one that is no part of a word."""
    table = np.array([_fold_one(chr(code)) for code in range(CODES)], np.uint32)
    han = np.flatnonzero((table >= FIRST_HAN) & (table <= LAST_HAN))
    simple = _simplified(to_text(table[han]))
    usual = (simple >= FIRST_HAN) & (simple <= LAST_HAN)  # jieba knows no word with the others
    table[han[usual]] = simple[usual]
    table[to_codes(BOTH_SCRIPTS)] = to_codes(BOTH_SCRIPTS) | UNDECIDED
    return table


def signs() -> list[str]:
    """The symbols and punctuation marks that are words by themselves, such as +, ? and emoji."""
    return [chr(code) for code in np.flatnonzero(_table() & SIGN)]


@cache
def _exceptions() -> dict[str, tuple[str, list[str]]]:
    """For each of BOTH_SCRIPTS, its simplified form and the words that are commoner without it."""
    frequency = dict(zip(*jieba_words(), strict=True))
    candidates = list(filter(re.compile(f"[{BOTH_SCRIPTS}]").search, frequency))
    exceptions = {}
    for old, new in zip(BOTH_SCRIPTS, to_text(_simplified(BOTH_SCRIPTS)), strict=True):
        kept = [w for w in candidates if frequency[w] > frequency.get(w.replace(old, new), 0)]
        exceptions[old] = new, kept
    return exceptions


def fold(text: str) -> np.ndarray:
    """The folded code point of each character. Signs carry their flag."""
    codes = _table().take(to_codes(text), mode="clip")
    undecided = np.flatnonzero(codes >= UNDECIDED)
    if len(undecided):
        folded = to_text(codes % SIGN)  # without the flags
        for i in undecided:
            old = folded[i]
            new, words = _exceptions()[old]
            kept = any(folded.startswith(word, i - word.index(old)) for word in words)
            codes[i] = ord(old if kept else new)
    return codes
