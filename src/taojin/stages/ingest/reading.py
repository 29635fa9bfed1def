"""Open a file, choose its reader, and account for whatever goes wrong."""

from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath

from taojin.errors import TaojinError
from taojin.stages.ingest.formats.json_lines import read_json_lines
from taojin.stages.ingest.formats.parquet import read_parquet
from taojin.stages.ingest.formats.source import Source
from taojin.stages.ingest.params import IngestParams
from taojin.stages.ingest.pieces import Piece, Problem, parsed
from taojin.stages.ingest.streams import COMPRESSED_SUFFIXES, decompressed

READERS: dict[str, Callable[[Source], Iterator[Piece]]] = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), read_json_lines),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
}


def read_file(name: str, path: Path, params: IngestParams) -> Iterator[Piece]:
    reader = READERS.get(suffix_of(name))
    if reader is None:
        yield parsed(name, [(1, Problem("unknown_format", f"taojin reads {', '.join(READERS)}"))], 0)
        return
    last: Piece | None = None
    with path.open("rb") as file:
        try:
            for last in reader(Source(name, decompressed(file), params)):
                yield last
        except (MemoryError, TaojinError):
            raise
        except Exception as error:  # each decompressor and parser has its own exceptions for damage
            if isinstance(error, OSError) and error.errno:  # the disk's fault, not the file's
                raise
            line = max((line for line, _ in last.records()), default=0) + 1 if last else 1
            yield parsed(name, [(line, Problem("damaged_file", str(error)))], 0)


def suffix_of(name: str) -> str:
    path = PurePosixPath(name.lower())
    return PurePosixPath(path.stem).suffix if path.suffix in COMPRESSED_SUFFIXES else path.suffix
