"""Where personal data was masked, and where some may be left. All text here is raw."""

import re
from collections.abc import Iterable
from itertools import islice
from os.path import commonprefix

import numpy as np
import pyarrow.compute as pc

from taojin.analysis.differences import edit_spans
from taojin.store.documents import joined
from taojin.store.shard import Shard
from taojin.text.compiled import Array

type Parts = list[tuple[str, bool]]
"""Pieces of text, each with whether it is highlighted."""

# Far looser than the detectors, on purpose. Both RE2 and Python read it.
_SUSPECT = (
    r"(?:[0-9０-９][ \-－]?){6,40}[0-9０-９][Xx]?"
    r"|[〇零一二三四五六七八九幺壹贰叁肆伍陆柒捌玖]{7,40}"
    r"|[A-Za-z0-9._]{2,40} ?(?:[@＠#]|[(\[]at[)\]]) ?[A-Za-z0-9]{1,40}(?:[.．。点]| dot )[A-Za-z.]{2,20}"
    r"|(?:微信|微信号|QQ|qq|VX|vx|护照号?|车牌号?)[:： ]{0,3}[A-Za-z0-9_\-]{5,30}"
)
# Most runs of digits on the web are dates and spans of years, which would crowd out the rest.
_DATE = r"(?:19|20)[0-9]{2}-(?:[01]?[0-9]-[0-3]?[0-9](?: [0-9]{1,2}:)?|(?:19|20)[0-9]{2})(?:[^0-9]|$)"
_PLACES, _CONTEXT, _VALUE_CHARS, _COMPARED = 8, 50, 200, 100_000


def masked_rows(shard: Shard) -> Array:
    return shard.rewritten("safety") if "safety" in shard.stages else np.zeros(0, int)


def suspect_rows(shard: Shard) -> Array:
    documents = shard.documents()
    undated = pc.replace_substring_regex(joined(documents), _DATE, "|")
    return documents["row"].filter(pc.match_substring_regex(undated, _SUSPECT)).to_numpy()


def masked_places(before: str, after: str) -> Parts:
    """
    >>> masked_places("请拨13800000000找我", "请拨<PHONE>找我")
    [('请拨', False), ('13800000000', True), ('找我', False)]
    """
    skipped = max(len(commonprefix([before, after])) - _CONTEXT, 0)  # noqa: RUF071 (these are not paths)
    before, after = before[skipped:], after[skipped:]
    edits = edit_spans(before[:_COMPARED], after[:_COMPARED])
    return _places(before, ((start, stop) for start, stop, _ in edits if start < min(stop, _COMPARED - 1000)))


def suspect_places(text: str) -> Parts:
    """
    >>> suspect_places("2016-09-02 15:39 群号5462977")
    [('2016-09-02 15:39 群号', False), ('5462977', True), ('', False)]
    """
    undated = re.sub(_DATE, lambda date: "|" * len(date[0]), text)
    return _places(text, (found.span() for found in re.finditer(_SUSPECT, undated)))


def _places(text: str, spans: Iterable[tuple[int, int]]) -> Parts:
    parts, at = [], 0
    for start, stop in islice(spans, _PLACES):
        between = text[at:start]
        if len(between) > 2 * _CONTEXT:
            between = (f"{between[:_CONTEXT]}…\n\n…" if at else "…") + between[-_CONTEXT:]
        parts += [(between, False), (text[start:stop][:_VALUE_CHARS], True)]
        at = stop
    return [*parts, (text[at : at + _CONTEXT] + "…" * (len(text) > at + _CONTEXT), False)]
