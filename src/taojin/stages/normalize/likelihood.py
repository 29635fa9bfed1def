"""What single characters say about whether a text is garbled. `training/mojibake.py` counts the two tables.

- `bits`: -log2 P(character | sound text), in the language that uses it most.
- `evidence`: log2 P(character | garbled Chinese) / P(character | sound text).
"""

from functools import cache

import numpy as np

from taojin.hashing import PACKAGE
from taojin.text.compiled import Array, kernel, lean
from taojin.text.utf8 import CODE_POINTS, decode

MODEL = PACKAGE / "models" / "mojibake.npz"
CHANCE_BITS = 14  # per character: Chinese takes about 9, and the commonest level of GBK drawn at random over 14
SUSPICIOUS = 10  # bits of evidence that earn a closer look; two garbled characters of Chinese mostly reach it
PROOF = 40  # bits of evidence that settle it: five telling characters or more
_NEWLINE = ord("\n")


@cache
def table(name: str) -> Array:
    with np.load(MODEL) as model:
        plane = model[name]
    return np.pad(plane, (0, CODE_POINTS - len(plane)), "edge")  # U+FFFF stands for all that were never seen


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def count_non_ascii(text: str) -> int:
    return len(text) - len(text.encode("ascii", "ignore"))


def is_suspicious(line: str) -> bool:
    return has_suspicious_line(np.frombuffer(line.encode(), np.uint8), table("evidence"))


@lean
def has_suspicious_line(data: Array, evidence: Array) -> bool:
    """Whether a line of UTF-8 has a suspicious stretch, and on balance its other characters do not speak against it."""
    at = running = peak = balance = 0
    while at < len(data):
        code, at = decode(data, at)
        running = max(running + evidence[code], 0)
        peak = max(peak, running)
        balance += evidence[code] if code >= 0x80 else 0
        if code == _NEWLINE or at == len(data):
            if peak >= SUSPICIOUS and balance > 0:
                return True
            running = peak = balance = 0
    return False


@kernel
def best_stretch(scores: Array) -> int:
    """The highest sum of consecutive scores (Kadane's algorithm)."""
    best = running = 0
    for score in scores:
        running = max(running + score, 0)
        best = max(best, running)
    return best
