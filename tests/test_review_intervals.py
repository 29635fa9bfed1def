"""Simulated reviews of a corpus whose truth is known. The sampling and the estimates are the real ones."""

from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

from taojin.analysis.review.estimates import error_rate
from taojin.analysis.review.labels import Draw, Label, Labels, Sample
from taojin.analysis.review.matching import gather
from taojin.analysis.review.population import Frame
from taojin.analysis.review.strata import Strata

SIZE, NOW = 4000, datetime.now(UTC)
SCORE = np.random.default_rng(0).random(SIZE)
# People mostly keep what scores over 0.15, and disagree with the score on one document in twenty.
GOOD = (SCORE + np.random.default_rng(1).normal(0, 0.04, SIZE) > 0.15) ^ (np.random.default_rng(2).random(SIZE) < 0.05)


class Variant:
    def __init__(self, limit, size=SIZE, shards=1):
        score = SCORE[:size]
        self.groups = np.where(score < limit, "rule", "kept").astype(object)
        distances = np.abs(score - limit) / (score + limit)
        parts = np.array_split(np.arange(size), shards)
        self.frames = [Frame("document", n, rows, self.groups[rows], distances[rows]) for n, rows in enumerate(parts)]
        self.strata = Strata(self.frames)
        self.stratum = {row: s for f in self.frames for s, at in self.strata.members(f) for row in f.rows[at].tolist()}

    def review(self, labels, seed, size=80, finished=1.0, only=None):
        picks, name = self.strata.draw(self.frames, size, seed, only), str(seed)
        draws = [
            Draw(question="document", key=str(p.row), stratum=str(p.stratum), probability=p.probability) for p in picks
        ]
        labels.samples[name] = Sample(id=name, version="", seed=0, draws=draws)
        for pick in picks[: round(size * finished)]:
            mark, key = "keep" if GOOD[pick.row] else "drop", str(pick.row)
            label = Label(question="document", key=key, label=mark, by="li", sample=name, time=NOW)
            labels.standing["document", key].setdefault("li", label)

    def rates(self, labels):
        copies = {subject: Counter([self.stratum[int(subject[1])]]) for subject in labels.standing}
        evidence = gather(self.strata, copies, labels)
        return [error_rate([e for s, e in evidence.items() if s.group == group]) for group in ("rule", "kept")]

    def truth(self):
        return [GOOD[self.groups == "rule"].mean(), 1 - GOOD[self.groups == "kept"].mean()]


JUDGED, LOOSER, HALF = Variant(0.2), Variant(0.1), Variant(0.2, SIZE // 2)
STUDIES = {
    "one sample": [(JUDGED, {})],
    "unfinished": [(JUDGED, {"finished": 0.4})],
    "three samples": [(JUDGED, {}), (JUDGED, {"finished": 0.3}), (JUDGED, {"size": 40, "only": {"rule"}})],
    "another variant": [(LOOSER, {})],
    "two variants": [(LOOSER, {}), (JUDGED, {})],
    "input doubled": [(HALF, {})],
}


def simulate(study, repeats):
    """For the false-drop rate and the miss rate: coverage, bias and mean width."""
    found = []
    for repeat in range(repeats):
        labels = Labels(Path(__file__).with_name("no-labels"))
        for number, (variant, options) in enumerate(STUDIES[study]):
            variant.review(labels, (repeat, number), **options)
        found.append([rate[2:] for rate in JUDGED.rates(labels)])
    (rate, low, high), truth = np.array(found, float).transpose(2, 0, 1), JUDGED.truth()
    return ((low <= truth) & (truth <= high)).mean(0), np.nanmean(rate, 0) - truth, (high - low).mean(0)


@pytest.mark.parametrize("study", STUDIES)
def test_intervals_cover_the_truth(study):
    coverage, bias, width = simulate(study, 100)
    assert min(coverage) >= 0.93
    assert max(abs(bias)) < (0.1 if study == "another variant" else 0.025)
    assert max(width) < (0.35 if study in ("one sample", "three samples", "two variants") else 0.85)


def test_a_full_review_is_exact():
    small, labels = Variant(0.2, 60), Labels(Path(__file__).with_name("no-labels"))
    small.review(labels, 0, size=60)
    wrong = GOOD[:60][small.groups == "rule"].mean()
    assert small.rates(labels)[0][2:] == pytest.approx([wrong] * 3)


def test_shards_do_not_change_a_sample():
    whole, cut = ([p.row for p in v.strata.draw(v.frames, 50, 0)] for v in (JUDGED, Variant(0.2, shards=7)))
    assert whole == cut
