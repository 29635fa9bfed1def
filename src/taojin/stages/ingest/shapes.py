"""Find a record's id and text among its fields."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from taojin.stages.ingest.pieces import Problem

# In order of preference. Two names of one rank in a record are ambiguous.
TEXT_NAMES = (
    ("text",),
    ("content", "contents", "body", "正文", "内容", "文本", "內容", "raw_content", "raw_text", "full_text"),
    ("document", "article", "passage", "paragraph", "sentence", "review", "comment", "code", "文章", "评论"),
)
ID_NAMES = ("id", "_id", "doc_id", "docid", "document_id", "uid", "uuid", "编号", "編號")


class Segments(NamedTuple):
    texts: list[str]
    names: tuple[str, ...]
    roles: tuple[str, ...]


class Shape(NamedTuple):
    id_field: str | None
    take: Callable[[dict[str, Any]], Segments | Problem]
    """Removes the text from a record, and returns it."""


def canonical(name: str) -> str:
    """Field names match in any letter case, and with stray spaces."""
    return name.strip().casefold().replace(" ", "_").replace("-", "_")


@lru_cache(maxsize=4096)
def shape_of(fields: tuple[str, ...], text_field: str | None, id_field: str | None) -> Shape:
    """How to read every record that has exactly these fields."""
    identifier = next(
        (found[0] for name in ((id_field,) if id_field else ID_NAMES) if (found := _named(fields, name))), None
    )
    for rank in ((text_field,),) if text_field else TEXT_NAMES:
        found = [field for name in rank for field in _named(fields, name)]
        if len(found) == 1:
            return Shape(identifier, _document(found[0]))
        if found:
            return Shape(identifier, lambda _: Problem("ambiguous_text_field", _listing(fields)))
    return Shape(identifier, lambda _: Problem("no_text_field", _listing(fields)))


def _named(fields: tuple[str, ...], name: str) -> list[str]:
    return [name] if name in fields else [field for field in fields if canonical(field) == canonical(name)]


def _listing(fields: tuple[str, ...]) -> str:
    return f"Fields: {', '.join(fields[:30]) or 'none'}"


def _document(field: str) -> Callable[[dict[str, Any]], Segments | Problem]:
    names, roles = (field,), ("text",)

    def take(record: dict[str, Any]) -> Segments | Problem:
        text = record.pop(field)
        if not isinstance(text, str):
            if text is None or text != text:  # pandas writes a missing text as NaN
                text = ""
            elif isinstance(text, list) and all(isinstance(paragraph, str) for paragraph in text):
                text = "\n".join(text)
            else:
                return Problem("text_not_a_string", f"{field} is of type {type(text).__name__}")
        return Segments([text], names, roles)

    return take
