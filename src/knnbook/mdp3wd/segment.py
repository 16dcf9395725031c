"""From text to word counts.

Characters are folded one by one: to their compatibility form, to lower case and to simplified
script. A run of Chinese characters is then cut along the likeliest path through jieba's
dictionary, without jieba's guessing of new words. Any other run of letters or digits is a word.
A word is known by a 52-bit hash, so counting needs no vocabulary and makes no Python strings.
"""

import logging
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import opencc
from scipy.sparse import csr_array

from knnbook.core.kernels import kernel
from knnbook.core.threads import map_blocks

SEGMENTERS = ("compiled", "rjieba", "jieba")
FIRST_HAN, LAST_HAN, SPACE = 0x4E00, 0x9FD5, 32
HASH_BITS, SLOT_BITS = 52, 20
MIX = np.uint64(0x9E3779B97F4A7C15)
PREFIX = 1.0  # in place of a log-probability: no word, but the start of one


def _codes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _text(codes: np.ndarray) -> str:
    return codes.astype("<u2").tobytes().decode("utf-16-le")


@cache
def _folding() -> np.ndarray:
    """Each code point's folded form, or a space for one that is no part of a word."""
    table = np.full(0x10000, SPACE, np.uint16)
    for code in range(len(table)):
        if unicodedata.category(chr(code))[0] in "LMN":
            folded = unicodedata.normalize("NFKC", chr(code)).lower()
            table[code] = ord(folded) if len(folded) == 1 and folded < "\uffff" else code
    han = (table >= FIRST_HAN) & (table <= LAST_HAN)
    simple = _codes(opencc.OpenCC("t2s").convert("\n".join(_text(table[han]))))[::2]
    table[han] = np.where(simple < len(table), simple, table[han])
    return table


@kernel(inline="always")
def _extend(key: np.uint64, code: np.uint16) -> np.uint64:
    """The hash of a word that is one character longer."""
    return (key ^ (key >> np.uint64(29)) ^ np.uint64(code)) * MIX


@kernel(inline="always")
def _slot(keys: np.ndarray, key: np.uint64) -> int:
    """Where the key is in an open-addressed table, or the free slot where it belongs."""
    slot = np.int64(key >> np.uint64(64 - SLOT_BITS))
    while keys[slot] != key and keys[slot] != 0:
        slot = (slot + 1) & (2**SLOT_BITS - 1)
    return slot  # type: ignore[return-value]


@kernel()
def _enter(codes: np.ndarray, log_p: np.ndarray, keys: np.ndarray, values: np.ndarray) -> None:
    """Enter words that each end in a space, and their prefixes."""
    key, slot, word = np.uint64(0), 0, 0
    for code in codes:
        if code == SPACE:
            values[slot] = log_p[word]
            key, word = np.uint64(0), word + 1
        else:
            key = _extend(key, code)
            slot = _slot(keys, key)
            keys[slot] = key


@cache
def _dictionary() -> tuple[np.ndarray, np.ndarray, float]:
    """jieba's dictionary: hashes, log-probabilities, and that of an unknown character."""
    path = Path(find_spec("jieba").origin).with_name("dict.txt")  # type: ignore[arg-type, union-attr]
    entries = path.read_text("utf-8").split()  # word, frequency, part of speech
    frequency = np.array(entries[1::3], dtype=float)
    unknown = -np.log(frequency.sum())
    keys, values = np.zeros(2**SLOT_BITS, np.uint64), np.full(2**SLOT_BITS, PREFIX)
    _enter(_codes(" ".join(entries[::3]) + " "), np.log(frequency) + unknown, keys, values)
    return keys, values, unknown


@kernel()
def _likeliest_path(
    codes: np.ndarray, keys: np.ndarray, values: np.ndarray, unknown: float, stops: np.ndarray
) -> None:
    """Set ``stops[i]`` to the end of the word that starts at i, working from the right."""
    score = np.zeros(len(codes) + 1)
    for i in range(len(codes) - 1, -1, -1):
        if not FIRST_HAN <= codes[i] <= LAST_HAN:
            continue
        key, best, stop, j = np.uint64(0), -np.inf, i + 1, i
        while FIRST_HAN <= codes[j] <= LAST_HAN:
            key = _extend(key, codes[j])
            slot = _slot(keys, key)
            if keys[slot] == 0:
                break
            j += 1
            if values[slot] != PREFIX and values[slot] + score[j] >= best:
                best, stop = values[slot] + score[j], j
        score[i] = best if best > -np.inf else unknown + score[i + 1]
        stops[i] = stop


@kernel()
def _hash_words(codes: np.ndarray, stops: np.ndarray, ends: np.ndarray, out: np.ndarray) -> int:
    """Write each word's hash below its text's number, and return how many there are."""
    i = n = row = 0
    while i < len(codes):
        if codes[i] == SPACE:
            i += 1
            continue
        stop = i + 1
        if FIRST_HAN <= codes[i] <= LAST_HAN:
            stop = stops[i]
        else:
            while codes[stop] != SPACE and not FIRST_HAN <= codes[stop] <= LAST_HAN:
                stop += 1
        while i >= ends[row]:
            row += 1
        key = np.uint64(0)
        for j in range(i, stop):
            key = _extend(key, codes[j])
        out[n] = (row << HASH_BITS) | np.int64(key >> np.uint64(64 - HASH_BITS))
        i, n = stop, n + 1
    return n


def _stops(codes: np.ndarray, segmenter: str) -> np.ndarray:
    """At the first character of each Chinese word, the position after its last."""
    stops = np.zeros(len(codes), np.int64)
    if segmenter == "compiled":
        _likeliest_path(codes, *_dictionary(), stops)
        return stops
    library = __import__(segmenter)
    logging.getLogger("jieba").setLevel(logging.WARNING)
    chinese = _text(np.where((codes >= FIRST_HAN) & (codes <= LAST_HAN), codes, SPACE))
    cut = library.cut(chinese, **{"HMM" if segmenter == "jieba" else "hmm": False})
    lengths = np.fromiter(map(len, cut), np.int64)
    ends = lengths.cumsum()
    stops[ends - lengths] = ends
    return stops


def count_words(texts: Sequence[str], segmenter: str = "compiled") -> csr_array:
    """How often each word occurs: a row per text, with the word's hash as the column.

    ``"compiled"`` is this file's version of jieba's search, which runs on every core.
    """
    folding, sizes = _folding(), np.fromiter(map(len, texts), np.int64, len(texts)) + 1
    if segmenter == "compiled":
        _dictionary()  # once, before the threads ask for it

    def count(block: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        codes = folding.take(_codes(" ".join(texts[block]) + " "), mode="clip")
        found = np.empty(len(codes), np.int64)
        n = _hash_words(codes, _stops(codes, segmenter), sizes[block].cumsum(), found)
        words, counts = np.unique(found[:n], return_counts=True)
        per_row = np.bincount(words >> HASH_BITS, minlength=block.stop - block.start)
        return counts.astype(np.float32), words & (2**HASH_BITS - 1), per_row

    shape = len(texts), 2**HASH_BITS
    if not len(texts):
        return csr_array(shape, dtype=np.float32)
    per_block = int(min(100_000 / sizes.mean() + 1, 2 ** (63 - HASH_BITS)))
    blocks = map_blocks(count, len(texts), per_block)
    counts, words, per_row = map(np.concatenate, zip(*blocks, strict=True))
    return csr_array((counts, words, np.append(0, per_row.cumsum())), shape=shape)
