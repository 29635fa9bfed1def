"""What each stage took, and what a change would take again."""

from collections.abc import Iterator, Mapping
from typing import Any

from taojin.analysis.questions.answer import Answer, Table
from taojin.errors import TaojinError
from taojin.stages.base import Stage
from taojin.stages.params import load
from taojin.stages.pipeline import build, rebuild, recorded_parameters
from taojin.store.manifest import Step
from taojin.store.run import Run

UNTOUCHED, DECIDES, MEASURES, FOLLOWS = "untouched", "decides again", "runs again", "runs where its input changes"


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

    def blocks(self) -> Iterator[Any]:
        found = self.to_json()
        priced = [key for key in found["total"] if "price" in key]
        rows = [
            (name, _rounded(cost["cpu_seconds"]), round(cost["bytes"] / 1e6, 2), *(cost[key] for key in priced))
            for name, cost in (found["stages"] | {"total": found["total"]}).items()
        ]
        yield Table(("stage", "CPU s", "MB", *(key.replace("_", " ") for key in priced)), rows)
        if any(cost["cpu_seconds"] is None for cost in self.stages.values()):
            yield "A stage with no time did not run on this machine."


class Plan(Answer):
    """Which stages of `run` a change of parameters, code or files touches."""

    def __init__(self, run: Run, *changes: Mapping[str, Any]) -> None:
        params = load(recorded_parameters(run.manifest.steps), *changes)
        self.stages: dict[str, dict[str, Any]] = {}
        for step in run.manifest.steps:
            work, why = _work(step, build(step.stage, params))
            if work == UNTOUCHED and any(stage["work"] != UNTOUCHED for stage in self.stages.values()):
                work = FOLLOWS
            self.stages[step.stage] = {"work": work, "because": why, "cpu_seconds": _cost(run, step)["cpu_seconds"]}

    def to_json(self) -> dict[str, Any]:
        touched = {name: stage for name, stage in self.stages.items() if stage["work"] != UNTOUCHED}
        seconds = sum(stage["cpu_seconds"] or 0 for stage in touched.values())
        return {"touched": list(touched), "cpu_seconds_last_time": seconds, "stages": self.stages}

    def blocks(self) -> Iterator[Any]:
        rows = [(n, s["work"], ", ".join(s["because"]), _rounded(s["cpu_seconds"])) for n, s in self.stages.items()]
        yield Table(("stage", "would", "changed", "CPU s last time"), rows)
        found = self.to_json()
        touched = f"The stages touched took {found['cpu_seconds_last_time']:.1f} CPU-seconds last time."
        yield touched if found["touched"] else "Nothing would run again."


def _work(step: Step, stage: Stage[Any]) -> tuple[str, list[str]]:
    try:
        now = stage.fingerprint()
    except TaojinError:  # its files are not where they were when it ran
        return MEASURES, ["files not found from here"]
    changed = [name.replace("_", " ") for name, value in now if value != getattr(step.fingerprint, name)]
    if stage.parameters() == step.parameters:
        return MEASURES if changed else UNTOUCHED, changed
    return DECIDES if stage.measures_as(rebuild(step)) and not changed else MEASURES, [*changed, "parameters"]


def _cost(run: Run, step: Step) -> dict[str, Any]:
    exported = (run.folder.root / name for name in run.manifest.files)
    files = exported if step.stage == "export" else run.folder.stage(step.stage).rglob("*.*")
    cost = run.cost(step)
    return {"cpu_seconds": cost and cost.cpu_seconds, "bytes": sum(path.stat().st_size for path in files)}


def _rounded(seconds: float | None) -> float | None:
    return seconds and round(seconds, 2)
