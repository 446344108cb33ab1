"""From the median that comes back from a logarithm or a root to the mean, which alone can be added up."""

import numpy as np

from reporter.analyses.forecasting.backtest import Backtest
from reporter.analyses.forecasting.rolling import Rolling
from reporter.models.series import grids
from reporter.results.model import BASELINE


def uplift(rolling: Rolling, found: Backtest, margins: np.ndarray) -> np.ndarray:
    """Series by steps: the mean over the median, 1 + c × margin².

    c is set so that the last fit's forecasts of the past, with their errors centred, add up to what followed. Duan's
    smearing would overshoot, since it also counts the forecasts' own noise, but it bounds the ratio.
    """
    past = found.past if found.refitted is None else found.refitted
    scale, errors = rolling.scale, grids.at(rolling.values, rolling.schedule.targets) - past
    # The rules of thumb are worked out before the logarithm is taken.
    logged = scale.logarithmic and found is not rolling.backtests[BASELINE]
    if not (logged or scale.transform in ("log", "log10", "sqrt")) or np.isnan(errors).all():
        return np.ones(margins.shape)
    errors -= grids.mean(errors, (0, 1))
    medians, actual = scale.units(np.where(np.isnan(errors), np.nan, past)), scale.units(past + errors)
    # Each series counts alike. Its size is no mean of its values, which would discount the very peaks that matter.
    size = np.maximum(np.nan_to_num(scale.units(grids.mean(past + errors, (0, 2))), nan=1), 1e-300)[:, None]
    ratio = np.nansum(actual / size) / max(np.nansum(medians / size), 1e-300)
    # Errors that the fit has seen are too small for a bound.
    unseen = grids.at(rolling.values, rolling.schedule.targets) - found.past
    smeared = grids.mean(
        scale.units(past + unseen - grids.mean(unseen, (0, 1))) / np.where(medians > 0, medians, np.nan)
    )
    excess = max(np.fmin(ratio, smeared), 1) - 1
    spread = margins**2 if scale.transform != "sqrt" else (margins / np.maximum(found.future, margins + 1e-300)) ** 2
    relative = spread / max(spread[:, : errors.shape[2]].mean(), 1e-300)
    return 1 + excess * relative
