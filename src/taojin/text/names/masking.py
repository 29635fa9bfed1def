"""Replace the names that the shipped tagger or a Hugging Face model finds."""

from functools import partial

import pyarrow as pa

from taojin.text.compiled import Array
from taojin.text.names import neural, tagger
from taojin.text.pii.placeholders import Value, replace, replace_all

KIND = "name"


def mask(text: str, model: str | None = None) -> str:
    """
    >>> mask("记者王晓明采访了李建国教授。")
    '记者<NAME>采访了<NAME>教授。'
    """
    return replace(text, partial(locate, model=model))


def mask_all(texts: pa.Array, model: str | None = None) -> tuple[pa.Array, Array]:
    """The masked texts, and one column that counts the names in each."""
    return replace_all(texts, partial(locate, model=model), (KIND,))


def locate(data: Array, offsets: Array, model: str | None = None) -> list[Value]:
    found = neural.find_names(data, offsets, model) if model else tagger.find_names(data, offsets)
    return [Value(start, end, KIND, row) for start, end, row in found]
