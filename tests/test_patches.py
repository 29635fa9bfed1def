import random
import struct

import numpy as np
import pyarrow as pa
from helpers import random_han
from hypothesis import given
from hypothesis import strategies as st

from taojin.store.documents import SEGMENTS
from taojin.store.edits import apply_edits, as_patches
from taojin.store.patches import diff, patch

PIECES = st.lists(
    st.sampled_from(["", "a", "\n", "山", "𠀀", "一段会反复出现的话。", "the same few words ", "x" * 70]), max_size=9
)
TEXTS = PIECES.map("".join)


def patched(old: bytes, splices: bytes):
    """The format, as its documentation gives it."""
    new = b""
    while splices:
        copied, skipped, inserted = struct.unpack_from("<III", splices)
        new += old[:copied] + splices[12 : 12 + inserted]
        old, splices = old[copied + skipped :], splices[12 + inserted :]
    return new + old


def strings(texts):
    return pa.array(texts, pa.large_string())


@given(st.lists(st.tuples(TEXTS, TEXTS), max_size=4))
def test_a_patch_gives_the_new_text(pairs):
    (old, new), every = (strings([pair[side] for pair in pairs]) for side in (0, 1)), np.arange(len(pairs))
    patches = diff(old, every, new, every)
    assert patch(old, every, patches, every) == new
    for (before, after), splices in zip(pairs, patches.to_pylist(), strict=True):
        assert patched(before.encode(), splices) == after.encode()
        assert len(splices) <= (len(after.encode()) + 12) * (before != after)


def test_a_patch_is_about_as_long_as_what_changed():
    lines = [random_han(random.Random(seed), 3000) for seed in range(9)]
    old, new = "　　" + "\n".join(lines), "\n".join([*lines[:2], *lines[5:]]) + "<PHONE>"
    assert len(diff(strings([old]), np.zeros(1), strings([new]), np.zeros(1))[0].as_py()) < 100


@given(st.binary(max_size=40))
def test_a_damaged_patch_reads_nothing_outside_its_text(splices):
    found = patch(strings(["a", "b", "c"]), np.ones(1), pa.array([splices], pa.large_binary()), np.zeros(1))
    assert set(found.view(pa.large_binary())[0].as_py()) <= {*splices, *b"b"}


@given(st.lists(st.tuples(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=3), st.booleans(), st.booleans())))
def test_edits_apply_to_the_documents_that_they_name(cases):
    old = [[before for before, _ in pairs] for pairs, _, _ in cases]
    new = [[after for _, after in pairs] if edited else None for pairs, edited, _ in cases]
    documents = pa.table({"segments": pa.array([["sliced away"], *old], SEGMENTS)[1:]})
    edits = pa.table({"patches": as_patches(documents, pa.array(new, SEGMENTS))})
    keep = np.array([stays for *_, stays in cases], bool)
    result = apply_edits(documents, np.arange(len(cases)), edits, keep)["segments"].to_pylist()
    assert result == [after or before for before, after, stays in zip(old, new, keep, strict=True) if stays]
