# Every setting of the pipeline. Change one, then run `dvc repro`.
# A min_ or max_ limit drops the documents beyond it, and null turns it off.

input:
  path: data/sample                    # A file, folder or glob, or a list of them. Put your own in data/raw.
  sample: null                         # Read only a random sample: a number of records (5000) or a share (0.01).
  seed: 0                              # Chooses the sample.

ingest:
  format: null                         # Read every file as json, csv, text, html, xml and so on. null: by its ending.
  encoding: null                       # Read every file in this encoding, such as gb18030. null: detect each file's.
  split: file                          # What one document is in a text file: file, paragraph or line.
  record_tag: null                     # The XML element that is one record. null: find it.
  text_field: null                     # The field that holds the text. null: find it by its usual names.
  id_field: null                       # The field that holds the id. null: find it, or make ids from file and line.
  max_record_mb: 200.0                 # A larger record is listed as unreadable.
  shard_mb: 8.0                        # Input per shard: the unit of work, of caching and of memory.
  html:
    extractor: taojin                  # What finds a page's main text: taojin, or trafilatura if it is installed.
    keep_code: true                    # Keep a page's code blocks.

normalize:
  fix_mojibake: true                   # Restore text that was decoded with the wrong codec.
  strip_markup: true                   # Remove leftover HTML tags and decode entities, outside code.
  decode_escapes: true                 # Decode \uXXXX and \n left by double encoding, outside code.
  max_blank_lines: 2                   # Blank lines in a row. More are removed.
  max_garbled_share: 0.05              # Share of characters that a wrong codec garbled beyond repair.
  convert_chinese: null                # An OpenCC conversion, such as t2s (to Simplified) or s2t.
  remove_urls: false                   # Remove web addresses.
  keep_scripts: null                   # Remove the letters of all other scripts, e.g. [Han, Latin].
  fold_to_ascii: false                 # Write Latin letters and Western punctuation in ASCII: café becomes cafe.
  lower_case: false                    # Put all letters in lower case.
  remove_punctuation: false            # Remove all punctuation.

language:
  keep: [zh, en]                       # ISO 639 codes. zh is both scripts, and Cantonese is yue. null keeps all.
  min_wanted_share: 0.5                # Share of the text that is in those languages. Code is exempt.
  min_language_confidence: null        # Confidence in the text's main language.
  model: null                          # A fastText model file, such as lid.176.bin. null: the one that ships.

lines:
  remove_known: true                   # Remove menus, share buttons, copyright and cookie notices, editor credits and the like.
  recurring_documents: 10              # A line in this many different documents may be boilerplate. Copies of one document count once.
  remove: []                           # Also remove the lines in which one of these RE2 patterns is found, e.g. ['^本报通讯员'].
  keep: []                             # Never remove a line in which one of these is found.
  join_wrapped: true                   # Join the lines of a paragraph that was wrapped at a fixed width.
  strip_licence_headers: false         # Remove the licence comment at the top of source code. Many licences require that it stays.
  max_boilerplate_share: 0.7           # Share of the characters that were in boilerplate lines.

