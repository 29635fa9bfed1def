"""What a stage is."""

import inspect
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import ClassVar, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.errors import TaojinError, missing_extra
from taojin.hashing import PACKAGE, hash_file, hash_source, hash_values
from taojin.stages.job import Job
from taojin.stages.section import Limit, Section
from taojin.stages.verdicts import Verdicts
from taojin.store.checksums import Checked, check_all
from taojin.store.manifest import Fingerprint, Step
from taojin.store.shard import Shard
from taojin.text.compiled import Array

SCORES = "scores.json"
"""The asset in which a stage that trains models gives their held-out scores."""


class _Uses(NamedTuple):
    folders: Sequence[str]
    libraries: Sequence[str] = ()
    models: Sequence[str] = ()


_USES = {
    "language": _Uses(["text/language"], ["fasttext-wheel", "langcodes", "opencc", "regex"], ["language.ftz"]),
    "content_type": _Uses(["text/content"], ["regex"]),
    "files": _Uses(
        ["stages/reading", "text/webpage"],
        ["chardet", "pyarrow", "python-calamine", "turbohtml", "warcio"],
        ["webpage.npz"],
    ),
}


@dataclass
class Stage[Params: Section]:
    params: Params
    by_source: dict[str, Params] = field(default_factory=dict)
    """The parameters of each named source that has thresholds of its own for this stage."""

    name: ClassVar[str]
    libraries: ClassVar[tuple[str, ...]] = ()
    """Those whose version could change the result."""
    detectors: ClassVar[tuple[str, ...]] = ()
    """The folders of `taojin.text` that it uses."""
    models: ClassVar[tuple[str, ...]] = ()
    needs: ClassVar[tuple[str, ...]] = ()
    """`language`, `content_type` or both. They become columns of the documents, and of the signals."""
    reads_files: ClassVar[bool] = False
    """Whether it uses `taojin.stages.reading`."""
    reasons: ClassVar[dict[str, str]] = {}
    """What each reason for dropping means. A limit's meaning is its parameter's comment."""

    def files(self) -> dict[str, Path]:
        """The files that the parameters name."""
        return {}

    def extras(self) -> dict[str, str]:
        """The optional libraries that the parameters ask for, each with its `extra_version`."""
        return {}

    def parameters(self) -> dict[str, object]:
        own = {self.name: self.params.model_dump()}
        return own | ({"by_source": {k: v.model_dump() for k, v in self.by_source.items()}} if self.by_source else {})

    def for_source(self, name: str | None) -> Self:
        """The stage as it judges the records of one named source."""
        return type(self)(self.by_source[name]) if name in self.by_source else self

    def measures_as(self, other: Stage[Params]) -> bool:
        """Whether this stage could decide from the signals that `other` stored."""
        return isinstance(self, ShardStage) and self.params.measuring() == other.params.measuring()

    def limits(self) -> list[Limit]:
        return list(self.params.limits())

    def uses(self) -> tuple[list[str], ...]:
        """The folders of code, the libraries and the models that this stage's result depends on."""
        own = Path(inspect.getfile(type(self))).parent.relative_to(PACKAGE).as_posix()
        uses = [_USES[name] for name in (*self.needs, *["files"] * self.reads_files)]
        uses.append(_Uses([own, *(f"text/{name}" for name in self.detectors)], self.libraries, self.models))
        return tuple(sorted(set().union(*column)) for column in zip(*uses, strict=True))

    @cached_property
    def checked_files(self) -> dict[str, Checked]:
        files = self.files()
        try:
            return dict(zip(files, check_all(list(files.values())), strict=True))
        except OSError as error:
            raise TaojinError(f"{self.name} cannot read {error.filename}: {error.strerror}.") from None

    def fingerprint(self) -> Fingerprint:
        return self.software().model_copy(update={"files": {k: v.checksum for k, v in self.checked_files.items()}})

    def software(self) -> Fingerprint:
        """The fingerprint but for its files."""
        folders, libraries, models = self.uses()
        return Fingerprint(
            code=hash_source(PACKAGE / folder for folder in folders),
            shared_code=_shared_code(),
            libraries={"unicode": unicodedata.unidata_version} | {n: _version(n) for n in libraries} | self.extras(),
            models={name: hash_file(PACKAGE / "models" / name) for name in models},
            files={},
        )

    def plan(self, parent: str) -> Step:
        """The step that this stage would make of version `parent`."""
        fingerprint, parameters = self.fingerprint(), self.parameters()
        name = hash_values(parent, self.name, parameters, fingerprint.model_dump())
        return Step(stage=self.name, version=name, parameters=parameters, fingerprint=fingerprint)


