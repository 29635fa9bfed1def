import pyarrow as pa

from taojin.stages.safety.personal.fields import mask_field
from taojin.stages.safety.personal.params import PiiParams
from taojin.store.documents import edited_segments, field_names, per_document, segments
from taojin.store.parquet import column
from taojin.text import pii


def measure(documents: pa.Table, params: PiiParams) -> dict[str, pa.Array]:
    """The edits, and a count per kind."""
    kinds = [kind for kind, action in params if action == "mask"]
    masked, per_segment = pii.mask_all(segments(documents), kinds)
    edits, counts = {"segments": edited_segments(documents, masked)}, per_document(documents, per_segment)
    for name in field_names(documents.schema):
        edit, found = mask_field(column(documents, name), kinds)
        if edit is not None:
            edits[name], counts = edit, counts + found
    return edits | {f"masked_{kind}": counts[:, i] for i, kind in enumerate(pii.KINDS)}
