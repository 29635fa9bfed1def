"""Measure a score per category, then hold each against its limit."""

import json
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.paths import locate
from taojin.stages.safety.harm.classifiers import PassageClassifier
from taojin.stages.safety.harm.params import HarmParams
from taojin.stages.safety.harm.urls import BlockList
from taojin.stages.verdicts import Verdicts
from taojin.store.documents import FIELD, field_names, joined, per_document, segment_offsets, segments
from taojin.store.parquet import column
from taojin.text.compiled import Array
from taojin.text.harm.detector import Detector
from taojin.text.harm.lists import ALLOWED, read_terms
from taojin.text.loading import file_version

REASON = "max_harm_score"
REASONS = {REASON: "A passage is spam or abuse. The ledger's harm_category says which kind."}

_FROM_BLOCKED_SITE, _NAMES_BLOCKED_SITE = 1.0, 0.9  # apart, so that a limit can tell them apart


class Tools(NamedTuple):
    detector: Detector
    block_lists: dict[str, BlockList]
    classifiers: dict[str, PassageClassifier]


def files(params: HarmParams) -> dict[str, Path]:
    names = [name for each in (*params.word_lists.values(), *params.url_lists.values()) for name in each]
    names += [*params.allow_lists, *(classifier.path for classifier in params.classifiers.values())]
    return {f"harm:{name}": locate(name) for name in names}


def tools(params: HarmParams) -> Tools:
    """Made once per process, and again if a file changes."""
    return _tools(json.dumps(params.measuring()), tuple(map(file_version, files(params).values())))


@lru_cache(maxsize=1)
def _tools(measuring: str, _versions: object) -> Tools:
    params = HarmParams.model_validate_json(measuring)
    lists = [*sorted(params.word_lists.items()), (ALLOWED, params.allow_lists)]
    terms = [term for category, names in lists for name in names for term in read_terms(locate(name), category)]
    return Tools(
        Detector(terms, params.categories()),
        {category: BlockList(map(locate, names)) for category, names in sorted(params.url_lists.items())},
        {category: PassageClassifier(locate(each.path), each) for category, each in params.classifiers.items()},
    )


def measure(documents: pa.Table, params: HarmParams) -> dict[str, pa.Array | Array]:
    """Each category's score and the place behind it, and the distinct terms and blocked sites that were found."""
    detector, block_lists, classifiers = tools(params)
    texts = _judged_texts(documents)
    scores, places, terms = detector(texts)

    def note(row: int, category: str, score: float, place: int) -> None:
        if score > scores[at := (row, detector.categories.index(category))]:
            scores[at], places[at] = score, place

    if block_lists or classifiers:
        found = terms.to_pylist()
        for row, (text, url) in enumerate(zip(texts.to_pylist(), _urls(documents), strict=True)):
            for category, classifier in classifiers.items():
                note(row, category, *classifier.worst(text))
            for category, blocked in block_lists.items():
                if entry := blocked.entry_for(url):
                    note(row, category, _FROM_BLOCKED_SITE, 0)
                    found[row].append(entry)
                for entry, place in blocked.found_in(text):
                    note(row, category, _NAMES_BLOCKED_SITE, place)
                    found[row].append(entry)
        terms = pa.array([list(dict.fromkeys(each)) for each in found], terms.type)
    columns: dict[str, pa.Array | Array] = {"_harm_terms": terms}
    for i, category in enumerate(detector.categories):
        columns |= {f"_harm_score:{category}": scores[:, i], f"_harm_place:{category}": places[:, i]}
    return columns


def _judged_texts(documents: pa.Table) -> pa.Array:
    """A dialogue answers for its replies alone. The other turns become spaces, so that places stay true."""
    roles = column(documents, "roles").flatten()
    is_reply = pc.equal(roles, "reply").to_numpy(zero_copy_only=False)
    if not is_reply.any():
        return joined(documents)
    parts, offsets = segments(documents), segment_offsets(documents)
    is_answered = np.repeat(per_document(documents, is_reply, np.logical_or), np.diff(offsets))
    is_asked = is_answered & pc.is_in(roles, pa.array(["system", "prompt"])).to_numpy(zero_copy_only=False)
    spaces = pc.binary_repeat(pa.scalar(" ", parts.type), pc.utf8_length(parts).to_numpy() * is_asked)
    turns = pa.ListArray.from_arrays(offsets, pc.if_else(is_asked, spaces, parts))
    return joined(pa.table({"segments": turns}))


def _urls(documents: pa.Table) -> list[str]:
    name = next((name for name in field_names(documents.schema) if name.lower() == f"{FIELD}url"), None)
    values = documents[name].to_pylist() if name else [None] * len(documents)
    return [value.strip('"') if isinstance(value, str) else "" for value in values]  # mixed types are JSON text


def decide(verdicts: Verdicts, signals: pa.Table, params: HarmParams) -> dict[str, pa.Array | Array]:
    """Drop, and return the ledger's signals: the highest category beyond its limit, or else the highest of all."""
    categories = params.categories()
    scores, places = (
        np.column_stack([signals[f"_harm_{what}:{category}"].to_numpy() for category in categories])
        for what in ("score", "place")
    )
    limits = [params.by_category.get(category, params.max_harm_score) for category in categories]
    beyond = scores > np.array([np.inf if limit is None else limit for limit in limits], scores.dtype)
    rows, worst = np.arange(len(scores)), np.where(beyond.any(1, keepdims=True) & ~beyond, -1, scores).argmax(1)
    score = scores[rows, worst]
    for i, limit in enumerate(limits):
        if limit is not None:
            verdicts.drop(beyond[:, i] & (worst == i), REASON, score, limit)
    category = pa.array(categories).take(pa.array(worst, mask=score == 0))
    return {"harm_category": category, "harm_score": score, "_harm_place": places[rows, worst]}
