from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import ClassVar

import pyarrow as pa
import pyarrow.compute as pc

from taojin.errors import TaojinError
from taojin.hashing import hash_values
from taojin.stages.base import Job, Stage, extra_version
from taojin.stages.ingest.ids import unique_ids
from taojin.stages.ingest.naming import name_records
from taojin.stages.ingest.params import InputParams
from taojin.stages.ingest.sampling import sample
from taojin.stages.reading.discovery import discover
from taojin.stages.reading.files import read_file
from taojin.stages.reading.params import IngestParams
from taojin.stages.reading.pieces import PROBLEMS, Piece, pack
from taojin.stages.reading.table import build_table
from taojin.stages.sharded import Outcome, finish, store_verdicts
from taojin.stages.sources import Sources
from taojin.stages.verdicts import Verdicts
from taojin.store import cache
from taojin.store.folder import RunFolder
from taojin.store.manifest import StageManifest, Step
from taojin.store.parquet import column, read_table
from taojin.store.shard import Shard
from taojin.text.excerpt import excerpt


@dataclass
class Ingest(Stage[IngestParams]):
    input: InputParams = field(default_factory=InputParams)
    sources: Sources = field(default_factory=dict)

    name = "ingest"
    reads_files = True
    reasons: ClassVar = {
        "empty": "The text is empty, or only white space.",
        "no_main_text": "The web page has no main text.",
        **PROBLEMS,
    }

    @cached_property
    def _files(self) -> dict[str, Path]:
        return discover(self.input.paths)

    @cached_property
    def _states(self) -> dict[Path, tuple[int, int]]:
        return {path: _state(path) for path in self._files.values()}

    def files(self) -> dict[str, Path]:
        return self._files if self._states else {}

    def extras(self) -> dict[str, str]:
        wanted = self.params.html.extractor == "trafilatura"
        return {"trafilatura": extra_version("trafilatura", "trafilatura")} if wanted else {}

    def parameters(self) -> dict[str, object]:
        sources = {name: source.model_dump(exclude={"set"}) for name, source in self.sources.items()}
        return {"input": self.input.model_dump(), **super().parameters(), "sources": sources}

    def run(self, job: Job, step: Step) -> StageManifest:
        folder, began = job.folder, job.pool.cpu_seconds()
        cache.recall(folder, self.name)
        outcomes = list(job.pool.map(partial(_parse, folder, self.params), self._shards(step), self.name))
        _require_a_readable_record(folder, outcomes, self.params)
        cache.withdraw(folder, self.name)
        shards = [Shard(folder, index, []) for index in range(len(outcomes))]
        for shard, outcome in zip(shards, outcomes, strict=True):
            cache.publish(folder, outcome.key, folder.measured(self.name, shard.index))
        for shard, outcome, ids in zip(shards, outcomes, unique_ids(shards), strict=True):
            store_verdicts(shard, self.name, _verdicts(shard, ids, self.sources), outcome)
        return finish(folder, step, {}, outcomes, job.pool.cpu_seconds() - began)

    def _shards(self, step: Step) -> Iterator[tuple[str, list[Piece]]]:
        """Each shard's cache key and pieces. The key names the shard's own files, so other files can come and go."""
        hashes, size = step.fingerprint.files, self.params.shard_bytes
        how = hash_values(step.fingerprint.model_dump(exclude={"files"}), self.params.measuring())
        pieces = self._pieces()
        if self.input.sample:
            pieces = sample(pieces, self.input.sample, self.input.seed, size)
        for shard in pack(pieces, size):
            yield (
                hash_values(how, [(piece.source, hashes[self._file_of(piece.source)], piece.place) for piece in shard]),
                shard,
            )

    def _file_of(self, source: str) -> str:
        """`a.zip/b.csv` lies in the file `a.zip`."""
        while source not in self._files:
            source = source.rpartition("/")[0]
        return source

    def _pieces(self) -> Iterator[Piece]:
        for name, path in self._files.items():
            for piece in read_file(name, path, self.params):
                if _state(path) != self._states[path]:  # or the cache would hold new text under the old hash
                    raise TaojinError(f"{excerpt(name)} changed while it was being read. Run again.")
                yield piece


def _state(path: Path) -> tuple[int, int]:
    status = path.stat()
    if not path.is_file():
        raise TaojinError(f"{path} is a pipe or a device. Save it to a file first: the input is read twice.")
    return status.st_size, status.st_mtime_ns


def _parse(folder: RunFolder, params: IngestParams, task: tuple[str, list[Piece]]) -> Outcome:
    key, pieces = task
    return Outcome(key, reused=cache.ensure(folder, key, partial(build_table, pieces, params)))


def _verdicts(shard: Shard, ids: pa.Array, sources: Sources) -> pa.Table:
    measured = shard.measured("ingest", "_unreadable", "_empty")
    reasons = pc.coalesce(column(measured, "_unreadable"), column(measured, "_empty"))
    return Verdicts(len(ids)).table(id=ids, **name_records(shard, sources)).set_column(0, "reason", reasons)


def _require_a_readable_record(folder: RunFolder, outcomes: list[Outcome], params: IngestParams) -> None:
    paths = [cache.entry(folder, outcome.key) for outcome in outcomes]
    if any(read_table(path, "_unreadable".__eq__)[0].null_count for path in paths):
        if params.id_field and not any(read_table(path, "id".__eq__).drop_null() for path in paths):
            raise TaojinError(f"ingest.id_field is {params.id_field}, but no record has a value there.")
        return
    for path in paths:
        for first in read_table(path)[:1].to_pylist():
            where, why = f"{excerpt(first['source'])}, line {first['line']}", PROBLEMS[first["_unreadable"]]
            if params.text_field and first["_unreadable"] == "no_text_field":
                why = f"ingest.text_field is {params.text_field}, and there is no such field."
            raise TaojinError(f"No record could be read. {where}: {why}\n{excerpt(first['segments'][0])}".strip())
    raise TaojinError("The input, or its sample, holds no records.")
