"""What made a corpus version, and what came of it. A stage writes its manifest last, to say that it finished."""

import json
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Any, Self, cast

from pydantic import BaseModel, ValidationError

from taojin.errors import TaojinError
from taojin.paths import replacing

FORMAT = 2
"""Format 1 stored an edited text whole, where 2 stores a patch. Both are read."""


class Fingerprint(BaseModel):
    """Everything that a stage's result depends on, besides its parameters and the version before it."""

    code: str
    shared_code: str
    libraries: dict[str, str]
    models: dict[str, str]
    files: dict[str, str]
    """The checksum of each file that the parameters name. For ingest, these are the input."""


class Counts(BaseModel):
    """documents_in = kept + dropped + unreadable"""

    documents_in: int = 0
    kept: int = 0
    edited: int = 0
    chars_kept: int = 0
    dropped: Counter[str] = Counter()
    unreadable: Counter[str] = Counter()

    def __add__(self, other: Counts) -> Counts:
        return Counts(**{name: value + getattr(other, name) for name, value in self})


class Step(BaseModel):
    stage: str
    version: str
    """A hash of the version before, the parameters and the fingerprint."""
    parameters: dict[str, Any]
    fingerprint: Fingerprint
    counts: Counts = Counts()


class ShardKeys(BaseModel):
    measured: str
    """The name of this stage's measurements in the shard cache."""
    output: str
    """A hash of the documents that leave the stage, from which the next stage makes its `measured`."""
    survey: str | None = None
    """The name of what the stage noted about this shard for its look at the whole corpus, if it takes one."""


class Stored(BaseModel):
    format: int = FORMAT

    @classmethod
    def read(cls, path: Path) -> Self | None:
        try:
            return cast(Self, _parse(cls, path.read_bytes()))
        except FileNotFoundError, NotADirectoryError:
            return None
        except _Newer as newer:
            raise TaojinError(f"{path} was written by a newer taojin (format {newer}). Upgrade taojin.") from None
        except ValueError, KeyError, TypeError, ValidationError:
            raise TaojinError(f"{path} is damaged. Delete it and run again.") from None

    def write(self, path: Path) -> None:
        with replacing(path) as partial:
            partial.write_text(self.model_dump_json(indent=1) + "\n", encoding="utf-8")


class _Newer(Exception):
    pass


@lru_cache(maxsize=16)  # every version reads the manifests before it, which list every input file and shard
def _parse(kind: type[Stored], text: bytes) -> Stored:
    stored = json.loads(text)
    if stored["format"] > FORMAT:
        raise _Newer(stored["format"])
    return kind.model_validate(stored)


class StageManifest(Stored):
    step: Step
    upstream: dict[str, str]
    """The earlier stages in their order, each with the version that this one was made from."""
    shards: list[ShardKeys]
    files: list[str]
    """What the stage's folder holds."""

    @property
    def chain(self) -> dict[str, str]:
        return {**self.upstream, self.step.stage: self.step.version}


class RunManifest(Stored):
    """A finished run: every step from ingest to export."""

    taojin: str
    steps: list[Step]
    files: list[str]

    @property
    def version(self) -> str:
        return self.steps[-1].version


class Cost(Stored):
    cpu_seconds: float
    shards_reused: int = 0
