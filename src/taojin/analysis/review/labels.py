"""The label files: JSON lines that only grow, one file for each person. docs/review.md gives the format.

Every later release must read format 1. Add fields or kinds of line if need be, and change none.
"""

import getpass
import json
import os
import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import filelock
from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from taojin.errors import TaojinError
from taojin.hashing import hash_values
from taojin.paths import replacing, user_cache

FORMAT = 1
Mark = Literal["keep", "drop"]
type Subject = tuple[str, str]
"""A question and a key."""
_SPARE = ".spare"
_CONFLICT_MARKERS = ("<<<<<<<", "=======", ">>>>>>>", "|||||||")


class Draw(BaseModel):
    question: str
    key: str
    stratum: str
    probability: Annotated[float, Field(gt=0, le=1)]


class Sample(BaseModel):
    kind: Literal["sample"] = "sample"
    id: str
    version: str
    seed: int
    draws: list[Draw]


class Label(BaseModel):
    kind: Literal["label"] = "label"
    question: str
    key: str
    label: Mark | None
    """Null takes back an earlier one."""
    by: str
    sample: str
    time: AwareDatetime


class Labels:
    """All that a folder's files hold. For each person and subject, the latest label stands."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.samples: dict[str, Sample] = {}
        self.standing: dict[Subject, dict[str, Label]] = defaultdict(dict)
        for spare in (folder / _SPARE).glob("[!.]*.jsonl"):
            with _locked(folder / spare.name), suppress(PermissionError):
                _undo_rollback(folder / spare.name)
        lines = [line for path in sorted(folder.glob("[!.]*.jsonl")) for line in _read(path)]
        self.samples.update({line.id: line for line in lines if isinstance(line, Sample)})
        self._apply(sorted((line for line in lines if isinstance(line, Label)), key=lambda label: label.time))

    def mark_of(self, subject: Subject, by: str) -> Mark | None:
        label = self.standing.get(subject, {}).get(by)
        return label.label if label else None

    def save(self, by: str, sample: Sample, marks: Iterable[tuple[Subject, Mark | None]] = ()) -> None:
        """Add to the person's file. It is on the disk, whole, when this returns."""
        now = datetime.now(UTC)
        labels = [Label(question=q, key=key, label=mark, by=by, sample=sample.id, time=now) for (q, key), mark in marks]
        path = self.folder / f"{by}.jsonl"
        with _locked(path):
            _undo_rollback(path)
            old = path.read_text("utf-8-sig", "replace") if path.exists() else ""
            new: list[BaseModel] = [*labels] if f'"id": "{sample.id}"' in old else [sample, *labels]
            lines = [json.dumps({"format": FORMAT} | line.model_dump(mode="json"), ensure_ascii=False) for line in new]
            content = "".join(f"{line}\n" for line in old.splitlines() + lines).encode()
            _write(self.folder / _SPARE / ".gitignore", b"*\n")
            _write(path, content)
            _write(self.folder / _SPARE / path.name, content)
        self.samples[sample.id] = sample
        self._apply(labels)

    def _apply(self, labels: Iterable[Label]) -> None:
        for label in labels:
            people = self.standing[label.question, label.key]
            people[label.by] = label
            if label.label is None:
                del people[label.by]
            if not people:
                del self.standing[label.question, label.key]


def _locked(path: Path) -> filelock.BaseFileLock:
    """Two notebooks may be open."""
    return filelock.FileLock(user_cache() / "locks" / hash_values(str(path.resolve())))


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as partial, partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _undo_rollback(path: Path) -> None:
    """`dvc exp apply` and `git checkout` put a label file back as it once was. The spare copy is out of their reach."""
    spare = path.parent / _SPARE / path.name
    if spare.exists():
        whole, left = spare.read_bytes(), path.read_bytes() if path.exists() else b""
        if whole != left and whole.startswith(left):
            _write(path, whole)


def person(name: str | None) -> str:
    """A name that can be a file's: the one given, or git's user.name, or the login.

    >>> person("Li Hua/李华")
    'li-hua-李华'
    """
    if name is None and shutil.which("git"):
        asked = subprocess.run(["git", "config", "user.name"], capture_output=True, check=False)
        name = asked.stdout.decode(errors="replace").strip()
    return re.sub(r"\W+", "-", (name or getpass.getuser()).lower())[:60].strip("-") or "labels"


def _read(path: Path) -> Iterator[Sample | Label]:
    for number, text in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        if not text.strip() or text.startswith(_CONFLICT_MARKERS):  # both sides of a merge count
            continue
        try:
            line: dict[str, Any] = json.loads(text)
            if line["format"] > FORMAT:
                raise TaojinError(f"{path} has labels of format {line['format']}. Upgrade taojin to read them.")
            if line["kind"] in ("sample", "label"):
                yield Sample.model_validate(line) if line["kind"] == "sample" else Label.model_validate(line)
        except ValueError, KeyError, TypeError, ValidationError:
            raise TaojinError(f"{path}, line {number}, is not a label. Restore it from git, or delete it.") from None
