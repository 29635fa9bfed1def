"""Every limit that a content type can have, in the order in which they are tried."""

from collections.abc import Iterator
from typing import Any

from taojin.stages.section import Count, Number, Section, Share


class RuleSet(Section):
    min_chars: Count = None
    """Characters, not counting white space."""
    max_chars: Count = None
    """Characters, not counting white space."""
    min_tokens: Count = None
    """Tokens: CJK characters, and words or numbers in other scripts."""
    max_tokens: Count = None
    """Tokens: CJK characters, and words or numbers in other scripts."""
    max_garbage_share: Share = None
    """Share of characters that are U+FFFD, private-use or control codes."""
    min_distinct_chars: Count = None
    """Different characters."""
    max_run_share: Share = None
    """Share of characters that are the fourth or later of one character in a row."""
    max_longest_run: Count = None
    """The most times that one character occurs in a row."""
    max_digit_share: Share = None
    """Share of characters that are digits."""
    max_symbol_share: Share = None
    """Share of characters that are symbols or emoji, and not ordinary punctuation."""
    min_letter_token_share: Share = None
    """Share of tokens that hold a letter or a CJK character."""
    max_exclamations_per_token: Number = None
    """Exclamation marks per token."""
    max_hashes_per_token: Number = None
    """Hashtags per token."""
    max_ellipses_per_token: Number = None
    """Ellipses per token."""
    min_mean_word_chars: Number = None
    """Mean word length, in text that is mostly not CJK."""
    max_mean_word_chars: Number = None
    """Mean word length, in text that is mostly not CJK."""
    max_repeated_line_share: Share = None
    """Share of lines that repeat an earlier one."""
    max_repeated_line_char_share: Share = None
    """Share of the text in lines that repeat an earlier one."""
    max_repeated_paragraph_share: Share = None
    """Share of paragraphs that repeat an earlier one."""
    max_repeated_paragraph_char_share: Share = None
    """Share of the text in paragraphs that repeat an earlier one."""
    max_top_2gram_share: Share = None
    """Share of the text in the repeats of its commonest 2 tokens in a row."""
    max_top_3gram_share: Share = None
    """Share of the text in the repeats of its commonest 3 tokens in a row."""
    max_top_4gram_share: Share = None
    """Share of the text in the repeats of its commonest 4 tokens in a row."""
    max_repeated_5gram_share: Share = None
    """Share of the text in runs of 5 tokens that occurred before."""
    max_repeated_6gram_share: Share = None
    """Share of the text in runs of 6 tokens that occurred before."""
    max_repeated_7gram_share: Share = None
    """Share of the text in runs of 7 tokens that occurred before."""
    max_repeated_8gram_share: Share = None
    """Share of the text in runs of 8 tokens that occurred before."""
    max_repeated_9gram_share: Share = None
    """Share of the text in runs of 9 tokens that occurred before."""
    max_repeated_10gram_share: Share = None
    """Share of the text in runs of 10 tokens that occurred before."""
    min_vocabulary_diversity: Share = None
    """Share of tokens that are not among the 50 before them."""
    max_bullet_line_share: Share = None
    """Share of lines that start with a bullet."""
    max_ellipsis_line_share: Share = None
    """Share of lines that end in an ellipsis."""
    max_newlines_per_token: Number = None
    """Line breaks per token, blank lines aside."""
    min_punctuated_line_share: Share = None
    """Share of lines that end a sentence. Hard-wrapped text has few."""
    max_short_line_share: Share = None
    """Share of lines with at most 30 characters."""
    max_fragment_share: Share = None
    """Share of the text in short lines with no punctuation, as in a menu."""
    min_mean_line_chars: Number = None
    """Mean line length, not counting white space."""
    max_mean_line_chars: Number = None
    """Mean line length, not counting white space. Minified code has long lines."""
    max_longest_line_chars: Count = None
    """Length of the longest line, not counting white space."""
    min_stop_words: Count = None
    """Different stop words, in Chinese or English text."""
    min_stop_word_share: Share = None
    """Share of tokens that are stop words, in Chinese or English text."""
    max_advert_share: Share = None
    """Share of tokens in advertising and SEO phrases, in Chinese or English text."""
    min_rule_score: Number = None
    """From 0 to 100: how far the text stays from this type's other limits."""


class ShortRuleSet(RuleSet):
    """The same, but params.yaml lists only the limits that are on."""

    def listed(self) -> Iterator[tuple[str, Any]]:
        return ((name, value) for name, value in self if value is not None)
