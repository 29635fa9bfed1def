# The limits of FineWeb (Penedo et al., 2024) as datatrove has them, for comparison: Gopher's, and four on lines.
# They were made for English web pages, and here apply to every content type. Its C4 filters are not included.
language:
  min_language_confidence: 0.65
rules:
  prose: &published
    min_tokens: 50
    max_tokens: 100000
    min_mean_word_chars: 3
    max_mean_word_chars: 10
    max_hashes_per_token: 0.1
    max_ellipses_per_token: 0.1
    max_bullet_line_share: 0.9
    max_ellipsis_line_share: 0.3
    min_letter_token_share: 0.8
    min_stop_words: 2
    max_repeated_line_share: 0.3
    max_repeated_line_char_share: 0.01
    max_repeated_paragraph_share: 0.3
    max_repeated_paragraph_char_share: 0.2
    max_top_2gram_share: 0.2
    max_top_3gram_share: 0.18
    max_top_4gram_share: 0.16
    max_repeated_5gram_share: 0.15
    max_repeated_6gram_share: 0.14
    max_repeated_7gram_share: 0.13
    max_repeated_8gram_share: 0.12
    max_repeated_9gram_share: 0.11
    max_repeated_10gram_share: 0.1
    min_punctuated_line_share: 0.12
    max_short_line_share: 0.67
    max_newlines_per_token: 0.3
    # Our own rules are off.
    min_chars: null
    max_garbage_share: null
    min_distinct_chars: null
    max_run_share: null
    max_digit_share: null
    max_symbol_share: null
    max_exclamations_per_token: null
    min_vocabulary_diversity: null
    max_fragment_share: null
    min_stop_word_share: null
    max_advert_share: null
    max_mean_line_chars: null
  technical: *published
  code: *published
  verse: *published
  post: *published
  conversation: *published
