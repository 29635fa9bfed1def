"""Find a record's id and text among its fields."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

from taojin.stages.reading.dialogues import canonical, dialogue_fields, strings
from taojin.stages.reading.params import IngestParams
from taojin.stages.reading.pieces import Problem
from taojin.text.encoding import decode

TEXT, CODE, HTML = "text", "code", "html"
HTML_NAMES = (HTML, "raw_html", "page_html", "html_content", "网页")
# In order of preference. Two names of one rank in a record are ambiguous.
TEXT_NAMES = (
    (TEXT,),
    (
        "content",
        "contents",
        "body",
        "正文",
        "内容",
        "文本",
        "內容",
        "raw_content",
        "raw_text",
        "full_text",
        "content:encoded",
    ),
    HTML_NAMES,
    ("document", "article", "passage", "paragraph", "paragraphs", "sentence", "review", "comment", "文章", "评论"),
    (CODE, "description"),
)
ID_NAMES = ("id", "_id", "doc_id", "docid", "docno", "document_id", "uid", "uuid", "guid", "编号", "編號")
_SURE_DIALOGUE = {"instruction", "messages", "conversations"}  # Alpaca's `text` field is only these, joined
_WHOLE_PAGE = re.compile(r"\s{0,200}(?:<\?xml[^>]{0,200}>\s{0,200})?<(?:!doctype html|html[\s>])", re.IGNORECASE)


class Segments(NamedTuple):
    texts: list[str]
    names: tuple[str, ...]
    roles: tuple[str, ...]


@dataclass(frozen=True)
class Shape:
    """How to read every record that has exactly these fields."""

    fields: tuple[str, ...]
    id_field: str | None
    candidates: list[str]
    others: list[str]
    """Fields of a lower rank, for a record whose candidates are null, as where a table joins two kinds."""
    dialogue: list[tuple[str, str]]
    pages: list[str]
    """Fields with a name for HTML."""

    @property
    def text_field(self) -> str:
        return self.candidates[0] if len(self.candidates) == 1 else ""

    def plain_texts(self, records: Iterable[dict[str, Any]]) -> list[str]:
        """The records' texts if `take` would only move them out, or else nothing."""
        if self.dialogue or self.pages or not self.text_field or _kind(self.text_field) != TEXT:
            return []
        texts = list(map(itemgetter(self.text_field), records))
        return texts if set(map(type, texts)) == {str} and not any(map(_WHOLE_PAGE.match, texts)) else []

    def take(self, record: dict[str, Any]) -> Segments | Problem:
        """Remove the text from `record`, and return it."""
        if self.dialogue:
            if found := [item for field, role in self.dialogue for item in strings(record, field, field, role)]:
                texts = [holder[key] for holder, key, _, _ in found]
                for holder, key, _, _ in found:
                    holder[key] = ""
                return Segments(texts, tuple(item[2] for item in found), tuple(item[3] for item in found))
            if not self.candidates:
                return document("", TEXT)
        filled = self.candidates
        if len(filled) > 1 or (filled and self.others):
            filled = _filled(record, self.candidates) or _filled(record, self.others)[:1] or self.candidates[:1]
            for name in set(self.candidates).difference(filled, _filled(record, self.candidates)):
                del record[name]
        if len(filled) != 1:
            reason = "ambiguous_text_field" if filled else "no_text_field"
            return Problem(reason, f"Fields: {', '.join(self.fields[:30]) or 'none'}")
        text = _as_document(record.pop(filled[0]), filled[0])
        # The page that a text was taken from is not carried along. A field called `html` can also be a flag or a link.
        for name in self.pages:
            if _is_markup(record.get(name)):
                del record[name]
        return text


def _filled(record: dict[str, Any], names: list[str]) -> list[str]:
    return [name for name in names if record[name] is not None and record[name] == record[name]]


@lru_cache(maxsize=4096)
def shape_of(fields: tuple[str, ...], text_field: str | None, id_field: str | None) -> Shape:
    spellings: dict[str, list[str]] = {}
    for field in fields:
        spellings.setdefault(canonical(field), []).append(field)

    def named(names: Iterable[str]) -> list[str]:
        return [field for name in names for field in ([name] if name in fields else spellings.get(canonical(name), ()))]

    ids = named([id_field] if id_field else ID_NAMES)
    ranks = [named(rank) for rank in ([[text_field]] if text_field else TEXT_NAMES)]
    dialogue = [] if text_field else dialogue_fields(fields)
    if any(ranks[:3]) and not _SURE_DIALOGUE & {canonical(field) for field, _ in dialogue}:
        dialogue = []
    best = next(filter(None, ranks), [])
    others = [field for rank in ranks[:3] for field in rank if field not in best]
    return Shape(fields, ids[0] if ids else None, best, others, dialogue, [f for f in fields if _kind(f) == HTML])


def has_text(fields: Iterable[Any], params: IngestParams) -> bool:
    """Whether a record with these fields would have a text. That tells a header from a title."""
    shape = shape_of(tuple(map(str, fields)), params.text_field, None)
    return bool(shape.candidates or shape.dialogue)


def document(text: str | bytes, kind: str, encoding: str | None = None) -> Segments:
    """`kind` says what the input calls it: TEXT, CODE or HTML."""
    if isinstance(text, bytes):
        text = decode(text, encoding).replace("\r\n", "\n")
    return Segments([text], (kind,), ("text",))


@lru_cache(maxsize=4096)
def _kind(field: str) -> str:
    return HTML if canonical(field) in HTML_NAMES else CODE if canonical(field) == CODE else TEXT


def _as_document(text: Any, field: str) -> Segments | Problem:
    kind = _kind(field)
    if isinstance(text, str):
        if kind == TEXT and _WHOLE_PAGE.match(text):
            kind = HTML
    elif text is None or text != text:  # pandas writes a missing text as NaN
        text = ""
    elif isinstance(text, list) and all(isinstance(paragraph, str) for paragraph in text):
        text = "\n".join(text)
    elif isinstance(text, dict | list | bool):
        return Problem("text_not_a_string", f"{field} is of type {type(text).__name__}")
    elif not isinstance(text, bytes):  # a spreadsheet's cell that looks like a number or a date
        text = str(text)
    return document(text, kind)


def _is_markup(value: object) -> bool:
    return isinstance(value, bytes) or (isinstance(value, str) and "<" in value[:1000])
