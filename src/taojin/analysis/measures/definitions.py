"""What each measure means, in the order in which they are shown."""

from typing import NamedTuple


class Definition(NamedTuple):
    title: str
    form: str
    meaning: str
    direction: str

    def show(self, value: float | None) -> str:
        return "–" if value is None else format(value, self.form)


_VARIED = "Higher is more varied, but garbage raises it too."

DEFINITIONS = {
    "duplicate_rate": Definition(
        "Duplicate rate",
        ".1%",
        "Exact and near copies, of all the documents that dedup checked. It leaves none that it finds.",
        "Lower is better.",
    ),
    "exact_copy_rate": Definition(
        "Exact copies", ".1%", "Documents with the same text as an earlier one in the shards read.", "Lower is better."
    ),
    "repeated_text_rate": Definition(
        "Repeated text", ".1%", "Runs of 13 tokens that came earlier in the sample.", "Lower is better."
    ),
    "noise_rate": Definition(
        "Noise rate",
        ".1%",
        "Documents with tags, entities, escapes, mojibake or invisible characters.",
        "Lower is better.",
    ),
    "perplexity": Definition(
        "Perplexity",
        ",.0f",
        "Of a token 3-gram model trained on half of the sample, on the other half.",
        "Lower is more predictable: noise raises it, and copies lower it.",
    ),
    "distinct_1": Definition("Distinct-1", ".1%", "Different tokens, as a share of all.", _VARIED),
    "distinct_2": Definition("Distinct-2", ".1%", "Different runs of two tokens, as a share of all.", _VARIED),
    "distinct_3": Definition("Distinct-3", ".1%", "Different runs of three tokens, as a share of all.", _VARIED),
    "entropy": Definition("Entropy", ".2f", "Bits per token, from how often each token occurs.", _VARIED),
    "topic_coherence": Definition(
        "Topic coherence",
        ".3f",
        "How often the ten top words of an LDA topic share a document (NPMI, from -1 to 1).",
        "Higher means clearer topics, but templates and copies raise it too.",
    ),
    "topic_coherence_spread": Definition(
        "Its spread", ".3f", "The highest coherence of three fits less the lowest.", "A smaller change means nothing."
    ),
    "mean_chars": Definition("Mean length", ",.0f", "Characters per document, over all.", "Neither way is better."),
    "median_chars": Definition(
        "Median length", ",.0f", "Characters in the middle document of the shards read.", "Neither way is better."
    ),
    "language_count": Definition(
        "Languages", ",.0f", "Main languages of the documents, over all that were checked.", "Neither way is better."
    ),
}
