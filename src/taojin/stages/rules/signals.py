"""The signals of Gopher (Rae et al., 2021) and FineWeb (Penedo et al., 2024), with CJK characters as tokens."""

from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa

from taojin.stages.rules.layout import Layout, character_flags, scan
from taojin.stages.rules.repetition import LONGEST_GRAM, repeated_blocks, repeated_grams
from taojin.text.compiled import Array, kernel
from taojin.text.tokens import CJK, LETTER, Tokens, folding_table, longest, room_for, tokenize
from taojin.text.utf8 import buffers

# One bullet, or one line that trails off, says nothing about a text.
FEWEST_LINES = 5
FEWEST_MARKS = 3

_BLOCK_COUNTS = ("repeated_lines", "repeated_line_chars", "repeated_paragraphs", "repeated_paragraph_chars")
_TOKEN_COUNTS = ("tokens", "token_chars", "words", "word_chars", "cjk", "stop_words")
_COUNTS = (*Layout._fields, *_BLOCK_COUNTS, *_TOKEN_COUNTS)
_STOP_SLOTS = 1 << 12


def measure_signals(texts: pa.Array) -> pa.Table:
    """One row per text. A signal that does not apply to a text is null."""
    counts, top, repeated = _count(*buffers(texts), character_flags(), folding_table(), _stop_words())
    n = dict(zip(_COUNTS, counts.T, strict=True))
    has_lines = n["lines"] >= FEWEST_LINES
    has_words = (n["words"] > n["cjk"]) & (n["unspaced"] * 2 < n["word_chars"])
    signals = {
        "chars": n["chars"],
        "tokens": n["tokens"],
        "garbage_share": _ratio(n["garbage"], n["chars"]),
        "letter_token_share": _ratio(n["words"] + n["cjk"], n["tokens"]),
        "mean_word_chars": _ratio(n["word_chars"], n["words"], has_words),
        "stop_words": n["stop_words"],
        "hashes_per_token": _ratio(n["hashtags"], n["tokens"], n["hashtags"] >= FEWEST_MARKS),
        "ellipses_per_token": _ratio(n["ellipses"], n["tokens"], n["ellipses"] >= FEWEST_MARKS),
        "repeated_line_share": _ratio(n["repeated_lines"], n["lines"]),
        "repeated_line_char_share": _ratio(n["repeated_line_chars"], n["chars"]),
        "repeated_paragraph_share": _ratio(n["repeated_paragraphs"], n["paragraphs"]),
        "repeated_paragraph_char_share": _ratio(n["repeated_paragraph_chars"], n["chars"]),
        **{f"top_{size}gram_share": _ratio(top[:, size], n["token_chars"], most=1) for size in (2, 3, 4)},
        **{f"repeated_{size}gram_share": _ratio(repeated[:, size], n["token_chars"]) for size in range(5, 11)},
        "bullet_line_share": _ratio(n["bullet_lines"], n["lines"], has_lines),
        "ellipsis_line_share": _ratio(n["ellipsis_lines"], n["lines"], has_lines),
        "newlines_per_token": _ratio(n["lines"] - 1, n["tokens"], has_lines),
        "punctuated_line_share": _ratio(n["punctuated_lines"], n["lines"]),
        "short_line_share": _ratio(n["short_lines"], n["lines"], has_lines),
        "fragment_share": _ratio(n["fragment_chars"], n["chars"], has_lines),
    }
    return pa.table(signals)


def _ratio(part: Array, whole: Array, applies: Array | bool = True, most: float = np.inf) -> pa.Array:
    values = np.minimum(part / np.maximum(whole, 1), most).astype(np.float32)
    return pa.array(values, mask=~((whole > 0) & applies))


@cache
def _stop_words() -> Array:
    """An open-addressed table of the stop words' hashes, in which 0 marks a free slot."""
    data, offsets = buffers(pa.array([Path(__file__).with_name("stop-words.txt").read_text(encoding="utf-8")]))
    tokens = room_for(len(data))
    table = np.zeros(_STOP_SLOTS, np.uint64)
    for word in set(tokens.hashes[: tokenize(data, 0, offsets[1], folding_table(), tokens)].tolist()):
        slot = word % _STOP_SLOTS
        while table[slot]:
            slot = (slot + 1) % _STOP_SLOTS
        table[slot] = word
    return table


@kernel
def _count(data: Array, offsets: Array, flags: Array, folding: Array, stop_words: Array) -> tuple[Array, Array, Array]:
    """For each text: the numbers named in `_COUNTS`, and the two results of `repeated_grams`."""
    texts, size = len(offsets) - 1, longest(offsets)
    counts = np.zeros((texts, len(_COUNTS)), np.int32)
    top, repeated = np.zeros((texts, LONGEST_GRAM + 1), np.int64), np.zeros((texts, LONGEST_GRAM + 1), np.int64)
    tokens, slots = room_for(size), np.empty(12 * size + 16, np.int32)
    hashes, sizes = np.empty((2, size // 2 + 1), np.uint64), np.empty((2, size // 2 + 1), np.int64)
    last_seen_in = np.full(_STOP_SLOTS, -1, np.int64)
    for text in range(texts):
        layout = scan(data, offsets[text], offsets[text + 1], flags, hashes, sizes)
        lines = repeated_blocks(hashes[0], sizes[0], layout.lines, slots)
        paragraphs = repeated_blocks(hashes[1], sizes[1], layout.paragraphs, slots)
        found = tokenize(data, offsets[text], offsets[text + 1], folding, tokens)
        repeated_grams(tokens.hashes, tokens.lengths, found, slots, top[text], repeated[text])
        column = 0
        for value in layout:
            counts[text, column], column = value, column + 1
        for value in lines + paragraphs + _count_tokens(tokens, found, stop_words, last_seen_in, text):
            counts[text, column], column = value, column + 1
    return counts, top, repeated


@kernel
def _count_tokens(tokens: Tokens, found: int, stop_words: Array, last_seen_in: Array, text: int) -> tuple[int, ...]:
    hashes, kinds, lengths, _ = tokens
    chars = words = word_chars = cjk = distinct_stop_words = 0
    for i in range(found):
        chars += lengths[i]
        words += kinds[i] == LETTER
        word_chars += lengths[i] if kinds[i] == LETTER else 0
        cjk += kinds[i] == CJK
    mask = np.uint64(_STOP_SLOTS - 1)
    for token in hashes[:found]:
        slot = token & mask
        while stop_words[slot] != token and stop_words[slot]:
            slot = (slot + np.uint64(1)) & mask
        distinct_stop_words += (stop_words[slot] != 0) & (last_seen_in[slot] != text)
        last_seen_in[slot] = text
    return found, chars, words, word_chars, cjk, distinct_stop_words
