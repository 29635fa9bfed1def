"""The quality stage, with the shipped models or with models trained on trusted text."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import repeat
from pathlib import Path

import numpy as np
import pyarrow as pa

from taojin.hashing import hash_file, hash_values
from taojin.paths import locate
from taojin.stages.base import CorpusStage, SurveyStage, extra_version
from taojin.stages.job import Job
from taojin.stages.quality import neural, scorers, trusted, vote
from taojin.stages.quality.outliers import Peers, character_diversity
from taojin.stages.quality.params import QualityParams
from taojin.stages.quality.scorers import SHIPPED, Sample
from taojin.stages.quality.stranded import stranded_share
from taojin.stages.reading.discovery import discover
from taojin.stages.routing import SPOKEN
from taojin.store.documents import joined
from taojin.store.folder import RunFolder
from taojin.store.parquet import column, columns_of, read_table
from taojin.store.shard import Shard
from taojin.text.compiled import Array

_TRAINED = ("classifier", "perplexity")


class Quality(CorpusStage[QualityParams], SurveyStage[QualityParams]):
    """With `trusted`, the survey draws the negatives, and the findings are the hashes of the trained models."""

    name = "quality"
    libraries = ("fasttext-wheel", "opencc", "regex")
    detectors = ("linear", "ngram")
    models = tuple(path.name for path in SHIPPED.values())
    needs = ("language", "content_type")

    _trained: Path | None = None

    @property
    def surveys(self) -> bool:
        """Only training needs a survey, which costs a pass over the corpus."""
        return bool(self.params.trusted)

    @property
    def reads_files(self) -> bool:  # type: ignore[override]
        return self.surveys

    def files(self) -> dict[str, Path]:
        found = discover(self.params.trusted) if self.params.trusted else {}
        named = self._named_models() | neural.model_files(self.params.neural)
        return named | {f"trusted/{name}": path for name, path in found.items()}

    def extras(self) -> dict[str, str]:
        return {name: extra_version(name, "neural") for name in neural.LIBRARIES} if self.params.neural.model else {}

    def measure(self, documents: pa.Table) -> pa.Table:
        return self._score(documents, SHIPPED)

    def decide(self, signals: pa.Table) -> pa.Table:
        return vote.decide(self.params, signals)

    def decide_all(self, job: Job, shards: list[Shard]) -> Iterator[pa.Table]:
        peers = Peers()
        for some in job.engine.map(self._peers, shards):
            peers.merge(some)
        # The shards' own folder holds the scores so far, also when a sweep asks from a temporary one.
        scorer = self._neural_scorer(shards[0].folder)
        tasks = ((shard, scorer and self._neural_perplexities(scorer, shard)) for shard in shards)
        return job.engine.map(partial(self._decide_shard, peers), tasks)

    def _peers(self, shard: Shard) -> Peers:
        peers = Peers()
        peers.add(self.stored_signals(shard))
        return peers

    def _neural_perplexities(self, scorer: neural.NeuralScorer, shard: Shard) -> Array:
        texts = joined(Shard(shard.folder, shard.index, shard.stages).documents(), SPOKEN)  # let go after use
        return scorer.perplexities(texts, shard.measured(self.name, "_tokens")[0].to_numpy() >= scorers.FEWEST_TOKENS)

    def _decide_shard(self, peers: Peers, task: tuple[Shard, Array | None]) -> pa.Table:
        shard, perplexities = task
        signals = self.stored_signals(shard)
        late = peers.z_scores(signals)
        late["neural_perplexity"] = np.full(len(signals), np.nan) if perplexities is None else perplexities
        columns = {name: vote.nullable(values) for name, values in late.items()}
        return _beside(self.judge(shard, _beside(signals, columns)), columns)

    def assets(self) -> dict[str, Path | None]:
        return {name: self._trained and self._trained / name for name in trusted.ASSETS.values()}

    def _named_models(self) -> dict[str, Path]:
        return {name: locate(path) for name in _TRAINED if (path := getattr(self.params, name).model)}

    def _score(self, documents: pa.Table, models: dict[str, Path]) -> pa.Table:
        sample, models = _sample(documents), models | self._named_models()
        signals = {
            "classifier_score": scorers.classifier_score(models["classifier"], self.params.classifier, sample),
            **scorers.perplexities(models["perplexity"], sample),
            "stranded_share": stranded_share(sample.symbols, sample.by_language({"en": 1}) == 1),
            "machine_score": scorers.machine_score(models["machine"], sample),
            "character_diversity": character_diversity(sample.texts),
        }
        return pa.table({"_tokens": sample.symbols.lengths} | {k: vote.nullable(v) for k, v in signals.items()})

    def _neural_scorer(self, folder: RunFolder) -> neural.NeuralScorer | None:
        if not self.params.neural.model:
            return None
        made = self.fingerprint()
        identity = [made.code, made.libraries, [made.files[name] for name in neural.model_files(self.params.neural)]]
        return neural.NeuralScorer(self.params.neural, identity, folder.local_scratch / "quality" / "neural.sqlite")

    def surveying(self) -> object:
        return self.params.training.model_dump()

    def survey(self, documents: pa.Table) -> pa.Table:
        training = self.params.training
        drawn = trusted.lowest([trusted.lots(_sample(documents), training.seed)], training.negatives)
        return pa.Table.from_pylist([row._asdict() for row in drawn], trusted.DRAWN)

    def findings(self, job: Job, surveys: list[Path]) -> Iterable[Array]:
        drawn = ((trusted.Drawn(**row) for row in read_table(path).to_pylist()) for path in surveys)
        negatives = trusted.lowest(drawn, self.params.training.negatives)
        key = hash_values(
            self.fingerprint().model_dump(), self.surveying(), *(row.lot + row.language.encode() for row in negatives)
        )
        # Beside the shard cache, which a finished `clean` empties. It is as safe to delete.
        self._trained = job.folder.cache.with_name("quality") / key
        assets = [self._trained / name for name in trusted.ASSETS.values()]
        if not all(path.exists() for path in assets):
            trusted.train(self.params.trusted or [], negatives, self.params.training, self._trained)
        return repeat(np.array([hash_file(path) for path in assets]))

    def measure_with(self, documents: pa.Table, findings: Array) -> pa.Table:
        assert self._trained is not None
        return self._score(documents, SHIPPED | {name: self._trained / trusted.ASSETS[name] for name in _TRAINED})


def _sample(documents: pa.Table) -> Sample:
    return Sample.of(joined(documents, SPOKEN), column(documents, "language"), column(documents, "content_type"))


def _beside(table: pa.Table, columns: dict[str, pa.Array]) -> pa.Table:
    return pa.table(columns_of(table) | columns)
