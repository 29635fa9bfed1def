import pyarrow as pa

from taojin.stages.base import ShardStage
from taojin.stages.rules.params import RulesParams
from taojin.stages.rules.signals import measure_signals
from taojin.store.documents import joined


class Rules(ShardStage[RulesParams]):
    name = "rules"
    libraries = ("opencc", "regex")

    def measure(self, documents: pa.Table) -> pa.Table:
        return measure_signals(joined(documents))
