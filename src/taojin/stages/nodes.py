"""Refuse a node of a cluster that would give other results than the machine that planned the run."""

import socket
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from taojin.errors import TaojinError
from taojin.paths import replacing
from taojin.stages.base import Stage
from taojin.stages.job import Job
from taojin.store.manifest import Step

type Rebuild = Callable[[Step], Stage[Any]]


def require_same_view(job: Job, steps: list[Step], rebuild: Rebuild) -> None:
    """Of the run folder, the code, the libraries, the models and the files that parameters name."""
    marker = job.folder.work / uuid.uuid4().hex
    with replacing(marker) as partial_path:
        partial_path.touch()
    # The input may be huge. Ingest checks each of its files as it reads it.
    steps = [_without_files(step) if step.stage == "ingest" else step for step in steps]
    job.engine.require(partial(_check, job.folder.root, marker, steps, rebuild))


def _without_files(step: Step) -> Step:
    return step.model_copy(update={"fingerprint": step.fingerprint.model_copy(update={"files": {}})})


def _check(root: Path, marker: Path, steps: list[Step], rebuild: Rebuild) -> None:
    node = f"The node {socket.gethostname()}"
    if not marker.exists():
        raise TaojinError(f"{node} cannot see {root}. Put the run folder on S3 or on a disk that all nodes share.")
    for step in steps:
        stage = rebuild(step)
        here = stage.software() if step.stage == "ingest" else stage.fingerprint()
        if differing := [part for part, value in here if value != getattr(step.fingerprint, part)]:
            what = differing[0].replace("_", " ")
            raise TaojinError(f"{node} has other {what} for {step.stage}. Give every node the same taojin and files.")
