"""Clean every text's characters and white space in one pass.

- Control and zero-width characters go, but for joiners and direction marks where a script or an emoji needs them.
- Odd spaces become plain ones, and odd line breaks become `\\n`.
- Full-width letters and digits become ASCII. Chinese punctuation stays.
- Space at the ends of lines goes. Indentation and aligned columns stay, but not a Chinese paragraph's indent.
  A text of one line has nothing to align, so there a run of spaces after Chinese becomes one.
"""

import numpy as np
import pyarrow as pa

from taojin.text import blocks
from taojin.text.characters import flag_table
from taojin.text.compiled import Array, inline, kernel, lean
from taojin.text.utf8 import buffers, decode, from_buffers

INVISIBLE, SPACE, BREAK, FULL_WIDTH, CONTEXTUAL, SHAPED, EMOJI, TAG, DIGIT, POINT, WIDE = (1 << i for i in range(11))
_NEEDS_WORK = INVISIBLE | SPACE | BREAK | FULL_WIDTH | POINT
_BLANK, _TAB, _RETURN, _NEWLINE = b" \t\r\n"
_JOINER, _IDEOGRAPHIC_SPACE = ord("\N{ZERO WIDTH JOINER}"), ord("\N{IDEOGRAPHIC SPACE}")
_SIMPLE_SCRIPTS = r"\p{Latin}\p{Greek}\p{Cyrillic}\p{Han}\p{Kana}\p{Hira}\p{Hangul}\p{Common}\p{Inherited}"
_FULL_WIDTH_OFFSET = ord("Ａ") - ord("A")


def _flags() -> Array:
    return flag_table(
        (INVISIBLE, r"[[\p{Cc}\p{Cf}\p{Noncharacter_Code_Point}]--[\s\p{Prepended_Concatenation_Mark}]]"),
        (SPACE, r"[\t\p{Zs}]"),
        (BREAK, r"[\n\r\v\f\x85\u2028\u2029]"),
        (FULL_WIDTH, "[０-９Ａ-Ｚａ-ｚ]"),
        (CONTEXTUAL, r"[\u200b\u180e\p{Join_Control}\p{Bidi_Control}]"),
        (SHAPED, rf"[[\p{{L}}\p{{M}}]--[{_SIMPLE_SCRIPTS}]]|[\u0640\u064b-\u065f]"),
        (EMOJI, r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\ufe0f\U000e0020-\U000e007e]"),
        (TAG, r"[\U000e0020-\U000e007f]"),  # they spell the flags of England, Scotland and Wales
        (WIDE, r"[\p{Han}\u3001-\u303f，：；！？（）]"),
        (DIGIT, "[0-9０-９]"),
        (POINT, "\N{FULLWIDTH FULL STOP}"),
    )


def clean_characters(texts: pa.Array, max_blank_lines: int | None) -> pa.Array:
    max_breaks = np.iinfo(np.int64).max if max_blank_lines is None else max_blank_lines + 1
    return from_buffers(*_clean_all(*buffers(texts), _flags(), max_breaks))


@kernel
def _clean_all(data: Array, offsets: Array, table: Array, max_breaks: int) -> tuple[Array, Array]:
    out, bounds = np.empty(offsets[-1] - offsets[0], np.uint8), np.zeros(len(offsets), np.int64)
    for text in range(len(offsets) - 1):
        room = out[bounds[text] :]
        size = _clean(data[offsets[text] : offsets[text + 1]], table, max_breaks, room)
        bounds[text + 1] = bounds[text] + _drop_lone_indent(room[:size])
    return out[: bounds[-1]], bounds


@inline
def _is_needed(code: int, flags: int, before: int, after: int) -> bool:
    """Whether an invisible character does a job between characters with the flags `before` and `after`."""
    if flags & TAG:
        return before & EMOJI != 0
    if code == _JOINER and before & after & EMOJI:
        return True
    return flags & CONTEXTUAL != 0 and (before | after) & SHAPED != 0


@lean
def _clean(data: Array, table: Array, max_breaks: int, out: Array) -> int:
    """Write the cleaned text, which is never longer, to `out`, and return its size."""
    at = size = before = breaks = 0
    line_start = visible_end = 0  # in `out`; white space after `visible_end` stays only if something follows it
    odd_gap, one_line = False, _is_one_line(data)
    while at < len(data):
        start = at
        code, at = decode(data, at)
        flags = table[np.uint64(code)]
        if flags & _NEEDS_WORK:
            if flags & BREAK:
                if visible_end and breaks < max_breaks and not (code == _RETURN and _next(data, at) == _NEWLINE):
                    out[visible_end + breaks] = _NEWLINE
                    breaks += 1
                size = line_start = visible_end + breaks
                before, odd_gap = 0, False
                continue
            if flags & SPACE:
                if code == _IDEOGRAPHIC_SPACE and size == line_start:
                    continue
                odd_gap |= code != _TAB and (code != _BLANK or (one_line and before & WIDE != 0))
                if odd_gap and visible_end > line_start:  # inside a line, a gap with an odd space becomes one space
                    size = visible_end
                out[size] = _TAB if code == _TAB and not odd_gap else _BLANK
                size, before = size + 1, 0
                continue
            after = table[np.uint64(_next(data, at))]
            if flags & INVISIBLE and not _is_needed(code, flags, before, after):
                continue
            if flags & FULL_WIDTH or (flags & POINT and before & after & DIGIT):
                out[size] = code - _FULL_WIDTH_OFFSET
                size, start = size + 1, at
        elif code < 0x80:
            at = _plain_end(data, at)
            flags = table[data[at - 1]]
        for i in range(start, at):
            out[np.uint64(size)] = data[np.uint64(i)]
            size += 1
        visible_end, before, breaks, odd_gap = size, flags, 0, False
    return visible_end


@inline
def _plain_end(data: Array, at: int) -> int:
    """Where the printable ASCII from `at` on ends, less any spaces at its end. It is copied as it stands."""
    while True:
        block = blocks.block_at(data, at, len(data))
        size = blocks.first(~blocks.between(block, _BLANK, ord("~")))
        visible = blocks.past_last(~blocks.equal(block, _BLANK) & blocks.before(size))
        at += visible
        if size < blocks.BLOCK or not visible:
            return at


@inline
def _is_one_line(data: Array) -> bool:
    breaks = 0
    for i in range(len(data)):
        breaks += (data[i] == _NEWLINE) | (data[i] == _RETURN)
    return breaks == 0


@inline
def _next(data: Array, at: int) -> int:
    return decode(data, at)[0] if at < len(data) else 0


@lean
def _drop_lone_indent(text: Array) -> int:
    """Remove space before the first line, unless the next is indented too, as in a piece of code. Return the size."""
    indent = 0
    while indent < len(text) and text[indent] in (_BLANK, _TAB):
        indent += 1
    if not indent:
        return len(text)
    for at in range(indent, len(text) - 1):
        if text[at] == _NEWLINE and text[at + 1] != _NEWLINE:
            if text[at + 1] in (_BLANK, _TAB):
                return len(text)
            break
    for at in range(len(text) - indent):
        text[at] = text[at + indent]
    return len(text) - indent
