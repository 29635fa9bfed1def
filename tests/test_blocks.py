from itertools import pairwise

import numba
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from taojin.text import blocks

MASKS = st.integers(-(2**63), 2**63 - 1) | st.sampled_from([0, -1, -(2**63)])


def places(mask):
    return [place for place in range(64) if mask >> place & 1]


@numba.njit
def look(data, at, stop, low, high):
    return blocks.between(blocks.block_at(data, at, stop), low, high), blocks.find(data, at, stop, 7)


@numba.njit
def describe(mask, skipped, place):
    sizes = blocks.count(mask), blocks.first(mask), blocks.past_last(mask)
    return sizes, (blocks.without_first(mask), blocks.next_after(mask, skipped), blocks.before(place))


@given(st.lists(st.sampled_from([0, 7, 127, 128, 255]), min_size=60, max_size=200), st.data())
def test_a_block_holds_only_the_bytes_asked_for(values, draw):
    at, stop = (draw.draw(st.integers(0, len(values) + 3)) for _ in range(2))
    low, high = sorted(draw.draw(st.integers(0, 255)) for _ in range(2))
    mask, found = look(np.array(values + [7] * 70, np.uint8)[: len(values)], at, stop, low, high)
    padded = (values[at:stop] + [0] * 64)[:64]
    assert places(mask) == [place for place, value in enumerate(padded) if low <= value <= high]
    assert found == (values.index(7, at) if 7 in values[at:stop] else stop)


@given(MASKS, MASKS, st.integers(0, 64))
def test_masks_are_sets_of_places(mask, skipped, place):
    skipped &= ~mask
    sizes, (rest, following, earlier) = describe(mask, skipped, place)
    members, stops = places(mask), places(~skipped)
    assert sizes == (len(members), min(members, default=64), max(members, default=-1) + 1)
    assert places(rest) == members[1:]
    assert places(following) == [after for at, after in pairwise(stops) if at in members]
    assert places(earlier) == list(range(place))
