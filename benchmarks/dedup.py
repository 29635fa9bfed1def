"""Precision, recall and speed of each dedup method against exact Jaccard: `python benchmarks/dedup.py DATA`."""

import argparse
import random
import time
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from corpora import read
from datasketch import MinHash, MinHashLSH
from extraction import tokens

import taojin
from taojin.stages.dedup.params import SemanticParams

THRESHOLD = 0.8
ROUNDS = 3  # each method counts with its best, because a tenth of a second is easily disturbed
METHODS = {
    "minhash": {},
    "simhash, 3 bits": {"method": "simhash"},
    "simhash, 6 bits": {"method": "simhash", "max_hamming_bits": 6},
}


def grams(text: str) -> set[str]:
    words = tokens(text)
    return {" ".join(words[i : i + 5]) for i in range(max(1, len(words) - 4))}


def with_reprints(texts: list[str], most_edits: float, rng: random.Random) -> list[str]:
    """A tenth of the texts again, with changed characters, on both sides of the threshold."""
    copies = [list(text) for text in texts[: len(texts) // 10]]
    for chars in copies:
        for at in rng.sample(range(len(chars)), int(len(chars) * rng.uniform(0, most_edits))):
            chars[at] = rng.choice(chars)
    return texts + ["".join(chars) for chars in copies]


def close_pairs(texts: list[str]) -> set[tuple[int, int]]:
    """Exact: two sets at the threshold share one of the rarest fifth of each one's n-grams."""
    sets = [grams(text) for text in texts]
    counts, holders, pairs = Counter(gram for own in sets for gram in own), defaultdict(list), set()
    for i, own in enumerate(sets):
        shared = sorted((counts[gram], gram) for gram in own if counts[gram] > 1)
        rarest = [gram for _, gram in shared[: max(int(len(own) * (1 - THRESHOLD)) + 2 - len(own) + len(shared), 0)]]
        others = {j for gram in rarest for j in holders[gram]}
        pairs |= {(j, i) for j in others if len(own & sets[j]) / len(own | sets[j]) >= THRESHOLD}
        for gram in rarest:
            holders[gram].append(i)
    return pairs


def by_datasketch(texts: list[str]) -> tuple[dict[int, int], float]:
    """As its manual has it: batched updates, default bands, and no verification."""
    began, index, survivors = time.process_time(), MinHashLSH(THRESHOLD, 128), {}
    for i, signature in enumerate(MinHash.generator(([g.encode() for g in grams(t)] for t in texts), num_perm=128)):
        if found := index.query(signature):
            survivors[i] = min(found)
        else:
            index.insert(i, signature)
    return survivors, time.process_time() - began


def by_taojin(texts: list[str], near: dict[str, object]) -> tuple[dict[int, int], float]:
    """The whole stage, with its reading and writing. A first, small run loads the kernels."""
    for batch in ([texts[0], f"{texts[0]} 1"], texts):
        run = taojin.clean(batch, only="dedup", params={"dedup.near": near}, workers=1)
    survivors = {i: int(twin) for i, twin in run.ledger().duplicate_of.dropna().items()}
    return survivors, run.cost(run.manifest.steps[1]).cpu_seconds


def compare(texts: list[str]) -> None:
    truth, megabytes = close_pairs(texts), sum(len(text.encode()) for text in texts) / 1e6
    ways = {"datasketch": by_datasketch} | {name: partial(by_taojin, near=near) for name, near in METHODS.items()}
    rounds = [{name: way(texts) for name, way in ways.items()} for _ in range(ROUNDS)]
    results = {name: min((one[name] for one in rounds), key=lambda result: result[1]) for name in ways}
    print(f"  {len(texts):,} documents, {megabytes:.0f} MB, {len(truth):,} pairs at {THRESHOLD} or above")
    for name, (survivors, seconds) in results.items():
        precision = np.mean([tuple(sorted(pair)) in truth for pair in survivors.items()])
        recall = np.mean([a in survivors or b in survivors for a, b in truth])
        print(
            f"  {name:16} precision {precision:.3f}  recall {recall:.3f}  {megabytes / seconds:6.1f} MB per CPU-second"
            f"  {results['datasketch'][1] / seconds:5.1f}x"
        )


def paraphrases(pairs: list[dict[str, str]]) -> None:
    """A labelled pair counts as found when the stage joins its two texts by meaning."""
    texts = [pair[side] for pair in pairs for side in ("text_a", "text_b")]
    run = taojin.clean(texts, only="dedup", params={"dedup.semantic.enabled": True}, workers=1)
    ledger = run.ledger()
    root = ledger.duplicate_of.fillna(ledger.id).to_numpy().reshape(-1, 2)
    found = (root[:, 0] == root[:, 1]) & (ledger.reason == "semantic_duplicate").to_numpy().reshape(-1, 2).any(axis=1)
    labels = np.array([pair["label"] for pair in pairs], bool)
    print(
        f"semantic at {SemanticParams().threshold}: {found.sum()} of {len(pairs)} pairs joined,"
        f" precision {labels[found].mean():.3f}, recall {found[labels].mean():.3f},"
        f" {run.cost(run.manifest.steps[1]).cpu_seconds:.0f} CPU-seconds with loading"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/ and labelled/")
    parser.add_argument("--documents", type=int, default=6000, help="drawn from each corpus")
    parser.add_argument("--pairs", type=int, default=0, help="labelled pairs for semantic dedup, which is an extra")
    arguments, rng = parser.parse_args(), random.Random(0)
    for corpus, most_edits in (("zh-news", 0.04), ("en-bulk", 0.008)) if arguments.documents else ():
        print(corpus)
        rows = rng.sample(read(arguments.data / "corpora" / corpus), arguments.documents)
        compare(with_reprints([row["text"] for row in rows if tokens(row["text"])], most_edits, rng))
    if arguments.pairs:
        paraphrases(random.Random(0).sample(read(arguments.data / "labelled" / "paraphrases-zh"), arguments.pairs))


if __name__ == "__main__":
    main()
