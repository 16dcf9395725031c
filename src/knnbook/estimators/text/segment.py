"""From text to word counts.

Characters are first folded. A run of Chinese characters is then cut along the likeliest path
through jieba's dictionary, without jieba's guessing of new words. Any other run of letters or
digits is a word, and so is each sign, such as + or an emoji.
A word is known by a 52-bit hash, so counting needs no vocabulary and makes no Python strings.

The search is written here because ``rjieba.cut(text, hmm=False)``, which finds the same words,
makes a string of each. Fitting and predicting with it takes more than 1.5 times as long.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import rjieba
from scipy.sparse import csr_array

from knnbook.estimators.kernels import kernel
from knnbook.estimators.text.characters import (
    FIRST_HAN,
    LAST_HAN,
    SIGN,
    SPACE,
    fold,
    jieba_words,
    to_codes,
    to_text,
)
from knnbook.estimators.threads import map_blocks

SEGMENTERS = ("compiled", "rjieba", "jieba")
HASH_BITS = 52  # a million words seldom collide, and an int64 has 11 bits left for a text's number
MOST_TEXTS = 2 ** (63 - HASH_BITS)  # in one block
BLOCK_CHARACTERS = 100_000  # enough to outweigh a call's cost, and few enough to stay in cache
SLOT_BITS = 20  # jieba's half a million words and prefixes fill half of the table
MIX = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, which spreads near keys apart
FEEDBACK = np.uint64(29)  # multiplying carries bits only upwards, so a shift brings some back down
PREFIX = 1.0  # in place of a log-probability: no word, but the start of one


@kernel(inline="always")
def _extend(key: np.uint64, code: np.uint32) -> np.uint64:
    """The hash of a word that is one character longer."""
    return (key ^ (key >> FEEDBACK) ^ np.uint64(code)) * MIX


@kernel(inline="always")
def _slot(keys: np.ndarray, key: np.uint64) -> int:
    """Where the key is in an open-addressed table, or the free slot where it belongs."""
    slot = np.int64(key >> np.uint64(64 - SLOT_BITS))
    while keys[slot] != key and keys[slot] != 0:
        slot = (slot + 1) % 2**SLOT_BITS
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
    words, frequency = jieba_words()
    unknown = -np.log(frequency.sum())
    keys, values = np.zeros(2**SLOT_BITS, np.uint64), np.full(2**SLOT_BITS, PREFIX)
    _enter(to_codes(" ".join(words) + " "), np.log(frequency) + unknown, keys, values)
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
        elif codes[i] < SIGN:
            while SPACE < codes[stop] < SIGN and not FIRST_HAN <= codes[stop] <= LAST_HAN:
                stop += 1
        while i >= ends[row]:
            row += 1
        key = np.uint64(0)
        for j in range(i, stop):
            key = _extend(key, codes[j])
        out[n] = (row << HASH_BITS) | np.int64(key >> np.uint64(64 - HASH_BITS))
        i, n = stop, n + 1
    return n


@cache
def jieba_tokenizer() -> Any:
    """jieba, without the cache file that it would share with other users of the machine."""
    import jieba  # slow to import, and the default segmenter does without it

    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer


def _stops(codes: np.ndarray, segmenter: str) -> np.ndarray:
    """At the first character of each Chinese word, the position after its last."""
    stops = np.zeros(len(codes), np.int64)
    if segmenter == "compiled":
        _likeliest_path(codes, *_dictionary(), stops)
        return stops
    chinese = to_text(np.where((codes >= FIRST_HAN) & (codes <= LAST_HAN), codes, SPACE))
    if segmenter == "jieba":
        cut = jieba_tokenizer().cut(chinese, HMM=False)
    else:
        cut = rjieba.cut(chinese, hmm=False)
    lengths = np.fromiter(map(len, cut), np.int64)
    ends = lengths.cumsum()
    stops[ends - lengths] = ends
    return stops


def count_words(texts: Sequence[str], segmenter: str = "compiled") -> csr_array:
    """How often each word occurs: a row per text, with the word's hash as the column.

    ``"compiled"`` is this file's version of jieba's search, which runs on every core.
    """
    sizes = np.fromiter(map(len, texts), np.int64, len(texts)) + 1
    _stops(fold(" "), segmenter)  # loads the tables once, before the threads ask for them

    def count(block: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        codes = fold(" ".join(texts[block]) + " ")
        found = np.empty(len(codes), np.int64)
        n = _hash_words(codes, _stops(codes, segmenter), sizes[block].cumsum(), found)
        words, counts = np.unique(found[:n], return_counts=True)
        per_row = np.bincount(words >> HASH_BITS, minlength=block.stop - block.start)
        return counts.astype(np.float32), words & (2**HASH_BITS - 1), per_row

    shape = len(texts), 2**HASH_BITS
    if not len(texts):
        return csr_array(shape, dtype=np.float32)
    per_block = int(min(BLOCK_CHARACTERS / sizes.mean() + 1, MOST_TEXTS))
    blocks = map_blocks(count, len(texts), per_block)
    counts, words, per_row = map(np.concatenate, zip(*blocks, strict=True))
    return csr_array((counts, words, np.append(0, per_row.cumsum())), shape=shape)
