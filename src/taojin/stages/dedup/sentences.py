"""Every shortest run of whole sentences that is long enough to count as a passage, as a hash of its tokens."""

from typing import Any

import numpy as np

from taojin.text.characters import flag_table
from taojin.text.compiled import Array, kernel
from taojin.text.tokens import CJK, longest, mix, room_for, tokenize
from taojin.text.utf8 import decode

STOP, DOT, CLOSER, SPACE, LOWER, ALPHANUMERIC, OPENS, SHUTS = (1 << i for i in range(8))
_LONGEST_ABBREVIATION = 3  # Mr., Inc., U.S.; a missed end only makes a sentence longer
_LONGEST_QUOTATION = 400  # tokens; a mark that is still open by then has no partner
_BASE = np.uint64(0xD6E8FEB86659FD93)

WINDOW = np.dtype([("hash", "u8"), ("start", "i4"), ("stop", "i4"), ("first_token", "i4"), ("last_token", "i4")])
"""Bytes and tokens are counted from the start of the text, and both ranges exclude their end."""


def sentence_flags() -> Array:
    return flag_table(
        (STOP, "[。！？｡!?।؟]"),
        (DOT, "[.．]"),
        (CLOSER, r"""[\p{Pe}\p{Pf}…]"""),
        (SPACE, r"\s"),
        (LOWER, r"\p{Ll}"),
        (ALPHANUMERIC, r"[\p{L}\p{N}]"),
        (OPENS, "[“「『《（(【]"),
        (SHUTS, "[”」』》）)】]"),
    )


@kernel
def _sentence_end(data: Array, at: int, stop: int, flags: Array, dot_ends: bool) -> int:
    """The byte after the closing marks, if a sentence ends between the token that ends at `at` and the next, or -1."""
    end, marks, spaced = -1, 0, False
    while at < stop:
        code, after = decode(data, at)
        flag = flags[code]
        if flag & ALPHANUMERIC:
            return end if marks & STOP or (dot_ends and spaced and not flag & LOWER) else -1
        if flag & (STOP | DOT) or (at == end and (flag & CLOSER or code == ord('"'))):
            end, marks = after, marks | flag
        spaced, at = spaced or (end >= 0 and flag & SPACE != 0), after
    return end


@kernel
def _nesting(data: Array, at: int, until: int, flags: Array, depth: int, quoted: bool) -> tuple[int, bool]:
    """How many paired marks are open after `data[at:until]`, and whether a straight quotation mark is."""
    while at < until:
        code, after = decode(data, at)
        if code == ord('"'):
            spaced_before = at == 0 or data[at - 1] <= ord(" ")
            spaced_after = after == len(data) or data[after] <= ord(" ")
            quoted = not quoted if spaced_before == spaced_after else spaced_before
        elif flags[code] & OPENS:
            # In a speech of several paragraphs, each opens with a mark and only the last closes.
            depth = 1 if at > 0 and data[at - 1] == ord("\n") else depth + 1
        elif flags[code] & SHUTS:
            depth = max(depth - 1, 0)
        at = after
    return depth, quoted


@kernel
def windows(data: Array, offsets: Array, size: int, folding: Array, flags: Array, out: Any) -> Array:
    """Fill `out` with the runs of `size` tokens or more that start at each sentence. Return each text's offsets."""
    tokens = room_for(longest(offsets))
    # Where each sentence starts, in bytes and in tokens, and the hash and the base's power up to there.
    bytes_at, tokens_at = np.empty(len(tokens.ends) + 1, np.int64), np.empty(len(tokens.ends) + 1, np.int64)
    hashes = np.empty(len(tokens.ends) + 1, np.uint64)
    bounds, written = np.zeros(len(offsets), np.int64), 0
    for text in range(len(offsets) - 1):
        start, stop = offsets[text], offsets[text + 1]
        count, sentences, running = tokenize(data, start, stop, folding, tokens), 0, np.uint64(0)
        bytes_at[0], tokens_at[0], hashes[0] = 0, 0, 0
        own, read, depth, quoted = data[start:stop], 0, 0, False
        for token in range(count):
            running = running * _BASE + tokens.hashes[token]
            dot_ends = tokens.kinds[token] == CJK or tokens.lengths[token] > _LONGEST_ABBREVIATION
            end = _sentence_end(data, tokens.ends[token], stop, flags, dot_ends) if token < count - 1 else stop
            if end - start <= read:
                continue
            depth, quoted = _nesting(own, read, end - start, flags, depth, quoted)
            read = end - start
            # A cut inside a quotation or a bracket would leave one mark without the other.
            if not (depth or quoted) or end == stop or token - tokens_at[sentences] > _LONGEST_QUOTATION:
                depth, quoted = 0, False
                sentences += 1
                bytes_at[sentences], tokens_at[sentences], hashes[sentences] = end - start, token + 1, running
        last = 0
        for first in range(sentences):
            while last <= sentences and tokens_at[last] - tokens_at[first] < size:
                last += 1
            if last <= sentences:
                window = out[written]
                window["hash"] = mix(hashes[last] - hashes[first] * _power(tokens_at[last] - tokens_at[first]))
                window["start"], window["stop"] = bytes_at[first], bytes_at[last]
                window["first_token"], window["last_token"] = tokens_at[first], tokens_at[last]
                written += 1
        bounds[text + 1] = written
    return bounds


@kernel
def _power(exponent: int) -> Any:
    result, square = np.uint64(1), _BASE
    while exponent:
        if exponent & 1:
            result *= square
        square, exponent = square * square, exponent >> 1
    return result
