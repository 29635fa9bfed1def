"""What a change would run again."""

from collections.abc import Iterator, Mapping
from typing import Any

from taojin.analysis.questions.answer import Answer, Block, Table
from taojin.analysis.questions.costs import cpu_seconds, rounded
from taojin.errors import TaojinError
from taojin.stages.base import Stage
from taojin.stages.params import load
from taojin.stages.pipeline import build, rebuild, recorded_parameters
from taojin.store.manifest import Step
from taojin.store.run import Run

UNTOUCHED, DECIDES, MEASURES, FOLLOWS = "untouched", "decides again", "runs again", "runs where its input changes"


class Plan(Answer):
    """Which stages of `run` a change of parameters, code or files touches."""

    def __init__(self, run: Run, *changes: Mapping[str, Any]) -> None:
        params = load(recorded_parameters(run.manifest.steps), *changes)
        self.stages: dict[str, dict[str, Any]] = {}
        for step in run.manifest.steps:
            work, why = _work(step, build(step.stage, params))
            if work == UNTOUCHED and any(stage["work"] != UNTOUCHED for stage in self.stages.values()):
                work = FOLLOWS
            self.stages[step.stage] = {"work": work, "because": why, "cpu_seconds": cpu_seconds(run, step)}

    def to_json(self) -> dict[str, Any]:
        touched = {name: stage for name, stage in self.stages.items() if stage["work"] != UNTOUCHED}
        seconds = sum(stage["cpu_seconds"] or 0 for stage in touched.values())
        return {"touched": list(touched), "cpu_seconds_last_time": seconds, "stages": self.stages}

    def blocks(self) -> Iterator[Block]:
        rows = [(n, s["work"], ", ".join(s["because"]), rounded(s["cpu_seconds"])) for n, s in self.stages.items()]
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
