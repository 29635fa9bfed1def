"""Bytes into text. chardet names the encoding, and a byte that does not fit it becomes U+FFFD."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import chardet

# From a byte that is not ASCII up to one that is never the second half of a character, or to a stretch of ASCII.
_PIECE = re.compile(rb'[\x80-\xff][\x80-\xff]*+(?:[^\n.,"\x80-\xff]{1,12}+[\x80-\xff]++)*+[\0-\x7f]{0,12}')
_LEAD_IN = 8  # bytes before a piece, which hold the start of its first word
_OPENING_PIECES, _OPENING_BYTES = 10, 256
_SAMPLE_PIECES, _SAMPLE_BYTES = 400, 64_000
_PARTS = 8
_DOUBT = 0.02  # when nothing fits, visible damage is better than plausible nonsense
_CERTAIN = 0.9
# ASCII is read as UTF-8. The others are 7-bit encodings that plain text can resemble by chance.
_NEVER = ("ascii", "utf-7", "hz")


def _guess(sample: bytes, max_bytes: int = _SAMPLE_BYTES) -> tuple[str, float]:
    guess = chardet.detect(
        sample,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=_NEVER,
        no_match_encoding="utf-8",
        compat_names=False,
        max_bytes=max_bytes,
    )
    return guess["encoding"] or "utf-8", guess["confidence"]


def _pieces(data: bytes) -> Iterator[bytes]:
    end = 0
    for piece in _PIECE.finditer(data):
        yield data[max(end, piece.start() - _LEAD_IN) : (end := piece.end())]


def detect(data: bytes) -> str:
    """The codec for `data`, which may be only the start of a file.

    chardet rules an encoding out for one bad byte. So that such a byte does not garble the other records,
    interleaved parts of the sample vote beside the whole. Most often the opening settles it.
    """
    is_wide = b"\0" in data[:100]  # UTF-16 cannot be cut at single bytes
    encoding, confidence = _guess(data if is_wide else b"".join(islice(_pieces(data), _OPENING_PIECES)), _OPENING_BYTES)
    if confidence >= _CERTAIN or (data.isascii() and not is_wide):
        return encoding
    pieces, votes = list(islice(_pieces(data), _SAMPLE_PIECES)), defaultdict(float, {"utf-8": _DOUBT})
    parts = (b"".join(pieces[part::_PARTS]) for part in range(min(_PARTS, len(pieces))))
    for encoding, confidence in map(_guess, (data if is_wide else b"".join(pieces), *parts)):
        votes[encoding] += confidence
    return max(votes, key=votes.__getitem__)


def decode(data: bytes) -> str:
    return data.decode(detect(data), "replace").removeprefix("\N{BYTE ORDER MARK}")
