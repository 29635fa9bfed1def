"""What XML elements mean: which of them are the records, and a record's text and fields."""

from collections import Counter, deque
from typing import Any
from xml.etree.ElementTree import Element

from taojin.stages.reading.params import IngestParams
from taojin.stages.reading.pieces import MAX_DEPTH
from taojin.stages.reading.shapes import has_text, shape_of

_ENDS_A_LINE = {"p", "br", "div", "li", "para", "h1", "h2", "h3", "title"}


def find_record_tag(params: IngestParams, top: Element) -> str:
    """The outermost element below `top` that repeats and holds a text, or else that holds one itself."""
    if not len(top):
        raise ValueError("There is no XML element in it.")
    pending, fallback = deque([(top, 0)]), None
    while pending:
        element, depth = pending.popleft()
        repeated = [tag for tag, count in Counter(child.tag for child in element).most_common() if count > 1]
        firsts = {child.tag: child for child in reversed(element)}
        for tag in repeated:
            if _text_holder(params, firsts[tag]) is not None:
                return tag
        if element is not top and _names_text(params, element):
            return element.tag
        fallback = fallback or next(iter(repeated), None)
        pending.extend((child, depth + 1) for child in element if depth < MAX_DEPTH)
    return fallback or top[0].tag


def _names(element: Element) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*element.attrib, *(child.tag for child in element)]))


def _names_text(params: IngestParams, element: Element) -> bool:
    return has_text(_names(element), params)


def _text_holder(params: IngestParams, record: Element) -> Element | None:
    """The element in `record` that has the text among its children or attributes."""
    found = next((element for element in record.iter() if _names_text(params, element)), None)
    return record if found is None and has_text([record.tag], params) else found


def fields_of(params: IngestParams, record: Element) -> dict[str, Any]:
    holder = _text_holder(params, record)
    if holder is None or not _names_text(params, holder):
        has_own_text = (record.text or "").strip() or not len(record) or holder is not None
        if has_own_text or all(child.tag in _ENDS_A_LINE for child in record):
            return {**record.attrib, params.text_field or "text": _text(record)}
        return dict(_value(record))
    name = shape_of(_names(holder), params.text_field, None).text_field
    if parts := [child for child in holder if child.tag == name]:
        holder[:] = [child for child in holder if child.tag != name]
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
