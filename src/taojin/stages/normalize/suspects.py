"""A quick pass that finds the few texts worth a closer look. Each flag is necessary for its repair, not sufficient."""

import math
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.stages.normalize import likelihood, mojibake
from taojin.stages.normalize.garbled import FILLER_LENGTHS
from taojin.stages.normalize.likelihood import PROOF, SUSPICIOUS, has_suspicious_line
from taojin.stages.normalize.markup import MARKUP_HINT
from taojin.text import blocks
from taojin.text.characters import flag_table
from taojin.text.compiled import Array, inline, kernel
from taojin.text.utf8 import buffers, decode

MOJIBAKE, MARKUP, ESCAPE, TERMINAL, COMPOSABLE = (1 << i for i in range(5))
_LEAD, _TRAIL, _ASCII_LETTER = (1 << i for i in range(5, 8))
_BACKSLASH, _SPACE = b"\\ "
_MARKUP_SIGNS, _MARKUP_STARTS, _ESCAPE_STARTS = tuple(b"<&"), tuple(b"/!#"), tuple(b"unrx")
_DOUBTFUL = tuple(b"<&\\\x1b?")


def _flags() -> Array:
    return flag_table(
        (MOJIBAKE, mojibake.TELLTALE),
        (TERMINAL, r"\x1b"),
        (COMPOSABLE, r"[\p{NFC_QC=No}\p{NFC_QC=Maybe}\P{Canonical_Combining_Class=0}]"),
        (_LEAD, mojibake.LEAD),
        (_TRAIL, mojibake.TRAIL),
        (_ASCII_LETTER, "[A-Za-z]"),
    )


@cache
def _evidence() -> Array:
    """With fillers weighted so that the shortest run of them that counts is noticed."""
    evidence = likelihood.table("evidence").copy()
    for filler, length in FILLER_LENGTHS.items():
        evidence[ord(filler)] = math.ceil(PROOF / length)
    return evidence


def find_suspects(texts: pa.Array) -> Array:
    flags = _scan(*buffers(texts), _flags(), _evidence())
    rows = np.flatnonzero(flags & MARKUP)  # many only for a <TICKER> or an R&D
    flags[rows[~pc.match_substring_regex(texts.take(rows), MARKUP_HINT).to_numpy(zero_copy_only=False)]] ^= MARKUP
    return flags


@inline
def _next_doubtful(data: Array, at: int, stop: int) -> int:
    """Skip the ASCII that starts nothing suspect."""
    size = blocks.BLOCK
    while size == blocks.BLOCK and at < stop:
        block = blocks.block_at(data, at, stop)
        doubtful = blocks.beyond_ascii(block)
        for byte in _DOUBTFUL:
            doubtful |= blocks.equal(block, byte)
        size = blocks.first(doubtful)
        at += size
    return min(at, stop)


@kernel
def _scan(data: Array, offsets: Array, table: Array, evidence: Array) -> Array:
    found = np.zeros(len(offsets) - 1, np.uint8)
    for text in range(len(found)):
        at, stop, seen, previous, previous_flags = offsets[text], offsets[text + 1], 0, 0, 0
        running = peak = 0  # the evidence of the best stretch that ends here, and of the best so far
        while at < stop:
            if previous == _SPACE and not running:
                at = _next_doubtful(data, at, stop)
                if at == stop:
                    break
            code, at = decode(data, at)
            flags = table[np.uint64(code)]
            seen |= flags
            running = max(running + evidence[np.uint64(code)], 0)
            peak = max(peak, running)
            if previous_flags & _LEAD and flags & _TRAIL:
                seen |= MOJIBAKE
            elif previous in _MARKUP_SIGNS and (flags & _ASCII_LETTER or code in _MARKUP_STARTS):
                seen |= MARKUP
            elif previous == _BACKSLASH and code in _ESCAPE_STARTS:
                seen |= ESCAPE
            previous, previous_flags = code, flags
        if peak >= PROOF or (peak >= SUSPICIOUS and has_suspicious_line(data[offsets[text] : stop], evidence)):
            seen |= MOJIBAKE
        found[text] = seen & (_LEAD - 1)
    return found
