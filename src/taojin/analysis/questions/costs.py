"""What each stage took, in CPU time and in storage."""

from collections.abc import Iterator
from typing import Any

from taojin.analysis.questions.answer import Answer, Block, Table
from taojin.store.manifest import Step
from taojin.store.run import Run


class Costs(Answer):
    def __init__(self, run: Run, cpu_hour: float | None = None, gb_month: float | None = None) -> None:
        self._prices = {"cpu_seconds": cpu_hour and cpu_hour / 3600, "bytes": gb_month and gb_month / 1e9}
        self.stages = {step.stage: _cost(run, step) for step in run.manifest.steps}

    def to_json(self) -> dict[str, Any]:
        total = {name: sum(stage[name] or 0 for stage in self.stages.values()) for name in self._prices}
        return {
            "stages": {name: self._priced(cost) for name, cost in self.stages.items()},
            "total": self._priced(total),
        }

    def _priced(self, cost: dict[str, Any]) -> dict[str, Any]:
        prices = zip(("cpu_price", "storage_price_a_month"), self._prices.items(), strict=True)
        return cost | {key: price * (cost[name] or 0) for key, (name, price) in prices if price is not None}

    def blocks(self) -> Iterator[Block]:
        found = self.to_json()
        priced = [key for key in found["total"] if "price" in key]
        rows = [
            (name, rounded(cost["cpu_seconds"]), round(cost["bytes"] / 1e6, 2), *(cost[key] for key in priced))
            for name, cost in (found["stages"] | {"total": found["total"]}).items()
        ]
        yield Table(("stage", "CPU s", "MB", *(key.replace("_", " ") for key in priced)), rows)
        if any(cost["cpu_seconds"] is None for cost in self.stages.values()):
            yield "A stage with no time did not run on this machine."


def _cost(run: Run, step: Step) -> dict[str, Any]:
    exported = (run.folder.root / name for name in run.manifest.files)
    files = exported if step.stage == "export" else run.folder.stage(step.stage).rglob("*.*")
    return {"cpu_seconds": cpu_seconds(run, step), "bytes": sum(path.stat().st_size for path in files)}


def cpu_seconds(run: Run, step: Step) -> float | None:
    cost = run.cost(step)
    return cost.cpu_seconds if cost else None


def rounded(seconds: float | None) -> float | None:
    return seconds and round(seconds, 2)
