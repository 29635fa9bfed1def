"""All the parameters: read from YAML, overridden, validated, and written back with their comments."""

import copy
import difflib
import io
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from taojin.errors import TaojinError
from taojin.hashing import PACKAGE
from taojin.stages.decontaminate.params import DecontaminateParams
from taojin.stages.dedup.params import DedupParams
from taojin.stages.execution import ExecutionParams
from taojin.stages.export.params import ExportParams, ReportParams
from taojin.stages.ingest.params import InputParams
from taojin.stages.language.params import LanguageParams
from taojin.stages.lines.params import LinesParams
from taojin.stages.normalize.params import NormalizeParams
from taojin.stages.quality.params import QualityParams
from taojin.stages.reading.params import IngestParams
from taojin.stages.rules.params import RulesParams
from taojin.stages.safety.params import SafetyParams
from taojin.stages.section import Section, flatten
from taojin.stages.sources import Sources
from taojin.text.encoding import decode

_HEADER = """\
# Every setting of the pipeline. Change one, then run `dvc repro`.
# A min_ or max_ limit drops the documents beyond it, and null turns it off.
"""


class Parameters(Section):
    input: InputParams = InputParams()
    ingest: IngestParams = IngestParams()
    normalize: NormalizeParams = NormalizeParams()
    language: LanguageParams = LanguageParams()
    lines: LinesParams = LinesParams()
    rules: RulesParams = RulesParams()
    quality: QualityParams = QualityParams()
    safety: SafetyParams = SafetyParams()
    decontaminate: DecontaminateParams = DecontaminateParams()
    dedup: DedupParams = DedupParams()
    export: ExportParams = ExportParams()
    report: ReportParams = ReportParams()
    execution: ExecutionParams = ExecutionParams()
    sources: Sources = Field(default={})
    """Named parts of the input with a fixed content type or thresholds of their own. See docs/sources.md."""

    def for_source(self, name: str) -> Parameters:
        """The parameters under which one named source is judged."""
        general = self.model_copy(update={"sources": {}})
        theirs = load(general.model_dump(), self.sources[name].set or {})
        corpus_wide = [dict(flatten(p.measuring() | {"dedup": p.dedup.model_dump()})) for p in (general, theirs)]
        if changed := [key for key, value in corpus_wide[1].items() if value != corpus_wide[0].get(key)]:
            raise TaojinError(f"sources.{name} cannot set {changed[0]}, which applies to the whole corpus.")
        return theirs


def sections_of(stage: str) -> tuple[str, ...]:
    return ("input", "ingest") if stage == "ingest" else (stage,)


def parse_yaml(text: str, origin: str) -> Any:
    """YAML 1.2, as DVC reads it: `no` is Norwegian and `1e-5` is a number."""
    try:
        return YAML(typ="safe", pure=True).load(text)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark and "\n" in text else ""
        raise TaojinError(f"{origin}{place} is not valid YAML: {getattr(error, 'problem', error)}.") from None


def read_file_or_preset(name: str | os.PathLike[str]) -> dict[str, Any]:
    presets = {path.stem: path for path in sorted((PACKAGE / "presets").glob("*.yaml"))}
    path = Path(name)
    if not path.is_file() and not path.suffix:
        if path.name.lower() not in presets:
            raise TaojinError(f"{name} is neither a file nor a preset. The presets are {', '.join(presets)}.")
        path = presets[path.name.lower()]
    return read_file(path)


def parse_settings(settings: Iterable[str]) -> dict[str, Any]:
    """
    >>> parse_settings(["language.keep=[zh, no]"])
    {'language.keep': ['zh', 'no']}
    """
    pairs = [setting.partition("=") for setting in settings]
    for key, _, value in pairs:
        if not value.strip():
            raise TaojinError(f"--set {key} needs a value, as in rules.prose.min_chars=100. null turns a limit off.")
    return {key.strip(): parse_yaml(value, f"The value of {key}") for key, _, value in pairs}


def read_file(path: Path) -> dict[str, Any]:
    try:
        values = parse_yaml(decode(path.read_bytes()), str(path))
    except OSError as error:
        raise TaojinError(f"Cannot read the parameters in {path}: {error.strerror}.") from None
    if not isinstance(values, dict | None):
        raise TaojinError(f"{path} should hold sections such as `rules:`, each with its keys below it.")
    return values or {}


def load(*layers: Mapping[str, Any]) -> Parameters:
    """The defaults, overridden by each layer in turn. Keys may be nested or dotted.

    >>> load({"rules": {"prose": {"min_chars": 5}}}, {"rules.prose.min_chars": 7}).rules.prose.min_chars
    7
    """
    merged = Parameters().model_dump()
    known = [key for key, _ in flatten(merged, branches=True)]
    free = [key for key, value in flatten(merged, branches=True) if value == {}]  # their keys are the user's names
    for layer in layers:
        for key, value in flatten(layer):
            is_free = any(key.startswith(f"{section}.") for section in free)
            if key not in known and not is_free:
                raise TaojinError(f"Unknown parameter {key}.{_suggestion(key, known)}")
            _assign(merged, key, value, is_free)
    try:
        params = Parameters.model_validate(merged)
    except ValidationError as error:
        raise TaojinError(_explain(error.errors()[0], known, free)) from None
    for name in params.sources:
        params.for_source(name)
    return params


def _assign(values: dict[str, Any], key: str, value: Any, is_free: bool) -> None:
    *parents, last = key.split(".")
    for parent in parents:
        if not isinstance(values.get(parent), dict):
            values[parent] = {}
        values = values[parent]
    if is_free or not isinstance(values[last], dict):
        values[last] = copy.deepcopy(value)
    elif value is not None:  # a heading whose keys are all commented out is null
        raise TaojinError(f"{key} is a section. Set one of its keys, such as {key}.{next(iter(values[last]), 'NAME')}.")


def _explain(problem: Mapping[str, Any], known: list[str], free: list[str]) -> str:
    path = ".".join(map(str, problem["loc"]))
    key = max((key for key in known if f"{path}.".startswith(f"{key}.")), key=len)
    if problem["type"] == "extra_forbidden":
        return f"Unknown parameter {path}."
    message = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if problem["type"] == "missing" or isinstance(problem["input"], dict):
        return f"{path}: {message}."
    return f"{path if key in free else key} cannot be {problem['input']!r}: {message}."


def _suggestion(key: str, known: list[str]) -> str:
    misplaced = [other for other in known if other.endswith("." + key.rpartition(".")[2].lower())]
    nearest = difflib.get_close_matches(key.lower(), misplaced or known, n=1, cutoff=0 if misplaced else 0.5)
    return f" Did you mean {nearest[0]}?" if nearest else ""


def default_yaml(*layers: Mapping[str, Any]) -> str:
    """A new workbench's params.yaml, or the same with a preset laid over it."""
    out = io.StringIO()
    out.write(_HEADER)
    for line in _yaml_lines(load(*layers), Parameters(), ""):
        out.write(line if line.startswith(" ") else f"\n{line}")
    return out.getvalue()


def _yaml_lines(section: Section, usual: Section, indent: str) -> Iterator[str]:
    listed = dict(section.listed()) | dict(usual.listed())  # a limit that a preset turns off must say so
    for name, value in (item for item in section if item[0] in listed):
        comment = type(section).model_fields[name].description
        if isinstance(value, Section):
            yield f"{indent}{name}:\n"
            yield from _yaml_lines(value, getattr(usual, name), indent + "  ")
        else:
            setting = f"{indent}{name}: {json.dumps(value, ensure_ascii=False)}".replace('"', "")
            yield f"{setting:<38} # {comment}\n"
