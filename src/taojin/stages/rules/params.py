from collections.abc import Iterator
from typing import Any

from pydantic import Field

from taojin.stages.rules.custom import CustomRule, RuleName
from taojin.stages.rules.limits import RuleSet, ShortRuleSet
from taojin.stages.section import Limit, Section
from taojin.text.content.types import CONTENT_TYPES

# Text that is broken is junk whatever its type.
_BROKEN: dict[str, Any] = {"max_garbage_share": 0.05}
_WRITTEN: dict[str, Any] = _BROKEN | {"max_run_share": 0.5}


class RulesParams(Section):
    prose: RuleSet = RuleSet(
        min_chars=20,
        min_tokens=3,
        min_distinct_chars=10,
        min_letter_token_share=0.4,
        max_digit_share=0.5,
        max_symbol_share=0.4,
        max_exclamations_per_token=0.3,
        min_mean_word_chars=2,
        max_mean_word_chars=25,
        min_stop_word_share=0.005,
        min_vocabulary_diversity=0.2,
        max_hashes_per_token=0.1,
        max_ellipses_per_token=0.2,
        max_repeated_line_char_share=0.5,
        max_repeated_paragraph_char_share=0.5,
        max_top_2gram_share=0.3,
        max_top_3gram_share=0.3,
        max_top_4gram_share=0.3,
        max_repeated_5gram_share=0.8,
        max_ellipsis_line_share=0.6,
        max_newlines_per_token=0.5,
        max_repeated_10gram_share=0.7,
        max_fragment_share=0.9,
        max_advert_share=0.1,
        **_WRITTEN,
    )
    technical: ShortRuleSet = ShortRuleSet(
        min_chars=20, max_digit_share=0.6, max_repeated_10gram_share=0.85, max_advert_share=0.1, **_WRITTEN
    )
    code: ShortRuleSet = ShortRuleSet(
        min_chars=10, max_digit_share=0.7, max_repeated_10gram_share=0.9, max_mean_line_chars=500, **_BROKEN
    )
    verse: ShortRuleSet = ShortRuleSet(
        min_chars=10,
        min_distinct_chars=8,
        max_top_4gram_share=0.5,
        max_repeated_10gram_share=0.7,
        max_advert_share=0.1,
        **_WRITTEN,
    )
    post: ShortRuleSet = ShortRuleSet(
        min_chars=4,
        min_tokens=1,
        max_hashes_per_token=0.2,
        min_distinct_chars=4,
        min_vocabulary_diversity=0.35,
        max_top_4gram_share=0.5,
        max_repeated_5gram_share=0.6,
        max_advert_share=0.2,
        **_WRITTEN,
    )
    conversation: ShortRuleSet = ShortRuleSet(min_chars=2, max_repeated_10gram_share=0.85, **_BROKEN)
    custom: dict[RuleName, CustomRule] = Field(default={})
    """Your own rules, each a pattern or a Python function. See docs/rules.md."""

    def limits(self) -> Iterator[Limit]:
        for kind in CONTENT_TYPES:
            yield from (limit._replace(rule=f"{kind}.{limit.rule}") for limit in getattr(self, kind).limits())
        for name, rule in self.custom.items():
            yield from rule.limits_named(name)
