from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.stages.base import SurveyStage
from taojin.stages.job import Job
from taojin.stages.lines.boilerplate import candidates, classify
from taojin.stages.lines.layout import Layout, lay_out
from taojin.stages.lines.licences import strip_licence
from taojin.stages.lines.params import LinesParams
from taojin.stages.lines.patterns import KINDS, NONE
from taojin.stages.lines.recurrence import find_recurring, occurrences
from taojin.stages.lines.rewriting import choose_joints, rewrite
from taojin.stages.lines.wrapping import find_wraps
from taojin.stages.verdicts import Verdicts
from taojin.store.documents import per_document, segment_offsets, segments
from taojin.text.compiled import Array

EDITABLE = ("prose", "post", "technical", "verse")
SURVEYED = ("prose", "post", "technical")
WRAPPED = ("prose", "post")


class Lines(SurveyStage[LinesParams]):
    name = "lines"
    needs = ("content_type",)
    libraries = ("google-re2", "regex")
    reasons: ClassVar = {"only_boilerplate": "Every line was boilerplate."}

    def surveying(self) -> object:
        return self.params.recurring_documents is not None

    def survey(self, documents: pa.Table) -> pa.Table:
        documents = documents if self.surveying() else documents.slice(0, 0)
        layout = lay_out(segments(documents))
        wraps = find_wraps(layout, _of_type(documents, WRAPPED))
        return occurrences(layout, np.flatnonzero(candidates(layout, wraps, _of_type(documents, SURVEYED))))

    def findings(self, job: Job, surveys: list[Path]) -> Iterable[Array]:
        return find_recurring(job, surveys, self.params.recurring_documents or 2)

    def measure_with(self, documents: pa.Table, findings: Array) -> pa.Table:
        texts = segments(documents)
        layout = lay_out(texts)
        wraps = find_wraps(layout, _of_type(documents, WRAPPED))
        editable, surveyed = _of_type(documents, EDITABLE), _of_type(documents, SURVEYED)
        kinds = classify(layout, wraps, editable, surveyed, findings, self.params)
        removed = kinds != NONE
        wraps &= ~removed & ~np.roll(removed, -1) & self.params.join_wrapped
        changed = np.flatnonzero(np.logical_or.reduceat(removed | wraps, layout.offsets[:-1]))
        edits = rewrite(layout, changed, removed, choose_joints(layout, wraps))

        signals = _removals(documents, layout, kinds)
        signals["lines_joined"] = per_document(documents, np.add.reduceat(wraps, layout.offsets[:-1], dtype=np.int32))
        licence_chars = np.zeros(len(texts), np.int32)
        if self.params.strip_licence_headers:
            code = np.flatnonzero(_of_type(documents, ("code",)))
            stripped = pa.array(map(strip_licence, texts.take(code).to_pylist()), pa.large_string())
            licence_chars[code] = pc.subtract(pc.utf8_length(texts.take(code)), pc.utf8_length(stripped))
            edits = pa.concat_arrays([edits, stripped.filter(licence_chars[code] > 0)])
            changed = np.append(changed, np.flatnonzero(licence_chars))
        signals["licence_chars"] = per_document(documents, licence_chars)

        left = np.add.reduceat(~removed & ~layout.blank, layout.offsets[:-1], dtype=np.int64)
        signals["_empty"] = (per_document(documents, left) == 0) & (signals["boilerplate_share"] > 0)
        return pa.table({"segments": _as_edit(documents, changed, edits), **signals})

    def decide(self, signals: pa.Table) -> pa.Table:
        verdicts = Verdicts(len(signals)).drop(signals["_empty"].to_numpy(), "only_boilerplate")
        return verdicts.enforce(self.limits(), signals).table()


def _of_type(documents: pa.Table, types: tuple[str, ...]) -> Array:
    """For each segment, whether its document is of one of these content types."""
    chosen = pc.is_in(documents["content_type"], pa.array(types)).to_numpy()
    return np.repeat(chosen, np.diff(segment_offsets(documents)))


def _removals(documents: pa.Table, layout: Layout, kinds: Array) -> dict[str, Array]:
    """The signals that record what was removed."""
    rows, count = np.flatnonzero(kinds != NONE), len(documents)
    owners = np.searchsorted(segment_offsets(documents), layout.lines["segment"][rows], side="right") - 1
    texts = layout.texts(rows)
    chars, signals = pc.utf8_length(texts).to_numpy(), {}
    for index, kind in enumerate(KINDS):
        chosen = kinds[rows] == index
        signals[f"removed_lines_{kind}"] = np.bincount(owners[chosen], minlength=count).astype(np.int32)
        signals[f"removed_chars_{kind}"] = np.bincount(owners[chosen], chars[chosen], count).astype(np.int32)
    # Only the documents that lost a line need their characters counted. Line breaks are left out.
    touched, sizes = np.unique(owners), np.ones(count)
    if len(touched):
        some = documents.select(["segments"]).take(touched)
        breaks = per_document(documents, np.diff(layout.offsets) - 1)[touched]
        sizes[touched] = per_document(some, pc.utf8_length(segments(some)).to_numpy()) - breaks
    signals["boilerplate_share"] = (np.bincount(owners, chars, count) / sizes).astype(np.float32)
    signals["_removed"] = pa.ListArray.from_arrays(np.searchsorted(owners, np.arange(count + 1)), texts)
    return signals


def _as_edit(documents: pa.Table, changed: Array, edits: pa.Array) -> pa.Array:
    """The edit that gives the segments numbered `changed` these texts. It copies no text of any other document."""
    texts, sizes = segments(documents), np.diff(segment_offsets(documents))
    picks = np.full(len(texts), -1)
    picks[changed] = np.arange(len(changed))
    is_edited = per_document(documents, picks >= 0, np.logical_or)
    is_stored = np.repeat(is_edited, sizes)
    beside = np.flatnonzero(is_stored & (picks < 0))
    picks[beside] = len(changed) + np.arange(len(beside))
    values = pa.concat_arrays([edits, texts.take(beside)]).take(picks[is_stored])
    return pa.ListArray.from_arrays(np.append(0, np.cumsum(sizes * is_edited)), values, mask=pa.array(~is_edited))
