"""Restore Chinese that was read in the wrong codec: UTF-8 as GBK, and GBK, Big5 or UTF-8 as Latin-1 or cp1252.

A line is turned back into its bytes and decoded strictly, so nothing is guessed. The new reading is taken only if
the line looks garbled, the reading looks like language, and no other reading comes close.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from taojin.stages.normalize.likelihood import CHANCE_BITS, code_points, count_non_ascii, is_suspicious, table
from taojin.stages.normalize.miscut import is_miscut

_MIN_FLUENCY = 4  # bits better than chance, over the line
_MIN_LEAD = 4  # bits better than the next reading as Chinese

_UTF8_AS_GBK = "utf-8 as gbk"
_LEGACY = ("gb18030", "cp950")
_RIVALS = ("euc-kr", "euc-jp", "cp932")  # their bytes are often valid GBK too; if one reads best, the line stays
_CP1252_TO_LATIN1 = {ord(char): byte for byte in range(0x80, 0xA0) for char in bytes([byte]).decode("cp1252", "ignore")}
# Windows and the editions of GB18030 disagree on these codes, and Python encodes only one reading as two bytes.
_GBK_VARIANTS = {
    ord(char): code.to_bytes(2).decode("gb18030")
    for chars, codes in (
        ("\ue76c\ue7c8\ue7c7\u1e3f", (0xA2E3, 0xA8BF, 0xA8BC, 0xA8BC)),
        (map(chr, range(0xE7E7, 0xE7F4)), range(0xA989, 0xA996)),
        ("︐︒︑︓︔︕︖︗︘︙", (*range(0xA6D9, 0xA6E0), 0xA6EC, 0xA6ED, 0xA6F3)),
    )
    for char, code in zip(chars, codes, strict=True)
}
_WIDE = re.compile("[\u2000-\U0010ffff]")


_WORD = re.compile("[A-Za-zÀ-ÖØ-öø-ÿŠšŒœŽž\N{SOFT HYPHEN}]+")
_TOO_ACCENTED = re.compile("^[^A-Za-z]*+[A-Za-z]?+[^A-Za-z]*+$|[^A-Za-z]{4}")
_SPACE_IN_CHARACTER = re.compile(rb"[\xe4-\xe9](?: [\x80-\xbf]|[\x80-\xbf] )")


class Reading(NamedTuple):
    fluency: int
    codec: str
    text: str


def recode_lines(lines: list[str]) -> list[str]:
    """
    >>> recode_lines(["浣犲ソ", "ÄãºÃ£¬ÊÀ½ç", "§A¦n¡A¥@¬É", "浣溪沙", "déjà vu"])
    ['你好', '你好，世界', '你好，世界', '浣溪沙', 'déjà vu']
    """
    readings = [_proven_reading(line) for line in lines]
    if any(readings) and (codec := _prevailing_codec(lines, readings)):
        keeps_soft_hyphens = any("\N{SOFT HYPHEN}" in line for line in lines)
        readings = [_reading_in(codec, *pair, keeps_soft_hyphens) for pair in zip(lines, readings, strict=True)]
    return [reading.text if reading else line for line, reading in zip(lines, readings, strict=True)]


def may_be_legacy(line: str) -> bool:
    """Whether GBK or Big5 explains the line better than UTF-8, though perhaps not well enough to restore it."""
    if not is_suspicious(line) or _is_western(line):
        return False
    best = max(_readings(line), default=None)
    return best is not None and best.codec in _LEGACY and best.fluency >= 0


def _proven_reading(line: str) -> Reading | None:
    if line.isascii() or not is_suspicious(line) or _is_western(line):
        return None
    readings = sorted(_readings(line), reverse=True)
    if not readings:
        return None
    best = readings[0]
    others = (other for other in readings if other.text != best.text and other.codec not in _RIVALS)
    is_close = any(best.fluency - other.fluency < _MIN_LEAD for other in others)
    if is_close or best.codec in _RIVALS:
        return None
    kinds = len(set(_WIDE.findall(best.text)))
    if best.codec == _UTF8_AS_GBK:  # sound text is seldom valid UTF-8 by chance, so less will do
        return best if kinds >= 1 and best.fluency - _fluency(line) >= 2 * _MIN_FLUENCY else None
    return best if kinds >= 2 and best.fluency >= _MIN_FLUENCY else None


def _prevailing_codec(lines: list[str], readings: list[Reading | None]) -> str | None:
    """The codec that restores most of what is not ASCII."""
    sizes: Counter[str | None] = Counter()
    for line, reading in zip(lines, readings, strict=True):
        sizes[reading.codec if reading else None] += count_non_ascii(line)
    return max(sizes, key=sizes.__getitem__, default=None)


def _reading_in(codec: str, line: str, proven: Reading | None, keeps_soft_hyphens: bool) -> Reading | None:
    """The other lines vouch for one that is too short to prove anything itself."""
    if line.isascii() or (proven and proven.codec == codec) or _is_western(line):
        return proven
    for reading in _readings(line, keeps_soft_hyphens):
        if reading.codec == codec and not (proven and proven.fluency - reading.fluency > CHANCE_BITS):
            to_beat = _fluency(line) if codec == _UTF8_AS_GBK else 0
            if _WIDE.search(reading.text) and (reading.fluency > to_beat or is_suspicious(line)):
                return reading
    return proven


def _readings(line: str, keeps_soft_hyphens: bool = False) -> Iterator[Reading]:
    for codec, data in _original_bytes(line):
        try:
            text = data.decode("utf-8" if codec == _UTF8_AS_GBK else codec)
        except UnicodeDecodeError:
            continue
        if 2 * text.count("\ufffd") > len(text):  # 锟斤拷 was lost before it was misread
            continue
        if codec not in _LEGACY or not is_miscut(data, codec, keeps_soft_hyphens):
            yield Reading(_fluency(text), codec, text)


def _original_bytes(line: str) -> Iterator[tuple[str, bytes]]:
    """The bytes that the line may have been, each with the codec that they may have been written in."""
    with suppress(UnicodeEncodeError):
        data = line.translate(_CP1252_TO_LATIN1).encode("latin-1")
        yield "utf-8", _SPACE_IN_CHARACTER.sub(_restore_a0, data)
        yield from ((codec, data) for codec in (*_LEGACY, *_RIVALS))
        return
    # Windows reads a lone byte 80 as the euro sign, which GB18030 has at A2 E3.
    parts = [part.translate(_GBK_VARIANTS).encode("gb18030") for part in line.split("€")]
    for data in {euro.join(parts) for euro in (b"\x80", b"\xa2\xe3")}:
        yield _UTF8_AS_GBK, data


def _restore_a0(character: re.Match[bytes]) -> bytes:
    """Byte A0 reads as a no-break space, which is often made a plain one. So is 85, and then the line must stay."""
    with_a0, with_85 = (character[0].replace(b" ", byte) for byte in (b"\xa0", b"\x85"))
    return with_a0 if _fluency(with_a0.decode()) > _fluency(with_85.decode()) else character[0]


def _is_western(line: str) -> bool:
    """Whether most of what is not ASCII sits in well-formed words, such as PÄÄTÖS or one with soft hyphens."""
    words = (word for word in _WORD.findall(line) if len(word) > 3 and not _TOO_ACCENTED.search(word))
    in_words = sum(count_non_ascii(word) for word in words if word.isupper() or word[1:].islower())
    return 2 * in_words >= count_non_ascii(line)


def _fluency(text: str) -> int:
    """By how many bits the characters outside ASCII are likelier than chance."""
    codes = code_points(text)
    return int(np.sum(CHANCE_BITS - table("bits")[codes[codes >= 0x80]]))
