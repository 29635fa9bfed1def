# For fine-tuning, where the model copies every flaw: keep only clean, full texts, and lose some good ones.
normalize:
  max_garbled_share: 0.002
language:
  min_wanted_share: 0.8
rules:
  prose:
    <<: &clean
      max_garbage_share: 0.002
      max_run_share: 0.1
      max_advert_share: 0.02
    min_chars: 100
    max_digit_share: 0.25
    max_symbol_share: 0.1
    min_letter_token_share: 0.7
    max_exclamations_per_token: 0.05
    max_ellipses_per_token: 0.03
    max_ellipsis_line_share: 0.3
    min_stop_word_share: 0.03
    min_vocabulary_diversity: 0.45
    max_repeated_line_char_share: 0.2
    max_repeated_paragraph_char_share: 0.2
    max_top_2gram_share: 0.15
    max_top_3gram_share: 0.15
    max_top_4gram_share: 0.15
    max_repeated_10gram_share: 0.4
    max_fragment_share: 0.4
  technical:
    <<: *clean
    min_chars: 100
    max_repeated_10gram_share: 0.7
  code:
    max_garbage_share: 0.002
    min_chars: 50
    max_mean_line_chars: 100
    max_longest_line_chars: 1000
  verse:
    <<: *clean
    min_chars: 20
    max_symbol_share: 0.02 # □ stands for a lost character
    max_repeated_10gram_share: 0.4
  post:
    <<: *clean
    min_chars: 20
    min_distinct_chars: 12
    max_symbol_share: 0.1
    max_exclamations_per_token: 0.1
    max_top_4gram_share: 0.25
    max_repeated_5gram_share: 0.3
  conversation:
    <<: *clean
    min_chars: 10
    max_repeated_10gram_share: 0.6
