"""One number for how far a document stays from its limits."""

import numpy as np

from taojin.stages.section import Limit
from taojin.text.compiled import Array


def margin(limit: Limit, values: Array) -> Array:
    """A factor of the rule score: 1 up to half way to the limit, 1/2 at it, and 0 as far again beyond it.

    >>> margin(Limit("max_digit_share", 0.4, ""), np.array([0.2, 0.4, 0.6, np.nan])).round(2).tolist()
    [1.0, 0.5, 0.0, 1.0]
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        used = limit.bound / values if limit.is_minimum else values / limit.bound
        if limit.is_minimum and limit.signal.endswith(("share", "diversity")):  # it cannot be twice a high limit
            used = np.fmin(used, (1 - values) / (1 - limit.bound))
    return np.where(np.isnan(used), 1, np.clip(1.5 - used, 0, 1))
