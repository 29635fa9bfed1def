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

# Fenced and inline code, display formulas, inline formulas that are no prices, and the targets of links.
_NOTATION = r"(?s)```.*?```|~~~.*?~~~|`[^`\n]+`|\$\$.*?\$\$|\$[ -#%-~]*?[\\^_=][ -#%-~]*\$|\]\([!-(*-~]+\)"
_FEWEST_SIDE_CHARS = 8  # "OK" does not make a dialogue English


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
        types = content_types(documents)
        signals = detect_languages(running_text(joined(documents, SPOKEN), types), self.files().get("model"))
        for role in ("prompt", "reply"):
            side = running_text(joined(documents, (role,)), types)
            side = pc.if_else(pc.less(pc.utf8_length(side), _FEWEST_SIDE_CHARS), pa.scalar("", side.type), side)
            shares = detect_languages(side, self.files().get("model"))["language_shares"]
            signals = signals.append_column(f"_{role}_shares", shares)
        return signals.append_column("content_type", types)

    def decide(self, signals: pa.Table) -> pa.Table:
        judged = judged_signals(signals, self.params.keep)
        return Verdicts(len(signals)).enforce(self.limits(), judged).table(wanted_share=judged["wanted_share"])


def running_text(texts: pa.Array, types: pa.Array) -> pa.Array:
    """Technical documents and dialogues without their code and formulas, which would count as English."""
    mixed = pc.is_in(types, pa.array(["technical", "conversation"]))
    if not mixed.true_count:
        return texts
    return pc.replace_with_mask(texts, mixed, pc.replace_substring_regex(texts.filter(mixed), _NOTATION, " "))


def judged_signals(signals: pa.Table, wanted: list[str] | None) -> pa.Table:
    """What the limits see. It is null for code and for text with no letters, which are in no language."""
    shares = column(signals, "language_shares")
    has_language = pc.and_(
        pc.not_equal(column(signals, "content_type"), "code"), pc.greater(pc.list_value_length(shares), 0)
    )
    # One side of a dialogue is enough, or translations would stay or go by which side is longer.
    sides = (shares, column(signals, "_prompt_shares"), column(signals, "_reply_shares"))
    share = pc.max_element_wise(*(wanted_share(side, wanted) for side in sides))
    judged = {"wanted_share": share, "language_confidence": signals["language_confidence"]}
    return pa.table({name: pc.if_else(has_language, values, None) for name, values in judged.items()})


def wanted_share(shares: pa.Array, wanted: list[str] | None) -> pa.Array:
    if wanted is None:
        return pa.nulls(len(shares), pa.float32())
    parts = shares.flatten()
    counted = pc.if_else(pc.is_in(parts.field("language"), pa.array(wanted)), parts.field("share"), 0).to_numpy()
    totals = np.bincount(pc.list_parent_indices(shares).to_numpy(), counted, minlength=len(shares))
    return pa.array(totals.round(5).astype(np.float32))  # shares that should make 1 can add up to just under it
