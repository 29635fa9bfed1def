"""Bytes into text. chardet names the encoding, and a byte that does not fit it becomes U+FFFD."""

import re
from collections import defaultdict
from itertools import islice

import chardet

_SAMPLE_BYTES = 64_000
_SAMPLE_PIECES = 400
_PIECE = re.compile(rb'[^\n.,"]+[\n.,"]?')  # these bytes are never the second half of a character
_PARTS = 8
_DOUBT = 0.02  # when nothing fits, visible damage is better than plausible nonsense
_CERTAIN = 0.95
# ASCII is read as UTF-8. The others are 7-bit encodings that plain text can resemble by chance.
_NEVER = ("ascii", "utf-7", "hz")


def detect(data: bytes) -> str:
    """The codec for `data`, which may be only the start of a file.

    chardet rules an encoding out for one bad byte. So that such a byte does not garble the other records,
    interleaved parts of the sample vote beside the whole.
    """
    telling = (piece[0] for piece in _PIECE.finditer(data) if not piece[0].isascii())
    pieces = list(islice(telling, _SAMPLE_PIECES))
    whole = data if b"\0" in data[:100] else b"".join(pieces)  # UTF-16 cannot be cut at single bytes
    votes = defaultdict(float, {"utf-8": _DOUBT})
    for sample in (whole, *(b"".join(pieces[part::_PARTS]) for part in range(min(_PARTS, len(pieces))))):
        guess = chardet.detect(
            sample,
            encoding_era=chardet.EncodingEra.MODERN_WEB,
            exclude_encodings=_NEVER,
            no_match_encoding="utf-8",
            compat_names=False,
            max_bytes=_SAMPLE_BYTES,
        )
        votes[guess["encoding"] or "utf-8"] += guess["confidence"]
        if sample is whole and guess["confidence"] >= _CERTAIN:
            break
    return max(votes, key=votes.__getitem__)


def decode(data: bytes) -> str:
    return data.decode(detect(data), "replace").removeprefix("\N{BYTE ORDER MARK}")
