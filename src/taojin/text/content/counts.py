"""Count what tells content types apart, in the opening lines of each text."""

import numpy as np

from taojin.text import blocks
from taojin.text.compiled import Array, inline, lean
from taojin.text.content.characters import (
    CJK,
    CLASSICAL,
    CLOSER,
    COLON,
    DIGIT,
    GARBAGE,
    LETTER,
    MODERN,
    PAUSE,
    SPACE,
    STOP,
)  # fmt: skip
from taojin.text.content.source import COMMENT, FENCE, STATEMENT, role_of_line
from taojin.text.tokens import combine
from taojin.text.utf8 import decode

NAMES = (
    "chars", "cjk", "letters", "digits", "garbage", "modern", "classical", "stops", "clauses", "metrical_clauses",
    "lines", "short_lines", "ended_lines", "paused_lines", "modern_lines", "capital_lines",
    "statements", "code_chars", "comment_chars", "fences", "backticks", "dollars", "backslashes",
    "turns", "speakers", "speaker_changes", "turn_chars",
)  # fmt: skip
(
    CHARS, CJK_CHARS, LETTERS, DIGITS, GARBAGE_CHARS, MODERN_CHARS, CLASSICAL_CHARS, STOPS, CLAUSES, METRICAL_CLAUSES,
    LINES, SHORT_LINES, ENDED_LINES, PAUSED_LINES, MODERN_LINES, CAPITAL_LINES,
    STATEMENTS, CODE_CHARS, COMMENT_CHARS, FENCES, BACKTICKS, DOLLARS, BACKSLASHES,
    TURNS, SPEAKERS, SPEAKER_CHANGES, TURN_CHARS,
) = range(len(NAMES))  # fmt: skip

READ_BYTES = 600  # of one line
READ_CHARS = 1500  # of one text, not counting comments
_SHORT_LINE = 60  # columns, of which a CJK character takes three here: 20 of them make a long line of verse
_LONGEST_NAME = 24  # in the same measure


def count_features(data: Array, offsets: Array, table: Array, keywords: Array) -> Array:
    """A row of `NAMES` for each text."""
    counts = np.zeros((len(offsets) - 1, len(NAMES)), np.int64)
    _count_texts(data, offsets, table, keywords, counts)
    return counts


@lean
def _count_texts(data: Array, offsets: Array, table: Array, keywords: Array, counts: Array) -> None:
    for text in range(len(counts)):
        row, at, stop = counts[text], offsets[text], offsets[text + 1]
        _count_marks(data, at, stop, row)
        speakers, last_speaker, in_string, in_comment, after_header = 0, 0, False, False, False
        while at < stop and row[CHARS] - row[COMMENT_CHARS] < READ_CHARS:
            start, end = at, blocks.find(data, at, stop, ord("\n"))
            at, margin = end + 1, start
            while start < end and data[start] <= ord(" "):
                start += 1
            while start < end and data[end - 1] <= ord(" "):
                end -= 1
            size, speaker = _count_line(data, start, min(end, start + READ_BYTES), table, row)
            if not size:
                continue
            role = role_of_line(data, start, end, table, keywords)
            toggles = _triple_quotes(data, start, min(end, start + READ_BYTES))
            indented = start - margin > 1 or data[margin] == ord("\t")
            in_comment |= role == COMMENT and data[start] == ord("/") and data[start + 1] == ord("*")
            if in_string or in_comment or toggles or role == COMMENT:
                row[COMMENT_CHARS] += size
            elif role == STATEMENT or (indented and row[STATEMENTS] and data[end - 1] < 0x80):
                row[STATEMENTS] += role == STATEMENT
                row[CODE_CHARS] += size
            else:
                row[FENCES] += role == FENCE
            in_string ^= toggles % 2 == 1
            in_comment = in_comment and not _closes_comment(data, start, end)
            row[TURN_CHARS] += size if speaker or after_header else 0
            after_header = speaker != 0 and size <= 2 * _LONGEST_NAME and not after_header
            if speaker:
                row[TURNS] += 1
                row[SPEAKERS] += speakers & speaker == 0
                row[SPEAKER_CHANGES] += speaker != last_speaker
                speakers, last_speaker = speakers | speaker, speaker


@inline
def _count_marks(data: Array, start: int, stop: int, row: Array) -> None:
    """Count the marks of Markdown and LaTeX in a whole text."""
    for at in range(start, stop, blocks.BLOCK):
        block = blocks.block_at(data, at, stop)
        row[BACKTICKS] += blocks.count(blocks.equal(block, ord("`")))
        row[DOLLARS] += blocks.count(blocks.equal(block, ord("$")))
        row[BACKSLASHES] += blocks.count(blocks.equal(block, ord("\\")))


