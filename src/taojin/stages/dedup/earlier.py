"""An earlier run that a new batch is checked against. Nothing here writes to it."""

from pathlib import Path

from taojin.errors import TaojinError
from taojin.paths import locate
from taojin.stages.base import Job
from taojin.stages.dedup.bands import Banding, Keys
from taojin.stages.dedup.corpus import Corpus, Part
from taojin.stages.dedup.index import Index, settings_of, with_exact, write_index
from taojin.stages.dedup.params import DedupParams
from taojin.store.folder import RunFolder
from taojin.store.run import Run
from taojin.store.shard import Shard, kept


def earlier_folder(name: str) -> RunFolder:
    """The run folder that `name` is, or the one of the workbench that it is."""
    for root in (Path(name), Path(name, "data")):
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

    def resembling(self, job: Job, batch: Corpus, keys: Keys) -> list[Part]:
        """The exported documents that share a key with any of the batch."""
        if self.folder.root.resolve() == job.folder.root.resolve():
            raise TaojinError("dedup.against names this run's own folder. Give each batch a folder of its own.")
        index, near = self._index, self._params.near
        sizes = enumerate(index.header.shard_sizes)
        stored = Corpus(Part(Shard(self.folder, number, self._stages), size) for number, size in sizes)
        if not index.header.banding.serves(near):  # its bands are too strict, so new ones come from its signatures
            path = job.folder.work / "rebanded.arrow"
            write_index(path, stored, Keys(job, Banding.of(near), stored), self._params)
            index = Index(path)
        elif index.header.banding != keys.banding:
            keys = Keys(job, index.header.banding, batch)
        found = stored.only(index.look_up(with_exact(batch, () if near.threshold is None else keys)))
        exported = (part.only(kept(part.shard.verdicts("dedup"))[part.places].nonzero()[0]) for part in found.parts)
        return [part for part in exported if part.size]
