"""What a stage is."""

import inspect
import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

import pyarrow as pa

from taojin.engine.pool import Pool
from taojin.errors import TaojinError
from taojin.hashing import PACKAGE, hash_file, hash_source, hash_values
from taojin.stages.section import Limit, Section
from taojin.stages.verdicts import Verdicts
from taojin.store.folder import RunFolder
from taojin.store.manifest import Fingerprint, Step
from taojin.store.shard import Shard

Params = TypeVar("Params", bound=Section)


@dataclass(frozen=True)
class Job:
    folder: RunFolder
    pool: Pool


@dataclass
class Stage(Generic[Params]):
    params: Params

    name: ClassVar[str]
    libraries: ClassVar[tuple[str, ...]] = ()
    """Those whose version could change the result."""
    detectors: ClassVar[tuple[str, ...]] = ()
    """The folders of `taojin.text` that it uses."""
    models: ClassVar[tuple[str, ...]] = ()
    reasons: ClassVar[dict[str, str]] = {}
    """What each reason for dropping means. A limit's meaning is its parameter's comment."""

    def files(self) -> dict[str, Path]:
        """The files that the parameters name."""
        return {}

    def parameters(self) -> dict[str, object]:
        return {self.name: self.params.model_dump()}

    def limits(self) -> list[Limit]:
        return list(self.params.limits())

    def fingerprint(self) -> Fingerprint:
        own = Path(inspect.getfile(type(self))).parent
        try:
            files = {name: hash_file(path) for name, path in self.files().items()}
        except OSError as error:
            raise TaojinError(f"{self.name} cannot read {error.filename}: {error.strerror}.") from None
        return Fingerprint(
            code=hash_source([own, *(PACKAGE / "text" / name for name in self.detectors)]),
            shared_code=_shared_code(),
            libraries={"unicode": unicodedata.unidata_version} | {name: version(name) for name in self.libraries},
            models={name: hash_file(PACKAGE / "models" / name) for name in self.models},
            files=files,
        )

    def plan(self, parent: str) -> Step:
        """The step that this stage would make of version `parent`."""
        fingerprint, parameters = self.fingerprint(), self.parameters()
        name = hash_values(parent, self.name, parameters, fingerprint.model_dump())
        return Step(stage=self.name, version=name, parameters=parameters, fingerprint=fingerprint)


class ShardStage(Stage[Params]):
    """A stage that measures a shard at a time, then decides from the signals alone."""

    def measure(self, documents: pa.Table) -> pa.Table:
        """One row per document: signals, and edits as `taojin.store.documents` makes them.

        The result is cached, so it must not depend on ids or on a parameter marked `DECIDES`.
        """
        raise NotImplementedError

    def decide(self, signals: pa.Table) -> pa.Table:
        return Verdicts(len(signals)).enforce(self.limits(), signals).table()


class CorpusStage(ShardStage[Params]):
    """A stage that needs every shard's signals before it can decide."""

    def decide_all(self, job: Job, shards: list[Shard]) -> list[pa.Table]:
        """Verdicts for each shard. The shards stand just before this stage, and hold its measurements."""
        raise NotImplementedError


@cache
def _shared_code() -> str:
    loose = [path for folder in ("stages", "text") for path in (PACKAGE / folder).glob("*.py")]
    return hash_source([*loose, PACKAGE / "store", PACKAGE / "engine", PACKAGE / "hashing.py"])
