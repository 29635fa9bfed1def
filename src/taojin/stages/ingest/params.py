from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from taojin.stages.section import OneOrMore, Section


def _count_or_share(value: float) -> float:
    if value >= 1 and value != int(value):
        raise ValueError("it should be a whole number of records, or a share below 1")
    return int(value) if value >= 1 else value


class InputParams(Section):
    path: str | Annotated[OneOrMore[str], Field(min_length=1)] = "data/sample"
    """A file, folder or glob, or a list of them. Put your own in data/raw."""
    sample: Annotated[int | float, Field(gt=0), AfterValidator(_count_or_share)] | None = None
    """Read only a random sample: a number of records (5000) or a share (0.01)."""
    seed: int = 0
    """Chooses the sample."""

    @property
    def paths(self) -> list[str]:
        return [self.path] if isinstance(self.path, str) else self.path


class HtmlParams(Section):
    extractor: Literal["taojin", "trafilatura"] = "taojin"
    """What finds a page's main text: taojin, or trafilatura if it is installed."""
    keep_code: bool = True
    """Keep a page's code blocks."""


class IngestParams(Section):
    format: Literal["json", "parquet", "csv", "xlsx", "xml", "text", "code", "html", "warc"] | None = None
    """Read every file as json, csv, text, html, xml and so on. null: by its ending."""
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
