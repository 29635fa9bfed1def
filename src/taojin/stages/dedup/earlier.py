"""An earlier run that a new batch is checked against. Nothing here writes to it."""

from collections import deque

import numpy as np

from taojin.errors import TaojinError
from taojin.paths import as_path, locate
from taojin.stages.dedup.bands import Banding
from taojin.stages.dedup.corpus import Corpus, Part
from taojin.stages.dedup.exact import EXACT_KEYS
from taojin.stages.dedup.grouping import shared_keys
from taojin.stages.dedup.index import Index, IndexWriter, settings_of
from taojin.stages.dedup.params import DedupParams
from taojin.store.folder import WORKBENCH_RUN, RunFolder
from taojin.store.run import Run
from taojin.store.shard import Shard, kept


def earlier_folder(name: str) -> RunFolder:
    """The run folder that `name` is, or the one of the workbench that it is."""
    for root in (as_path(name), as_path(name) / WORKBENCH_RUN):
        if (manifest := locate(str(root / "manifest.json"))).is_file() and RunFolder(manifest.parent).is_run():
            return RunFolder(manifest.parent.absolute())
    raise TaojinError(f"dedup.against: {name} holds no finished run.")


class EarlierRun:
    def __init__(self, name: str, params: DedupParams) -> None:
        self.folder, self._params = earlier_folder(name), params
        run = Run(self.folder)
        if "dedup" not in run.stages:
            raise TaojinError(f"dedup.against: {name} was made without dedup, so it stored no fingerprints.")
        self._stages = run.stages[: run.stages.index("dedup")]
        if run.version("dedup").manifest.step != run.manifest.steps[len(self._stages)]:
            raise TaojinError(f"dedup.against: {name} changed after its export. Finish that run first.")
        self._index = Index(self.folder.dedup_index)
        for key, ours in settings_of(params).items():
            if (theirs := self._index.header.settings.get(key)) != ours:
                raise TaojinError(
                    f"dedup.against: the fingerprints in {name} were made with {key}={theirs}, and this run has {ours}."
                    f" Set it to {theirs}, or make that run again."
                )

    def resembling(self, batch: Corpus) -> Corpus:
        """The exported documents that share a key with any of the batch."""
        job, index, near = batch.job, self._index, self._params.near
        sizes = enumerate(index.header.shard_sizes)
        stored = Corpus(job, (Part(Shard(self.folder, number, self._stages), size) for number, size in sizes))
        if not index.header.banding.serves(near):
            index = self._rebanded(stored)
        numbers = index.look_up(batch, near_too=near.threshold is not None)
        groups = zip(stored.parts, np.split(numbers, np.searchsorted(numbers, stored.starts[1:-1])), strict=True)
        found = (part.only(own - start) for (part, own), start in zip(groups, stored.starts, strict=False) if len(own))
        return Corpus(job, (part for part in job.engine.map(_exported, found) if part.size))

    def _rebanded(self, stored: Corpus) -> Index:
        """For a run whose bands are too strict. New ones come from its signatures."""
        banding, path = Banding.of(self._params.near), stored.job.folder.work / "rebanded.arrow"
        writer = IndexWriter(stored, banding, self._params)
        for keys, entries in ((EXACT_KEYS, writer.exact), (banding.keys, writer.near)):
            deque(shared_keys(stored, keys, "dedup: earlier run", entries=entries), 0)
        writer.write(path)
        return Index(path)


def _exported(part: Part) -> Part:
    return part.only(np.flatnonzero(kept(part.shard.verdicts("dedup"))[part.places]))
