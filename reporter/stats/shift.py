"""Whether two samples' distributions differ."""

import math


def least_shift(m: float, n: float, level: float, common: float = 0, inflation: float = 1) -> float:
    """The Kolmogorov-Smirnov distance that samples of `m` and `n` rows exceed by chance with probability `level`.

    With `common` rows in both, a share's change has the variance p(1 − p)(1/m + 1/n − 2c/mn), here times `inflation`.
    Kolmogorov's tail, 2 exp(−2D²/v), also bounds the change in any one share.
    """
    return math.sqrt(max(1 / m + 1 / n - 2 * common / m / n, 0) * inflation * math.log(2 / level) / 2)
