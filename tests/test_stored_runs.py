"""A run folder of each format, cleaned from data/sample/forum.jsonl. Every later release must open them whole."""

import shutil

import pytest
from helpers import CASES, rows

import taojin


@pytest.fixture(scope="module", params=[1, 2])
def stored(tmp_path_factory, request):
    shutil.unpack_archive(CASES / f"run-format-{request.param}.zip", folder := tmp_path_factory.mktemp("stored"))
    return taojin.Run(folder / "run")


def test_its_corpus_ledger_and_versions_open(stored):
    assert (len(stored.corpus()), len(stored.ledger())) == (24, 28)
    assert stored.version("dedup").to_pandas().equals(stored.corpus())
    assert sum(len(stored.version(stage).dropped()) for stage in stored.stages) == 4


def test_it_answers_questions(stored):
    assert "<PHONE>" in repr(taojin.explain(stored, "forum-001"))
    assert taojin.sweep(stored, "rules.prose.min_chars", [20]).outcomes[0].passed == len(stored.version("rules"))


def test_a_new_batch_can_be_checked_against_it(stored):
    copy = rows(stored, "corpus")[-1]
    batch = taojin.clean([copy["text"]], only="dedup", params={"dedup.against": str(stored.folder.root)})
    assert rows(batch, "ledger")[0]["duplicate_of"] == copy["id"]
