"""R's coefficient table."""

from itertools import pairwise

import numpy as np

from reporter.models.inference.contrasts import limits
from reporter.models.inference.estimates import Wald
from reporter.models.linear.families.censored import CensoredLogNormal, Cox
from reporter.models.linear.families.classes import ProportionalOdds
from reporter.models.linear.tabulation.fitted import Inference
from reporter.results.linear import Coefficient, Term


def coefficient_table(inference: Inference) -> tuple[Coefficient, ...]:
    """One row for each term and output. Aliased terms keep their row, and intervals are classical."""
    estimation = inference.estimation
    count = len(estimation.kept)
    # R's intercept is the fit where every term is zero, not at its average.
    weights = np.eye(count)
    weights[0, 1:] = -estimation.centre[estimation.kept[1:]]
    place = {int(j): i for i, j in enumerate(estimation.kept)}
    rows = []
    for output, outcome in enumerate(inference.outcomes):
        wald, separated = inference.combine(np.arange(count), weights, output, cautious=False)
        columns = _columns(wald)
        columns["standardised"] = wald.estimate * np.r_[np.nan, estimation.scale[estimation.kept[1:]]]
        if inference.first.exact:
            columns = {name: columns[name] for name in ("estimate", "standardised")}
            columns["estimate"][0] *= abs(wald.estimate[0]) > 1e-10 * estimation.sample.y.std()
        for j, term in enumerate(estimation.design.terms):
            i = place.get(j)
            infinite = i is not None and bool(separated[i])
            numbers = {} if i is None or infinite else {name: values[i] for name, values in columns.items()}
            rows.append(Coefficient(**vars(term), **numbers, outcome=outcome, aliased=i is None, separated=infinite))
    return _for_family(inference, rows)


def _columns(wald: Wald) -> dict[str, np.ndarray]:
    ends = dict(zip(("estimate", "lower", "upper"), limits(wald), strict=True))
    return ends | {"std_error": wald.std_error, "statistic": wald.statistic, "p_value": wald.p_value}


def _for_family(inference: Inference, rows: list[Coefficient]) -> tuple[Coefficient, ...]:
    """As R prints them: `coxph` has no intercept, `polr` thresholds in its place, and `survreg` its log scale too."""
    estimation, maximum = inference.estimation, inference.first.maximum
    likelihood, count = maximum and maximum.likelihood, len(estimation.kept)
    others = np.eye(len(inference.classical.values))[count:]
    if isinstance(likelihood, ProportionalOdds):
        classes = [estimation.sample.classes[int(code)] for code in likelihood.present]
        terms, rows = [Term(term=f"{a}|{b}", kind="threshold") for a, b in pairwise(classes)], rows[1:]
        weights = np.insert(others, likelihood.anchor, 0, axis=0)
        weights[:, :count] = np.r_[-1, (estimation.centre / estimation.scale)[estimation.kept[1:]]]
    elif isinstance(likelihood, CensoredLogNormal):
        terms, weights = [Term(term="Log(scale)", kind="scale")], others
    else:
        return tuple(rows[1:] if isinstance(likelihood, Cox) else rows)
    if inference.completely_separated:
        return tuple(rows)
    columns = _columns(inference.classical.combine(np.arange(weights.shape[1]), weights))
    further = (Coefficient(**vars(t), **{k: v[i] for k, v in columns.items()}) for i, t in enumerate(terms))
    return (*rows, *further)
