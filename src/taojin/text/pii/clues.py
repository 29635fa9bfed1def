"""What the characters around a digit, colon or at sign suggest. Each reader returns flags that select kinds."""

import functools

import numpy as np

from taojin.text.compiled import Array, inline, lean
from taojin.text.pii.folding import DROPPED, fold_table, skip_back
from taojin.text.utf8 import decode, previous_character

NUMBER, AT_SIGN, DOTTED, PLATE, HANDLE, LONG_WORD, HOUSE = (1 << bit for bit in range(7))

PROVINCES = "京津沪渝冀豫云辽黑湘皖鲁新苏浙赣鄂桂甘晋蒙陕吉闽贵粤青藏川宁琼滬雲遼魯蘇贛晉陝閩貴粵寧瓊"
NUMERALS = "一二三四五六七八九十百零〇"
HOUSE_WORDS = "号號弄栋棟幢座室"

# The classes of a character, as it is folded.
_DIGIT, _LETTER, _CAPITAL, _JOINER, _GAP, _INVISIBLE, _PROVINCE, _NUMERAL, _HOUSE_WORD, _CUE = (
    1 << n for n in range(10)
)
_WORD = _DIGIT | _LETTER | _JOINER | _INVISIBLE
_SPACE, _DOT, _COLON, _AT, _ONE, _TWO = b" .:@12"
_BRACKETS, _ESCAPE_SIGNS, _ESCAPE_DIGITS, _BOX_ENDS = map(tuple, (b"[(", b"#%xu", b"046", b"xX"))
_STREET_STARTS = tuple(int.from_bytes(start) for start in (b"stre", b"aven", b"boul", b"road", b"lane"))
_CUE_PAIRS, _CUE_TRIPLES = tuple(map(int.from_bytes, (b"vx", b"wx"))), tuple(map(int.from_bytes, (b"wec", b"ixi")))
_Q, _U = b"qu"
_LONGEST_GAP, _LONGEST_STREET_NAME = 8, 32
_LOCAL_DIGITS, _SHORT_DIGITS, _MOBILE_DIGITS = 7, 8, 11
_SHORTEST_HANDLE, _SHORTEST_KEY = 5, 15
_CUE_DISTANCE, _PLATE_DISTANCE = 26, 3


@functools.cache
def class_table() -> Array:
    table = np.zeros(len(fold_table()), np.uint16)
    members = {
        _DIGIT: "0123456789",
        _LETTER: "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
        _CAPITAL: "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
        _JOINER: "_-+/=.:",
        _GAP: " -.()一",  # scans have 一 for a dash
        _PROVINCE: PROVINCES,
        _NUMERAL: NUMERALS,
        _HOUSE_WORD: HOUSE_WORDS,
        _CUE: "信扣鹅",
    }
    for flag, characters in members.items():
        table[[ord(char) for char in characters]] |= flag
    folded = np.flatnonzero(fold_table())
    table[folded] = np.where(fold_table()[folded] == DROPPED, _INVISIBLE, table[fold_table()[folded]])
    return table


@inline
def _point_before(data: Array, at: int) -> int:
    return decode(data, previous_character(data, at))[0]


@lean
def _follows_province(data: Array, at: int, floor: int, table: Array, classes: Array) -> bool:
    place = skip_back(data, at, floor, _PLATE_DISTANCE, table)
    while place < at:
        point, place = decode(data, place)
        if classes[point] & _PROVINCE:
            return True
    return False


@lean
def _has_handle_cue(data: Array, at: int, stop: int, table: Array, classes: Array) -> bool:
    """Whether a piece is here that every cue of a WeChat or QQ id has, and that ordinary words lack."""
    last, found = 0, False
    while at < stop:
        point, at = decode(data, at)
        if table[point] != DROPPED:
            last = (last << 8 | table[point] | 0x20) & 0xFFFFFF
            found |= classes[point] & _CUE != 0 or last & 0xFFFF in _CUE_PAIRS or last in _CUE_TRIPLES
            found |= (last >> 8 & 0xFF == _Q) & (last & 0xFF != _U)
    return found


