"""Mask and count personal data in whole documents, and drop those that hold a forbidden kind."""

from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from taojin.paths import locate
from taojin.stages.base import extra_version
from taojin.stages.safety.personal.answers import spare_answers
from taojin.stages.safety.personal.fields import mask_field
from taojin.stages.safety.personal.params import PiiParams
from taojin.stages.verdicts import Verdicts
from taojin.store.documents import FIELD, edited_segments, field_names, per_document, segments
from taojin.store.parquet import column
from taojin.text import names, pii
from taojin.text.compiled import Array

MODELS: tuple[str, ...] = ("names.npz",)
REASONS = {
    f"holds_{kind}": "It holds personal data of a kind that is set to drop." for kind in (*pii.KINDS, names.KIND)
}


def measure(documents: pa.Table, params: PiiParams) -> dict[str, pa.Array]:
    """The edits, and a count per kind. Names have one only when they are sought."""
    mask = partial(_mask, params)
    masked, per_segment = mask(segments(documents))
    masked = spare_answers(documents, masked, per_segment)
    edits, counts = {"segments": edited_segments(documents, masked)}, per_document(documents, per_segment)
    for name in field_names(documents.schema):
        if edit := mask_field(column(documents, name), name.removeprefix(FIELD), mask):
            edits[name], counts = edit[0], counts + edit[1]
    kinds = (*pii.KINDS, names.KIND) if params.names else pii.KINDS
    return edits | {f"masked_{kind}": counts[:, i] for i, kind in enumerate(kinds)}


def decide(verdicts: Verdicts, signals: pa.Table, params: PiiParams) -> None:
    for kind, action in params.actions().items():
        if action == "drop":
            counts = signals[f"masked_{kind}"].to_numpy()
            verdicts.drop(counts > 0, f"holds_{kind}", counts, limit=0)


def files(params: PiiParams) -> dict[str, Path]:
    """Those of a names model in a folder. A name on Hugging Face has none."""
    if not (model := names_model(params)) or not Path(model).is_dir():
        return {}
    return {f"names_model/{path.name}": path for path in sorted(Path(model).iterdir()) if path.is_file()}


def libraries(params: PiiParams) -> dict[str, str]:
    return {name: extra_version(name, "neural") for name in ("torch", "transformers")} if names_model(params) else {}


def names_model(params: PiiParams) -> str | None:
    """The folder or Hugging Face name of the model in use, or None for the shipped tagger."""
    if not (params.names and params.names_model):
        return None
    folder = locate(params.names_model)
    return str(folder) if folder.is_dir() else params.names_model


def _mask(params: PiiParams, texts: pa.Array) -> tuple[pa.Array, Array]:
    """Names come last, because streets and mailboxes are named after people."""
    actions = params.actions()
    masked, counts = pii.mask_all(texts, [kind for kind in pii.KINDS if actions[kind] != "leave"])
    if not params.names:
        return masked, counts
    masked, name_counts = names.mask_all(masked, names_model(params))
    return masked, np.hstack([counts, name_counts])
