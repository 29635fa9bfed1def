"""One document's way through the stages."""

import difflib
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow.compute as pc

from taojin.analysis.examples import texts_by_id
from taojin.analysis.questions.answer import Answer, Block, Changes, Heading, Table, Text, show
from taojin.analysis.questions.changes import changes
from taojin.analysis.shards import verdict_columns
from taojin.errors import TaojinError
from taojin.stages.pipeline import rebuild
from taojin.stages.section import Limit
from taojin.store.documents import joined
from taojin.store.ledger import ledger
from taojin.store.manifest import Step
from taojin.store.run import Run
from taojin.store.shard import VERDICT, Shard
from taojin.text.excerpt import excerpt


class Explanation(Answer):
    def __init__(self, run: Run, record: str) -> None:
        self.runs, self._last = [run], run.version(run.stages[-1])
        for shard in self._last.shards():
            position = pc.index(verdict_columns(shard, "ingest", ["id"])[0], record).as_py()
            if position >= 0:
                self._shard, self._rows = shard, np.array([position])
                self.row: dict[str, Any] = ledger(shard)[position : position + 1].to_pylist()[0]
                """The record's row of the ledger."""
                return
        ids = next(self._last.shards()).verdicts("ingest")["id"].to_pylist()
        example = (difflib.get_close_matches(record, ids, n=1) or ids)[0]
        raise TaojinError(f"No record has the id {excerpt(record)}. Ids look like {excerpt(example)}.")

    def to_json(self) -> dict[str, Any]:
        return self.row

    def blocks(self) -> Iterator[Block]:
        row, text = self.row, None
        fate = row["status"] + (f" at {row['stage']} for {row['reason']}" if row["reason"] else "")
        yield f"{row['id']} ({row['source']}, line {row['line']}): {fate}"
        for depth, step in enumerate(self._last.steps, 1):
            shard = Shard(self._shard.folder, self._shard.index, self._shard.stages[:depth], self._rows)
            before, text = text, joined(shard.last_stage()[1])[0].as_py()
            yield Heading(step.stage)
            if before is None:
                yield Text(text)
            elif text != before:
                yield from _edit(before, text)
            (routing,) = shard.measured(step.stage, "row", "_content_type").to_pylist()
            yield from self._signals(step, shard.signals(step.stage).to_pylist()[0] | routing)
            if step.stage == row["stage"]:
                break
        if row["duplicate_of"]:
            yield from self._survivor(text or "")
        elif row["status"] == "kept":
            yield Heading("as exported")
            yield Text(text or "")

    def _signals(self, step: Step, signals: dict[str, Any]) -> Iterator[Block]:
        stage = rebuild(step).for_source(self.row["source_name"])
        limits = [limit for limit in stage.limits() if limit.scope in ("", signals.get("_content_type"))]
        bounded = [limit for limit in limits if signals.get(limit.signal) is not None]
        if bounded:
            rows = [(limit.signal, signals[limit.signal], *_against(limit, signals[limit.signal])) for limit in bounded]
            yield Table(("signal", "value", "limit", "verdict"), rows)
        shown = {"row", "id", *VERDICT.names, *(limit.signal for limit in bounded)}
        rest = {k: v for k, v in signals.items() if v and k not in shown and k[0] != "_" and not isinstance(v, list)}
        if not bounded and not rest and not signals["reason"]:
            yield "Nothing to report."
        if rest:
            yield ", ".join(f"{name} {show(value)}" for name, value in rest.items())
        if reason := signals["reason"]:
            meaning = stage.reasons.get(reason) or next(limit.description for limit in limits if limit.rule == reason)
            yield f"Went here: {reason}. {meaning}"

    def _survivor(self, text: str) -> Iterator[Block]:
        twin = self.row["duplicate_of"]
        yield Heading(f"the copy that stayed: {twin}")
        if self.row.get("duplicate_run"):
            yield f"It is in the earlier run {self.row['duplicate_run']}."
        else:
            survivor = texts_by_id(self._last, [twin])[twin]
            yield Text(survivor)
            yield from _edit(text, survivor) if text != survivor else ()


def _against(limit: Limit, value: float) -> tuple[str, str]:
    beyond = round(value, 6) < limit.bound if limit.is_minimum else round(value, 6) > limit.bound
    return f"{'≥' if limit.is_minimum else '≤'} {limit.bound:g}", "BEYOND" if beyond else "within"


def _edit(before: str, after: str) -> Iterator[str | Changes]:
    found = changes(before, after)
    yield f"{len(before):,} characters against {len(after):,}" + (
        ":" if found.places else "; they differ in masked values."
    )
    yield from [found] if found.places else []
