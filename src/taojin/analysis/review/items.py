"""What a person is shown for each draw."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np
import pyarrow.compute as pc

from taojin.analysis.questions.answer import show
from taojin.analysis.review import personal
from taojin.analysis.review.population import DOCUMENT, MASKED, PAIR, UNMASKED, Population, content_keys, pair_key
from taojin.analysis.review.strata import Pick
from taojin.analysis.review.thresholds import among
from taojin.store.documents import joined
from taojin.store.shard import Shard
from taojin.text.excerpt import excerpt

SHOWN_CHARS = 3000
_PROMPTS = {
    DOCUMENT: "Should a model be trained on this text?",
    PAIR: "Drop one if they are copies. Keep both if each has something of its own.",
    MASKED: "These values were masked. Is every one of them personal data?",
    UNMASKED: "These values are still in the corpus. Is any of them personal data?",
}
_LEAK_PROMPT = " Drop it too if it holds the test question beside it."


@dataclass(frozen=True)
class Item:
    question: str
    key: str
    prompt: str
    verdict: str
    """What the run did. It is told only after the mark, which it would otherwise sway."""
    panes: list[personal.Parts] = field(repr=False)
    """Excerpts, but raw text for the questions about personal data."""


def items(population: Population, picks: list[Pick]) -> dict[Pick, Item]:
    rows: dict[int, set[int]] = defaultdict(set)
    for pick in picks:
        rows[pick.shard].add(pick.row)
    read = partial(_read, population, any(pick.stratum.question in (MASKED, UNMASKED) for pick in picks))
    found = {
        (shard.index, record["row"]): record
        for shard in population.version.shards()
        if shard.index in rows
        for record in read(shard, sorted(rows[shard.index]))
    }
    wanted = {found[pick.shard, pick.row]["_nearest"] for pick in picks if pick.stratum.question == PAIR}
    others: dict[str, dict[str, Any]] = {}
    for shard in takewhile(lambda _: len(others) < len(wanted), population.version.shards()):
        if held := np.flatnonzero(among(shard.verdicts("ingest")["id"], *wanted)).tolist():
            others.update({record["id"]: record for record in read(shard, held)})
    made = ((pick, _item(pick.stratum.question, found[pick.shard, pick.row], others)) for pick in picks)
    return {pick: item for pick, item in made if item}


def _read(population: Population, private: bool, stored: Shard, rows: list[int]) -> Iterator[dict[str, Any]]:
    """Ledger rows, each with its key and its text as last seen. Raw text that is not needed is cut off."""
    shard = Shard(stored.folder, stored.index, [], np.array(rows))
    texts: dict[int, str] = {}
    unmasked: dict[int, str] = {}
    for stage in stored.stages:
        unmasked = dict(texts) if stage == "safety" else unmasked
        shard.stages.append(stage)
        documents = shard.documents()
        whole = joined(documents)
        shown = whole if private else pc.utf8_slice_codeunits(whole, 0, 3 * SHOWN_CHARS)
        texts.update(zip(documents["row"].to_pylist(), shown.to_pylist(), strict=True))
    records = population.records(stored).take(rows).to_pylist()
    for row, key, record in zip(rows, content_keys(shard), records, strict=True):
        yield record | {"row": row, "key": key, "text": texts[row], "unmasked": unmasked.get(row)}


def _item(question: str, record: dict[str, Any], others: dict[str, dict[str, Any]]) -> Item | None:
    key, prompt, name = record["key"], _PROMPTS[question], excerpt(record["id"], 80)
    if question == MASKED:
        places = personal.masked_places(record["unmasked"], record["text"])
        return Item(question, key, prompt, f"{name}: masked", [places])
    if question == UNMASKED:
        return Item(question, key, prompt, f"{name}: not masked", [personal.suspect_places(record["text"])])
    texts, verdict = [record["text"]], f"{name}: {record['status']}"
    if record["reason"]:
        verdict += f" by {record['stage']}.{record['reason']}"
    if record["value"] is not None:
        verdict += f" ({show(record['value'])} against {show(record['limit'])})"
    if question == PAIR:
        if not (other := others.get(record["_nearest"])):
            return None
        key, texts = pair_key(key, other["key"]), [*texts, other["text"]]
    elif record["_test_question"]:
        prompt, texts = prompt + _LEAK_PROMPT, [*texts, record["_test_question"]]
    return Item(question, key, prompt, verdict, [[(excerpt(text, SHOWN_CHARS), False)] for text in texts])
