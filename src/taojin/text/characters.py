"""Tables over all of Unicode, for kernels to look characters up in."""

import functools

import numpy as np
import regex

from taojin.text.compiled import Array, stored_table
from taojin.text.utf8 import CODE_POINTS


@functools.cache
def _every_character() -> str:
    return np.arange(CODE_POINTS, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")


@stored_table("regex")
def flag_table(*classes: tuple[int, str]) -> Array:
    """For each code point, the OR of the flags whose character class (in `regex` V1 syntax) holds it.

    >>> table = flag_table((1, r"\\p{Han}"), (2, r"[\\p{L}--[a-z]]"))
    >>> [int(table[ord(char)]) for char in "金Aa"]
    [3, 2, 0]
    """
    table = np.zeros(CODE_POINTS, np.uint16)
    for flag, members in classes:
        for run in regex.finditer(f"(?:{members})+", _every_character(), regex.V1):
            table[run.start() : run.end()] |= flag
    return table