rules:
  prose:
    min_chars: 20                      # Characters, not counting white space.
    max_chars: null                    # Characters, not counting white space.
    min_tokens: 3                      # Tokens: CJK characters, and words or numbers in other scripts.
    max_tokens: null                   # Tokens: CJK characters, and words or numbers in other scripts.
    max_garbage_share: 0.05            # Share of characters that are U+FFFD, private-use or control codes.
    min_distinct_chars: 10             # Different characters.
    max_run_share: 0.5                 # Share of characters that are the fourth or later of one character in a row.
    max_longest_run: null              # The most times that one character occurs in a row.
    max_digit_share: 0.5               # Share of characters that are digits.
    max_symbol_share: 0.4              # Share of characters that are symbols or emoji, and not ordinary punctuation.
    min_letter_token_share: 0.4        # Share of tokens that hold a letter or a CJK character.
    max_exclamations_per_token: 0.3    # Exclamation marks per token.
    max_hashes_per_token: 0.1          # Hashtags per token.
    max_ellipses_per_token: 0.2        # Ellipses per token.
    min_mean_word_chars: 2.0           # Mean word length, in text that is mostly not CJK.
    max_mean_word_chars: 25.0          # Mean word length, in text that is mostly not CJK.
    max_repeated_line_share: null      # Share of lines that repeat an earlier one.
    max_repeated_line_char_share: 0.5  # Share of the text in lines that repeat an earlier one.
    max_repeated_paragraph_share: null # Share of paragraphs that repeat an earlier one.
    max_repeated_paragraph_char_share: 0.5 # Share of the text in paragraphs that repeat an earlier one.
    max_top_2gram_share: 0.3           # Share of the text in the repeats of its commonest 2 tokens in a row.
    max_top_3gram_share: 0.3           # Share of the text in the repeats of its commonest 3 tokens in a row.
    max_top_4gram_share: 0.3           # Share of the text in the repeats of its commonest 4 tokens in a row.
    max_repeated_5gram_share: 0.8      # Share of the text in runs of 5 tokens that occurred before.
    max_repeated_6gram_share: null     # Share of the text in runs of 6 tokens that occurred before.
    max_repeated_7gram_share: null     # Share of the text in runs of 7 tokens that occurred before.
    max_repeated_8gram_share: null     # Share of the text in runs of 8 tokens that occurred before.
    max_repeated_9gram_share: null     # Share of the text in runs of 9 tokens that occurred before.
    max_repeated_10gram_share: 0.7     # Share of the text in runs of 10 tokens that occurred before.
    min_vocabulary_diversity: 0.2      # Share of tokens that are not among the 50 before them.
    max_bullet_line_share: null        # Share of lines that start with a bullet.
    max_ellipsis_line_share: 0.6       # Share of lines that end in an ellipsis.
    max_newlines_per_token: 0.5        # Line breaks per token, blank lines aside.
    min_punctuated_line_share: null    # Share of lines that end a sentence. Hard-wrapped text has few.
    max_short_line_share: null         # Share of lines with at most 30 characters.
    max_fragment_share: 0.9            # Share of the text in short lines with no punctuation, as in a menu.
    min_mean_line_chars: null          # Mean line length, not counting white space.
    max_mean_line_chars: null          # Mean line length, not counting white space. Minified code has long lines.
    max_longest_line_chars: null       # Length of the longest line, not counting white space.
    min_stop_words: null               # Different stop words, in Chinese or English text.
    min_stop_word_share: 0.005         # Share of tokens that are stop words, in Chinese or English text.
    max_advert_share: 0.1              # Share of tokens in advertising and SEO phrases, in Chinese or English text.
    min_rule_score: null               # From 0 to 100: how far the text stays from this type's other limits.
  technical:
    min_chars: 20                      # Characters, not counting white space.
    max_garbage_share: 0.05            # Share of characters that are U+FFFD, private-use or control codes.
    max_run_share: 0.5                 # Share of characters that are the fourth or later of one character in a row.
    max_digit_share: 0.6               # Share of characters that are digits.
    max_repeated_10gram_share: 0.85    # Share of the text in runs of 10 tokens that occurred before.
    max_advert_share: 0.1              # Share of tokens in advertising and SEO phrases, in Chinese or English text.
  code:
    min_chars: 10                      # Characters, not counting white space.
    max_garbage_share: 0.05            # Share of characters that are U+FFFD, private-use or control codes.
    max_digit_share: 0.7               # Share of characters that are digits.
    max_repeated_10gram_share: 0.9     # Share of the text in runs of 10 tokens that occurred before.
    max_mean_line_chars: 500.0         # Mean line length, not counting white space. Minified code has long lines.
  verse:
    min_chars: 10                      # Characters, not counting white space.
    max_garbage_share: 0.05            # Share of characters that are U+FFFD, private-use or control codes.
    min_distinct_chars: 8              # Different characters.
    max_run_share: 0.5                 # Share of characters that are the fourth or later of one character in a row.
    max_top_4gram_share: 0.5           # Share of the text in the repeats of its commonest 4 tokens in a row.
    max_repeated_10gram_share: 0.7     # Share of the text in runs of 10 tokens that occurred before.
    max_advert_share: 0.1              # Share of tokens in advertising and SEO phrases, in Chinese or English text.
  post:
    min_chars: 4                       # Characters, not counting white space.
    min_tokens: 1                      # Tokens: CJK characters, and words or numbers in other scripts.
    max_garbage_share: 0.05            # Share of characters that are U+FFFD, private-use or control codes.
    min_distinct_chars: 4              # Different characters.
    max_run_share: 0.5                 # Share of characters that are the fourth or later of one character in a row.
    max_hashes_per_token: 0.2          # Hashtags per token.
    max_top_4gram_share: 0.5           # Share of the text in the repeats of its commonest 4 tokens in a row.
    max_repeated_5gram_share: 0.6      # Share of the text in runs of 5 tokens that occurred before.
    min_vocabulary_diversity: 0.35     # Share of tokens that are not among the 50 before them.
    max_advert_share: 0.2              # Share of tokens in advertising and SEO phrases, in Chinese or English text.
  conversation:
    min_chars: 2                       # Characters, not counting white space.
    max_garbage_share: 0.05            # Share of characters that are U+FFFD, private-use or control codes.
    max_repeated_10gram_share: 0.85    # Share of the text in runs of 10 tokens that occurred before.
  custom: {}                           # Your own rules, each a pattern or a Python function. See docs/rules.md.

