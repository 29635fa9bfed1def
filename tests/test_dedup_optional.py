"""What dedup does only when asked to: passages and paraphrases."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import rows, texts
from test_dedup_kinds import clean, han

from taojin.analysis.views.dedup import DedupView
from taojin.stages.dedup import embeddings, semantic


def prose(seed, sentences):
    return "".join(f"{han(f'{seed} {i}', 14)}，{han(f'{i} {seed}', 16)}。" for i in range(sentences))


def test_a_passage_is_cut_only_where_a_survivor_keeps_it():
    passage = prose("shared", 5)
    longest = prose(0, 20) + passage
    batch = [prose(1, 4) + passage + "\n" + prose(2, 3), longest, longest + prose(3, 1), passage + prose(4, 1)]
    run = clean(batch, passages={"enabled": True})
    assert texts(run) == {"0": f"{prose(1, 4)}\n{prose(2, 3)}", "2": batch[2], "3": batch[3]}
    assert json.loads(rows(run, "ledger")[0]["cut_passages"]) == [{"start": 128, "chars": 160, "kept_in": "2"}]
    assert (run.manifest.steps[1].counts.edited, run.counts.chars_kept) == (1, sum(map(len, texts(run).values())))
    assert "160 characters" in DedupView(run.version("dedup")).cuts()._repr_html_()


def left_of(text, passage, **settings):
    """What remains of `text`, when a longer document holds `passage` too."""
    return texts(clean([text, prose("longer", 40) + passage], passages={"enabled": True, **settings}))["0"]


def test_a_document_keeps_its_opening_and_most_of_its_text():
    own, passage = prose(0, 4), prose("shared", 6)
    assert left_of(passage + own * 2, passage) == passage + own * 2
    assert left_of(own + passage, passage) == own + passage
    assert left_of(own + passage, passage, max_cut_share=1) == own


@pytest.mark.parametrize(("opens", "shuts"), ["“”", "「」", "（）", ('他说："', '"'), (' "', '" ')])
def test_no_cut_parts_a_pair_of_marks(opens, shuts):
    own, shared = prose(0, 9), prose("shared", 5)
    passage = shared + opens + prose("said", 2)
    speech = opens + prose("said", 2) + prose("more", 1) + shuts
    assert left_of(own + shared + speech + prose(1, 1), passage) == own + speech + prose(1, 1)


def test_each_cut_stands_in_one_piece_where_it_is_kept():
    own, first, second = prose(0, 12), prose("first", 4), prose("second", 4)
    run = clean([own + first + second, prose(1, 30) + second + prose(2, 1) + first], passages={"enabled": True})
    assert [cut["chars"] for cut in json.loads(rows(run, "ledger")[0]["cut_passages"])] == [128, 128]


def test_paraphrases_make_no_chains_and_need_every_window_and_figure():
    pytest.importorskip("faiss")
    angles = np.array([[0] * 4, [0.25] * 4, [0.5] * 4, [0, 0, 0, 1], [0] * 4])
    vectors = np.stack([np.cos(angles), np.sin(angles)], axis=2).astype(np.float16)
    nearest, _ = semantic.select(np.arange(5), np.zeros(5, bool), vectors, np.array([0, 0, 0, 0, 1]), 0.95)
    assert nearest.tolist() == [-1, 0, -1, -1, -1]


def test_paraphrases_end_to_end(tmp_path, monkeypatch):
    pytest.importorskip("faiss")
    embedded = []

    def encode(batch, **_):
        """Texts with the same Han characters mean the same."""
        embedded.extend(batch)
        seeds = [sorted(ord(char) for char in text if char > "~") for text in batch]
        vectors = np.array([np.random.default_rng(seed).normal(size=32) for seed in seeds])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    monkeypatch.setattr(embeddings, "library_versions", dict)
    monkeypatch.setattr(embeddings.Embedder, "_model", SimpleNamespace(encode=encode))
    text = han(0, 60)
    batch = [text, text[::-1], text[::-1], han(1, 60), text[30:] + text[:10] + "7" + text[10:30][::-1]]
    for threshold in (0.95, 0.9):
        ledger = rows(clean(batch, tmp_path, semantic={"enabled": True, "threshold": threshold}), "ledger")
        assert [row["duplicate_of"] for row in ledger] == [None, "0", "0", None, None]
        assert {(row["reason"], row["limit"]) for row in ledger[1:3]} == {("semantic_duplicate", threshold)}
        assert ledger[0]["cluster_size"] == 3
    assert len(embedded) == 4  # once each, and not again for another threshold
