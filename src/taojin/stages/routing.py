"""A document's language and content type, for the stages that treat kinds of text differently."""

import pyarrow as pa
import pyarrow.compute as pc

from taojin.store.documents import joined, segment_offsets
from taojin.store.parquet import column
from taojin.store.shard import Shard
from taojin.text.content.detector import detect_content_types
from taojin.text.language.detector import detect_languages

SPOKEN = ("text", "prompt", "reply")
"""A system prompt is often in another language than the dialogue that it sets up."""


def routed(shard: Shard, needs: tuple[str, ...]) -> pa.Table:
    """The shard's documents with those of `language` and `content_type` that are needed, stored or detected now."""
    documents = shard.documents()
    for name in needs:
        if "language" in shard.stages:
            values = shard.lookup(shard.measured("language", "row", name), name, documents["row"])
        elif name == "language":
            values = column(detect_languages(joined(documents, SPOKEN)), name)
        else:
            values = content_types(documents)
        documents = documents.append_column(name, values)
    return documents


def content_types(documents: pa.Table) -> pa.Array:
    """The type that the user fixed, or else the one that the input shows, or else the one that the text reads as."""
    first = segment_offsets(documents)[:-1]
    is_dialogue = pc.not_equal(column(documents, "roles").flatten().take(first), "text")
    is_source_file = pc.equal(column(documents, "names").flatten().take(first), "code")
    read_as = pc.if_else(is_source_file, "code", detect_content_types(joined(documents)))
    return pc.coalesce(column(documents, "fixed_type"), pc.if_else(is_dialogue, "conversation", read_as))
