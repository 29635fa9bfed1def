"""Find paraphrases among the documents that near dedup left.

A model reads only a short window, and two documents may open alike. So each has four windows, and their similarity
is the lowest of the four cosines. The index holds the first window; its proposals are verified.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from taojin.hashing import hash_values
from taojin.stages.dedup.corpus import Corpus
from taojin.stages.dedup.embeddings import Embedder
from taojin.stages.dedup.grams import sides_of
from taojin.stages.dedup.params import SemanticParams
from taojin.text.compiled import Array

WINDOWS = 4
_WINDOW_BYTES = 480  # about the 128 tokens that the default model reads, in Chinese and in English
_NEIGHBOURS = 16
_BLOCK = 512
_LINKS, _SEARCH_DEPTH = 32, 64
# Embeddings hardly tell 120 from 340, or x>0 from x<0.
_FIGURES = re.compile(r"(?:(?<![0-9A-Za-z])-)?\d+|[<>=+≤≥≠×÷]")


def find_paraphrases(
    batch: Corpus, judged: Array, order: Array, anchored: Array, params: SemanticParams
) -> tuple[Array, Array, Array]:
    """Those of the `judged` documents that go, each with its survivor and their cosine. Anchored ones never go."""
    order = order[judged[order]]
    if len(order) < 2:
        return order[:0], order[:0], np.empty(0)
    numbers, embedded = np.sort(order), batch.job.growing(np.float16)
    # A sweep's job has a temporary folder, so ask a shard.
    embed, figures = Embedder(params, batch.parts[0].shard.folder.local_scratch / "embeddings.sqlite"), []
    for documents in _blocks(batch, judged):
        sides = list(zip(*(side.to_pylist() for side in sides_of(documents)), strict=True))
        embedded.append(embed([window for pair in sides for window in windows_of(*pair)]))
        figures.append(np.array([figures_of("\n".join(pair)) for pair in sides]))
    vectors = embedded.finish().reshape(len(numbers), WINDOWS, -1)
    order = np.concatenate([order[anchored[order]], order[~anchored[order]]])
    nearest, cosines = select(
        np.searchsorted(numbers, order), anchored[numbers], vectors, np.concatenate(figures), params.threshold
    )
    gone = nearest >= 0
    return numbers[gone], numbers[nearest[gone]], cosines[gone]


def _blocks(corpus: Corpus, chosen: Array) -> Iterator[pa.Table]:
    for _, part in corpus.where(chosen):
        documents = part.documents()
        yield from (documents.slice(start, _BLOCK) for start in range(0, part.size, _BLOCK))


def windows_of(text: str, replies: str) -> list[str]:
    """Spread evenly over a document; of a dialogue, both ends of the prompts and of the replies."""
    sides = [side.encode() for side in ((text, replies) if replies else (text,))]
    return [
        side[start : start + _WINDOW_BYTES].decode(errors="ignore")
        for side in sides
        for start in np.linspace(0, max(len(side) - _WINDOW_BYTES, 0), WINDOWS // len(sides), dtype=int)
    ]


def figures_of(text: str) -> int:
    return int(hash_values(sorted(set(_FIGURES.findall(text))))[:15], 16)


def select(order: Array, anchored: Array, vectors: Array, figures: Array, threshold: float) -> tuple[Array, Array]:
    """For each document, the most similar one that stayed before it and reaches the threshold (or -1); their cosine."""
    import faiss

    faiss.omp_set_num_threads(1)  # a graph that several threads build differs from run to run
    halves: Any = faiss.ScalarQuantizer.QT_fp16  # faiss declares another type for this argument
    graph = faiss.IndexHNSWSQ(vectors.shape[2], halves, _LINKS, faiss.METRIC_INNER_PRODUCT)
    graph.hnsw.efSearch = _SEARCH_DEPTH
    index = faiss.IndexIDMap(graph)
    nearest, cosines = np.full(len(vectors), -1), np.zeros(len(vectors))
    for start in range(0, len(order), _BLOCK):
        block = order[start : start + _BLOCK]
        openings, stays = _unit(vectors[block, 0]).astype(np.float32), np.zeros(len(block), bool)
        (scores, found), within = index.search(openings, _NEIGHBOURS), openings @ openings.T
        floor = threshold - 0.01  # the index rounds
        for place, document in enumerate(block):
            others = np.append(found[place, scores[place] >= floor], block[stays & (within[place] >= floor)])
            others = others[figures[others] == figures[document]]
            if len(others) and not anchored[document]:
                lowest = (_unit(vectors[others]) * _unit(vectors[document])).sum(axis=2).min(axis=1).round(6)
                if lowest.max() >= threshold:
                    nearest[document], cosines[document] = others[lowest.argmax()], lowest.max()
            stays[place] = nearest[document] < 0
        index.add_with_ids(openings[stays], block[stays].astype(np.int64))
    return nearest, cosines


def _unit(vectors: Array) -> Array:
    exact = vectors.astype(np.float64)
    return exact / np.linalg.norm(exact, axis=-1, keepdims=True).clip(1e-9)
