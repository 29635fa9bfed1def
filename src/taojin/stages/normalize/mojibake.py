"""Restore text that was read in the wrong codec: Chinese by `recode`, then other UTF-8 by ftfy where it could help."""

import re

import ftfy
from ftfy.chardata import UTF8_DETECTOR_RE

from taojin.stages.normalize.garbled import count_garbled
from taojin.stages.normalize.likelihood import count_non_ascii
from taojin.stages.normalize.recode import may_be_legacy, recode_lines

_CONFIG = ftfy.TextFixerConfig(explain=False)
_CODECS = ("latin-1", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1257", "iso-8859-2")


def _misread(first: int, last: int, *codecs: str) -> str:
    chars = {char for codec in codecs for char in bytes(range(first, last + 1)).decode(codec, "ignore")}
    return "".join(sorted(chars))


# Character classes for what the first and the later bytes of a character turn into. Mac Roman and cp437 also
# turn first bytes into quotation marks and table borders, so only their commonest are listed.
LEAD = f"[{_misread(0xC2, 0xF4, *_CODECS)}√¬‚‰ÂÊÁËÈ├┬Γ]"
TRAIL = f"[{_misread(0x80, 0xBF, *_CODECS, 'mac-roman', 'cp437')}\ufffd]"
TELLTALE = "[\x80-\x9fÃÂ]"  # suspect even alone: a space after Ã or Â may once have been byte A0

# A lead and a trail, or a telltale. Starting with one class lets `re` skip quickly over everything else.
_SUSPECT = re.compile(f"{LEAD[:-1]}{TELLTALE[1:]}(?:(?<={LEAD}){TRAIL}|(?<={TELLTALE}))")
# Sound text has such pairs too. To ftfy, the ×“ of a close button before a quotation is a Hebrew letter.
_INNOCENT = re.compile("[^ÃÂ][“”‘’…—–·°±²³]")


def fix_mojibake(text: str) -> str:
    """Line by line, because a pasted line may be the only one that is damaged.

    >>> fix_mojibake("cafÃ©\\n关闭 ×“你好”")
    'café\\n关闭 ×“你好”'
    """
    return "\n".join(_fix_utf8(line) if _is_suspect(line) else line for line in recode_lines(text.split("\n")))


def _fix_utf8(line: str) -> str:
    """Garbled GBK holds pairs that are valid UTF-8 by chance. A repair that leaves most of the damage is no repair."""
    fixed = ftfy.fix_encoding(line, _CONFIG)
    return line if fixed == line or 2 * count_garbled(fixed) > count_non_ascii(line) else fixed


def _is_suspect(line: str) -> bool:
    if line.isascii() or not _SUSPECT.search(line) or may_be_legacy(line):
        return False
    runs = [run[0] for run in UTF8_DETECTOR_RE.finditer(line)]
    return not runs or not all(map(_INNOCENT.fullmatch, runs)) or bool(re.search(TELLTALE, line))
