# For pretraining, where quantity counts: drop only what is broken, or is plainly no text.
rules:
  prose:
    min_chars: 10
    max_digit_share: 0.6
    max_symbol_share: 0.5
    min_letter_token_share: 0.25
    max_exclamations_per_token: null
    max_hashes_per_token: null
    max_ellipses_per_token: null
    max_ellipsis_line_share: null
    min_stop_word_share: null
    max_repeated_line_char_share: 0.7
    max_repeated_paragraph_char_share: 0.7
    max_top_2gram_share: 0.5
    max_top_3gram_share: 0.5
    max_top_4gram_share: 0.5
    max_repeated_10gram_share: 0.8
    max_fragment_share: 0.95
    max_advert_share: 0.2
  post:
    max_advert_share: 0.3
