"""Totals by variable, as ranked shares."""

from collections.abc import Sequence

import numpy as np

from reporter.results.trees import Share
from reporter.study.sample import Variable

MOST_VARIABLES = 200


def ranked_shares(totals: np.ndarray, variables: Sequence[Variable], whole: float | None = None) -> tuple[Share, ...]:
    """The variables with a total above 0, largest first. `whole` is by default the sum of the totals."""
    order = np.argsort(-totals, kind="stable")[:MOST_VARIABLES]
    whole = whole or totals.sum()
    return tuple(Share(variable=variables[j].name, share=totals[j] / whole) for j in order if totals[j] > 0)
