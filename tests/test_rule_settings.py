import pytest
from helpers import ROOT, articles, rows

import taojin
from taojin import TaojinError
from taojin.analysis import cards
from taojin.analysis.views.language import LanguageView
from taojin.analysis.views.rules import RulesView
from taojin.stages.params import load, read_file
from taojin.stages.rules.params import RulesParams
from taojin.text.content.types import CONTENT_TYPES

PRESETS = ROOT / "src" / "taojin" / "presets"
TEXTS = ["好好地吃饭，好好地睡觉。", "今天下雨了，记得带伞。", "晓雾沉松径，寒泉过石门。柴扉人未起，一鸟啄苔痕。"]


def clean(out=None, only="rules", **rule):
    return taojin.clean(TEXTS, out, only=only, params={"rules.custom.mine": rule})


@pytest.mark.parametrize(
    ("rule", "values"),
    [
        ({"pattern": "好"}, [4, 0, 0]),
        ({"pattern": "^好"}, [1, 0, 0]),
        ({"pattern": "好+", "measure": "share"}, [pytest.approx(1 / 3), 0, 0]),
        ({"pattern": "好", "types": "post"}, [4, 0, None]),
    ],
)
def test_a_pattern_is_a_signal_with_a_limit(rule, values):
    ledger = rows(clean(**rule, max=0), "ledger")
    assert [row["custom_mine"] for row in ledger] == values
    assert [row["reason"] for row in ledger] == ["max_custom_mine", None, None]


def test_an_edit_to_a_function_is_seen(tmp_path):
    file = tmp_path / "mine.py"
    for body, kept in (("'雨' in text", 1), ("None if '雨' in text else len(text)", 3)):
        file.write_text(f"def measure(text):\n    return {body}\n", encoding="utf-8")
        assert clean(tmp_path / "run", function=f"{file}:measure", min=1).counts.kept == kept


def test_a_new_bound_measures_nothing_again():
    first, second = (load({"rules.custom.mine": {"pattern": "好", "max": bound}}).rules for bound in (0, 5))
    assert first.measuring() == second.measuring()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def measure(text):\n    return int(text)", "raised ValueError at line 2 on document"),
        ("def measure(text):\n    return text", "returned a str"),
        ("def measure(text)\n", "SyntaxError at line 1"),
        ("def other(text): ...", "has no function measure"),
        (None, "cannot read"),
    ],
)
def test_a_failing_function_gets_one_line_with_no_text(tmp_path, source, message):
    if source:
        (tmp_path / "mine.py").write_text(source)
    with pytest.raises(TaojinError, match=message) as error:
        clean(function=f"{tmp_path / 'mine.py'}:measure", max=1)
    assert "好" not in str(error.value)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"pattern": "(", "max": 0}, "RE2"),
        ({"pattern": "a*", "max": 0}, "at least one character"),
        ({"pattern": "a"}, "needs `min` or `max`"),
        ({"max": 0}, "either `pattern` or `function`"),
        ({"function": "mine", "max": 0}, "my_rules.py:function"),
        ({"pattern": "a", "max": 0, "types": ["poem"]}, "poem"),
    ],
)
def test_a_wrong_rule_is_refused(rule, message):
    with pytest.raises(TaojinError, match=message):
        load({"rules.custom.mine": rule})


def test_rules_show_in_the_notebook_and_the_report():
    run = clean(only="language,rules", pattern="好", max=0, meaning="Says 好.")
    view = RulesView(run.version("rules"))
    (reason,) = cards.reasons(view.version.steps[-1:])
    assert (reason.name, list(map(str, reason.meaning)), reason.count) == (
        "max_custom_mine",
        ["Says 好.", "Above 0."],
        1,
    )
    for picture in (view.limits("verse"), view.custom_limits(), LanguageView(run.version("language")).limits()):
        assert picture.render("svg")


def test_only_prose_lists_the_limits_that_are_off():
    params = RulesParams()
    assert dict(params.prose.listed()) == dict(params.prose)
    assert dict(params.verse.listed()) == {limit.rule: limit.bound for limit in params.verse.limits()}


def test_presets_rank_as_their_names_say():
    texts = [*articles(), *TEXTS]
    names = ("strict", "light", "cautious")
    strict, *lenient = (taojin.clean(texts, only="rules", params_file=PRESETS / f"{n}.yaml").counts.kept for n in names)
    assert 0 < strict < len(texts) == min(lenient)


@pytest.mark.parametrize("name", ["gopher", "fineweb"])
def test_published_presets_leave_none_of_our_limits_on(name):
    rules = load(read_file(PRESETS / f"{name}.yaml")).rules
    assert all(getattr(rules, kind).model_dump() == rules.prose.model_dump() for kind in CONTENT_TYPES)
    assert {limit.rule for limit in rules.prose.limits()} <= set(read_file(PRESETS / f"{name}.yaml")["rules"]["prose"])