@lean
def _street_follows(data: Array, at: int, end: int) -> bool:
    """Whether one of the next words starts as street or road does, in small letters."""
    last, spaces = 0, 0
    for place in range(at, min(at + _LONGEST_STREET_NAME + 4, end)):
        last = (last << 8 | np.int64(data[place])) & 0xFFFFFFFFFF  # type: ignore[assignment]
        spaces += data[place] == _SPACE
        if spaces > 3 or data[place] >= 0x80:
            break
        if last >> 32 == _SPACE and last & 0xFFFFFFFF in _STREET_STARTS:
            return True
    return False


@lean
def read_sign(data: Array, at: int, floor: int, table: Array, classes: Array) -> int:
    """The flags of an at sign, of `at]` or `at)`, or of 号 after a number in Han characters."""
    point = decode(data, at)[0]
    if classes[point] & _HOUSE_WORD:
        return HOUSE if at > floor and classes[_point_before(data, at)] & _NUMERAL else 0
    is_spelled = classes[point] & _LETTER and at > floor and data[at - 1] in _BRACKETS
    return AT_SIGN if table[point] == _AT or is_spelled else 0


@lean
def read_number(data: Array, at: int, floor: int, end: int, table: Array, classes: Array) -> tuple[int, int]:
    """The flags and the end of a run of digit groups. One that starts with a year needs more digits."""
    start, last, lead = at, at, table[decode(data, at)[0]]
    total = group = previous_group = gap = dots = flags = 0
    enough = _SHORT_DIGITS
    while at < end and gap <= _LONGEST_GAP:
        point, at = decode(data, at)
        if classes[point] & _DIGIT:
            if gap:
                if total == 4 and group == 4 and _ONE <= lead <= _TWO:
                    enough = _MOBILE_DIGITS
                previous_group, group, gap = group, 0, 0
            total, group, last = total + 1, group + 1, at
            flags |= NUMBER * (total >= enough or previous_group + group >= _LOCAL_DIGITS) | DOTTED * (dots >= 3)
        elif classes[point] & _GAP:
            gap, dots = gap + 1, dots + (table[point] == _DOT)
        elif classes[point] != _INVISIBLE:
            is_street = gap == 1 and classes[point] & _CAPITAL and data[at - 2] == _SPACE
            has_letter = gap == 0 and classes[point] & _LETTER and at + 1 < end and data[at] == _SPACE
            is_ordinal = gap == 0 and classes[point] & _LETTER and total > group  # 12 5th Avenue
            if (
                classes[point] & _HOUSE_WORD
                or is_street
                or is_ordinal
                or (has_letter and classes[data[at + 1]] & _CAPITAL)
                or (classes[point] & _LETTER and (gap > 0 or has_letter) and _street_follows(data, at, end))
            ):
                flags |= HOUSE
            break
    if start > floor:
        before = data[start - 1]
        if before in _ESCAPE_SIGNS and data[start] in _ESCAPE_DIGITS:  # an escaped at sign
            flags |= AT_SIGN
        elif before == _SPACE and start > floor + 1 and data[start - 2] in _BOX_ENDS:  # PO Box 12
            flags |= HOUSE
    return flags, last


@lean
def read_word(data: Array, at: int, floor: int, end: int, table: Array, classes: Array) -> tuple[int, int, int]:
    """The flags, start and end of the run of letters, digits and joining signs around a digit or colon."""
    while at > floor and classes[_point_before(data, at)] & _WORD:
        at = previous_character(data, at)
    start, size, colons, seen = at, 0, 0, 0
    while at < end:
        point, after = decode(data, at)
        is_spaced_value = table[point] == _SPACE and at > start and table[_point_before(data, at)] == _COLON
        if not (classes[point] & _WORD or is_spaced_value):
            break
        at, size, colons, seen = after, size + 1, colons + (table[point] == _COLON), seen | classes[point]
    flags = DOTTED * (colons >= 3)
    if size >= _SHORTEST_KEY and seen & _DIGIT and seen & _LETTER:
        flags |= LONG_WORD
    if size >= _SHORTEST_HANDLE:
        if seen & _DIGIT and _follows_province(data, start, floor, table, classes):
            flags |= PLATE
        if _has_handle_cue(data, skip_back(data, start, floor, _CUE_DISTANCE, table), at, table, classes):
            flags |= HANDLE
    return flags, start, at
