"""One sample, and one person's progress through it."""

import difflib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from taojin.analysis.privacy import shown_as
from taojin.analysis.questions.answer import Answer, Block, Table
from taojin.analysis.review.items import Item, items
from taojin.analysis.review.labels import Draw, Labels, Mark, Sample
from taojin.analysis.review.population import Population
from taojin.analysis.review.sheet import read_sheet, write_sheet
from taojin.analysis.review.strata import Strata
from taojin.errors import TaojinError
from taojin.hashing import hash_values
from taojin.store.run import Run

if TYPE_CHECKING:
    from taojin.analysis.review.widget import ReviewWidget


class Review(Answer):
    def __init__(
        self, run: Run, labels: Labels, by: str, size: int, seed: int, only: Sequence[str], personal: bool
    ) -> None:
        if size < 1:
            raise TaojinError("A sample needs a size of at least 1.")
        self.labels, self.by, self.personal = labels, by, personal
        population = Population(run)
        self._strata = Strata(population.frames(personal))
        groups, version = self._groups(only), population.version.manifest.step.version
        # Other variants and sizes get other lots, so that their samples are independent and can be pooled.
        design = [version, seed, size, sorted(groups), personal]
        picks = self._strata.draw(population.frames(personal), size, design, groups)
        with shown_as(run):
            self._drawn = items(population, picks)
        draws = [
            Draw(question=item.question, key=item.key, stratum=f"{group}/{band}", probability=probability)
            for ((_, group, band), _, _, probability), item in self._drawn.items()
        ]
        name = hash_values(design, [draw.model_dump() for draw in draws])[:12]
        self.sample = Sample(id=name, version=version, seed=seed, draws=draws)
        self.items: list[Item] = list({(item.question, item.key): item for item in self._drawn.values()}.values())
        """What there is to mark, in order. Identical texts come once."""
        self.sheet: Path | None = None

    def _groups(self, only: Sequence[str]) -> set[str]:
        known, groups = sorted({stratum.group for stratum in self._strata.sizes}), set()
        for name in only:
            if not (found := [group for group in known if f".{name}." in f".{group}."]):
                nearest = difflib.get_close_matches(name, known, n=3, cutoff=0)
                raise TaojinError(f"Nothing in this run went for {name}. Try {', '.join(nearest) or 'another run'}.")
            groups.update(found)
        return groups

    def mark_of(self, item: Item) -> Mark | None:
        return self.labels.mark_of((item.question, item.key), self.by)

    def mark(self, item: Item, mark: Mark | None) -> None:
        """Save `keep` or `drop` at once. None takes a mark back."""
        if mark not in ("keep", "drop", None):
            raise TaojinError(f"A mark is keep, drop or None, not {mark!r}.")
        self.labels.save(self.by, self.sample, [((item.question, item.key), mark)])

    def widget(self) -> ReviewWidget:
        """Mark by keyboard in a notebook."""
        from taojin.analysis.review.widget import ReviewWidget

        return ReviewWidget(self)

    def to_sheet(self, path: str | Path | None = None, kind: str = "xlsx") -> Path:
        """Write what is not yet marked. By default it goes in labels/sheets, where one that exists is left alone."""
        if self.personal:
            raise TaojinError("Personal data is shown only in the widget: see notebooks/review.ipynb.")
        sheets = self.labels.folder / "sheets"
        target = Path(path).expanduser() if path else sheets / f"{self.by}-{self.sample.id}.{kind}"
        if path and target.exists():
            raise TaojinError(f"{target} exists, and may hold marks. Name another file.")
        if not path:
            sheets.mkdir(parents=True, exist_ok=True)
            (sheets / ".gitignore").write_text("# These hold corpus text.\n*\n")
        if not target.exists():
            write_sheet(target, self.sample.id, [item for item in self.items if not self.mark_of(item)])
        self.labels.save(self.by, self.sample)  # its rows mean nothing without the sample's record
        self.sheet = target
        return target

    def read_sheet(self, path: str | Path) -> Imported:
        """Save the marks in a spreadsheet of this sample, or of any earlier one."""
        return Imported(Path(path).expanduser(), self.labels, self.by)

    def _rows(self) -> list[dict[str, Any]]:
        sizes = Counter[tuple[str, str]]()
        for stratum, size in self._strata.sizes.items():
            sizes[stratum[:2]] += size
        drawn = Counter(pick.stratum[:2] for pick in self._drawn)
        marked = Counter(pick.stratum[:2] for pick, item in self._drawn.items() if self.mark_of(item))
        return [
            {"question": key[0], "reason": key[1], "documents": size, "drawn": drawn[key], "marked": marked[key]}
            for key, size in sorted(sizes.items(), key=lambda pair: (pair[0][0], -pair[1]))
            if drawn[key]
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            "sample": self.sample.id,
            "items": len(self.items),
            "marked": sum(bool(self.mark_of(item)) for item in self.items),
            "by": self.by,
            "labels": str(self.labels.folder),
            "sheet": self.sheet and str(self.sheet),
            "reasons": self._rows(),
        }

    def blocks(self) -> Iterator[Block]:
        about = self.to_json()
        yield f"{about['marked']:,} of {about['items']:,} items marked by {self.by}. Labels go in {about['labels']}."
        if rows := about["reasons"]:
            yield Table(list(rows[0]), [list(row.values()) for row in rows])
        if self.sheet:
            yield f"Write keep or drop in the label column of {self.sheet}, then run `taojin review RUN --read FILE`."


class Imported(Answer):
    def __init__(self, path: Path, labels: Labels, by: str) -> None:
        self.read = self.saved = 0
        self._file = labels.folder / f"{by}.jsonl"
        for sample, marks in read_sheet(path, labels).items():
            if new := [(subject, mark) for subject, mark in marks.items() if labels.mark_of(subject, by) != mark]:
                labels.save(by, labels.samples[sample], new)
            self.read, self.saved = self.read + len(marks), self.saved + len(new)

    def to_json(self) -> dict[str, Any]:
        return {"read": self.read, "saved": self.saved, "file": str(self._file)}

    def blocks(self) -> Iterator[Block]:
        yield f"Read {self.read:,} marks, of which {self.saved:,} are new or changed. They are in {self._file}."
