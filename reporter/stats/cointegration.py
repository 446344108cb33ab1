"""Whether two series that wander stay close to each other."""

import numpy as np

# They must also be this alike around their trends, or any two series that keep to a trend would pass.
_LEAST_R2 = 0.6
_FEWEST = 30


def engle_granger(x: np.ndarray, y: np.ndarray) -> float:
    """The p-value of Engle and Granger's test (1987) for two series whose straight trends were taken out."""
    if len(y) < _FEWEST or not x.any() or not y.any() or np.corrcoef(x, y)[0, 1] ** 2 < _LEAST_R2:
        return 1
    from statsmodels.tsa.stattools import coint

    return float(coint(y, x, trend="ct", maxlag=round(len(y) ** (1 / 3)), autolag="bic")[1])
