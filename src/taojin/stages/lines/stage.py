from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.stages.base import SurveyStage
from taojin.stages.job import Job
from taojin.stages.lines.boilerplate import candidates, classify
from taojin.stages.lines.layout import lay_out
from taojin.stages.lines.licences import strip_licences
from taojin.stages.lines.params import LinesParams
from taojin.stages.lines.patterns import NONE
from taojin.stages.lines.recurrence import find_recurring, occurrences
from taojin.stages.lines.removals import removal_signals
from taojin.stages.lines.rewriting import choose_joints, rewrite
from taojin.stages.lines.wrapping import find_wraps
from taojin.stages.verdicts import Verdicts
from taojin.store.documents import edited_segments, per_document, segment_offsets, segments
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
        changed = layout.per_segment(removed | wraps) > 0
        rewritten = rewrite(layout, np.flatnonzero(changed), removed, choose_joints(layout, wraps))
        texts = pc.replace_with_mask(texts, changed, rewritten)
        texts, licence_chars = strip_licences(texts, _of_type(documents, ("code",)) & self.params.strip_licence_headers)

        signals = removal_signals(documents, layout, kinds)
        signals["lines_joined"] = per_document(documents, layout.per_segment(wraps)).astype(np.int32)
        signals["licence_chars"] = per_document(documents, licence_chars)
        left = per_document(documents, layout.per_segment(~removed & ~layout.blank))
        signals["_empty"] = (left == 0) & (signals["boilerplate_share"] > 0)
        return pa.table({"segments": edited_segments(documents, texts), **signals})

    def decide(self, signals: pa.Table) -> pa.Table:
        verdicts = Verdicts(len(signals)).drop(signals["_empty"].to_numpy(), "only_boilerplate")
        return verdicts.enforce(self.limits(), signals).table()


def _of_type(documents: pa.Table, types: tuple[str, ...]) -> Array:
    """For each segment, whether its document is of one of these content types."""
    chosen = pc.is_in(documents["content_type"], pa.array(types)).to_numpy()
    return np.repeat(chosen, np.diff(segment_offsets(documents)))
