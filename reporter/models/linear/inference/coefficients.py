"""R's coefficient table."""

import numpy as np

from reporter.models.linear.inference.fitted import Inference
from reporter.results.linear import Coefficient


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
        columns = {
            "estimate": wald.estimate,
            "standardised": wald.estimate * np.r_[np.nan, estimation.scale[estimation.kept[1:]]],
            "std_error": wald.std_error,
            "statistic": wald.statistic,
            "p_value": wald.p_value,
            "lower": wald.estimate - wald.margin,
            "upper": wald.estimate + wald.margin,
        }
        if inference.first.exact:
            columns = {name: columns[name] for name in ("estimate", "standardised")}
            wald.estimate[0] *= abs(wald.estimate[0]) > 1e-10 * estimation.sample.y.std()
        for j, term in enumerate(estimation.design.terms):
            i = place.get(j)
            infinite = i is not None and bool(separated[i])
            numbers = {} if i is None or infinite else {name: values[i] for name, values in columns.items()}
            rows.append(Coefficient(**vars(term), **numbers, outcome=outcome, aliased=i is None, separated=infinite))
    return tuple(rows)
