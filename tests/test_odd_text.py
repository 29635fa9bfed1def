"""Every text stage on text that nobody meant it for. The tests run kernels with bounds checks."""

import random
import unicodedata

import numpy as np
import pyarrow as pa
import pytest
from helpers import write_jsonl
from odd_text import documents_of, odd_documents, odd_text

from taojin.stages.lines.stage import Lines
from taojin.stages.normalize import composing
from taojin.stages.params import load
from taojin.stages.pipeline import build

DOCUMENTS = odd_documents(seed=0, count=400)


def measure(stage, documents):
    if isinstance(stage, Lines):  # a quarter of all lines count as recurring
        hashes = np.unique(stage.survey(documents)["line"].to_numpy())
        signals = stage.measure_with(documents, hashes[hashes & np.uint64(0x300) == 0])
    else:
        signals = stage.measure(documents)
    signals.validate(full=True)
    return [row | {"_test_sets": None} for row in signals.to_pylist()]


@pytest.mark.parametrize("name", ["normalize", "language", "lines", "rules", "quality", "safety", "decontaminate"])
def test_a_document_is_measured_alike_whatever_lies_beside_it(name, tmp_path):
    """Bounds checks cannot see a kernel read on into the next text."""
    questions = [{"question": segments[0][:300]} for segments in DOCUMENTS["segments"].to_pylist()[:100]]
    test_set = str(write_jsonl(tmp_path / "questions.jsonl", questions))
    options = {"lines": {"strip_licence_headers": True}, "safety": {"pii": {"names": True}}}
    stage = build(name, load(options | {"decontaminate": {"benchmarks": [test_set]}}))
    whole, order = measure(stage, DOCUMENTS), random.Random(0).sample(range(len(DOCUMENTS)), len(DOCUMENTS))
    assert measure(stage, DOCUMENTS.take(order)) == [whole[row] for row in order]
    for start, size in ((0, 0), (37, 100), (399, 1)):
        assert measure(stage, DOCUMENTS.slice(start, size)) == whole[start : start + size]


def test_a_pile_of_marks_is_put_in_order_before_it_is_composed(monkeypatch):
    rng, normalize = random.Random(0), unicodedata.normalize
    piles = ["e" + "".join(rng.choices("\u0301\u0323\u0344\u0f73\u093e\u0334", k=200)) for _ in range(20)]
    for text in piles + [odd_text(rng) for _ in range(200)]:
        assert composing.compose(text) == normalize("NFC", text)
    monkeypatch.setattr(unicodedata, "normalize", lambda form, text: text if form == "NFC" else normalize(form, text))
    assert composing.compose("e" + "\u0301\u0323" * 20) == "e" + "\u0323" * 20 + "\u0301" * 20


def test_a_letter_that_python_does_not_know_may_follow_a_hyphen():
    text = "the river runs past the old mill and on to the sea, wher-\n" * 5 + "\U0001df25\ua7cd 12."
    documents = documents_of([[text]], [["text"]], random.Random(0)).drop_columns("content_type")
    [row] = measure(build("lines", load({})), documents.append_column("content_type", pa.array(["prose"])))
    assert row["segments"] == [text.replace("\n", "")]
