"""Remove the licence comment at the top of a source file."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.text.compiled import Array

_HEAD = 8000  # characters searched
_PREAMBLE = re.compile(r"(?:(?:#!|<\?|#.{0,40}coding[:=]).*\n)*\n*")
_COMMENT = re.compile(r"(?:/\*(?s:.*?)\*/[ \t]*\n|<!--(?s:.*?)-->[ \t]*\n|(?:(?:#(?![a-z])|//|--|;|%).*\n)+)\n*")
_LICENCE = re.compile(
    r"SPDX-License-Identifier|licensed (?:under|to)|all rights reserved|permission is hereby granted|版权所有"
    r"|general public license|redistribution and use|copyright (?:\(c\)|©|\d{4})|governed by a .{0,30}license",
    re.IGNORECASE,
)


def strip_licences(texts: pa.Array, wanted: Array) -> tuple[pa.Array, Array]:
    """The texts, of which the `wanted` have lost their licences, and how many characters each has lost."""
    lost = np.zeros(len(texts), np.int32)
    if not wanted.any():
        return texts, lost
    before = texts.filter(wanted)
    after = pa.array(map(strip_licence, before.to_pylist()), texts.type)
    lost[wanted] = pc.subtract(pc.utf8_length(before), pc.utf8_length(after))
    return pc.replace_with_mask(texts, wanted, after), lost


def strip_licence(code: str) -> str:
    """A shebang, an encoding line and a comment about anything else stay.

    >>> strip_licence("#!/bin/sh\\n# Copyright 2020 Example Ltd.\\n\\n# Say hello.\\necho hello")
    '#!/bin/sh\\n# Say hello.\\necho hello'
    """
    start = stop = preamble.end() if (preamble := _PREAMBLE.match(code, 0, _HEAD)) else 0
    while (comment := _COMMENT.match(code, stop, _HEAD)) and _LICENCE.search(comment[0]):
        stop = comment.end()
    return code[:start] + code[stop:]
