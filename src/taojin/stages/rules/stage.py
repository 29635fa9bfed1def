from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.stages.base import ShardStage
from taojin.stages.rules.custom import PREFIX
from taojin.stages.rules.params import RulesParams
from taojin.stages.rules.score import margin
from taojin.stages.rules.signals import measure_signals
from taojin.stages.verdicts import Verdicts, breaks
from taojin.store.documents import joined
from taojin.store.manifest import Step
from taojin.store.parquet import column
from taojin.text.compiled import Array
from taojin.text.content.types import CONTENT_TYPES


class Rules(ShardStage[RulesParams]):
    name = "rules"
    libraries = ("opencc", "regex")
    needs = ("language", "content_type")

    def files(self) -> dict[str, Path]:
        return {f"custom.{name}": file for name, rule in self.params.custom.items() if (file := rule.file())}

    def plan(self, parent: str) -> Step:
        step = super().plan(parent)
        for name, rule in self.params.custom.items():
            if rule.function:
                rule.load(name)  # a mistake in the file stops the run before any work
        return step

    def measure(self, documents: pa.Table) -> pa.Table:
        texts, types = joined(documents), column(documents, "content_type")
        signals = measure_signals(texts, column(documents, "language"))
        for name, rule in self.params.custom.items():
            signals = signals.append_column(PREFIX + name, rule.signal(name, texts, types, column(documents, "id")))
        return signals

    def decide(self, signals: pa.Table) -> pa.Table:
        types = signals["content_type"]
        is_type: dict[str, Array] = {kind: pc.equal(types, kind).to_numpy() for kind in CONTENT_TYPES}
        limits = [limit for limit in self.limits() if not limit.scope or is_type[limit.scope].any()]
        score = np.full(len(signals), 100.0)
        for limit in limits:
            if limit.scope and limit.signal != "rule_score":
                rows = is_type[limit.scope]
                score[rows] *= margin(limit, signals[limit.signal].to_numpy()[rows])
        rule_score = score.round(1).astype(np.float32)
        signals, verdicts = signals.append_column("rule_score", pa.array(rule_score)), Verdicts(len(signals))
        for limit in limits:
            values = signals[limit.signal].to_numpy()
            verdicts.drop(breaks(limit, values) & is_type.get(limit.scope, True), limit.rule, values, limit.bound)
        return verdicts.table(rule_score=rule_score)
