import pyarrow as pa

from taojin.stages.base import ShardStage
from taojin.stages.lines.params import LinesParams


class Lines(ShardStage[LinesParams]):
    name = "lines"

    def measure(self, documents: pa.Table) -> pa.Table:
        return documents.select(["row"])
