"""From the scorers' signals to one score and one verdict."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.stages.quality.params import Opinion, QualityParams
from taojin.stages.verdicts import Verdicts, breaks
from taojin.text.compiled import Array
from taojin.text.linear.model import sigmoid


def nullable(values: Array) -> pa.Array:
    return pa.array(values.astype(np.float32), mask=np.isnan(values))


def opinions(signals: pa.Table) -> dict[str, Array]:
    """Each from 0 to 1. The curves are fixed, so that a new limit leaves quality_score as it was."""
    relative, gain = (np.log2(signals[name].to_numpy()) for name in ("relative_perplexity", "order_gain"))
    return {
        "classifier": signals["classifier_score"].to_numpy(),
        "perplexity": sigmoid(3 - relative) * sigmoid(2 * (relative + 5)),  # a half at 8 times typical, and at 1/32
        "order": sigmoid(2 * gain),  # a half where context is no help
    }


def quality_score(params: QualityParams, signals: pa.Table) -> Array:
    """The weighted mean of the opinions that there are."""
    given = opinions(signals)
    values = np.array(list(given.values()), np.float64)
    weights = np.array([[getattr(params, name).weight] for name in given]) * ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.nansum(values * weights, axis=0) / weights.sum(axis=0)


def decide(params: QualityParams, signals: pa.Table) -> pa.Table:
    """A document that gets enough votes goes under the first limit that it broke."""
    vote, size = params.vote, len(signals)
    is_judged = pc.is_in(signals["content_type"], pa.array(vote.types, pa.string())).to_numpy()
    is_judged = is_judged & (signals["_tokens"].to_numpy() >= vote.shortest_tokens)
    votes, objectors, broken = np.zeros(size), [], []
    for name, scorer in params.scorers().items():
        may_vote = (is_judged if isinstance(scorer, Opinion) else True) & (scorer.votes > 0)
        own = [(limit, breaks(limit, signals[limit.signal].to_numpy()) & may_vote) for limit in scorer.limits()]
        objects = np.any([np.zeros(size, bool), *(where for _, where in own)], axis=0)
        votes += scorer.votes * objects
        objectors.append(pc.if_else(objects, f"{name} ", ""))
        broken += own
    verdicts, goes = Verdicts(size), votes.round(6) >= (vote.needed or np.inf)
    for limit, where in broken:
        verdicts.drop(where & goes, limit.rule, signals[limit.signal].to_numpy(), limit.bound)
    return verdicts.table(
        quality_score=nullable(quality_score(params, signals)),
        quality_votes=nullable(votes),
        quality_objectors=pc.utf8_rtrim_whitespace(pc.binary_join_element_wise(*objectors, "")),
    )
