from typing import Annotated, Literal

import regex
from pydantic import AfterValidator, Field

from taojin.stages.section import OneOrMore, Section, Share


def _known_script(name: str) -> str:
    try:
        regex.compile(rf"\p{{Script={regex.escape(name)}}}")
    except regex.error:
        raise ValueError("it should be a Unicode script, such as Han, Latin or Cyrillic") from None
    return name


class NormalizeParams(Section):
    fix_mojibake: bool = True
    """Restore text that was decoded with the wrong codec."""
    strip_markup: bool = True
    """Remove leftover HTML tags and decode entities, outside code."""
    decode_escapes: bool = True
    r"""Decode \uXXXX and \n left by double encoding, outside code."""
    max_blank_lines: Annotated[int, Field(ge=0)] | None = 2
    """Blank lines in a row. More are removed."""
    max_garbled_share: Share = 0.05
    """Share of characters that a wrong codec garbled beyond repair."""
    convert_chinese: Literal["t2s", "tw2s", "tw2sp", "hk2s", "s2t", "s2tw", "s2twp", "s2hk"] | None = None
    """An OpenCC conversion, such as t2s (to Simplified) or s2t."""
    remove_urls: bool = False
    """Remove web addresses."""
    keep_scripts: Annotated[OneOrMore[Annotated[str, AfterValidator(_known_script)]], Field(min_length=1)] | None = None
    """Remove the letters of all other scripts, e.g. [Han, Latin]."""
    fold_to_ascii: bool = False
    """Write Latin letters and Western punctuation in ASCII: café becomes cafe."""
    lower_case: bool = False
    """Put all letters in lower case."""
    remove_punctuation: bool = False
    """Remove all punctuation."""
