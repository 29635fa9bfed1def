from functools import partial
from importlib.metadata import version
from pathlib import Path

from taojin.paths import replacing
from taojin.stages.base import Stage
from taojin.stages.export.card import data_card
from taojin.stages.export.params import ExportParams
from taojin.stages.job import Job
from taojin.store import files, records
from taojin.store.fields import to_json
from taojin.store.folder import RunFolder
from taojin.store.ledger import ledger
from taojin.store.manifest import Cost, Counts, RunManifest, StageManifest, Step
from taojin.store.parquet import write_table
from taojin.store.run import Version
from taojin.store.shard import Shard


class Export(Stage[ExportParams]):
    name = "export"
    libraries = ("pyarrow",)
    detectors = ("pii",)  # the data card masks the names of files

    def run(self, job: Job, step: Step, previous: StageManifest) -> None:
        folder, began = job.folder, job.engine.cpu_seconds()
        earlier = RunManifest.read(folder.manifest(self.name))
        if earlier and earlier.version == step.version and _is_whole(folder, earlier):
            return
        retract(folder)
        last, aside = Version(folder, previous.step.stage), RunFolder(folder.parts_aside / step.version)
        # The parts are written aside and moved in together, so that a corpus folder is never half there for long.
        task = partial(self._write, aside, last.field_types)
        written = job.engine.map(task, last.shards(), self.name, len(previous.shards))
        parts = sorted(name for names in written for name in names)
        files.each(folder.root, lambda name: files.move(aside.root / name, folder.root / name), reversed(parts))
        files.remove_folder(folder.parts_aside)
        counts = Counts(documents_in=len(last), kept=len(last), chars_kept=last.counts.chars_kept)
        steps = [*last.steps, step.model_copy(update={"counts": counts})]
        Cost(cpu_seconds=job.engine.cpu_seconds() - began).write(folder.cost(step.version))
        manifest = RunManifest(taojin=version("taojin"), steps=steps, files=[*parts, folder.card.name])
        with replacing(folder.card) as card:
            card.write_text(data_card(manifest), encoding="utf-8")
        manifest.write(folder.manifest(self.name))

    def _write(self, aside: RunFolder, types: records.FieldTypes, shard: Shard) -> list[str]:
        """The parts that a killed run of the same version finished are not written again."""
        name = aside.part(shard.index)
        writers = {
            aside.corpus / name: lambda path: write_table(records.as_table(shard.documents(), types), path),
            aside.ledger / name: lambda path: write_table(ledger(shard), path),
        }
        if self.params.jsonl:
            writers[aside.corpus / aside.part(shard.index, "jsonl")] = lambda path: _write_jsonl(shard, path)
        for path, write in writers.items():
            if not path.exists():
                write(path)
        return [path.relative_to(aside.root).as_posix() for path in writers]


def _write_jsonl(shard: Shard, path: Path) -> None:
    with replacing(path) as partial_path, partial_path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(to_json(record) + "\n" for record in records.as_dicts(shard.documents()))


def _is_whole(folder: RunFolder, manifest: RunManifest) -> bool:
    present = {path.relative_to(folder.root).as_posix() for path in folder.exported()}
    return folder.card.exists() and present.issuperset(set(manifest.files) - {folder.card.name})


def retract(folder: RunFolder) -> None:
    """Remove a finished run's results, the manifest first."""
    folder.manifest("export").unlink(missing_ok=True)
    files.remove([folder.card, folder.report, *folder.exported()])
