"""The bare answer to a sum can look like a mobile number."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.store.documents import segment_offsets, segments
from taojin.text import pii
from taojin.text.compiled import Array

_SUM = re.compile(r"\d ?(?:\*{1,2}|[×÷^]|乘以?|除以|加上|减去|times| [+x/-] ) ?\d|\d\+\d+ ?[=＝等]")
_ABOUT_PHONES = re.compile(r"[电電][话話]|手[机機]|[号號][码碼]|[联聯][系繫]|phone|mobile|call|contact", re.IGNORECASE)
_NUMBER = re.compile(r"\s*\d{11}[.。]?\s*")
_LONGEST_ANSWER = 20


def spare_answers(documents: pa.Table, masked: pa.Array, counts: Array) -> pa.Array:
    """`masked` with such segments put back. Their `counts` are cleared."""
    texts = segments(documents)
    is_spared = (counts[:, pii.KINDS.index("phone")] > 0) & (pc.binary_length(texts).to_numpy() <= _LONGEST_ANSWER)
    is_spared[segment_offsets(documents)[:-1]] = False
    for at in np.flatnonzero(is_spared):
        question, answer = texts[at - 1].as_py(), texts[at].as_py()
        is_spared[at] = bool(_NUMBER.fullmatch(answer) and _SUM.search(question) and not _ABOUT_PHONES.search(question))
    counts[is_spared] = 0
    return pc.if_else(is_spared, texts, masked) if is_spared.any() else masked
