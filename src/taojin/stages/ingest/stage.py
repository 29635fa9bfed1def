from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import ClassVar, NamedTuple

import pyarrow.compute as pc

from taojin.engine.base import Engine
from taojin.errors import TaojinError
from taojin.hashing import hash_values
from taojin.stages.base import Stage, extra_version
from taojin.stages.ingest.bundles import Bundle, InputFile, in_bundles
from taojin.stages.ingest.ids import count_uses, unique_ids
from taojin.stages.ingest.naming import name_records
from taojin.stages.ingest.params import InputParams
from taojin.stages.ingest.sampling import sample
from taojin.stages.job import Job
from taojin.stages.reading.discovery import discover
from taojin.stages.reading.params import IngestParams
from taojin.stages.reading.pieces import PROBLEMS, Piece
from taojin.stages.reading.table import build_table
from taojin.stages.saving import Outcome, Tally, store_verdicts
from taojin.stages.sources import Sources
from taojin.stages.verdicts import Verdicts
from taojin.store import cache
from taojin.store.folder import RunFolder
from taojin.store.manifest import StageManifest, Step
from taojin.store.parquet import column, read_table
from taojin.store.shard import Shard
from taojin.text.compiled import Array
from taojin.text.excerpt import excerpt

_WORKERS_FED_BY_ONE = 8  # cutting a file takes at least this part of the time that parsing and storing it does


class _Cut(NamedTuple):
    """Shards that are already cut from the bundle `key`."""

    key: str
    shards: list[tuple[str, list[Piece]]]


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

    def files(self) -> dict[str, Path]:
        return self._files

    def extras(self) -> dict[str, str]:
        wanted = self.params.html.extractor == "trafilatura"
        return {"trafilatura": extra_version("trafilatura", "trafilatura")} if wanted else {}

    def parameters(self) -> dict[str, object]:
        sources = {name: source.model_dump(exclude={"set"}) for name, source in self.sources.items()}
        return {"input": self.input.model_dump(), **super().parameters(), "sources": sources}

    def run(self, job: Job, step: Step) -> StageManifest:
        folder, began, tally = job.folder, job.engine.cpu_seconds(), Tally(step)
        cache.recall(folder, self.name)
        outcomes = list(self._read(job, step))
        _require_a_readable_record(folder, outcomes, self.params)
        cache.withdraw(folder, self.name)
        shards = [Shard(folder, index, []) for index in range(len(outcomes))]
        sizes = list(job.engine.map(_publish, zip(shards, outcomes, strict=True)))
        tasks = zip(shards, outcomes, count_uses(job, shards, sizes), strict=True)
        for outcome in job.engine.map(partial(_decide, self.sources), tasks):
            tally.add(outcome)
        tally.cpu_seconds = job.engine.cpu_seconds() - began
        return tally.finish(folder, {})

    def _bundles(self, step: Step) -> list[Bundle]:
        how = hash_values(step.fingerprint.model_dump(exclude={"files"}), self.params.measuring())
        files = [InputFile(name, path, self.checked_files[name]) for name, path in self._files.items()]
        if self.input.sample:  # it is drawn from all files at once
            return [Bundle.of(files, hash_values(how, self.input.sample, self.input.seed))]
        return [Bundle.of(some, how) for some in in_bundles(files, self.params.shard_bytes)]

    def _read(self, job: Job, step: Step) -> Iterator[Outcome]:
        bundles, cached = self._bundles(step), cache.cached_keys(job.folder)
        known = [bundle.cached_shards(cached) for bundle in bundles]
        unread = [bundle for bundle, keys in zip(bundles, known, strict=True) if not keys]
        tasks = self._tasks(unread, job.engine)
        made: dict[str, list[Outcome]] = defaultdict(list)
        for bundle_key, outcomes in job.engine.map(partial(_parse, job.folder, self.params), tasks, self.name):
            made[bundle_key] += outcomes
        for bundle, keys in zip(bundles, known, strict=True):
            yield from (Outcome(key, reused=True) for key in keys) if keys else made[bundle.key]

    def _tasks(self, bundles: list[Bundle], engine: Engine) -> Iterator[Bundle | _Cut]:
        """A worker reads a bundle by itself, unless that would keep the others waiting. Those are cut up here."""
        size, total = self.params.shard_bytes, sum(bundle.size for bundle in bundles)
        for bundle in bundles:
            is_small = len(bundles) > 1 and bundle.size * min(2 * engine.workers, _WORKERS_FED_BY_ONE) <= total
            if is_small and not self.input.sample:
                yield bundle
                continue
            pieces = bundle.pieces(self.params)
            if self.input.sample:
                pieces = sample(pieces, self.input.sample, self.input.seed, size)
            yield from (_Cut(bundle.key, [shard]) for shard in bundle.shards(pieces, size))


def _parse(folder: RunFolder, params: IngestParams, task: Bundle | _Cut) -> tuple[str, list[Outcome]]:
    shards = task.shards if isinstance(task, _Cut) else task.shards(task.pieces(params), params.shard_bytes)
    return task.key, [
        Outcome(key, cache.ensure(folder, key, partial(build_table, each, params))) for key, each in shards
    ]


def _publish(task: tuple[Shard, Outcome]) -> int:
    """Return the shard's number of records."""
    shard, outcome = task
    cache.publish(shard.folder, outcome.key, shard.folder.measured("ingest", shard.index))
    return len(shard.measured("ingest", "row"))


def _decide(sources: Sources, task: tuple[Shard, Outcome, Array]) -> Outcome:
    shard, outcome, uses = task
    measured = shard.measured("ingest", "_unreadable", "_empty")
    reasons = pc.coalesce(column(measured, "_unreadable"), column(measured, "_empty"))
    verdicts = Verdicts(len(uses)).table(id=unique_ids(shard, uses), **name_records(shard, sources))
    store_verdicts(shard, "ingest", verdicts.set_column(0, "reason", reasons), outcome)
    return outcome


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
