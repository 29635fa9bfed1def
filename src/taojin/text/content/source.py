"""What a line would be in a source file."""

import numpy as np

from taojin.text import blocks
from taojin.text.compiled import Array, inline, lean
from taojin.text.content.characters import CJK, DIGIT, LETTER, QUOTE, SPACE
from taojin.text.utf8 import decode

TEXT, STATEMENT, COMMENT, FENCE = range(4)
_SIGNS = tuple(b"=(_:")
_LONGEST_STATEMENT = 400  # bytes
_MOST_BARE_WORDS = 5  # in a row, outside strings and comments


@lean
def role_of_line(data: Array, start: int, stop: int, table: Array, keywords: Array) -> int:
    """The role of `data[start:stop]`, a line with no white space at either end."""
    first, last = data[start], data[stop - 1]
    second = data[start + 1] if stop - start > 1 else 0
    if stop - start > 2 and first == second == data[start + 2] and (first == ord("`") or first == ord("~")):
        return FENCE
    if first == ord("#"):
        return STATEMENT if second == ord("!") or _opens_with(data, start, stop, keywords) else COMMENT
    if first == ord("/") and (second == ord("/") or second == ord("*")):
        return COMMENT
    if first == second == ord("-") or (first == ord("*") and second == ord("/")):
        return COMMENT
    if stop - start > _LONGEST_STATEMENT:
        return TEXT
    has_braces, has_keyword = (
        last == ord("{") or first == ord("}"),
        last != ord(".") and _opens_with(data, start, stop, keywords),
    )
    if not (has_braces or has_keyword or _may_have_syntax(data, start, stop)):
        return TEXT
    at, previous, bare_words, has_syntax, has_letter, quoted = start, 0, 0, False, False, False
    while at < stop:
        code, at = decode(data, at)
        flags = table[np.uint64(code)]
        after_name = table[np.uint64(previous)] & LETTER != 0 or previous == ord("_")
        quoted |= flags & QUOTE != 0 and not after_name
        if not quoted:
            bare_words = bare_words + after_name if flags & SPACE else bare_words if flags & (LETTER | DIGIT) else 0
            if flags & CJK or bare_words > _MOST_BARE_WORDS:
                return TEXT
            has_syntax |= code == ord("=") or (code == ord("(") and after_name and not _opens_count(data, at, stop))
            has_syntax |= code == ord("_") and after_name and last == ord(";")
        has_syntax |= code == ord(":") and previous == first == ord('"')
        has_letter |= flags & LETTER != 0
        previous = code
    is_statement = has_syntax and has_letter and (last != ord(".") or quoted)
    return STATEMENT if has_braces or has_keyword or is_statement else TEXT


@inline
def _may_have_syntax(data: Array, start: int, stop: int) -> bool:
    signs = 0
    for at in range(start, stop, blocks.BLOCK):
        for sign in _SIGNS:
            signs |= blocks.equal(blocks.block_at(data, at, stop), sign)
    return signs != 0


@lean
def _opens_count(data: Array, at: int, stop: int) -> bool:
    """Whether only a number and a bracket follow, as in the menu item Sports(12)."""
    while at < stop and ord("0") <= data[at] <= ord("9"):
        at += 1
    return at == stop - 1 and data[at - 1] != ord("(")


@lean
def _opens_with(data: Array, start: int, stop: int, keywords: Array) -> bool:
    word = np.uint64(0)
    for at in range(start, min(stop, start + 9)):
        if data[at] == ord(" ") or data[at] == ord(":") or data[at] == ord(";"):
            break
        word = word << np.uint64(8) | np.uint64(data[at])
    found = False
    for i in range(len(keywords)):  # by index, which the compiler vectorises
        found |= keywords[i] == word
    return found