quality:
  trusted: null                        # Files or folders of text that you trust. The classifier and the n-gram model are then trained on it.
  training:
    passages: 20000                    # The most passages of trusted text to learn from. A passage has about 1,000 bytes.
    negatives: 3000                    # The most documents of the input to set against them.
    seed: 0                            # For both samples, and for fastText.
  vote:
    needed: 2.0                        # Votes that drop a document. A scorer casts its own when one of its limits is broken. null: only report.
    types: [prose, post]               # The content types on which classifier, perplexity and order vote.
    shortest_tokens: 50                # They do not vote on a shorter text.
  classifier:
    votes: 1.0                         # Cast when one of these limits is broken.
    weight: 1.0                        # Its part in quality_score.
    min_classifier_score: 0.15         # The classifier's probability that the text is good.
    model: null                        # A classifier.npz from an earlier run, or a fastText .bin or .ftz file. null: the shipped or trained one.
    good_label: null                   # For a fastText file: the label of good text, such as __label__hq.
    languages: null                    # For a fastText file: the languages that it knows, as in the ledger. null: all.
  perplexity:
    votes: 1.0                         # Cast when one of these limits is broken.
    weight: 1.0                        # Its part in quality_score.
    max_relative_perplexity: 40.0      # Perplexity, as a multiple of that of typical good text in its language. Classical Chinese reaches 30.
    min_relative_perplexity: 0.05      # Perplexity, as a multiple of that of typical good text in its language.
    model: null                        # A perplexity.npz from an earlier run. null: the shipped or trained one.
  order:
    votes: 1.0                         # Cast when one of these limits is broken.
    weight: 1.0                        # Its part in quality_score.
    min_order_gain: 0.35               # How many times likelier a token is for the two before it. Shuffled Chinese has about 0.2.
    max_stranded_share: 0.1            # English determiners that lack their noun, as in "the of". Shuffled English has about 0.15.
  neural:
    votes: 2.0                         # Cast when one of these limits is broken.
    model: null                        # A causal language model: its name on Hugging Face, or a folder. Needs the extra `neural`.
    revision: main                     # Its branch, tag or commit. Only a commit is sure to give the same result next year.
    tokens: 512                        # How much of each text's beginning it reads.
    max_neural_perplexity: null        # Perplexity under the neural model.
    min_neural_perplexity: null        # Perplexity under the neural model.
  outliers:
    votes: 2.0                         # Cast when one of these limits is broken.
    min_length_z: null                 # Robust z-score of log length, within the document's language and type.
    max_length_z: null                 # Robust z-score of log length, within the document's language and type.
    min_diversity_z: null              # Robust z-score of character diversity, within the document's language and type.
    max_diversity_z: null              # Robust z-score of character diversity, within the document's language and type.
  machine:
    votes: 2.0                         # Cast when one of these limits is broken.
    max_machine_score: null            # How much the text reads as if a model wrote it. The notebook flags it above 0.9.

