"""How many of a class are found by going down the ranked list, on rows that the model had not seen."""

import numpy as np

from reporter.analyses.performance.predictions import Evaluated
from reporter.analyses.structure.refitting import held_out_once
from reporter.results.predictions import Gain, Gains
from reporter.stats.rounding import significant
from reporter.study.kinds import Classes
from reporter.study.study import Study

SHARES = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
QUOTED_SHARE = 0.2
FEWEST_STEP = 10


def gains(study: Study, evaluated: Evaluated) -> Gains | None:
    """For the event, the highest of ordered classes, or else the rarest. Rows that tie share their events evenly."""
    sample = study.sample
    if not isinstance(sample.kind, Classes) or evaluated.fit.traits.baseline:
        return None
    last = len(sample.classes) - 1
    sought = sample.kind.pick({"binary": last, "ordinal": last, "multiclass": int(sample.prior().argmin())})
    held = held_out_once(evaluated)
    weights = np.ones(len(held.rows)) if sample.weights is None else sample.weights[held.rows]
    # Survey weights count a population. The list is of the rows at hand, so they keep their number.
    weights = weights if sample.weight_kind == "frequency" else weights / weights.mean()
    place = np.unique(-held.values[:, sought], return_inverse=True)[1]
    rows, events = (
        np.append(0, np.cumsum(np.bincount(place, own))) for own in (weights, weights * (sample.y[held.rows] == sought))
    )
    total, step = round(rows[-1]), max(FEWEST_STEP, sample.min_count)
    tops = [0]
    for share in SHARES:
        # Two significant digits read as a list that someone might draw up: the top 200.
        top = int(significant(share * total, 2))
        tops += [top] if tops[-1] + step <= top <= total - step else []
    if len(tops) < 3:
        return None
    points = tuple(
        Gain(rows=top, found=np.interp(top, rows, events), at_random=events[-1] * top / total)
        for top in (*tops[1:], total)
    )
    quoted = int(np.argmin([abs(point.rows / total - QUOTED_SHARE) for point in points]))
    return Gains(sought=sample.classes[sought], points=points, quoted=quoted)
