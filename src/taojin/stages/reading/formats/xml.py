"""XML records.

Corpus dumps often have no root element, bare ampersands or HTML's entities. So records are cut out by their tag
and parsed one by one, and a bad one costs only itself.
"""

import codecs
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from taojin.stages.reading.formats.source import Source
from taojin.stages.reading.pieces import DETAIL_CHARS, MAX_DEPTH, Piece, Problem, Record
from taojin.stages.reading.shapes import shape_of
from taojin.stages.reading.streams import peek

_HEAD_BLOCKS = 2
_LITERAL = r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"
_NOT_XML = re.compile(
    rf"{_LITERAL}|&(?!(?:amp|lt|gt|quot|apos);)|<(?![A-Za-z_/!?\u0080-\uffff])|[\x00-\x08\x0b\x0c\x0e-\x1f]", re.DOTALL
)
_PROLOGUE = re.compile(r"<\?.*?\?>|<!DOCTYPE[^[>]*(?:\[.*?\])?\s*>", re.DOTALL)
_CHARACTER = re.compile(
    r"&#(?:(9|10|13|3[2-9]|[4-9]\d|[1-9]\d{2,5})|x0*[2-9a-fA-F][\da-fA-F]|x0*[1-9a-fA-F][\da-fA-F]{2,4});"
)
_ENDS_A_LINE = {"p", "br", "div", "li", "para", "h1", "h2", "h3", "title"}


def read_xml(source: Source) -> Iterator[Piece]:
    # Not TextIOWrapper.read, which forgets what it has read when the file turns out to be damaged.
    start, blocks = peek(codecs.iterdecode(source.utf8(), "utf-8", "replace"), _HEAD_BLOCKS)
    head = "".join(start)
    if head.strip():
        tag = source.params.record_tag or _record_tag(source, head)
        yield from source.pieces(_records(source, tag, blocks))


def _records(source: Source, tag: str, blocks: Iterator[str]) -> Iterator[tuple[Record, int]]:
    for number, fragment in enumerate(_fragments(tag, blocks, source.params.max_record_bytes), 1):
        record: dict[str, Any] | Problem
        try:
            record = Problem("too_large", "") if fragment is None else _fields(source, _parse(fragment)[0])
        except expat.ExpatError as error:
            record = Problem("invalid_xml", f"{error}: {(fragment or '')[:DETAIL_CHARS]}")
        except RecursionError:
            record = Problem("too_deep", "")
        yield (number, record), 2 * len(fragment or "")


def _fragments(tag: str, blocks: Iterator[str], limit: int) -> Iterator[str | None]:
    """The text of each element named `tag`, or None for one that is too large. A new one ends an unclosed one."""
    marks = re.compile(rf"{_LITERAL}|<(?P<end>/?){re.escape(tag)}(?=[\s/>])(?:[^<>\"]|\"[^<\"]*\")*+>", re.DOTALL)
    text, scanned, start = "", 0, None
    for block in chain(blocks, [""]):
        text += block
        for mark in marks.finditer(text, scanned):
            if mark["end"] is None:
                if block and mark.end() == len(text):  # the rest of it may be in the next block
                    break
            elif mark["end"] or mark[0].endswith("/>"):
                if start is not None or not mark["end"]:
                    yield text[mark.start() if start is None else start : mark.end()]
                start = None
            else:
                if start is not None:
                    yield text[start : mark.start()]
                start = mark.start()
            scanned = mark.end()
        else:
            scanned = max(scanned, last if (last := text.rfind("<")) >= 0 and ">" not in text[last:] else len(text))
        if start is not None and len(text) - start > limit:
            yield None
            start, scanned = None, len(text)
        used = scanned if start is None else start
        text, scanned, start = text[used:], scanned - used, None if start is None else 0
    if start is not None:
        yield text


def _parse(text: str, whole: bool = True) -> Element:
    """A made-up root with the elements of `text`. Prefixes need no declaration, and no entity is ever defined."""

    def repair(match: re.Match[str]) -> str:
        if match[0] == "&" and _CHARACTER.match(match.string, match.start()):
            return "&"
        return {"&": "&amp;", "<": "&lt;"}.get(match[0], match[0] if len(match[0]) > 1 else "")

    builder, parser = TreeBuilder(), expat.ParserCreate()
    root = builder.start("", {})
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler, parser.buffer_text = builder.data, True
    with suppress(*() if whole else (expat.ExpatError,)):
        parser.Parse(_NOT_XML.sub(repair, text) if whole else f"<_>{_NOT_XML.sub(repair, text)}", whole)
    return root


def _record_tag(source: Source, head: str) -> str:
    """The outermost element that repeats and holds a text, or else that holds one itself."""
    top = _parse(_PROLOGUE.sub("", head), whole=False)[0]
    if not len(top):
        raise ValueError("There is no XML element in it.")
    pending, fallback = deque([top]), None
    while pending:
        element = pending.popleft()
        repeated = [tag for tag, count in Counter(child.tag for child in element).most_common() if count > 1]
        for tag in repeated:
            if _text_holder(source, next(child for child in element if child.tag == tag)) is not None:
                return tag
        if element is not top and _names_text(source, element):
            return element.tag
        fallback = fallback or next(iter(repeated), None)
        pending.extend(element)
    return fallback or top[0].tag


def _names_text(source: Source, element: Element) -> bool:
    return source.has_text(dict.fromkeys([*element.attrib, *(child.tag for child in element)]))


def _text_holder(source: Source, record: Element) -> Element | None:
    """The element in `record` that has the text among its children or attributes."""
    found = next((element for element in record.iter() if _names_text(source, element)), None)
    return record if found is None and source.has_text([record.tag]) else found


def _fields(source: Source, record: Element) -> dict[str, Any]:
    holder = _text_holder(source, record)
    if holder is None or not _names_text(source, holder):
        has_own_text = (record.text or "").strip() or not len(record) or holder is not None
        if has_own_text or all(child.tag in _ENDS_A_LINE for child in record):
            return {**record.attrib, source.params.text_field or "text": _text(record)}
        return dict(_value(record))
    names = tuple(dict.fromkeys([*holder.attrib, *(child.tag for child in holder)]))
    name = shape_of(names, source.params.text_field, None).text_field
    if parts := [child for child in holder if child.tag == name]:
        for part in parts:
            holder.remove(part)
        others = _value(record)
        return (others if isinstance(others, dict) else {}) | {name: "\n".join(map(_text, parts))}
    return dict(_value(record)) | ({name: holder.attrib[name]} if name in holder.attrib else {})


def _text(element: Element) -> str:
    for inner in element.iter():
        if inner.tag in _ENDS_A_LINE and inner is not element:
            inner.tail = "\n" + (inner.tail or "").lstrip()
    return "".join(element.itertext()).strip()


def _value(element: Element, depth: int = 0) -> Any:
    """A string, or a dict of attributes and children in which a repeated child is a list."""
    if depth > MAX_DEPTH:
        raise RecursionError
    own = "".join([element.text or "", *(child.tail or "" for child in element)]).strip()
    if not len(element) and not element.attrib:
        return own
    values: dict[str, list[Any]] = {name: [value] for name, value in element.attrib.items()}
    for child in element:
        values.setdefault(child.tag, []).append(_value(child, depth + 1))
    return {name: found[0] if len(found) == 1 else found for name, found in values.items()} | (
        {"#text": own} if own else {}
    )
