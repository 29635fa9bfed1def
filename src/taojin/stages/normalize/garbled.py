"""Measure the damage that cannot be undone, because bytes were lost."""

import re

import numpy as np

from taojin.stages.normalize.likelihood import PROOF, code_points, table
from taojin.text.compiled import Array, kernel

# U+FFFD; the same read as GBK; Visual C++'s unset memory; question marks that end no sentence, or are too many.
# Each choice starts with a plain character, which lets `re` skip quickly over everything else.
_FILLER = re.compile(
    r"\ufffd\ufffd*|锟斤拷(?:锟斤拷)*|烫烫{2,}|屯屯{2,}|\?(?:(?<![\w?]\?)\?{5,}|\?{5,11}+(?=[A-Za-z0-9])|\?{11,})"
)
FILLER_LENGTHS = {"\ufffd": 1, "锟": 1, "烫": 3, "屯": 3, "?": 6}  # how many in a row could be a match

_RECENT = 6  # a character seen this recently is no new evidence, as in a border or a table of fractions


def count_garbled(text: str) -> int:
    """
    >>> count_garbled("今天锟斤拷很好"), count_garbled("今天天气很好")
    (3, 0)
    """
    garbled = _mark_stretches(code_points(text), table("evidence"))
    for filler in _FILLER.finditer(text):
        garbled[filler.start() : filler.end()] = True
    return int(garbled.sum())


@kernel
def _mark_stretches(codes: Array, evidence: Array) -> Array:
    """Mark each stretch whose evidence adds up to proof. The sum is capped, so that it soon ends in sound text."""
    marked = np.zeros(len(codes), np.bool_)
    start = running = 0
    for at, code in enumerate(codes):
        weight = evidence[code]
        for earlier in range(max(at - _RECENT, 0), at):
            if codes[earlier] == code:
                weight = min(weight, 0)
        running = min(running + weight, PROOF)
        if running <= 0:
            start, running = at + 1, 0
        elif running == PROOF and weight > 0:
            marked[start : at + 1] = True
            start = at + 1
    return marked
