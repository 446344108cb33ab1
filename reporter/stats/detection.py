"""Values below a detection limit."""

import numpy as np
from scipy.special import log_ndtr


def expected_below(recorded: np.ndarray, below: np.ndarray) -> np.ndarray:
    """The values, with each limit L replaced by E[Y | Y < L] under the log-normal that best fits them all."""
    from scipy.stats import CensoredData, norm

    logs = np.log(recorded)
    centre, spread = logs.mean(), logs.std()
    standard = (logs - centre) / spread
    thinned = slice(None, None, -(-len(logs) // 20_000))
    location, scale = norm.fit(CensoredData.left_censored(standard[thinned], below[thinned]), loc=0, scale=1)
    mu, sigma, z = centre + spread * location, spread * scale, (standard - location) / scale
    return np.where(below, np.exp(mu + sigma**2 / 2 + log_ndtr(z - sigma) - log_ndtr(z)), recorded)
