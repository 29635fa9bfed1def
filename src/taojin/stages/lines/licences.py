"""Remove the licence comment at the top of a source file."""

import re

_HEAD = 8000  # characters searched
_PREAMBLE = re.compile(r"(?:(?:#!|<\?|#.{0,40}coding[:=]).*\n)*\n*")
_COMMENT = re.compile(r"(?:/\*(?s:.*?)\*/[ \t]*\n|<!--(?s:.*?)-->[ \t]*\n|(?:(?:#(?![a-z])|//|--|;|%).*\n)+)\n*")
_LICENCE = re.compile(
    r"SPDX-License-Identifier|licensed (?:under|to)|all rights reserved|permission is hereby granted|版权所有"
    r"|general public license|redistribution and use|copyright (?:\(c\)|©|\d{4})|governed by a .{0,30}license",
    re.IGNORECASE,
)


def strip_licence(code: str) -> str:
    """A shebang, an encoding line and a comment about anything else stay.

    >>> strip_licence("#!/bin/sh\\n# Copyright 2020 Example Ltd.\\n\\n# Say hello.\\necho hello")
    '#!/bin/sh\\n# Say hello.\\necho hello'
    """
    start = stop = preamble.end() if (preamble := _PREAMBLE.match(code, 0, _HEAD)) else 0
    while (comment := _COMMENT.match(code, stop, _HEAD)) and _LICENCE.search(comment[0]):
        stop = comment.end()
    return code[:start] + code[stop:]
