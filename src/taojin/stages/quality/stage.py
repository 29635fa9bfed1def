import pyarrow as pa

from taojin.stages.base import ShardStage
from taojin.stages.quality.params import QualityParams


class Quality(ShardStage[QualityParams]):
    name = "quality"

    def measure(self, documents: pa.Table) -> pa.Table:
        return documents.select(["row"])
