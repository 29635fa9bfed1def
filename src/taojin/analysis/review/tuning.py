"""What the labels say about a run."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from taojin.analysis.questions.answer import Answer, Block, Heading, Table, Text
from taojin.analysis.review.estimates import Evidence, Rate, error_rate
from taojin.analysis.review.labels import Labels
from taojin.analysis.review.matching import match
from taojin.analysis.review.population import DOCUMENT, KEPT, MASKED, PAIR, UNMASKED, Population
from taojin.analysis.review.suggestions import FEWEST_LABELS, as_yaml, suggest
from taojin.store.run import Run

_WIDEST = 0.5  # a wider interval says too little
_OVERALL = {
    (DOCUMENT, False): ("false_drop_rate", "dropped, but should stay"),
    (DOCUMENT, True): ("miss_rate", "kept, but should go"),
    (PAIR, False): ("false_duplicate_rate", "dropped as copies, but differ"),
    (PAIR, True): ("missed_duplicate_rate", "kept beside a similar one, but copies"),
    (MASKED, False): ("false_mask_rate", "masked, with a value that is not personal"),
    (UNMASKED, True): ("missed_personal_rate", "holding a suspect value that is personal"),
}


class Tuning(Answer):
    def __init__(self, run: Run, labels: Labels) -> None:
        population, self._labels = Population(run), labels
        matches = match(population, labels)
        sides: dict[tuple[str, bool], list[Evidence]] = defaultdict(list)
        reasons: dict[str, list[Evidence]] = defaultdict(list)
        for (question, group, _), evidence in matches.evidence.items():
            sides[question, group == KEPT].append(evidence)
            if group != KEPT and question != MASKED:
                reasons[group].append(evidence)
        self.overall = {name: error_rate(sides[side]) for side, (name, _) in _OVERALL.items() if side in sides}
        rates = ((reason, error_rate(strata)) for reason, strata in reasons.items())
        self.rules = dict(sorted(rates, key=lambda pair: -pair[1].documents))
        """The false-drop rate of each reason."""
        self.suggestions = suggest(population, matches)
        self.params = {suggestion.key: suggestion.value for suggestion in self.suggestions}
        """The suggestions, as `taojin.clean` takes them."""
        self.yaml = as_yaml(self.suggestions)
        used = [labels.standing[subject] for subject in {subject for subject, _ in matches.rows}]
        self.counts = {
            "labels": len(used),
            "unmatched": len(labels.standing) - len(used),
            "people": len({name for people in used for name in people}),
            "disputed": sum(len({label.label for label in people.values()}) > 1 for people in used),
        }

    def to_json(self) -> dict[str, Any]:
        def plain(rates: dict[str, Rate]) -> dict[str, Any]:
            return {name: rate._asdict() | {"too_few_labels": _too_few(rate)} for name, rate in rates.items()}

        suggested = {"suggestions": [s._asdict() for s in self.suggestions], "params": self.params, "yaml": self.yaml}
        return self.counts | plain(self.overall) | {"rules": plain(self.rules)} | suggested

    def blocks(self) -> Iterator[Block]:
        counts, folder = self.counts, self._labels.folder
        if not counts["labels"]:
            none = f"None of the {counts['unmatched']:,} labels" if counts["unmatched"] else "No label"
            yield f"{none} in {folder} is about this run. Mark a sample first: see `taojin review`."
            return
        people = f"{counts['people']} people" if counts["people"] > 1 else "one person"
        yield f"{counts['labels']:,} labelled items, by {people}."
        if counts["disputed"]:
            yield f"People disagree on {counts['disputed']:,}, which count for both sides."
        if counts["unmatched"]:
            yield f"{counts['unmatched']:,} more are about texts or pairs that this run does not judge."
        meanings = dict(_OVERALL.values())
        yield _table("documents", {meanings[name]: rate for name, rate in self.overall.items()})
        if self.rules:
            yield Heading("False drops, by reason")
            yield _table("reason", self.rules)
        if wanting := [reason for reason, rate in self.rules.items() if _too_few(rate)]:
            yield f"To label more of one reason: taojin review RUN --only {wanting[0]} --size 30"
        yield Heading("Suggested change to params.yaml")
        if not self.suggestions:
            yield (
                f"None. A change needs at least {FEWEST_LABELS} labels between the old value and the new, "
                "and nearly all of them against the run."
            )
            return
        rows = [
            (
                s.key,
                s.current,
                s.value,
                f"{s.effect} up to {s.documents:,}",
                s.labels,
                f"{s.agree:.0%}",
                f"{s.at_least:.0%}",
            )
            for s in self.suggestions
        ]
        yield Table(("limit", "now", "new", "would", "labels", "rightly", "at least"), rows)
        yield Text(self.yaml, len(self.yaml))
        yield "These values were fitted to these labels. After a rerun, check them on a new sample."


def _too_few(rate: Rate) -> bool:
    return rate.rate is None or rate.high - rate.low > _WIDEST


def _table(heading: str, rates: dict[str, Rate]) -> Table:
    rows = [
        (
            name,
            rate.documents,
            rate.labels,
            None if rate.rate is None else f"{rate.rate:.1%}",
            None if rate.rate is None or rate.low == rate.high else f"{rate.low:.1%} to {rate.high:.1%}",
            "too few labels" if _too_few(rate) else "all labelled" if rate.low == rate.high else "",
        )
        for name, rate in rates.items()
    ]
    return Table((heading, "of", "labels", "rate", "95% interval", ""), rows)
