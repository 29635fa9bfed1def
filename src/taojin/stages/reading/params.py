import codecs
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from taojin.stages.section import Section


def _codec(name: str) -> str:
    try:
        b"text".decode(name, "replace")
    except LookupError, UnicodeError:
        raise ValueError(f"{name} is not an encoding, as utf-8 and gb18030 are") from None
    return codecs.lookup(name).name


class HtmlParams(Section):
    extractor: Literal["taojin", "trafilatura"] = "taojin"
    """What finds a page's main text: taojin, or trafilatura if it is installed."""
    keep_code: bool = True
    """Keep a page's code blocks."""


class IngestParams(Section):
    format: Literal["json", "parquet", "csv", "xlsx", "xml", "text", "code", "html", "warc"] | None = None
    """Read every file as json, csv, text, html, xml and so on. null: by its ending."""
    encoding: Annotated[str, AfterValidator(_codec)] | None = None
    """Read every file in this encoding, such as gb18030. null: detect each file's."""
    split: Literal["file", "paragraph", "line"] = "file"
    """What one document is in a text file: file, paragraph or line."""
    record_tag: str | None = None
    """The XML element that is one record. null: find it."""
    text_field: str | None = None
    """The field that holds the text. null: find it by its usual names."""
    id_field: str | None = None
    """The field that holds the id. null: find it, or make ids from file and line."""
    max_record_mb: Annotated[float, Field(gt=0, le=1000)] = 200
    """A larger record is listed as unreadable."""
    shard_mb: Annotated[float, Field(gt=0, le=500)] = 8
    """Input per shard: the unit of work, of caching and of memory."""
    html: HtmlParams = HtmlParams()

    @property
    def shard_bytes(self) -> int:
        return max(int(self.shard_mb * 1e6), 1)

    @property
    def max_record_bytes(self) -> int:
        return max(int(self.max_record_mb * 1e6), 1)
