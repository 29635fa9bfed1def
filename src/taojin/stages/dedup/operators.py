"""Make operators and signs count in code and formulas, where `x>0` is not `x<0`.

Where a text reads as code or mathematics, the operators between two tokens become part of the second one's hash.
That adds no tokens, so it can only make two texts less alike. Each place is judged by its own neighbourhood: with one
verdict for the whole text, a small edit could tip it and change hashes everywhere.
"""

import numpy as np

from taojin.text.characters import flag_table
from taojin.text.compiled import Array, inline, kernel
from taojin.text.tokens import CJK, DIGIT, LETTER, Tokens, combine
from taojin.text.utf8 import decode

REACH = 10  # this many tokens around a sure operator, such as = or <, count as technical
PLAIN, ANGLE, AMBIGUOUS, MINUS, SPACE, ALPHANUMERIC, OPENER = (1 << i for i in range(7))
_OPERATOR = PLAIN | ANGLE | AMBIGUOUS
_BLANK, _LOWER_A = b" a"
_FULL_WIDTH_OFFSET = ord("＝") - ord("=")


def operator_flags() -> Array:
    return flag_table(
        (PLAIN, r"[[\p{Sm}^]--[<>＜＞|｜~～\p{Block=Arrows}]]"),
        (ANGLE, "[<>＜＞]"),  # also quotes a name: <IBM>
        (AMBIGUOUS, r"[\-*/%&|!~－＊／\p{Block=Arrows}]"),  # also joins words and dates
        (MINUS, r"[\-－]"),
        (SPACE, r"\s"),
        (ALPHANUMERIC, r"[\p{L}\p{N}]"),
        (OPENER, r"[(\[（]"),
    )


@inline
def _is_operand(kind: int, length: int) -> bool:
    return kind == DIGIT or (kind == LETTER and length == 1)


@kernel
def _after_gaps(data: Array, start: int, tokens: Tokens, count: int, out: Array) -> int:
    """List the tokens that an operator may precede, and `count` for the text's end. Return how many.

    Most tokens follow the last at once, or are a word after one space. Written without branches, for speed.
    """
    _, kinds, lengths, ends = tokens
    at, last, found = np.uint64(start), np.uint64(len(data) - 1), np.uint64(0)
    for token in range(count):
        end, length = np.uint64(ends[token]), lengths[token]
        touches = np.int64(end - at) <= (3 if kinds[token] == CJK else length)
        first, second = data[min(at, last)], data[min(at + np.uint64(1), last)]
        spaced = (first <= _BLANK) & (np.uint8((second | 0x20) - _LOWER_A) < 26)
        out[found], at = token, end
        found += np.uint64(not (touches | spaced))
    out[found] = count
    return int(np.int64(found)) + 1


@kernel
def bind_operators(data: Array, start: int, stop: int, table: Array, tokens: Tokens, count: int, room: Array) -> None:
    """Fold the operators of technical places into `tokens.hashes`. `room` holds `2 * count + 2` hashes."""
    hashes, kinds, lengths, ends = tokens
    gaps, listed = room[: count + 1], room[count + 1 :].view(np.int64)
    gaps.fill(0)
    bound_to, technical_to = 0, -1
    for token in listed[: _after_gaps(data, start, tokens, count, listed)]:
        at = ends[token - 1] if token else start
        limit = ends[token] if token < count else stop
        seen = first = last = 0
        while at < limit:
            code, at = decode(data, at)
            flags = table[np.uint64(code)]
            if flags & ALPHANUMERIC:
                break
            if flags & _OPERATOR:
                gaps[token] = combine(gaps[token], code - _FULL_WIDTH_OFFSET if 0xFF00 < code < 0xFF5F else code)
            seen, last, first = seen | flags, flags, first or flags | OPENER << 1
        if not seen & _OPERATOR:
            continue
        left = kinds[token - 1] if token else CJK
        right = kinds[token] if token < count else CJK
        between_words, evidence = left != CJK and right != CJK, False
        if seen & PLAIN:
            evidence = left != CJK or right != CJK
        elif last & MINUS and right == DIGIT and (first & (SPACE | OPENER) or left == CJK):
            evidence = True  # a sign
        elif between_words and (first & SPACE) == (last & SPACE):
            operands = _is_operand(left, lengths[token - 1]) and _is_operand(right, lengths[token])
            # Between two numbers, a dash or a slash is more often a date or a range, unless both are one digit.
            small = left == LETTER or right == LETTER or lengths[token - 1] + lengths[token] == 2
            evidence = seen & ANGLE != 0 or (operands and small)
        if evidence and seen & (PLAIN | ANGLE):
            technical_to = token + REACH
        elif evidence and count and token > technical_to:  # a dash or a slash vouches only for itself
            hashes[token], gaps[token] = combine(hashes[token], gaps[token]), 0
        if count and token <= technical_to:
            for gap in range(max(bound_to, token - REACH), token + 1):
                if gaps[gap]:
                    bound = min(gap, count - 1)
                    hashes[bound] = combine(hashes[bound], gaps[gap])
            bound_to = token + 1
