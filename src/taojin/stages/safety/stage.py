from pathlib import Path

import pyarrow as pa

from taojin.stages.base import ShardStage
from taojin.stages.safety.params import SafetyParams
from taojin.stages.safety.personal import masking
from taojin.stages.verdicts import Verdicts


class Safety(ShardStage[SafetyParams]):
    name = "safety"
    detectors = ("names", "pii")
    models = masking.MODELS
    reasons = masking.REASONS

    def files(self) -> dict[str, Path]:
        return masking.files(self.params.pii)

    def measure(self, documents: pa.Table) -> pa.Table:
        return pa.table(masking.measure(documents, self.params.pii))

    def decide(self, signals: pa.Table) -> pa.Table:
        masking.decide(verdicts := Verdicts(len(signals)), signals, self.params.pii)
        return verdicts.table()
