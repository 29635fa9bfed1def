"""Turn signals into verdicts."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from taojin.stages.section import Limit
from taojin.store.shard import VERDICT
from taojin.text.compiled import Array


class Verdicts:
    """One verdict per document. The first reason given for a document is the one that stands."""

    def __init__(self, size: int) -> None:
        self._reasons: list[str] = []
        self._reason = np.full(size, -1)
        self._value, self._limit = np.full(size, np.nan), np.full(size, np.nan)

    def drop(self, where: Array, reason: str, value: Array | float = np.nan, limit: float = np.nan) -> Verdicts:
        where = where & (self._reason < 0)
        self._reason[where], self._limit[where] = len(self._reasons), limit
        np.copyto(self._value, value, where=where)
        self._reasons.append(reason)
        return self

    def enforce(self, limits: Iterable[Limit], signals: pa.Table) -> Verdicts:
        """A value at its limit passes, and so does a null: that signal does not apply to the document."""
        for limit in limits:
            values = signals[limit.signal].to_numpy()
            self.drop(breaks(limit, values), limit.rule, values, limit.bound)
        return self

    def table(self, **signals: pa.Array | Array) -> pa.Table:
        """The verdicts, beside any signals that came of deciding."""
        reasons = pa.array(self._reasons, pa.string()).take(pa.array(self._reason, mask=self._reason < 0))
        numbers = (pa.array(values, mask=np.isnan(values)) for values in (self._value, self._limit))
        return pa.table(dict(zip(VERDICT.names, (reasons, *numbers), strict=True)) | signals)


def breaks(limit: Limit, values: Array) -> Array:
    # Compared at the signal's precision, or a share of exactly 0.3 in float32 would exceed a limit of 0.3.
    bound = values.dtype.type(limit.bound) if values.dtype.kind == "f" else limit.bound
    return values < bound if limit.is_minimum else values > bound
