"""Train the classifier and the n-gram model on text that the user trusts, against a sample of the input."""

import dataclasses
import hashlib
import heapq
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import batched
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from taojin.errors import TaojinError
from taojin.paths import replacing
from taojin.stages.base import SCORES
from taojin.stages.quality.params import TrainingParams
from taojin.stages.quality.scorers import Sample
from taojin.stages.reading.texts import read_texts
from taojin.text.compiled import Array
from taojin.text.content.detector import detect_content_types
from taojin.text.language.detector import detect_languages
from taojin.text.linear import training as linear
from taojin.text.ngram import training as ngram
from taojin.text.ngram.model import NgramModel
from taojin.text.ngram.symbols import Symbols

ASSETS = {"classifier": "classifier.npz", "perplexity": "perplexity.npz", "scores": SCORES}
FEWEST_PASSAGES = 30
_PASSAGE_BYTES = 1000
_HELD_OUT = 5  # one in so many
_BATCH = 2000
_RARE_TOKENS = 1 << 13  # prices a token that was never seen at about 20 bits, a little above one seen once


class Drawn(NamedTuple):
    """A text as the models see it. The lowest lots make a sample, whatever order the texts come in."""

    lot: bytes
    language: str
    symbols: bytes


DRAWN = pa.schema({"lot": pa.binary(), "language": pa.string(), "symbols": pa.binary()})


def lots(sample: Sample, seed: int) -> Iterator[Drawn]:
    rows = zip(sample.languages.to_pylist(), sample.symbols.split(), sample.scorable, strict=True)
    for language, symbols, scorable in rows:
        if scorable:
            lot = hashlib.blake2b(symbols.tobytes(), digest_size=8, salt=seed.to_bytes(8)).digest()
            yield Drawn(lot, language, symbols.tobytes())


def lowest(batches: Iterable[Iterable[Drawn]], count: int) -> list[Drawn]:
    """Copies count once."""
    chosen: list[Drawn] = []
    for batch in batches:
        chosen = heapq.nsmallest(count, {*chosen, *batch})
    return chosen


def train_ngram(texts: Symbols) -> NgramModel:
    return ngram.train(texts, order=3, min_count=2, alphabet=_RARE_TOKENS)


def typical_bits(model: NgramModel, texts: Symbols, languages: Array) -> dict[str, float]:
    bits = model.bits(texts).in_context / np.maximum(texts.lengths, 1)
    return {name: float(np.median(bits[languages == name])) for name in set(languages.tolist())}


def train(paths: list[str], negatives: list[Drawn], params: TrainingParams, folder: Path) -> None:
    """Write `ASSETS`, the scores last."""
    good = lowest(_trusted_passages(paths, params.seed), params.passages)
    counts = Counter(drawn.language for drawn in good if drawn.language != "und")
    known = sorted(language for language, count in counts.items() if count >= FEWEST_PASSAGES)
    if not known:
        raise TaojinError(
            f"quality.trusted needs {FEWEST_PASSAGES} different passages in one language, each a document or 1,000 "
            f"bytes of one, and has {max(counts.values(), default=0)}."
        )
    good = [drawn for language in known for drawn in good if drawn.language == language]
    # Other languages are left out, or the classifier would learn to tell languages apart.
    trusted = set(good)
    other = [drawn for drawn in negatives if drawn.language in known and drawn not in trusted]
    other += _shuffled(good[: max(FEWEST_PASSAGES - len(other), 0)], params.seed)
    (good_held, good_rest), (other_held, other_rest) = _split(good), _split(other)

    language_model = train_ngram(_symbols(good_rest))
    typical = typical_bits(language_model, _symbols(good_held), np.array([drawn.language for drawn in good_held]))
    # The smaller side is repeated, so that a score of a half means the same whatever the sizes.
    size = max(len(good_rest), len(other_rest))
    both = [side[at % len(side)] for side in (good_rest, other_rest) for at in range(size)]
    classifier = linear.train(_symbols(both), np.arange(2 * size) < size, params.seed)

    held, is_good = _symbols(good_held + other_held), np.arange(len(good_held + other_held)) < len(good_held)
    scores = {
        "trusted_passages": len(good),
        "negatives": len(other),
        "classifier_auroc": linear.auroc(classifier.log_odds(held), is_good),
        "perplexity_auroc": linear.auroc(-language_model.bits(held).in_context / held.lengths, is_good),
        "perplexity": {language: 2**bits for language, bits in sorted(typical.items())},
    }
    dataclasses.replace(language_model, typical_bits=typical).save(folder / ASSETS["perplexity"])
    dataclasses.replace(classifier, languages=dict.fromkeys(known, 0.0)).save(folder / ASSETS["classifier"])
    with replacing(folder / SCORES) as partial:
        partial.write_text(json.dumps(scores, indent=1) + "\n")


def _trusted_passages(paths: list[str], seed: int) -> Iterator[Iterator[Drawn]]:
    passages = (passage for text in read_texts(paths) for passage in _cut(text.encode()))
    for batch in batched(passages, _BATCH, strict=False):
        texts = pa.array(batch, pa.large_string())
        yield lots(Sample.of(texts, detect_languages(texts)["language"], detect_content_types(texts)), seed)


def _cut(text: bytes) -> Iterator[str]:
    parts = max(len(text) // _PASSAGE_BYTES, 1)
    return (
        text[len(text) * at // parts : len(text) * (at + 1) // parts].decode(errors="ignore") for at in range(parts)
    )


def _shuffled(texts: list[Drawn], seed: int) -> list[Drawn]:
    """Negatives for an input that has too few of its own."""
    rng = np.random.default_rng(seed)
    return [text._replace(symbols=rng.permutation(np.frombuffer(text.symbols, np.uint32)).tobytes()) for text in texts]


def _split(texts: list[Drawn]) -> tuple[list[Drawn], list[Drawn]]:
    return texts[::_HELD_OUT], [text for at, text in enumerate(texts) if at % _HELD_OUT]


def _symbols(texts: list[Drawn]) -> Symbols:
    return Symbols.of(np.frombuffer(text.symbols, np.uint32) for text in texts)
