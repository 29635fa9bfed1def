"""Views and the report read a bounded number of shards, and say so."""

import random
from collections import Counter

import pytest
from helpers import random_han, rows

import taojin
from taojin.analysis import cards, duplicates, notices, shards
from taojin.analysis.profile import Profile
from taojin.analysis.report import write_report
from taojin.analysis.summary import summary
from taojin.analysis.views import base
from taojin.analysis.views.dedup import DedupView
from taojin.analysis.views.run import RunView
from taojin.stages.export.params import ReportParams
from taojin.store.folder import RunFolder

RNG = random.Random(0)
TEXTS = [random_han(RNG, 200) for _ in range(40)]
TEXTS[10] = TEXTS[30][:-1]
TEXTS[12] = TEXTS[32][:-20]


@pytest.fixture(scope="module")
def run():
    run = taojin.clean(
        TEXTS, only="language,dedup", params={"ingest.shard_mb": 0.001, "language.keep": None}, workers=1
    )
    assert len(run.version("dedup").manifest.shards) >= 20
    return run


def test_a_rare_drop_is_found_outside_the_sample_with_its_twin(run, monkeypatch):
    monkeypatch.setattr(shards, "SAMPLED", 1)
    found = cards.dropped(run.version("dedup"), 3)["near_duplicate"]
    assert sorted([text for text, _ in card.texts] for card in found) == sorted(
        [TEXTS[at], TEXTS[at + 20]] for at in (10, 12)
    )


def test_the_copy_that_only_just_went_comes_first_with_its_difference_marked(run):
    first, _ = duplicates.narrowly_dropped(run.version("dedup"), 2)
    assert [[text for text, is_marked in side if is_marked] for side in first.sides] == [[], [TEXTS[32][-20:]]]


def test_the_profile_agrees_with_the_ledger(run):
    counted, ledger = Profile(run.version("dedup")), rows(run, "ledger")
    assert counted.content_types.before == Counter(row["content_type"] for row in ledger)
    assert counted.files.after == Counter(row["source"] for row in ledger if row["status"] == "kept")
    assert (counted.lengths.before.sum(), counted.lengths.after.sum()) == (40, 38)


def test_no_view_reads_every_shard(run, monkeypatch):
    for module in (shards, notices, base):
        monkeypatch.setattr(module, "COUNTED", 4)
    for module in (shards, base):
        monkeypatch.setattr(module, "SAMPLED", 2)
    opened = set()
    for name in ("measured", "verdicts", "part"):

        def noting(folder, *arguments, path_of=getattr(RunFolder, name)):  # noqa: B008 (bound before it is patched)
            opened.update(number for number in arguments if isinstance(number, int))
            return path_of(folder, *arguments)

        monkeypatch.setattr(RunFolder, name, noting)
    dedup, whole = DedupView(run.version("dedup")), RunView(run)
    for show in (dedup.limits, dedup.clusters, dedup.dropped, dedup.near_misses, whole.lengths, whole.kept):
        show()
    write_report(run, ReportParams(), run.folder.report)
    assert "Other counts cover 4 of" in summary(run, run.folder.report)
    assert "come from 2 of" in dedup.funnel()._repr_html_()
    assert 4 <= len(opened) <= 4 + 2 + 3
