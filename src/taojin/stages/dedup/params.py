from typing import Annotated, Literal

from pydantic import Field

from taojin.stages.section import DECIDES, OneOrMore, Section

Fold = Literal["none", "spacing", "tokens"]
Method = Literal["minhash", "simhash"]
DEFAULT_THRESHOLD = 0.8


class ExactParams(Section):
    fold: Fold = "tokens"
    """What exact copies may differ in: none, spacing, or tokens (also punctuation, case, width and script)."""


class NearParams(Section):
    threshold: Annotated[Annotated[float, Field(ge=0.1, le=1)] | None, DECIDES] = DEFAULT_THRESHOLD
    """Drop a document this similar (Jaccard) to one that stays. null: exact copies only."""
    method: Method = "minhash"
    """What proposes candidates: minhash, or simhash, which stores less and finds only the closest copies."""
    gram_tokens: Annotated[int, Field(ge=1, le=50)] = 5
    """Tokens per n-gram."""
    permutations: Annotated[int, Field(ge=32, le=1024)] = 128
    """The length of a MinHash signature."""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 1
    """Chooses the hash functions."""
    max_hamming_bits: Annotated[int, Field(ge=0, le=10), DECIDES] = 3
    """With simhash, candidates differ in at most this many of 64 bits."""
    max_comparisons: Annotated[int, Field(ge=1), DECIDES] = 500
    """Candidates compared per document. The report says how often this was not enough."""


class SemanticParams(Section):
    enabled: bool = False
    """Also drop paraphrases. Slow, and needs the extra `semantic`."""
    threshold: Annotated[float, Field(ge=0.5, le=1)] = 0.95
    """Drop a document whose embeddings have this cosine with those of one that stays."""
    model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    """A Hugging Face name or a folder."""
    revision: str | None = None
    """The model's commit or tag on Hugging Face. null: the latest."""


class PassageParams(Section):
    enabled: bool = False
    """Cut passages that another document holds too."""
    min_tokens: Annotated[int, Field(ge=10)] = 100
    """The shortest run of whole sentences that counts as a passage."""
    min_tokens_left: Annotated[int, Field(ge=1)] = 50
    """A document stays whole if the cuts would leave less."""
    max_cut_share: Annotated[float, Field(gt=0, le=1)] = 0.5
    """A document stays whole if the cuts would take more than this share of its tokens."""


class DedupParams(Section):
    keep: Annotated[Literal["longest", "first"], DECIDES] = "longest"
    """Which copy stays: longest or first."""
    prefer: Annotated[OneOrMore[str], DECIDES] = Field(default=[])
    """Named sources or file globs, best first. Their copy stays, whatever `keep` says."""
    against: Annotated[OneOrMore[str], DECIDES] = Field(default=[])
    """Earlier run folders. Copies of the documents that they exported are dropped."""
    exact: ExactParams = ExactParams()
    near: NearParams = NearParams()
    semantic: Annotated[SemanticParams, DECIDES] = SemanticParams()
    passages: Annotated[PassageParams, DECIDES] = PassageParams()
