"""Choose which documents stay, without chains: a document goes only if it is close to the very one that stays."""

from typing import NamedTuple

import numpy as np

from taojin.stages.dedup.buckets import Buckets
from taojin.stages.dedup.grams import similarity
from taojin.stages.dedup.simhash import bit_count
from taojin.stages.dedup.sketches import at_most
from taojin.text.compiled import Array, kernel

_FROM_A_CROWD = 3


class Sets(NamedTuple):
    """What candidates are compared by."""

    grams: Array
    gram_offsets: Array
    sketches: Array
    sketch_offsets: Array
    simhashes: Array
    """Empty under MinHash."""


class Neighbours(NamedTuple):
    """For each document."""

    nearest: Array
    """The most similar document that it was compared with, or -1."""
    similarity: Array
    """Theirs, or NaN."""
    capped: Array
    """Whether some candidates were left out."""


@kernel
def select(
    order: Array,
    own: int,
    buckets: Buckets,
    sets: Sets,
    threshold: float,
    bits: int,
    cap: int,
    met: Array,
    out: Neighbours,
) -> None:
    """Take the documents in `order`, comparing each with the earlier ones that stayed and share a bucket with it.

    At `threshold` or above, a document goes. Those numbered from `own` on belong to earlier runs, and stay.
    `met` is room for a number per document, and starts negative.
    """
    slots, offsets, others = buckets.slots, sets.gram_offsets, np.empty(cap, np.int64)
    nearest, best, capped = out
    for candidate in order:
        places = buckets.places[buckets.offsets[candidate] : buckets.offsets[candidate + 1]]
        if candidate < own:
            found, capped[candidate] = _gather(candidate, places, slots, sets.simhashes, bits, cap, met, others)
            if found:
                nearest[candidate], best[candidate] = _closest(candidate, others[:found], sets, threshold)
        if best[candidate] >= threshold:
            capped[candidate] = False
            continue
        size = offsets[candidate + 1] - offsets[candidate]
        for place in places:
            slots[place] += 1
            last = place + slots[place]
            slots[last], shortest = candidate, slots[last - 1]
            if slots[place] > 1 and offsets[shortest + 1] - offsets[shortest] < size:
                slots[last - 1], slots[last] = candidate, shortest  # the shortest member is always the last


@kernel
def _gather(
    candidate: int, places: Array, slots: Array, simhashes: Array, hamming_bits: int, cap: int, met: Array, out: Array
) -> tuple[int, bool]:
    """Write the documents to compare with. Return how many, and whether any were left out.

    Small buckets come first, because a crowded one stands for a template. A document that shares nothing but the
    template is closest to the shortest members, so only those are taken from a crowd.
    """
    for i in range(1, len(places)):
        while i and slots[places[i - 1]] > slots[places[i]]:
            places[i - 1], places[i] = places[i], places[i - 1]
            i -= 1
    found, crowded = 0, False
    for place in places:
        size = slots[place]
        crowded = size > cap
        for slot in range(place + size, place + max(size - _FROM_A_CROWD, 0) * crowded, -1):
            other = slots[slot]
            is_close = not len(simhashes) or bit_count(simhashes[candidate] ^ simhashes[other]) <= hamming_bits
            if met[other] != candidate and is_close:
                if found == cap:
                    return found, True
                met[other], out[found] = candidate, other
                found += 1
    return found, crowded


@kernel
def _closest(candidate: int, others: Array, sets: Sets, threshold: float) -> tuple[int, float]:
    """The most similar of `others`. If none reaches the threshold, the one that looked most like it."""
    grams, offsets, sketches, bounds, _ = sets
    own, sketch = (
        grams[offsets[candidate] : offsets[candidate + 1]],
        sketches[bounds[candidate] : bounds[candidate + 1]],
    )
    nearest, best, runner_up, hope = -1, -1.0, -1, -1.0
    for other in others:
        size = offsets[other + 1] - offsets[other]
        bound = at_most(sketch, sketches[bounds[other] : bounds[other + 1]], len(own), size)
        if bound >= threshold and bound > best:
            score = similarity(own, grams[offsets[other] : offsets[other + 1]])
            if score > best:
                nearest, best = other, score
        elif bound > hope:
            runner_up, hope = other, bound
    if nearest < 0 and runner_up >= 0:
        return runner_up, similarity(own, grams[offsets[runner_up] : offsets[runner_up + 1]])
    return nearest, best
