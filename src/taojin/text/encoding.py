"""Bytes into text. chardet names the encoding, and a byte that does not fit it becomes U+FFFD."""

import re
from itertools import islice

import chardet

# Bytes that are not plain ASCII, with the short gaps between them. A long run of zeros is padding.
_STRETCH = re.compile(rb"[\0\x80-\xff](?:[\x01-\x7f]{0,12}+(?:[\x80-\xff]++|\0{1,7}+(?!\0)))*+[\x01-\x7f]{0,12}")
_STRETCHES = 40
_LEAD_IN = 8  # bytes before a stretch, which hold the start of its first word
_SAMPLE_BYTES = 256  # few, because chardet rules an encoding out for one bad byte


def _sample(data: bytes) -> bytes:
    """ASCII tells nothing. The opening comes first, for its byte order mark, and then the longest stretches of text."""
    spans = [stretch.span() for stretch in islice(_STRETCH.finditer(data), _STRETCHES)]
    spans.sort(key=lambda span: (span[0] > 1, span[0] - span[1]))
    whole_units = ((max(start - _LEAD_IN, 0) & ~1, stop + stop % 2) for start, stop in spans)  # of UTF-16
    return b"".join(data[start : min(stop, start + _SAMPLE_BYTES)] for start, stop in whole_units)


def detect(data: bytes) -> str:
    """The codec for `data`, which may be only the start of a file."""
    guess = chardet.detect(
        _sample(data),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=("ascii", "utf-7", "hz"),  # plain text can resemble the last two by chance
        no_match_encoding="utf-8",
        compat_names=False,
        max_bytes=_SAMPLE_BYTES,
    )
    return guess["encoding"] or "utf-8"


def decode(data: bytes, encoding: str | None = None) -> str:
    return data.decode(encoding or detect(data), "replace").removeprefix("\N{BYTE ORDER MARK}")