safety:
  pii:
    phone: mask                        # Phone numbers. Each kind takes mask, drop (the whole document) or leave.
    email: mask                        # E-mail addresses.
    id_card: mask                      # Chinese ID card numbers.
    bank_card: mask                    # Bank card numbers.
    ip: mask                           # Public IP addresses.
    passport: mask                     # Passport numbers after a cue word.
    licence_plate: mask                # Chinese licence plates.
    iban: mask                         # International bank account numbers.
    ssn: mask                          # US social security numbers.
    wechat: mask                       # WeChat ids after a cue word.
    qq: mask                           # QQ numbers after a cue word.
    secret: mask                       # API keys, tokens and private keys.
    address: mask                      # Street addresses with a house number.
    names: false                       # Personal names: true masks them, famous ones too; drop drops the document.
    names_model: null                  # A Hugging Face token classifier or its folder, in place of the shipped tagger. Needs the extra `neural`.
  harm:
    max_harm_score: 0.5                # How surely the worst passage is spam or abuse.
    by_category: {}                    # Limits in place of that one, such as {abuse: 0.8, violence: null}. docs/harm.md lists the categories.
    word_lists: {}                     # Files of your own terms by category, new or shipped, such as {gambling: terms.txt}.
    allow_lists: []                    # Files of phrases that are never evidence.
    url_lists: {}                      # Files of blocked sites by category, matched against the url field and addresses in the text.
    classifiers: {}                    # Your own fastText classifiers by category, such as {spam: {path: spam.bin, label: spam}}.

decontaminate:
  benchmarks: []                       # Test sets: files, folders or globs, in any format that ingest reads. With none, nothing is checked.
  question_field: null                 # The field that holds the question. null: find it by its usual names.
  choice_fields: []                    # The field that lists the choices, or one field for each. Empty: find them by their usual names.
  answer_field: null                   # The field that holds the answer. null: find it by its usual names.
  max_test_overlap: 0.7                # Share of a test item that the document holds in one place.

dedup:
  keep: longest                        # Which copy stays: longest or first.
  prefer: []                           # Named sources or file globs, best first. Their copy stays, whatever `keep` says.
  against: []                          # Earlier run folders. Copies of the documents that they exported are dropped.
  exact:
    fold: tokens                       # What exact copies may differ in: none, spacing, or tokens (also punctuation, case, width and script).
  near:
    threshold: 0.8                     # Drop a document this similar (Jaccard) to one that stays. null: exact copies only.
    method: minhash                    # What proposes candidates: minhash, or simhash, which stores less and finds only the closest copies.
    gram_tokens: 5                     # Tokens per n-gram.
    permutations: 128                  # The length of a MinHash signature.
    seed: 1                            # Chooses the hash functions.
    max_hamming_bits: 3                # With simhash, candidates differ in at most this many of 64 bits.
    max_comparisons: 500               # Candidates compared per document. The report says how often this was not enough.
  semantic:
    enabled: false                     # Also drop paraphrases. Slow, and needs the extra `semantic`.
    threshold: 0.95                    # Drop a document whose embeddings have this cosine with those of one that stays.
    model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 # A Hugging Face name or a folder.
    revision: null                     # The model's commit or tag on Hugging Face. null: the latest.
  passages:
    enabled: false                     # Cut passages that another document holds too.
    min_tokens: 100                    # The shortest run of whole sentences that counts as a passage.
    min_tokens_left: 50                # A document stays whole if the cuts would leave less.
    max_cut_share: 0.5                 # A document stays whole if the cuts would take more than this share of its tokens.

export:
  jsonl: false                         # Write corpus/*.jsonl beside the Parquet files.

report:
  language: en                         # The language that the report opens in: en or zh. It holds both.
  examples: 3                          # Example documents per reason for dropping.
  seed: 0                              # Chooses the examples, and the samples that are measured before and after.
  sample_tokens: 200000                # Tokens in each of those samples.
  sample_shards: 3                     # Shards to draw them from. null reads all, and holds their text in memory.
  topics: null                         # Find topics and their coherence, in a second or two. null: in a workbench, but not in `taojin clean`.
  topic_count: 10                      # Topics to find.

execution:
  engine: local                        # local, or ray for an existing Ray cluster. Nothing in this section changes a result.
  workers: null                        # Processes to use. null: one per core, within a container's limits.
  memory_mb: 128.0                     # Memory per process for the steps that see the whole corpus. The rest goes to disk.

sources: {}                            # Named parts of the input with a fixed content type or thresholds of their own. See docs/sources.md.
