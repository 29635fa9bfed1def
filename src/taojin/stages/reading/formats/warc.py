"""Web archives: WARC, and Common Crawl's WET. Requests and metadata are not records of the corpus."""

import io
from collections.abc import Iterator
from contextlib import redirect_stderr
from typing import Any

from warcio import ArchiveIterator

from taojin.stages.reading import streams
from taojin.stages.reading.formats.source import Source
from taojin.stages.reading.pieces import Piece, Problem, Record, Whole
from taojin.stages.reading.shapes import HTML, TEXT

_CONTENT, _NO_CONTENT = ("response", "conversion", "resource"), ("warcinfo", "request", "metadata", "revisit")
_KINDS = {"text/html": HTML, "application/xhtml+xml": HTML, "": HTML, "text/plain": TEXT, "text/markdown": TEXT}


def read_warc(source: Source) -> Iterator[Piece]:
    return source.pieces(_records(source))


def _records(source: Source) -> Iterator[tuple[Record, int]]:
    archive, number = ArchiveIterator(streams.as_stream(_blocks(source)), arc2warc=True), 0
    while True:
        with redirect_stderr(io.StringIO()):  # warcio's warnings quote raw text
            record = next(archive, None)
            if record is None:
                return
            if record.length is None:  # warcio would read the rest of the file as this record
                raise ValueError("A record has no length.")
            number += 1
            content = _content(record, source.params.max_record_bytes)
            archive.read_to_end()
        if getattr(record.raw_stream, "limit", 0):
            raise ValueError("The archive ends inside a record.")
        if content:
            yield (number, content), len(content.text) if isinstance(content, Whole) else 0


def _blocks(source: Source) -> Iterator[bytes]:
    try:
        yield from streams.blocks(source.stream)
    except EOFError as error:  # warcio would take it for the proper end
        raise ValueError(str(error)) from None


def _content(record: Any, limit: int) -> Whole | Problem | None:
    header, http = record.rec_headers.get_header, record.http_headers
    url = header("WARC-Target-URI", "")
    if record.rec_type in _NO_CONTENT or url.startswith(("metadata:", "dns:")):
        return None
    if record.rec_type not in _CONTENT:
        return Problem("not_a_page", f"{record.rec_type} {url}")
    if http and not http.get_statuscode().startswith("2"):
        return Problem("http_error", f"{http.get_statuscode()} {url}")
    media_type = (http or record.rec_headers).get_header("Content-Type", "").partition(";")[0].strip().lower()
    if media_type not in _KINDS:
        return Problem("not_a_page", f"{media_type} {url}")
    body = record.content_stream().read(limit + 1)
    if len(body) > limit:
        return Problem("too_large", url)
    return Whole(_KINDS[media_type], body, {"id": header("WARC-Record-ID"), "url": url, "date": header("WARC-Date")})
