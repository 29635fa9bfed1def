"""Open a file, choose its reader, and account for whatever goes wrong."""

import errno
import importlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from taojin.errors import TaojinError
from taojin.stages.reading.formats.source import Source
from taojin.stages.reading.params import IngestParams
from taojin.stages.reading.pieces import Piece, Problem, parsed
from taojin.stages.reading.streams import COMPRESSED_SUFFIXES, decompressed
from taojin.store.files import open_whole

MAX_ARCHIVE_DEPTH = 3

# Each format's reader in `formats`, imported when a file needs it, and its file endings.
FORMATS = {
    "json": ("json.read_json", "jsonl ndjson json jsonlines jl"),
    "parquet": ("parquet.read_parquet", "parquet pq"),
    "csv": ("delimited.read_delimited", "csv tsv tab"),
    "xlsx": ("spreadsheet.read_spreadsheet", "xlsx xlsm xls ods"),
    "xml": ("xml.read_xml", "xml rss atom"),
    "text": ("plain.read_text", "txt text md markdown rst tex adoc org"),
    "html": ("plain.read_page", "html htm xhtml shtml"),
    "warc": ("warc.read_warc", "warc wet arc"),
    "code": (
        "plain.read_code",
        "asm bash bat c cc clj cmake cpp cs css cu cxx dart ex exs f90 go groovy h hpp hs java js jsx kt lua m mjs ml "
        "php pl proto ps1 py pyi r rb rs scala scss sh sql swift toml ts tsx v vue yaml yml zig",
    ),
}
_FORMAT_OF = {f".{suffix}": name for name, (_, suffixes) in FORMATS.items() for suffix in suffixes.split()}
_ARCHIVES = {".zip": "zip_members", ".tar": "tar_members", ".tgz": "tar_members"}


def read_file(name: str, path: Path, params: IngestParams) -> Iterator[Piece]:
    return _read(name, partial(open_whole, path), params, depth=0)


def _read(name: str, opener: Callable[[], Any], params: IngestParams, depth: int) -> Iterator[Piece]:
    suffix = _suffix(name)
    kind = params.format or _FORMAT_OF.get(suffix)
    if not kind and suffix not in _ARCHIVES:
        yield parsed(name, [(1, Problem("unknown_format", ""))], 0)
        return
    last = None
    try:
        with opener() as file:
            source = Source(name, decompressed(file), params)
            if suffix in _ARCHIVES:
                yield from _members(source, _load(f"archives.{_ARCHIVES[suffix]}"), depth + 1)
            elif kind:
                for piece in _load(f"formats.{FORMATS[kind][0]}")(source):
                    yield (last := piece)
    except MemoryError, ImportError, TaojinError:
        raise
    except Exception as error:  # each decompressor and parser has its own exceptions for damage
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):  # the disk's fault
            raise
        line = max((line for line, _ in last.records()), default=0) + 1 if last else 1
        yield parsed(name, [(line, Problem("damaged_file", str(error) or type(error).__name__))], 0)


def _members(source: Source, list_members: Any, depth: int) -> Iterator[Piece]:
    if depth > MAX_ARCHIVE_DEPTH:
        raise ValueError(f"Archives are nested more than {MAX_ARCHIVE_DEPTH} deep.")
    for name, opener in list_members(source):
        if not any(part == "__MACOSX" or (part[:1] == "." and part != "..") for part in name.split("/")):
            yield from _read(f"{source.name}/{name}", opener, source.params, depth)


def _load(dotted: str) -> Any:
    module, _, function = dotted.rpartition(".")
    return getattr(importlib.import_module(f"{__package__}.{module}"), function)


def _suffix(name: str) -> str:
    path = PurePosixPath(name.lower())
    return PurePosixPath(path.stem).suffix if path.suffix in COMPRESSED_SUFFIXES else path.suffix
