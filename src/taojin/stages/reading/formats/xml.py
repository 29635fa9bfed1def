"""XML records.

Corpus dumps often have no root element, bare ampersands or HTML's entities. So records are cut out by their tag
and parsed one by one, and a bad one costs only itself.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from taojin.stages.reading.formats.elements import fields_of, find_record_tag
from taojin.stages.reading.formats.fragments import LITERAL, fragments
from taojin.stages.reading.formats.source import Source
from taojin.stages.reading.params import IngestParams
from taojin.stages.reading.pieces import DETAIL_CHARS, Piece, Problem, Record, batches
from taojin.stages.reading.streams import peek

_HEAD_BLOCKS = 2
_NOT_XML = re.compile(
    rf"{LITERAL}|&#(?:(?P<decimal>[0-9]{{1,20}})|x(?P<hex>[0-9a-fA-F]{{1,20}}));|&(?!(?:amp|lt|gt|quot|apos);)"
    r"|<(?![A-Za-z_/!?\u0080-\uffff])|[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]",
    re.DOTALL,
)
_PROLOGUE = re.compile(r"<\?.*?(?:\?>|\Z)|<!DOCTYPE[^[>]*+(?:\[.*?(?:\]\s*>|\Z)|>|\Z)", re.DOTALL)


def read_xml(source: Source) -> Iterator[Piece]:
    params, (start, blocks) = source.params, peek(source.utf8(), _HEAD_BLOCKS)
    if not (head := b"".join(start).decode("utf-8", "replace")).strip():
        return
    tag, number = params.record_tag or find_record_tag(params, _parse_start(head)), 1
    sized = ((fragment, len(fragment or b"")) for fragment in fragments(tag, blocks, params.max_record_bytes))
    for batch, size in batches(sized, params.shard_bytes):
        yield Piece(source.name, size, partial(_records, params, number, batch))
        number += len(batch)


def _records(params: IngestParams, first: int, batch: Iterable[bytes | None]) -> Iterator[Record]:
    for number, fragment in enumerate(batch, first):
        yield number, Problem("too_large", "") if fragment is None else _record(params, fragment)


def _record(params: IngestParams, fragment: bytes) -> dict[str, Any] | Problem:
    try:
        try:
            element = _parse(fragment)
        except expat.ExpatError:
            element = _parse(_repaired(fragment.decode("utf-8", "replace")))
        return fields_of(params, element)
    except expat.ExpatError as error:
        return Problem("invalid_xml", f"{error}: {fragment[:DETAIL_CHARS].decode('utf-8', 'replace')}")
    except RecursionError:
        return Problem("too_deep", "")


def _parser(builder: TreeBuilder) -> Any:
    """Prefixes need no declaration. No entity is ever defined, because it is given no prologue."""
    parser = expat.ParserCreate("utf-8")
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler, parser.buffer_text = builder.data, True
    return parser


def _parse(fragment: str | bytes) -> Element:
    _parser(builder := TreeBuilder()).Parse(fragment, True)
    return builder.close()


def _parse_start(head: str) -> Element:
    """A made-up root around as much of a file's start as is well-formed."""
    root = (builder := TreeBuilder()).start("", {})
    with suppress(expat.ExpatError):
        _parser(builder).Parse(f"<_>{_repaired(_PROLOGUE.sub('', head))}", False)
    return root[0]


def _repaired(text: str) -> str:
    return _NOT_XML.sub(_repair, text)


def _repair(match: re.Match[str]) -> str:
    """What XML would refuse becomes literal text, but for control characters, which go."""
    if match["decimal"] or match["hex"]:
        code = int(match["decimal"]) if match["decimal"] else int(match["hex"], 16)
        is_allowed = code in b"\t\n\r" if code < 0x20 else code < 0xD800 or 0xDFFF < code < 0x110000
        return match[0] if is_allowed and code not in (0xFFFE, 0xFFFF) else f"&amp;{match[0][1:]}"
    return {"&": "&amp;", "<": "&lt;"}.get(match[0], match[0] if len(match[0]) > 1 else "")
