from functools import partial
from importlib.metadata import version

from taojin.paths import replacing
from taojin.stages.base import Job, Stage
from taojin.stages.export.card import data_card
from taojin.stages.export.params import ExportParams
from taojin.store import records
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
        folder, began = job.folder, job.pool.cpu_seconds()
        earlier = RunManifest.read(folder.manifest(self.name))
        if earlier and earlier.version == step.version and all((folder.root / name).exists() for name in earlier.files):
            return
        retract(folder)
        last = Version(folder, previous.step.stage)
        # The parts are written aside and moved in together, so that a corpus folder is never half there for long.
        task = partial(self._write, RunFolder(folder.work), last.field_types)
        files = [name for names in job.pool.map(task, last.shards(), self.name, len(previous.shards)) for name in names]
        for name in sorted(files, reverse=True):
            (folder.root / name).parent.mkdir(exist_ok=True)
            (folder.work / name).replace(folder.root / name)
        counts = Counts(documents_in=len(last), kept=len(last), chars_kept=last.counts.chars_kept)
        steps = [*last.steps, step.model_copy(update={"counts": counts})]
        Cost(cpu_seconds=job.pool.cpu_seconds() - began).write(folder.cost(step.version))
        manifest = RunManifest(taojin=version("taojin"), steps=steps, files=[*sorted(files), folder.card.name])
        with replacing(folder.card) as card:
            card.write_text(data_card(manifest), encoding="utf-8")
        manifest.write(folder.manifest(self.name))

    def _write(self, aside: RunFolder, types: records.FieldTypes, shard: Shard) -> list[str]:
        paths = [aside.corpus / aside.part(shard.index), aside.ledger / aside.part(shard.index)]
        write_table(records.as_table(shard.documents(), types), paths[0])
        write_table(ledger(shard), paths[1])
        if self.params.jsonl:
            paths.append(aside.corpus / aside.part(shard.index, "jsonl"))
            with paths[-1].open("w", encoding="utf-8", newline="\n") as file:
                file.writelines(to_json(record) + "\n" for record in records.as_dicts(shard.documents()))
        return [path.relative_to(aside.root).as_posix() for path in paths]


def retract(folder: RunFolder) -> None:
    """Remove a finished run's results, the manifest first."""
    for path in (folder.manifest("export"), folder.card, folder.report, *folder.exported()):
        path.unlink(missing_ok=True)
