"""Short samples of the letters that a text has in one script: all that the model gets to read."""

import unicodedata
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.text.compiled import Array, inline, kernel
from taojin.text.language.alphabet import JOINS, OPTIONAL, SCRIPT, alphabet
from taojin.text.utf8 import character_start, decode, from_buffers

SPACE = ord(" ")
LONGEST_WORD = 24  # bytes or letters to spend on not cutting a word in two


class Windows(NamedTuple):
    lines: pa.Array  # lower-case words of one script
    parts: Array  # for each line, the place of its request
    weights: Array  # how dense the script is there, which is how much of the text the line stands for


def cut_windows(data: Array, starts: Array, ends: Array, scripts: Array, counts: Array, letters: int) -> Windows:
    """Cut `data[starts[i]:ends[i]]` into `counts[i]` stretches, and take about `letters` letters from each."""
    parts = np.repeat(np.arange(len(counts)), counts)
    places = np.arange(len(parts)) - (np.cumsum(counts) - counts)[parts]
    starts, sizes, counts = starts[parts], (ends - starts)[parts], counts[parts]
    lefts, rights = (starts + sizes * (places + step) // counts for step in (0, 1))
    letters_found, offsets, weights = _fill(data, alphabet(), starts, lefts, rights, scripts[parts], letters)
    return Windows(_plain(from_buffers(letters_found, offsets)), parts, weights)


def _plain(lines: pa.Array) -> pa.Array:
    """Headlines in capitals and full-width letters would look like no language at all."""
    is_other = pc.invert(pc.string_is_ascii(lines))
    others = [unicodedata.normalize("NFKC", line).lower() for line in lines.filter(is_other).to_pylist()]
    return pc.replace_with_mask(pc.ascii_lower(lines), is_other, pa.array(others, lines.type))


@kernel
def _fill(
    data: Array, table: Array, text_starts: Array, starts: Array, ends: Array, scripts: Array, letters: int
) -> tuple[Array, Array, Array]:
    lines = np.empty(len(starts) * 5 * (letters + LONGEST_WORD), np.uint8)  # 4 bytes and a space to a letter
    offsets, weights = np.zeros(len(starts) + 1, np.int64), np.zeros(len(starts))
    for window in range(len(starts)):
        start, end = starts[window], ends[window]
        middle = start + max(0, end - start - 2 * letters) // 2
        for at in (middle, start):  # the middle is the fairest sample, unless the script is elsewhere
            if at > text_starts[window]:
                at = _next_word(data, at, end)
            stop, filled, found = _copy_letters(data, at, end, table, scripts[window], letters, lines, offsets[window])
            if 2 * found >= letters or middle == start:
                break
        weights[window] = found / max(stop - at, letters)
        offsets[window + 1] = filled
    return lines[: offsets[-1]], offsets, weights


@inline
def _next_word(data: Array, at: int, end: int) -> int:
    """The nearest start of a word, or failing that of a character."""
    for ahead in range(at, min(at + LONGEST_WORD, end)):
        if data[ahead - 1] <= SPACE:
            return ahead
    return character_start(data, at, end)


@inline
def _copy_letters(
    data: Array, at: int, end: int, table: Array, script: int, letters: int, lines: Array, size: int
) -> tuple[int, int, int]:
    """Append letters of `script`, with a space for whatever parts them. Return both positions and their number."""
    found, in_word = 0, False
    while at < end and found < letters + (LONGEST_WORD if in_word else 0):
        point, after = decode(data, at)
        if table[point] & OPTIONAL:
            pass
        elif table[point] & SCRIPT == script or (in_word and table[point] & JOINS):
            for byte in range(at, after):
                lines[size] = data[byte]
                size += 1
            found, in_word = found + 1, True
        elif in_word:
            lines[size] = SPACE
            size, in_word = size + 1, False
        at = after
    return at, size, found
