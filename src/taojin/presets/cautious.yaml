# For low-resource languages, where text is scarce and language detection unsure: keep every language, and use
# no word list and no rule that assumes how words, sentences or lines are written.
language:
  keep: null
rules:
  prose:
    <<: &any_language
      max_advert_share: null
      max_garbage_share: 0.2 # some scripts are typed in private-use characters
    min_chars: 10
    min_distinct_chars: 5
    min_stop_word_share: null
    min_mean_word_chars: null
    max_mean_word_chars: null
    min_letter_token_share: null
    max_symbol_share: null
    max_exclamations_per_token: null # ! is a letter in Khoekhoe
    max_hashes_per_token: null
    max_ellipses_per_token: null
    max_ellipsis_line_share: null
    max_newlines_per_token: null
    max_fragment_share: null
    max_top_2gram_share: 0.6
    max_top_3gram_share: 0.6
    max_top_4gram_share: 0.6
  technical: *any_language
  verse: *any_language
  post: *any_language
