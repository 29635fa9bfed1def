from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa

from taojin.hashing import hash_values
from taojin.paths import user_cache
from taojin.stages.base import ShardStage
from taojin.stages.decontaminate.library import Library, build_library, named_files, open_library
from taojin.stages.decontaminate.params import DecontaminateParams
from taojin.stages.decontaminate.search import search
from taojin.stages.verdicts import Verdicts
from taojin.store.documents import joined
from taojin.store.manifest import Step
from taojin.text.tokens import folding_table
from taojin.text.utf8 import buffers

MEASURED = pa.schema(
    {
        "test_overlap": pa.float32(),
        "test_set": pa.string(),
        "test_item": pa.string(),
        "_test_question": pa.large_string(),
        "_test_byte": pa.int64(),
        "_test_sets": pa.string(),  # in a shard's first row, so that a report does not need the test sets' files
    }
)


class Decontaminate(ShardStage[DecontaminateParams]):
    name = "decontaminate"
    libraries = ("opencc", "regex")
    detectors = ("pii",)
    reads_files = True

    def files(self) -> dict[str, Path]:
        return named_files(self.params.benchmarks)

    def plan(self, parent: str) -> Step:
        if self.params.benchmarks:
            self._library()  # a test set with no items stops the run before it starts
        return super().plan(parent)

    @cached_property
    def _key(self) -> str:
        return hash_values(self.fingerprint().model_dump(), self.params.measuring())

    def _library(self) -> Library:
        path = user_cache() / "test-sets" / f"{self._key}.arrow"
        if not path.exists():
            build_library(self.params, path)
        return open_library(path)

    def measure(self, documents: pa.Table) -> pa.Table:
        if not self.params.benchmarks or not len(documents):
            return pa.table([pa.nulls(len(documents), field.type) for field in MEASURED], schema=MEASURED)
        library = self._library()
        overlaps, items, places = search(*buffers(joined(documents)), folding_table(), library.searchable)
        labels = library.labels.take(pa.array(items, mask=items < 0)).flatten()
        contents = pa.array([library.contents]).take(pa.array(np.zeros_like(items), mask=np.arange(len(items)) > 0))
        return pa.table([overlaps, *labels, places, contents], schema=MEASURED)

    def decide(self, signals: pa.Table) -> pa.Table:
        evidence = {name: signals[name] for name in ("_test_question", "_test_byte")}
        return Verdicts(len(signals)).enforce(self.limits(), signals).table(**evidence)
