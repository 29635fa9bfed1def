from pathlib import Path
from typing import ClassVar

import pyarrow as pa

from taojin.stages.base import ShardStage
from taojin.stages.safety.harm import judging
from taojin.stages.safety.params import SafetyParams
from taojin.stages.safety.personal import masking
from taojin.stages.verdicts import Verdicts
from taojin.store.manifest import Step


class Safety(ShardStage[SafetyParams]):
    name = "safety"
    libraries = ("chardet", "fasttext-wheel", "google-re2", "opencc", "regex")
    detectors = ("harm", "language", "names", "pii")
    models = ("harm.npz", *masking.MODELS)
    reasons: ClassVar[dict[str, str]] = judging.REASONS | masking.REASONS

    def files(self) -> dict[str, Path]:
        return judging.files(self.params.harm) | masking.files(self.params.pii)

    def extras(self) -> dict[str, str]:
        return masking.libraries(self.params.pii)

    def plan(self, parent: str) -> Step:
        step = super().plan(parent)
        if judging.files(self.params.harm):
            judging.tools(self.params.harm)  # a wrong file fails now, not after the earlier stages
        return step

    def measure(self, documents: pa.Table) -> pa.Table:
        # Both see the raw text: contact details are evidence of an advertisement.
        return pa.table(judging.measure(documents, self.params.harm) | masking.measure(documents, self.params.pii))

    def decide(self, signals: pa.Table) -> pa.Table:
        verdicts = Verdicts(len(signals))
        harm = judging.decide(verdicts, signals, self.params.harm)
        masking.decide(verdicts, signals, self.params.pii)
        return verdicts.table(**harm)