class ShardStage[Params: Section](Stage[Params]):
    """A stage that measures a shard at a time, then decides from the signals alone."""

    @property
    def surveys(self) -> bool:
        """Whether it is a `SurveyStage` that needs its survey under these parameters."""
        return False

    def measure(self, documents: pa.Table) -> pa.Table:
        """One row per document: signals, and edits as `taojin.store.documents` makes them.

        The result is cached, so it must not depend on ids or on a parameter marked `DECIDES`.
        """
        raise NotImplementedError

    def measuring_key(self, fingerprint: Fingerprint) -> str:
        """Names all that `measure` depends on, besides the documents."""
        return hash_values(fingerprint.model_dump(), self.params.measuring())

    def decide(self, signals: pa.Table) -> pa.Table:
        return Verdicts(len(signals)).enforce(self.limits(), signals).table()

    def assets(self) -> dict[str, Path | None]:
        """Files that the stage made, by their names in its folder. None for one that only other parameters make."""
        return {}

    def stored_signals(self, shard: Shard) -> pa.Table:
        """What `decide` gets: the measurements but for edits, and the columns of `needs`."""
        signals = shard.measured(self.name)
        return signals.rename_columns({f"_{need}": need for need in self.needs})

    def judge(self, shard: Shard, signals: pa.Table) -> pa.Table:
        """Decide each document under the thresholds of its source."""
        if not self.by_source:
            return self.decide(signals)
        names = shard.lookup(shard.verdicts("ingest"), "source_name", signals["row"])
        variant = pc.index_in(names, pa.array(self.by_source)).fill_null(-1).to_numpy() + 1
        stages = [self, *map(self.for_source, self.by_source)]
        verdicts = pa.concat_tables(stage.decide(signals) for stage in stages)
        return verdicts.take(variant * len(signals) + np.arange(len(signals)))


class SurveyStage[Params: Section](ShardStage[Params]):
    """A stage whose measuring depends on the whole corpus. It surveys every shard first."""

    @property
    def surveys(self) -> bool:
        return True

    def surveying(self) -> object:
        """The parameters that affect `survey`."""
        return self.params.measuring()

    def survey(self, documents: pa.Table) -> pa.Table:
        """Any table. It is cached as measurements are."""
        raise NotImplementedError

    def findings(self, job: Job, surveys: list[Path]) -> Iterable[Array]:
        """For each shard, what it needs to know of the corpus, and no more: a change measures the shard again."""
        raise NotImplementedError

    def measure_with(self, documents: pa.Table, findings: Array) -> pa.Table:
        """Takes the place of `measure`."""
        raise NotImplementedError


class CorpusStage[Params: Section](ShardStage[Params]):
    """A stage that needs every shard's signals before it can decide."""

    def decide_all(self, job: Job, shards: list[Shard]) -> Iterable[pa.Table]:
        """Verdicts for each shard. The shards stand just before this stage, and hold its measurements.

        Calling `judge` for each makes the thresholds of named sources apply.
        """
        raise NotImplementedError


_version = cache(version)


def extra_version(library: str, extra: str) -> str:
    """The version of an optional library that a parameter asks for."""
    try:
        return version(library)
    except PackageNotFoundError:
        raise missing_extra(library, extra) from None


@cache
def _shared_code() -> str:
    loose = [path for folder in ("stages", "text") for path in (PACKAGE / folder).glob("*.py")]
    return hash_source([*loose, PACKAGE / "store", PACKAGE / "engine", PACKAGE / "hashing.py"])
