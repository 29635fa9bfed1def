from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.errors import TaojinError
from taojin.paths import locate
from taojin.stages.base import ShardStage
from taojin.stages.language.params import LanguageParams
from taojin.stages.routing import SPOKEN, content_types
from taojin.stages.verdicts import Verdicts
from taojin.store.documents import joined
from taojin.store.manifest import Step
from taojin.store.parquet import column
from taojin.text.language.detector import detect_languages
from taojin.text.language.model import known_languages


class Language(ShardStage[LanguageParams]):
    name = "language"
    libraries = ("fasttext-wheel", "langcodes", "opencc", "regex")
    detectors = ("content", "language")
    models = ("language.ftz",)

    def files(self) -> dict[str, Path]:
        return {"model": locate(self.params.model)} if self.params.model else {}

    def plan(self, parent: str) -> Step:
        step = super().plan(parent)
        if unknown := set(self.params.keep or ()) - set(known_languages(self.files().get("model"))):
            raise TaojinError(f"language.keep names {min(unknown)}, which the model never detects. Use ISO 639 codes.")
        return step

    def measure(self, documents: pa.Table) -> pa.Table:
        signals = detect_languages(joined(documents, SPOKEN), self.files().get("model"))
        return signals.append_column("content_type", content_types(documents))

    def decide(self, signals: pa.Table) -> pa.Table:
        share = wanted_share(column(signals, "language_shares"), self.params.keep)
        verdicts = Verdicts(len(signals)).enforce(self.limits(), signals.append_column("wanted_share", share))
        return verdicts.table(wanted_share=share)


def wanted_share(shares: pa.Array, wanted: list[str] | None) -> pa.Array:
    if wanted is None:
        return pa.nulls(len(shares), pa.float32())
    parts = shares.flatten()
    counted = pc.if_else(pc.is_in(parts.field("language"), pa.array(wanted)), parts.field("share"), 0).to_numpy()
    totals = np.bincount(pc.list_parent_indices(shares).to_numpy(), counted, minlength=len(shares))
    return pa.array(totals.round(5).astype(np.float32))  # shares that should make 1 can add up to just under it
