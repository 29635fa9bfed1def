"""Choose which documents stay, without chains: a document goes only if it is close to the very one that stays."""

import numpy as np

from taojin.stages.dedup.grams import similarity
from taojin.text.compiled import Array, kernel


def first_copies(exact: Array) -> Array:
    """For each document, the first one with the same pair of hashes."""
    order = np.lexsort(exact.T)  # stable, so each group starts with its first member
    ranked = exact[order]
    starts = np.ones(len(order), bool)
    starts[1:] = (ranked[1:] != ranked[:-1]).any(axis=1)
    first = np.empty(len(order), np.int64)
    first[order] = order[starts][np.cumsum(starts) - 1]
    return first


def shared_buckets(keys: Array) -> tuple[Array, Array]:
    """The positions in `keys` whose key is not alone, and a bucket number from 0 for each of them."""
    order = np.argsort(keys)
    ranked = keys[order]
    as_previous = np.zeros(len(keys) + 1, bool)
    as_previous[1:-1] = ranked[1:] == ranked[:-1]
    shared = as_previous[:-1] | as_previous[1:]
    return order[shared], np.cumsum(~as_previous[:-1][shared]) - 1


@kernel
def select(
    order: Array,
    buckets: Array,
    bucket_count: int,
    grams: Array,
    offsets: Array,
    threshold: float,
    cap: int,
) -> tuple[Array, Array, Array]:
    """Take the candidates in `order`, comparing each with the earlier ones that stayed and share a bucket with it.

    `buckets[candidate, band]` is a bucket number, or -1. Return, per candidate, the most similar such document
    (or -1), their similarity, and whether it needed more than `cap` comparisons.
    At `threshold` or above, the candidate goes.
    """
    count, bands = buckets.shape
    nearest, best, capped = np.full(count, -1), np.zeros(count), np.zeros(count, np.bool_)
    # Each bucket is a linked list of the documents that stayed, newest first.
    newest, sizes = np.full(bucket_count + 1, -1), np.zeros(bucket_count + 1, np.int64)
    older, compared_with = np.empty((count, bands), np.int32), np.full(count, -1)
    ranked = np.empty(bands, np.int64)
    for candidate in order:
        own, comparisons = grams[offsets[candidate] : offsets[candidate + 1]], 0
        _rank_bands(buckets[candidate], sizes, ranked)
        for band in ranked:
            other = newest[buckets[candidate, band]]  # bucket -1 is the spare one at the end, and stays empty
            while other >= 0 and not capped[candidate]:
                if compared_with[other] != candidate:
                    compared_with[other], comparisons = candidate, comparisons + 1
                    if comparisons > cap:
                        capped[candidate] = True
                        break
                    score = similarity(own, grams[offsets[other] : offsets[other + 1]])
                    if score >= best[candidate]:
                        nearest[candidate], best[candidate] = other, score
                other = older[other, band]
        if best[candidate] >= threshold:
            capped[candidate] = False
        else:
            for band, bucket in enumerate(buckets[candidate]):
                if bucket >= 0:
                    older[candidate, band], newest[bucket] = newest[bucket], candidate
                    sizes[bucket] += 1
    return nearest, best, capped


@kernel
def _rank_bands(buckets: Array, sizes: Array, ranked: Array) -> None:
    """Sort the bands by the size of their buckets. A crowded one usually stands for boilerplate, not for a copy."""
    for band in range(len(ranked)):
        place = band
        while place and sizes[buckets[ranked[place - 1]]] > sizes[buckets[band]]:
            ranked[place] = ranked[place - 1]
            place -= 1
        ranked[place] = band
