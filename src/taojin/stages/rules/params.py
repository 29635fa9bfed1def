from taojin.stages.section import Count, Number, Section, Share


class ProseLimits(Section):
    """The signals of Gopher and FineWeb. Their limits count words, so ours are calibrated anew: see docs/stages.md."""

    min_chars: Count = 20
    """Characters, not counting white space."""
    max_chars: Count = None
    """Characters, not counting white space."""
    min_tokens: Count = 5
    """Tokens: CJK characters, and words or numbers in other scripts."""
    max_garbage_share: Share = 0.05
    """Share of characters that are U+FFFD or private-use: text lost to a wrong encoding."""
    min_letter_token_share: Share = 0.4
    """Share of tokens that hold a letter or a CJK character."""
    min_mean_word_chars: Number = 2
    """Mean word length, in text that is mostly not CJK."""
    max_mean_word_chars: Number = 15
    """Mean word length, in text that is mostly not CJK."""
    min_stop_words: Count = None
    """Distinct Chinese or English stop words. Verse and other languages have none."""
    max_hashes_per_token: Number = 0.1
    """Hashtags per token."""
    max_ellipses_per_token: Number = 0.1
    """Ellipses per token."""
    max_repeated_line_share: Share = 0.6
    """Share of lines that repeat an earlier one."""
    max_repeated_line_char_share: Share = 0.5
    """Share of the text in those lines."""
    max_repeated_paragraph_share: Share = 0.6
    """Share of paragraphs that repeat an earlier one."""
    max_repeated_paragraph_char_share: Share = 0.5
    """Share of the text in those paragraphs."""
    max_top_2gram_share: Share = 0.3
    """Share of the text in the repeats of its commonest 2 tokens in a row."""
    max_top_3gram_share: Share = 0.3
    """Share of the text in the repeats of its commonest 3 tokens in a row."""
    max_top_4gram_share: Share = 0.3
    """Share of the text in the repeats of its commonest 4 tokens in a row."""
    max_repeated_5gram_share: Share = 0.8
    """Share of the text in runs of 5 tokens that occurred before."""
    max_repeated_6gram_share: Share = None
    """Share of the text in runs of 6 tokens that occurred before."""
    max_repeated_7gram_share: Share = None
    """Share of the text in runs of 7 tokens that occurred before."""
    max_repeated_8gram_share: Share = None
    """Share of the text in runs of 8 tokens that occurred before."""
    max_repeated_9gram_share: Share = None
    """Share of the text in runs of 9 tokens that occurred before."""
    max_repeated_10gram_share: Share = 0.7
    """Share of the text in runs of 10 tokens that occurred before."""
    max_bullet_line_share: Share = 0.9
    """Share of lines that start with a bullet."""
    max_ellipsis_line_share: Share = 0.5
    """Share of lines that end in an ellipsis."""
    max_newlines_per_token: Number = 0.5
    """Line breaks per token, blank lines aside."""
    min_punctuated_line_share: Share = None
    """Share of lines that end a sentence. Hard-wrapped text and code have few."""
    max_short_line_share: Share = None
    """Share of lines with at most 30 characters. Verse has many."""
    max_fragment_share: Share = 0.95
    """Share of the text in short lines with no punctuation, as in a menu."""


class RulesParams(Section):
    prose: ProseLimits = ProseLimits()
