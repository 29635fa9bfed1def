import pyarrow as pa

from taojin.stages.base import ShardStage
from taojin.stages.safety.params import SafetyParams
from taojin.stages.safety.personal import masking


class Safety(ShardStage[SafetyParams]):
    name = "safety"
    detectors = ("pii",)

    def measure(self, documents: pa.Table) -> pa.Table:
        return pa.table(masking.measure(documents, self.params.pii))
