"""The data card: what the corpus was made from and how, for whoever receives it."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import islice

from taojin.stages.section import flatten
from taojin.store.manifest import RunManifest
from taojin.text import pii
from taojin.text.excerpt import excerpt, masking_names

_FILES_LISTED = 1000
_HASH = re.compile(r"(?:etag:)?[0-9a-f]{32}(?:-\d+)?|[0-9a-f]{64}")
_NUMBER = re.compile(r"(?<!\d)(?:\d{17}[\dXx]|\d{11,19}|\d{3}[ -]\d{4}[ -]\d{4})(?!\d)")


def data_card(manifest: RunManifest) -> str:
    parameters = dict(item for step in manifest.steps for item in flatten(step.parameters))
    with masking_names() if parameters.get("safety.pii.names") else nullcontext():
        return "\n".join(_lines(manifest)) + "\n"


def _lines(manifest: RunManifest) -> Iterator[str]:
    steps, first, last = manifest.steps, manifest.steps[0], manifest.steps[-1]
    yield "# Data card\n"
    yield f"Version `{manifest.version}`, made by taojin {manifest.taojin}: {last.counts.kept:,} documents with"
    yield f"{last.counts.chars_kept:,} characters, from {first.counts.documents_in:,} records."
    if not any(step.stage == "safety" for step in steps):
        yield "The safety stage did not run, so no personal data is masked."
    yield from _table("Raw data", ("File", "Checksum"), islice(first.fingerprint.files.items(), _FILES_LISTED))
    if (more := len(first.fingerprint.files) - _FILES_LISTED) > 0:
        yield f"\nmanifest.json lists these and {more:,} more."
    counts = ((s.stage, s.counts.documents_in, s.counts.kept, s.counts.edited) for s in steps)
    yield from _table("Counts", ("Stage", "In", "Kept", "Edited"), counts)
    reasons = ((s.stage, *item) for s in steps for item in (s.counts.dropped + s.counts.unreadable).most_common())
    yield from _table("Removed", ("Stage", "Reason", "Records"), reasons)
    made_with = (
        (step.stage, *item)
        for step in steps
        for item in flatten(step.fingerprint.model_dump(exclude={"files"} if step is first else None))
    )
    yield from _table("Code, libraries and models", ("Stage", "Part", "Version or hash"), made_with)
    used = ((key, json.dumps(value, ensure_ascii=False)) for step in steps for key, value in flatten(step.parameters))
    yield from _table("Parameters", ("Key", "Value"), (item for item in used if item[0] != "input.path"))


def _table(title: str, columns: tuple[str, ...], rows: Iterable[tuple[object, ...]]) -> Iterator[str]:
    yield f"\n## {title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|"
    yield from (f"| {' | '.join(map(_cell, row))} |" for row in rows)


def _cell(value: object) -> str:
    """In a code span that nothing in a file's name can end."""
    if isinstance(value, int):
        return f"{value:,}"
    shown = str(value)
    if not _HASH.fullmatch(shown):
        # Running text keeps the digits in an identifier or a path, but a file may be named after a person.
        shown = _NUMBER.sub(lambda number: pii.mask(number[0]), excerpt(shown, 300))
    return "`{}`".format(" ".join(shown.split()).replace("`", "'").replace("|", "\\|"))
