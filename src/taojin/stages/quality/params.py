"""The parameters of the quality stage: a section for each scorer, and one for the vote."""

from typing import Annotated

from pydantic import Field

from taojin.stages.section import DECIDES, LIMIT, Number, OneOrMore, Section, Share
from taojin.text.content.types import ContentType

Weight = Annotated[float, Field(ge=0), DECIDES]
Deviations = Annotated[float | None, DECIDES, LIMIT]


class TrainingParams(Section):
    passages: Annotated[int, Field(ge=100)] = 20_000
    """The most passages of trusted text to learn from. A passage has about 1,000 bytes."""
    negatives: Annotated[int, Field(ge=100)] = 3000
    """The most documents of the input to set against them."""
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    """For both samples, and for fastText."""


class VoteParams(Section):
    needed: Annotated[Annotated[float, Field(gt=0)] | None, DECIDES] = 2
    """Votes that drop a document. A scorer casts its own when one of its limits is broken. null: only report."""
    types: Annotated[OneOrMore[ContentType], DECIDES] = Field(default=["prose", "post"])
    """The content types on which classifier, perplexity and order vote."""
    shortest_tokens: Annotated[int, Field(ge=0), DECIDES] = 50
    """They do not vote on a shorter text."""


class Scorer(Section):
    votes: Weight = 2
    """Cast when one of these limits is broken."""


class Opinion(Scorer):
    votes: Weight = 1
    """Cast when one of these limits is broken."""
    weight: Weight = 1
    """Its part in quality_score."""


class ClassifierParams(Opinion):
    min_classifier_score: Share = 0.15
    """The classifier's probability that the text is good."""
    model: str | None = None
    """A classifier.npz from an earlier run, or a fastText .bin or .ftz file. null: the shipped or trained one."""
    good_label: str | None = None
    """For a fastText file: the label of good text, such as __label__hq."""
    languages: OneOrMore[str] | None = None
    """For a fastText file: the languages that it knows, as in the ledger. null: all."""


class PerplexityParams(Opinion):
    max_relative_perplexity: Number = 40
    """Perplexity, as a multiple of that of typical good text in its language. Classical Chinese reaches 30."""
    min_relative_perplexity: Number = 0.05
    """Perplexity, as a multiple of that of typical good text in its language."""
    model: str | None = None
    """A perplexity.npz from an earlier run. null: the shipped or trained one."""


class OrderParams(Opinion):
    min_order_gain: Number = 0.35
    """How many times likelier a token is for the two before it. Shuffled Chinese has about 0.2."""
    max_stranded_share: Share = 0.1
    """English determiners that lack their noun, as in "the of". Shuffled English has about 0.15."""


class NeuralParams(Scorer):
    model: str | None = None
    """A causal language model: its name on Hugging Face, or a folder. Needs the extra `neural`."""
    revision: str = "main"
    """Its branch, tag or commit. Only a commit is sure to give the same result next year."""
    tokens: Annotated[int, Field(ge=16)] = 512
    """How much of each text's beginning it reads."""
    max_neural_perplexity: Number = None
    """Perplexity under the neural model."""
    min_neural_perplexity: Number = None
    """Perplexity under the neural model."""


class OutlierParams(Scorer):
    min_length_z: Deviations = None
    """Robust z-score of log length, within the document's language and type."""
    max_length_z: Deviations = None
    """Robust z-score of log length, within the document's language and type."""
    min_diversity_z: Deviations = None
    """Robust z-score of character diversity, within the document's language and type."""
    max_diversity_z: Deviations = None
    """Robust z-score of character diversity, within the document's language and type."""


class MachineParams(Scorer):
    max_machine_score: Share = None
    """How much the text reads as if a model wrote it. The notebook flags it above 0.9."""


class QualityParams(Section):
    trusted: OneOrMore[str] | None = None
    """Files or folders of text that you trust. The classifier and the n-gram model are then trained on it."""
    training: TrainingParams = TrainingParams()
    vote: VoteParams = VoteParams()
    classifier: ClassifierParams = ClassifierParams()
    perplexity: PerplexityParams = PerplexityParams()
    order: OrderParams = OrderParams()
    neural: NeuralParams = NeuralParams()
    outliers: OutlierParams = OutlierParams()
    machine: MachineParams = MachineParams()

    def scorers(self) -> dict[str, Scorer]:
        return {name: section for name, section in self if isinstance(section, Scorer)}
