import re
from string import Formatter

import pytest
from helpers import SAMPLE

import taojin
from taojin.analysis.measures.definitions import DEFINITIONS
from taojin.analysis.wording import chinese
from taojin.hashing import PACKAGE
from taojin.stages.params import Parameters
from taojin.stages.pipeline import STAGES
from taojin.stages.section import LIMIT, Section


def limit_descriptions(section):
    for name, field in type(section).model_fields.items():
        if isinstance(value := getattr(section, name), Section):
            yield from limit_descriptions(value)
        elif LIMIT in field.metadata:
            yield field.description


def english():
    files = [path for path in (PACKAGE / "analysis").rglob("*") if path.suffix in (".py", ".html")]
    yield from re.findall(r'(?:say|Phrase)\(\s*"([^"]+)"', "".join(path.read_text() for path in files))
    yield from (meaning for stage in STAGES.values() for meaning in stage.reasons.values())
    yield from limit_descriptions(Parameters())
    yield from (words for own in DEFINITIONS.values() for words in (own.title, own.meaning, own.direction))


def test_every_phrase_has_a_translation_with_the_same_values():
    assert [words for words in dict.fromkeys(english()) if words not in chinese()] == []
    for source, translation in chinese().items():
        assert {part[1:] for part in Formatter().parse(source) if part[1]} == {
            part[1:] for part in Formatter().parse(translation) if part[1]
        }


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_report_opens_in_the_chosen_language_with_its_warnings(language):
    run = taojin.clean(SAMPLE, only="language,report", params={"language.keep": ["ja"], "report.language": language})
    page = run.folder.report.read_text()
    assert re.findall(r'<main id="(\w+)"', page)[0] == language
    assert "of its input, mostly for min_wanted_share" in page
    assert "的输入，主要原因是 min_wanted_share" in page
