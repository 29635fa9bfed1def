"""The report: one HTML file that needs no network and runs no script, in English and Chinese."""

import json
from pathlib import Path

from markupsafe import Markup

from taojin.analysis import cards, leaks
from taojin.analysis.html import environment
from taojin.analysis.measures.plots import write_plots
from taojin.analysis.measures.results import measures
from taojin.analysis.notices import warnings
from taojin.analysis.privacy import hides_names, shown_as
from taojin.analysis.profile import Profile
from taojin.analysis.signals import sum_signals
from taojin.analysis.wording import LANGUAGES, written_in
from taojin.paths import replacing
from taojin.stages.export.params import ReportParams
from taojin.stages.params import Parameters
from taojin.stages.section import flatten
from taojin.store.run import Run


def write_report(run: Run, params: ReportParams, path: Path, plots: Path | None = None) -> Profile:
    """Write the page, and the tables for DVC's plots if there is a folder for them. Return what was counted."""
    counted = Profile(run.version(run.stages[-1]))
    with shown_as(run), replacing(path) as partial:
        partial.write_text(_page(run, params, counted, plots), encoding="utf-8")
    return counted


def _page(run: Run, params: ReportParams, counted: Profile, plots: Path | None) -> str:
    steps, versions = run.manifest.steps[:-1], [run.version(stage) for stage in run.stages]
    measured = measures(run, params, counted)
    if plots:
        write_plots(run, counted.lengths, measured, plots)
    findings = {
        "run": run,
        "total": run.counts,
        "steps": steps,
        "warnings": list(warnings(run)),
        "reasons": cards.reasons(steps),
        "profile": counted,
        "measures": measured,
        "masked": sum_signals(run.version("safety"), "masked_") if "safety" in run.stages else None,
        "hides_names": hides_names(run),
        "leaks": leaks.leaks(run, params.examples, params.seed),
        "kept": cards.kept(versions[-1], params.examples, params.seed),
        "dropped": {
            f"{version.stage}: {reason}": examples
            for version in versions
            for reason, examples in cards.dropped(version, params.examples, params.seed).items()
        },
        "changed": _changed_parameters(run),
        "inputs": list(steps[0].fingerprint.files.items()),
    }
    bodies = {}
    for language in dict.fromkeys((params.language, *LANGUAGES)):
        with written_in(language):
            bodies[language] = Markup(environment().get_template("findings.html").render(findings))
    return environment().get_template("report.html").render(total=run.counts, bodies=bodies, languages=LANGUAGES)


def _changed_parameters(run: Run) -> list[tuple[str, str]]:
    defaults = dict(flatten(Parameters().model_dump()))
    used = (item for step in run.manifest.steps for item in flatten(step.parameters))
    return [
        (key, json.dumps(value, ensure_ascii=False))
        for key, value in used
        if value != defaults.get(key) and key != "input.path" and not key.startswith("by_source.")
    ]
