"""One pass over a text's characters: what they are, and how they fall into lines and paragraphs."""

from typing import Any, NamedTuple

import numpy as np

from taojin.text import blocks
from taojin.text.characters import flag_table
from taojin.text.compiled import Array, inline, lean
from taojin.text.tokens import combine
from taojin.text.utf8 import decode

SPACE, GARBAGE, BULLET, STOP, CLOSER, PAUSE, DOT, ELLIPSIS, HASH, ALPHANUMERIC, UNSPACED = (1 << i for i in range(11))
DIGIT, SYMBOL, EXCLAMATION, LETTER = (1 << i for i in range(11, 15))
SHORT_RUN = 3  # 哈哈哈, www and ... are ordinary
SHORT_LINE_CHARS = 30  # FineWeb's
_NEWLINE, _BLANK = b"\n "


def character_flags() -> Array:
    return flag_table(
        (SPACE, r"\s"),
        (GARBAGE, r"[\ufffd\p{Co}\p{Cc}]"),
        (DIGIT, r"\d"),
        (SYMBOL, r"[\p{S}#*@_\\]"),
        (EXCLAMATION, "[!！]"),
        (LETTER, r"[\p{L}--\p{Line_Break=Complex_Context}]"),
        (BULLET, r"[\-*•‣◦▪▫■□●○◆◇★☆►▶➤·※]"),
        (STOP, r"[\p{Sentence_Terminal}…]"),
        (CLOSER, r"""[\p{Pe}\p{Pf}"']"""),
        (PAUSE, r"[\p{Terminal_Punctuation}…=(){}]"),
        (DOT, r"\."),
        (ELLIPSIS, r"[…⋯]"),
        (HASH, "#"),
        (ALPHANUMERIC, r"[\p{L}\p{N}]"),
        (UNSPACED, r"[\p{Line_Break=Complex_Context}]"),  # Thai and others that put no space between words
    )


class Layout(NamedTuple):
    """Counts. `chars` leave out white space, and `lines` leave out blank ones."""

    chars: int
    garbage: int
    unspaced: int
    hashtags: int
    ellipses: int
    lines: int
    paragraphs: int
    bullet_lines: int
    ellipsis_lines: int
    punctuated_lines: int
    short_lines: int
    fragment_chars: int
    longest_line: int
    distinct_chars: int
    digits: int
    symbols: int
    exclamations: int
    run_chars: int
    longest_run: int


@inline
def _extend(line: Any, code: int) -> Any:
    return line * np.uint64(0x100000001B3) + np.uint64(code)


@inline
def _plain_words(data: Array, at: int, stop: int) -> tuple[int, int, int, bool]:
    """Up to a block of ASCII letters, digits and spaces, in which no character comes three times, nor twice at the end.

    Returns where it ends, its characters and digits, and whether one comes twice in a row.
    """
    block = blocks.block_at(data, at, stop)
    digits = blocks.digits(block)
    visible = blocks.letters(block) | digits
    again = blocks.same(block, blocks.block_at(data, at - 1, stop)) & visible
    plain = blocks.before(blocks.first(~(visible | blocks.equal(block, _BLANK)) | again & (again << 1 | 1)))
    size = blocks.past_last(visible & plain & ~again)
    taken = blocks.before(size)
    return at + size, blocks.count(visible & taken), blocks.count(digits & taken), again & taken != 0


@lean
def scan(
    data: Array, start: int, stop: int, table: Array, hashes: Array, sizes: Array, met_in: Array, stamp: int
) -> Layout:
    """Count, and note each line's hash and size in row 0 of `hashes` and `sizes`, and each paragraph's in row 1.

    `met_in` holds, for each code point, the stamp of the last text that had it.
    """
    chars = garbage = unspaced = hashtags = ellipses = 0
    lines = paragraphs = bullets = ellipsis_lines = punctuated = short = fragment_chars = 0
    longest_line = distinct = digits = symbols = exclamations = run_chars = longest_run = run = last = 0
    at, after_blank = start, True
    met_in[_BLANK] = stamp  # so that a space among plain words is never new
    while at < stop:
        line, size, opening, ending, previous, dots, seen = np.uint64(1), 0, 0, 0, 0, 0, 0
        while at < stop:
            code, at = decode(data, at)
            flags = table[np.uint64(code)]
            if flags & SPACE:
                previous = last = 0
                if code == _NEWLINE:
                    break
                continue
            line, size, seen = _extend(line, code), size + 1, seen | flags
            if size == 1:
                opening = flags
            distinct += met_in[np.uint64(code)] != stamp
            met_in[np.uint64(code)] = stamp
            if code == last:
                run += 1
                run_chars, longest_run = run_chars + (run > SHORT_RUN), max(longest_run, run)
            else:
                run, last = 1, code
            if flags & LETTER and not previous & HASH:
                dots, ending = 0, flags
                if code < 0x80:  # words and spaces come in an order that cannot be predicted
                    end, more, new_digits, has_pair = _plain_words(data, at, stop)
                    for place in range(np.uint64(at), np.uint64(end)):
                        byte = data[place]
                        line = blocks.choose(byte != _BLANK, _extend(line, byte), line)
                        distinct += met_in[byte] != stamp
                        met_in[byte] = stamp
                    if more:
                        at, size, digits = end, size + more, digits + new_digits
                        run, last, longest_run = 1, data[end - 1], max(longest_run, 1 + has_pair)
                        ending = flags = table[last]
            elif flags & ALPHANUMERIC:
                digits += flags & DIGIT != 0
                hashtags += previous & HASH != 0
                unspaced += flags & UNSPACED != 0
                dots, ending = 0, flags
            else:
                garbage += flags & GARBAGE != 0
                symbols += flags & SYMBOL != 0 and run == 1
                exclamations += flags & EXCLAMATION != 0 and run == 1
                dots = dots + 1 if flags & DOT else 0
                ellipses += dots == 3 or (flags & ELLIPSIS != 0 and previous & ELLIPSIS == 0)
                if not flags & CLOSER:
                    ending = flags | (ELLIPSIS if dots >= 3 else 0)
            previous = flags
        if not size:
            after_blank = True
            continue
        if after_blank:
            hashes[1, paragraphs], sizes[1, paragraphs] = 1, 0
            paragraphs, after_blank = paragraphs + 1, False
        hashes[0, lines], sizes[0, lines] = combine(line, size), size
        hashes[1, paragraphs - 1] = combine(hashes[1, paragraphs - 1], line)
        sizes[1, paragraphs - 1] += size
        lines, chars, longest_line = lines + 1, chars + size, max(longest_line, size)
        bullets += opening & BULLET != 0
        ellipsis_lines += ending & ELLIPSIS != 0
        punctuated += ending & STOP != 0
        short += size <= SHORT_LINE_CHARS
        fragment_chars += size if size <= SHORT_LINE_CHARS and not seen & PAUSE else 0
    return Layout(
        chars, garbage, unspaced, hashtags, ellipses,
        lines, paragraphs, bullets, ellipsis_lines, punctuated, short, fragment_chars, longest_line,
        distinct, digits, symbols, exclamations, run_chars, max(longest_run, min(chars, 1)),
    )  # fmt: skip
