"""Cut passages that recur among the documents that stay.

Documents are taken in their order of precedence. A passage is cut only if an earlier one kept it uncut, so there is
always a whole copy in the corpus. A document that would lose its opening or most of its text stays whole.
"""

import json
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.engine.spill import blocks, to_offsets
from taojin.stages.dedup.corpus import Corpus, Ids, Part
from taojin.stages.dedup.params import PassageParams
from taojin.stages.dedup.sentences import WINDOW, sentence_flags, windows
from taojin.stages.routing import content_types
from taojin.store.documents import SEGMENTS, joined, segment_offsets
from taojin.text.compiled import Array, kernel
from taojin.text.tokens import folding_table
from taojin.text.utf8 import buffers

_COLUMNS = pa.schema({"segments": SEGMENTS, "cut_chars": pa.int64(), "cut_passages": pa.string()})


class Cuts:
    def __init__(self, batch: Corpus, stays: Array, order: Array, tokens: Array, params: PassageParams) -> None:
        job, size = batch.job, len(batch)
        found, sizes = job.growing(WINDOW), job.filled(size + 1, np.int64)
        for numbers, (own, counts) in batch.map(partial(_windows, params.min_tokens), stays, "dedup: passages"):
            found.append(own)
            sizes[numbers + 1] = counts
        self._windows, self._offsets = found.finish(), to_offsets(sizes)
        slots = 2 << len(self._windows).bit_length()
        table = job.filled(slots, np.uint64), job.filled(slots, np.int32)
        self._holders, self._is_cut = job.filled(len(self._windows), np.int32), job.filled(size, bool)
        spare, holds = job.filled(size, np.int32), job.filled(size, bool)
        for some in blocks(size):
            spare[some] = np.minimum(tokens[some] - params.min_tokens_left, tokens[some] * params.max_cut_share)
        _choose(order, self._windows, self._offsets, spare, *table, self._holders, self._is_cut, holds)
        self._ids = Ids(batch, holds)

    def columns(self, part: Part, rows: slice) -> pa.Table:
        """For one shard: the new text, and what the ledger says of it."""
        places, edits = np.flatnonzero(self._is_cut[rows]), [{"cut_chars": 0}] * part.size
        texts = joined(part.only(places).documents()).to_pylist() if len(places) else []
        for place, text in zip(places, texts, strict=True):
            edits[place] = self._cut(rows.start + place, text)
        return pa.Table.from_pylist(edits, _COLUMNS)

    def _cut(self, document: int, text: str) -> dict[str, Any]:
        own = slice(*self._offsets[document : document + 2])
        cut, holders = self._windows[own][self._holders[own] >= 0], self._holders[own][self._holders[own] >= 0]
        spans: list[list[Any]] = []
        for start, stop, holder in zip(cut["start"], cut["stop"], self._ids.of(holders).to_pylist(), strict=True):
            if spans and start < spans[-1][1] and holder == spans[-1][2]:
                spans[-1][1] = stop
            elif not spans or stop > spans[-1][1]:
                spans.append([max(start, spans[-1][1]) if spans else start, stop, holder])
        data, at, chars, pieces, notes = text.encode(), 0, 0, [], []
        for start, stop, holder in spans:
            before, passage = data[at:start].decode(), data[start:stop].decode()
            notes.append({"start": chars + len(before), "chars": len(passage), "kept_in": holder})
            pieces += [before, passage]
            at, chars = stop, chars + len(before) + len(passage)
        left = _join([*pieces, data[at:].decode()])
        listed = json.dumps(notes, ensure_ascii=False)
        return {"segments": [left], "cut_chars": len(text) - len(left), "cut_passages": listed}


def _join(pieces: list[str]) -> str:
    """Every other piece. A piece starts with the space before its first sentence, and the strongest break stays.

    >>> _join(["一。", "\\n二。", "三。", "四。", ""])
    '一。\\n三。'
    """
    left: list[str] = []
    spaces: list[str] = []
    for number, piece in enumerate(pieces):
        body = piece.lstrip()
        spaces.append(piece[: len(piece) - len(body)])
        if body and number % 2 == 0:
            space = max(reversed(spaces), key=lambda space: min(space.count("\n"), 2))
            left.append(space + body if left or not number else body)
            spaces = []
    return "".join(left)


def _windows(size: int, part: Part) -> tuple[Array, Array]:
    """Only prose has any: a cut would break a dialogue, a program, a proof or a poem."""
    documents = part.documents()
    texts = joined(documents)
    plain = pc.and_not(pc.equal(content_types(documents), "prose"), pc.match_substring(texts, "```"))
    plain = pc.and_(plain, np.diff(segment_offsets(documents)) == 1)
    data, offsets = buffers(pc.if_else(plain, texts, pa.scalar("", texts.type)))
    found = np.empty((offsets[-1] - offsets[0]) // 2 + len(offsets), WINDOW)  # a sentence takes two bytes or more
    bounds = windows(data, offsets, size, folding_table(), sentence_flags(), found)
    return found[: bounds[-1]], np.diff(bounds)


@kernel
def _choose(
    order: Array,
    windows: Any,
    offsets: Array,
    spare: Array,
    hashes: Array,
    owners: Array,
    holders: Array,
    is_cut: Array,
    holds: Array,
) -> None:
    """Set `holders` to the document that keeps each cut window, or -1. `hashes` and `owners` are the table of those."""
    for document in order:
        first, last, lost, reached = offsets[document], offsets[document + 1], 0, 0
        for i in range(first, last):
            window = windows[i]
            holders[i] = owners[_slot(hashes, owners, window["hash"])] - 1
            if holders[i] >= 0:
                lost += window["last_token"] - max(window["first_token"], reached)
                reached = window["last_token"]
        # Without its opening, a text loses its subject, and starts with "However".
        is_cut[document] = 0 < lost <= spare[document] and holders[first] < 0
        reached, next_cut = 0, first
        for i in range(first, last):
            window = windows[i]
            if is_cut[document]:
                while next_cut < last and (next_cut < i or holders[next_cut] < 0):
                    next_cut += 1
                if holders[i] >= 0:
                    holds[holders[i]], reached = True, window["stop"]
                if window["start"] < reached or (next_cut < last and windows[next_cut]["start"] < window["stop"]):
                    continue  # it overlaps a cut, so this document has no whole copy to offer
            slot = _slot(hashes, owners, window["hash"])
            if not owners[slot]:
                hashes[slot], owners[slot] = window["hash"], document + 1


@kernel
def _slot(hashes: Array, owners: Array, value: Any) -> Any:
    mask = np.uint64(len(hashes) - 1)
    slot = value & mask
    while owners[slot] and hashes[slot] != value:
        slot = slot + np.uint64(1) & mask
    return slot
