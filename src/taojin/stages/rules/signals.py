"""The rules' signals. Many are those of Gopher and FineWeb, with CJK characters as tokens."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.stages.rules.layout import Layout, character_flags, scan
from taojin.stages.rules.repetition import CACHED_SLOTS, LONGEST_GRAM, repeated_blocks, repeated_grams
from taojin.stages.rules.words import SLOTS, WINDOW, Lexicon, Words, count_adverts, count_words, lexicon
from taojin.text.compiled import Array, kernel
from taojin.text.tokens import folding_table, longest, room_for, tokenize
from taojin.text.utf8 import buffers

# One bullet, or one line that trails off, says nothing about a text.
FEWEST_LINES = 5
FEWEST_MARKS = 3
FEWEST_TOKENS = 100  # a shorter text can do without stop words, and has few beyond the first window
LISTED_LANGUAGES = ("zh", "en")  # those that the word lists cover

_STAMPS = 255  # they fit in a byte, which keeps their table in the processor's cache
_BLOCK_COUNTS = ("repeated_lines", "repeated_line_chars", "repeated_paragraphs", "repeated_paragraph_chars")
_COUNTS = (*Layout._fields, *Words._fields, *_BLOCK_COUNTS, "adverts", "advert_tokens")


def measure_signals(texts: pa.Array, languages: pa.Array) -> pa.Table:
    """One row per text. A signal that does not apply to a text is null."""
    counts, top, repeated = _count(*buffers(texts), character_flags(), folding_table(), lexicon())
    n = dict(zip(_COUNTS, counts.T, strict=True))
    has_lines, has_tokens = n["lines"] >= FEWEST_LINES, n["tokens"] >= FEWEST_TOKENS
    is_listed = pc.is_in(languages, pa.array(LISTED_LANGUAGES)).to_numpy(zero_copy_only=False)
    has_words = (n["words"] > n["cjk"]) & (n["unspaced"] * 2 < n["word_chars"])
    signals = {
        "chars": n["chars"],
        "tokens": n["tokens"],
        "garbage_share": _ratio(n["garbage"], n["chars"]),
        "letter_token_share": _ratio(n["words"] + n["cjk"], n["tokens"]),
        "mean_word_chars": _ratio(n["word_chars"], n["words"], has_words),
        "distinct_chars": n["distinct_chars"],
        "longest_run": n["longest_run"],
        "run_share": _ratio(n["run_chars"], n["chars"]),
        "digit_share": _ratio(n["digits"], n["chars"]),
        "symbol_share": _ratio(n["symbols"], n["chars"]),
        "exclamations_per_token": _ratio(n["exclamations"], n["tokens"], n["exclamations"] >= FEWEST_MARKS),
        "stop_words": pa.array(n["stop_words"], mask=~is_listed),
        "stop_word_share": _ratio(n["stop_tokens"], n["tokens"], is_listed & has_tokens),
        "advert_share": _ratio(n["advert_tokens"], n["tokens"], is_listed & (n["adverts"] >= FEWEST_MARKS)),
        "vocabulary_diversity": _ratio(n["fresh_tokens"], n["tokens"] - WINDOW, has_tokens),
        "hashes_per_token": _ratio(n["hashtags"], n["tokens"], n["hashtags"] >= FEWEST_MARKS),
        "ellipses_per_token": _ratio(n["ellipses"], n["tokens"], n["ellipses"] >= FEWEST_MARKS),
        "repeated_line_share": _ratio(n["repeated_lines"], n["lines"]),
        "repeated_line_char_share": _ratio(n["repeated_line_chars"], n["chars"]),
        "repeated_paragraph_share": _ratio(n["repeated_paragraphs"], n["paragraphs"]),
        "repeated_paragraph_char_share": _ratio(n["repeated_paragraph_chars"], n["chars"]),
        **{f"top_{size}gram_share": _ratio(top[:, size], n["token_chars"]) for size in (2, 3, 4)},
        **{f"repeated_{size}gram_share": _ratio(repeated[:, size], n["token_chars"]) for size in range(5, 11)},
        "bullet_line_share": _ratio(n["bullet_lines"], n["lines"], has_lines),
        "ellipsis_line_share": _ratio(n["ellipsis_lines"], n["lines"], has_lines),
        "newlines_per_token": _ratio(n["lines"] - 1, n["tokens"], has_lines),
        "punctuated_line_share": _ratio(n["punctuated_lines"], n["lines"]),
        "short_line_share": _ratio(n["short_lines"], n["lines"], has_lines),
        "mean_line_chars": _ratio(n["chars"], n["lines"]),
        "longest_line_chars": n["longest_line"],
        "fragment_share": _ratio(n["fragment_chars"], n["chars"], has_lines),
    }
    return pa.table(signals)


def _ratio(part: Array, whole: Array, applies: Array | bool = True) -> pa.Array:
    values = (part / np.maximum(whole, 1)).astype(np.float32)
    return pa.array(values, mask=~((whole > 0) & applies))


@kernel
def _count(data: Array, offsets: Array, flags: Array, folding: Array, lexicon: Lexicon) -> tuple[Array, Array, Array]:
    """For each text: the numbers named in `_COUNTS`, and the two results of `repeated_grams`."""
    texts, size = len(offsets) - 1, longest(offsets)
    counts = np.zeros((texts, len(_COUNTS)), np.int32)
    top, repeated = np.zeros((texts, LONGEST_GRAM + 1), np.int64), np.zeros((texts, LONGEST_GRAM + 1), np.int64)
    tokens, slots = room_for(size), np.empty(12 * size + CACHED_SLOTS, np.int32)
    hashes, sizes = np.empty((2, size // 2 + 1), np.uint64), np.empty((2, size // 2 + 1), np.int64)
    met_in, last_seen, origin = np.zeros(len(flags), np.uint8), np.zeros(2 * SLOTS, np.int64), WINDOW + 1
    for text in range(texts):
        if text and not text % _STAMPS:
            met_in.fill(0)
        layout = scan(data, offsets[text], offsets[text + 1], flags, hashes, sizes, met_in, 1 + text % _STAMPS)
        lines = repeated_blocks(hashes[0], sizes[0], layout.lines, slots)
        paragraphs = repeated_blocks(hashes[1], sizes[1], layout.paragraphs, slots)
        found = tokenize(data, offsets[text], offsets[text + 1], folding, tokens)
        repeated_grams(tokens.hashes, tokens.lengths, found, slots, top[text], repeated[text])
        words = count_words(tokens, found, lexicon, last_seen, origin)
        origin += found + WINDOW
        column = 0
        for value in layout:
            counts[text, column], column = value, column + 1
        for value in words:
            counts[text, column], column = value, column + 1
        for value in lines + paragraphs + count_adverts(tokens, found, lexicon):
            counts[text, column], column = value, column + 1
    return counts, top, repeated
