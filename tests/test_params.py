import pytest
from helpers import ROOT

from taojin import TaojinError
from taojin.stages.params import (
    Parameters,
    default_yaml,
    load,
    parse_settings,
    parse_yaml,
    read_file,
    read_file_or_preset,
)
from taojin.stages.section import flatten


def test_the_generated_file_holds_every_default_with_a_comment():
    assert load(parse_yaml(default_yaml(), "")) == Parameters()
    settings = [line for line in default_yaml().splitlines() if line.startswith(" ") and not line.endswith(":")]
    assert all(len(line.partition(" # ")[2]) > 10 for line in settings)


def test_the_workbenchs_file_is_valid_and_complete():
    values = read_file(ROOT / "params.yaml")
    load(values)
    assert dict(flatten(values)).keys() >= dict(flatten(parse_yaml(default_yaml(), ""))).keys()


@pytest.mark.parametrize("name", ["light", "strict", "cautious", "gopher", "FineWeb"])
def test_a_preset_survives_being_written_as_params_yaml(name):
    preset = read_file_or_preset(name)
    assert load(parse_yaml(default_yaml(preset), "")) == load(preset) != Parameters()


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("rules.prose.min_char=5", "Did you mean rules.prose.min_chars?"),
        ("dedup.threshold=0.5", "Did you mean dedup.near.threshold?"),
        ("rules.prose.min_chars=many", "rules.prose.min_chars cannot be 'many'"),
        ("rules.prose.min_chars=true", "rules.prose.min_chars cannot be True"),
        ("dedup.near.threshold=80", "less than or equal to 1"),
        ("language.keep=[chinese]", "not a language code"),
        ("normalize.keep_scripts=[Chinese]", "Unicode script"),
        ("input.sample=0", "greater than 0"),
        ("rules=5", "is a section"),
        ("rules.prose.min_chars", "needs a value"),
        ("language.keep=[zh", "not valid YAML"),
    ],
)
def test_a_wrong_setting_gets_one_line_that_names_it(setting, message):
    with pytest.raises(TaojinError) as error:
        load(parse_settings([setting]))
    assert message in str(error.value)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_files_are_yaml_1_2_in_any_encoding(tmp_path, encoding):
    text = "# 只保留挪威语，别的都不要\r\nlanguage:\r\n  keep: [no]\r\n  min_wanted_share: 1e-5\r\nrules:\r\n"
    (tmp_path / "p.yaml").write_bytes(text.encode(encoding))
    language = load(read_file(tmp_path / "p.yaml")).language
    assert (language.keep, language.min_wanted_share) == (["no"], 0.00001)
