import pyarrow as pa

from taojin.stages.base import ShardStage
from taojin.stages.decontaminate.params import DecontaminateParams


class Decontaminate(ShardStage[DecontaminateParams]):
    name = "decontaminate"

    def measure(self, documents: pa.Table) -> pa.Table:
        return documents.select(["row"])
