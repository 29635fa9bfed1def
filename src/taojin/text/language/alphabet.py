"""For each code point, its script and what it says about the language around it."""

import numpy as np

from taojin.text.characters import flag_table
from taojin.text.compiled import Array, stored_table
from taojin.text.language.tables import CANTONESE_MARKERS, CHINESE_MARKERS, HAN, SCRIPTS

SCRIPT = 0x3F  # the low bits hold a place in SCRIPTS, or NO_SCRIPT
NO_SCRIPT = SCRIPT
SIMPLIFIED = 1 << 6
TRADITIONAL = 1 << 7
SHINJITAI = 1 << 8  # a form that only Japan uses
CHINESE = 1 << 9  # rare or unknown in Japanese
CANTONESE = 1 << 10
UNSPACED = 1 << 11
ENDS_WORD = 1 << 12
ENDS_SENTENCE = 1 << 13
JOINS = 1 << 14  # belongs to the word that it follows, whatever the script
OPTIONAL = 1 << 15  # a word is the same without it


@stored_table("regex", "opencc")
def alphabet() -> Array:
    """The table that the kernels look characters up in."""
    table = _scripts() | flag_table(
        (CHINESE, f"[{CHINESE_MARKERS}]"),
        (CANTONESE, f"[{CANTONESE_MARKERS}]"),
        # ASCII signs end no word, so that a URL or `torch.nn.Linear(a,b)` weighs as much as one word.
        (ENDS_WORD, r"[\s[\p{P}--\p{ASCII}--’]]"),
        (ENDS_SENTENCE, r"[\n。｡！？!?]"),
        (JOINS, r"[\p{M}\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}]"),
        (OPTIONAL, "[\N{ARABIC FATHATAN}-\N{ARABIC SUKUN}\N{ARABIC TATWEEL}\N{SOFT HYPHEN}]"),
    )
    _mark_han(table)
    return table


def _scripts() -> Array:
    # Scripts do not overlap, so OR-ing their numbers mixes none. They count from 1 because 0 is "no flag".
    classes = [f"[{script.letters or _property(script.code)}]" for script in SCRIPTS[:-1]]
    places = flag_table(*enumerate(classes, 1)).astype(np.int16) - 1
    kinds = flag_table((1, r"[\p{L}\p{M}]"), (2, f"[{SCRIPTS[-1].letters}]"))
    places[(places < 0) & (kinds & 2 > 0)] = len(SCRIPTS) - 1
    flags = np.array([place | (0 if script.spaced else UNSPACED) for place, script in enumerate(SCRIPTS)])
    return np.where((places >= 0) & (kinds > 0), flags[places], NO_SCRIPT).astype(np.uint16)


def _property(code: str) -> str:
    return rf"\p{{Script={code}}}"


def _mark_han(table: Array) -> None:
    """A form belongs to one script if OpenCC converts it and the other script's character set lacks it (后 is both)."""
    import opencc  # only when the table is built

    han = [chr(point) for point in np.flatnonzero(table & SCRIPT == HAN)]
    conversions = (opencc.OpenCC(way).convert("\n".join(han)).split("\n") for way in ("s2t", "t2s", "jp2t"))
    for char, as_traditional, as_simplified, as_chinese in zip(han, *conversions, strict=True):
        in_big5, in_gb, in_jis = (char.encode(charset, "ignore") for charset in ("cp950", "gb2312", "cp932"))
        if char != as_traditional and not in_big5:
            table[ord(char)] |= SIMPLIFIED
        elif char != as_simplified and not in_gb:
            table[ord(char)] |= TRADITIONAL
        if not in_jis:
            table[ord(char)] |= CHINESE
        elif char != as_chinese and not in_gb and not in_big5:
            table[ord(char)] |= SHINJITAI