@inline
def _triple_quotes(data: Array, start: int, stop: int) -> int:
    found = 0
    for at in range(start, stop, blocks.BLOCK - 2):  # blocks overlap, so that none is cut in two
        block = blocks.block_at(data, at, stop)
        double, single = blocks.equal(block, ord('"')), blocks.equal(block, ord("'"))
        found += blocks.count(double & double << 1 & double << 2 | single & single << 1 & single << 2)
    return found


@inline
def _closes_comment(data: Array, start: int, stop: int) -> bool:
    found = False
    for at in range(start + 1, stop):
        found |= data[at - 1] == ord("*") and data[at] == ord("/")
    return found


@inline
def _count_ascii(data: Array, at: int, stop: int, table: Array, row: Array) -> tuple[int, int, int, int, int]:
    """A block at a time, count a line's opening ASCII unless it may name a speaker.

    Returns where that ends, its size, letters and digits, and the flags of its last character.
    """
    size = letters = digits = ending = 0
    while at < stop:
        block = blocks.block_at(data, at, stop)
        length = blocks.first(~blocks.between(block, ord(" "), ord("~")) | blocks.equal(block, ord(":")))
        visible = blocks.before(length) & ~blocks.equal(block, ord(" "))
        more = blocks.count(blocks.letters(block) & visible)
        if not visible or (letters + more <= _LONGEST_NAME and at + length < stop):
            break
        stops = (
            blocks.equal(block, ord(".")) | blocks.equal(block, ord("!")) | blocks.equal(block, ord("?"))
        ) & visible
        after_stop = blocks.next_after(stops, ~visible) | (1 << blocks.first(visible) if ending & STOP else 0)
        row[STOPS] += blocks.count(stops & ~after_stop)
        size, letters = size + blocks.count(visible), letters + more
        digits += blocks.count(blocks.digits(block) & visible)
        ending, at = table[data[at + blocks.past_last(visible) - 1]], at + length
    return at, size, letters, digits, ending


@lean
def _count_line(data: Array, start: int, stop: int, table: Array, row: Array) -> tuple[int, int]:
    """Add a line to `row`. Returns its size, and a bit that stands for its speaker, or 0 if it opens no turn."""
    at, size, letters, digits, ending = _count_ascii(data, start, stop, table, row)
    cjk = modern = classical = clause = clauses = metrical = 0
    name, named, has_time = np.uint64(0), False, False
    while at < stop:
        code, at = decode(data, at)
        flags = table[np.uint64(code)]
        if flags & LETTER:
            size, letters, clause, ending = size + 1, letters + 1, clause + (flags & CJK != 0), flags
            cjk, modern, classical = (
                cjk + (flags & CJK != 0), modern + (flags & MODERN != 0), classical + (flags & CLASSICAL != 0),
            )  # fmt: skip
            if letters <= _LONGEST_NAME and not named:
                name = combine(name, code)
        elif not flags & SPACE:
            if flags & COLON and ending & DIGIT and at < stop and table[data[at]] & DIGIT:
                has_time = True
            elif flags & COLON and not clauses and 0 < letters + 2 * cjk <= _LONGEST_NAME:
                named = True
            if flags & PAUSE and clause:
                clauses, metrical, clause = clauses + 1, metrical + (clause == 5 or clause == 7), 0
            size, digits = size + 1, digits + (flags & DIGIT != 0)
            row[STOPS] += flags & STOP != 0 and ending & STOP == 0
            row[GARBAGE_CHARS] += flags & GARBAGE != 0
            ending = ending if flags & CLOSER else flags
    if not size:
        return 0, 0
    row[CHARS] += size
    row[CJK_CHARS] += cjk
    row[LETTERS] += letters
    row[DIGITS] += digits
    row[MODERN_CHARS] += modern
    row[CLASSICAL_CHARS] += classical
    row[CLAUSES] += clauses + (clause > 0)
    row[METRICAL_CLAUSES] += metrical + (clause == 5 or clause == 7)
    row[LINES] += 1
    row[SHORT_LINES] += size + 2 * cjk <= _SHORT_LINE
    row[ENDED_LINES] += ending & STOP != 0
    row[PAUSED_LINES] += ending & (PAUSE | STOP) == PAUSE
    row[MODERN_LINES] += modern > 0
    row[CAPITAL_LINES] += (
        size > 1 and ord("A") <= data[start] <= ord("Z") and not ord("A") <= data[stop - 2] <= ord("Z")
    )
    is_header = has_time and 0 < letters + 2 * cjk <= _LONGEST_NAME  # a name and a time, above what was said
    return size, 1 << int(np.int64(name >> np.uint64(40))) % 61 if named or is_header else 0
