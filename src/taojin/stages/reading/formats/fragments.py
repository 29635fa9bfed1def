"""Cut the elements of one name out of XML that need not be well-formed."""

import re
from collections.abc import Generator, Iterable, Iterator

_SECTIONS = r"!\[CDATA\[[^\]]*+(?:\](?!\]>)[^\]]*+)*+(?:\]\]>)?|!--[^-]*+(?:-(?!->)[^-]*+)*+(?:-->)?"
LITERAL = f"<(?:{_SECTIONS})"
"""A CDATA section or a comment, in which a tag is no tag. One that is not closed runs to the end."""
_ATTRIBUTES = r"""(?=[\s/>])(?:[^<>"']++|"[^<"]*+"|'[^<']*+'|["'])*+"""


def fragments(tag: str, blocks: Iterable[bytes], limit: int) -> Iterator[bytes | None]:
    """Each element named `tag`, or None for one of more than `limit` bytes.

    What is left of an element that has lost its first or last tag comes out too, so that it is listed as unreadable.
    """
    splitter, parts, held, wanted = _Splitter(tag, limit), list[bytes](), 0, 0
    for block in blocks:
        parts.append(block)
        held += len(block)
        if held >= wanted:
            rest = yield from splitter.split(b"".join(parts), is_final=False)
            parts, held, wanted = [rest], len(rest), 2 * len(rest)  # a long one is not searched again for every block
    yield from splitter.split(b"".join(parts), is_final=True)


class _Splitter:
    def __init__(self, tag: str, limit: int) -> None:
        self._marks = re.compile(f"<(?:{_SECTIONS}|(?P<slash>/?){re.escape(tag)}{_ATTRIBUTES}>)".encode())
        self._openings = tuple(start.encode() for start in (f"<{tag}", f"</{tag}", "<![CDATA[", "<!--"))
        self._limit = limit
        self._is_skipping = False  # the rest of an element that is too large

    def split(self, data: bytes, is_final: bool) -> Generator[bytes | None, None, bytes]:
        """Yield the elements that end in `data`, and return the bytes from which to go on."""
        start, scanned = None, 0
        for mark in self._marks.finditer(data):
            scanned = mark.end()
            if mark["slash"] is None:
                if start is None and scanned == len(data) and not (is_final and data.endswith((b"-->", b"]]>"))):
                    start = mark.start()
                continue
            if start is not None and not mark["slash"]:  # a new one ends an unclosed one
                yield self._fragment(data, start, mark.start())
            if start is None or not mark["slash"]:
                start = mark.start()
            if mark["slash"] or mark[0].endswith(b"/>"):
                if not (mark["slash"] and self._is_skipping):
                    yield self._fragment(data, start, scanned)
                start = None
            self._is_skipping = False
        if start is not None and (is_final or len(data) - start > self._limit):
            yield self._fragment(data, start, len(data))
            start, self._is_skipping = None, True
        return self._unfinished_mark(data, scanned) if start is None else data[start:]

    def _fragment(self, data: bytes, start: int, end: int) -> bytes | None:
        return data[start:end] if end - start <= self._limit else None

    def _unfinished_mark(self, data: bytes, scanned: int) -> bytes:
        tail = data[last:] if (last := data.rfind(b"<", scanned)) >= 0 else b""
        is_possible = any(tail.startswith(opening) or opening.startswith(tail) for opening in self._openings)
        return tail if is_possible and len(tail) <= self._limit else b""
