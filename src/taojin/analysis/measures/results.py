"""Measure a run once, and keep the result beside it."""

import contextlib
from collections import Counter
from functools import cache
from typing import Any

import numpy as np
from pydantic import BaseModel

from taojin.analysis.measures import statistics
from taojin.analysis.measures.definitions import DEFINITIONS, Definition
from taojin.analysis.measures.sampling import Drawn, between, chosen_shards, draw_corpus, draw_input
from taojin.analysis.profile import Profile
from taojin.errors import TaojinError
from taojin.hashing import PACKAGE, hash_source
from taojin.stages.export.params import ReportParams
from taojin.store.manifest import Counts, Stored
from taojin.store.run import Run
from taojin.store.shard import Shard, kept
from taojin.text.ngram.symbols import Symbols

_MEASURING_CODE = ("analysis/measures", "analysis/profile.py", "analysis/shards.py", "text")
_NOISE_DOCUMENTS = 2000
_REPEAT_TOKENS = 13
_LANGUAGES_LISTED = 8


class Side(BaseModel):
    values: dict[str, float]
    """A measure for which there was too little text is left out."""
    languages: dict[str, float]
    topics: list[list[str]] = []


class Measures(Stored):
    code: str
    settings: dict[str, Any]
    tokens: int
    shards_read: int
    shards: int
    before: Side
    after: Side

    def numbers(self) -> dict[str, Any]:
        sides = {"before": self.before, "after": self.after}
        return {"sample_tokens": self.tokens} | {n: s.values | {"languages": s.languages} for n, s in sides.items()}

    def rows(self) -> list[tuple[Definition, float | None, float | None]]:
        rows = [(own, self.before.values.get(name), self.after.values.get(name)) for name, own in DEFINITIONS.items()]
        return [row for row in rows if row[1:] != (None, None)]


def measures(run: Run, params: ReportParams | None = None, counted: Profile | None = None) -> Measures:
    """Without `params`, as the run's last report measured them, or else by default. `counted` saves a pass."""
    path = run.folder.measures(run.manifest.version)
    code = _code()
    with contextlib.suppress(TaojinError):  # a damaged file is written anew
        stored = Measures.read(path)
        if stored and stored.code == code and (params is None or stored.settings == _settings(params)):
            return stored
    result = _measure(run, params or ReportParams(), counted or Profile(run.version(run.stages[-1])), code)
    with contextlib.suppress(OSError):  # somebody else's run can be compared too
        result.write(path)
    return result


@cache
def _code() -> str:
    return hash_source(PACKAGE / part for part in _MEASURING_CODE)


def _settings(params: ReportParams) -> dict[str, Any]:
    topics = params.topic_count if params.topics else 0
    return params.model_dump(include={"seed", "sample_tokens", "sample_shards"}) | {"topics": topics}


def _measure(run: Run, params: ReportParams, counted: Profile, code: str) -> Measures:
    shards = chosen_shards(run, params.sample_shards)
    drawn = [draw_input(shards, params.seed), draw_corpus(shards, params.seed)]
    tokens = [side.tokens(params.sample_tokens) for side in drawn]
    size = min(params.sample_tokens, min(filter(None, (len(own.values) for own in tokens)), default=0))
    sides = []
    for own, sample, step, languages in zip(drawn, tokens, (0, -2), counted.languages, strict=True):
        stage, counts = run.manifest.steps[step].stage, run.manifest.steps[step].counts
        values = _of_text(own, between(sample, 0, size)) | _of_lengths(shards, stage, counts)
        sides.append(_side(values, languages))
    if "dedup" in run.stages and (checked := run.version("dedup").counts).documents_in:
        sides[0].values |= _rounded({"duplicate_rate": checked.dropped.total() / checked.documents_in})
        sides[1].values |= {"duplicate_rate": 0.0} if checked.kept else {}
    if params.topics:
        from taojin.analysis.measures.topics import topics  # most runs of `taojin clean` find none

        for side, found in zip(sides, topics(drawn[0], drawn[1], params.topic_count, params.seed), strict=True):
            side.values |= _rounded({"topic_coherence": found.coherence, "topic_coherence_spread": found.spread})
            side.topics = found.words
    return Measures(
        code=code,
        settings=_settings(params),
        tokens=size,
        shards_read=len(shards),
        shards=len(run.version("ingest").manifest.shards),
        before=sides[0],
        after=sides[1],
    )


def _of_text(drawn: Drawn, tokens: Symbols) -> dict[str, float | None]:
    fresh = statistics.distinct(tokens, _REPEAT_TOKENS)
    return {
        "exact_copy_rate": statistics.exact_copy_rate(drawn.texts),
        "repeated_text_rate": fresh and 1 - fresh,
        "noise_rate": statistics.noise_rate(drawn.first(_NOISE_DOCUMENTS)),
        "perplexity": statistics.perplexity(tokens),
        **{f"distinct_{size}": statistics.distinct(tokens, size) for size in (1, 2, 3)},
        "entropy": statistics.entropy(tokens),
    }


def _of_lengths(shards: list[Shard], stage: str, counts: Counts) -> dict[str, float | None]:
    lengths = [shard.measured(stage, "_chars")["_chars"].to_numpy()[kept(shard.verdicts(stage))] for shard in shards]
    mean = counts.chars_kept / counts.kept if counts.kept else None
    return {"mean_chars": mean, "median_chars": statistics.median(np.concatenate(lengths))}


def _side(values: dict[str, float | None], languages: Counter[str]) -> Side:
    count, total = len({name.partition("-")[0] for name in languages} - {"und"}), languages.total()
    shares = {name: documents / total for name, documents in languages.most_common(_LANGUAGES_LISTED)}
    return Side(values=_rounded(values | {"language_count": count or None}), languages=_rounded(shares))


def _rounded(values: dict[str, Any]) -> dict[str, float]:
    return {name: round(value, 6) for name, value in values.items() if value is not None}
