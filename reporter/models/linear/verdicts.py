"""What a linear model's numbers amount to. Each verdict is a function of the stored numbers alone."""

from itertools import compress

import numpy as np

from reporter.results.linear import (
    Contrast,
    Diagnostics,
    Ladder,
    LinearResult,
    PenalisedResult,
    Scale,
    Spread,
    TermEffect,
)
from reporter.stats.multiplicity import holm

# With fewer rows, a level's interval rests wholly on the assumption of even, normal errors.
FEWEST_LEVEL_ROWS = 5
LARGEST_QUOTED_RATIO = 1000
INFLATED_VIF = 10
INFLUENTIAL_COOKS = 1
UNEVEN_SPREAD_P = 0.001
# A change in error, or in the size of the coefficients, below this share is not worth a mention.
NEGLIGIBLE = 0.01


def judge_linear(model: LinearResult) -> LinearResult:
    return model.model_copy(
        update={
            "effects": tuple(_judge_effect(effect, model.scale) for effect in model.effects),
            "diagnostics": model.diagnostics and _judge_diagnostics(model.diagnostics),
            "ladder": model.ladder and _judge_ladder(model.ladder),
        }
    )


def judge_penalised(model: PenalisedResult) -> PenalisedResult:
    kept = tuple(entry.model_copy(update={"extreme": _extreme(entry.size, model.scale)}) for entry in model.kept)
    shrunk = model.shrinkage is not None and model.shrinkage < 1 - NEGLIGIBLE
    return model.model_copy(update={"kept": kept, "shrunk": shrunk})


def spread(found: Diagnostics) -> Spread:
    """Any verdict but `even` also makes the intervals robust."""
    if found.spread_p is None or found.spread_p >= UNEVEN_SPREAD_P:
        return "even"
    ratio = found.spread_ratio or 1
    return "widening" if ratio > 1.2 else "narrowing" if ratio < 0.8 else "uneven"


def _thin(rows: int | None) -> bool:
    return rows is not None and rows < FEWEST_LEVEL_ROWS


def _extreme(size: float | None, scale: Scale) -> bool:
    return scale.endswith("ratio") and size is not None and not 1 / LARGEST_QUOTED_RATIO <= size <= LARGEST_QUOTED_RATIO


def _judge_effect(effect: TermEffect, scale: Scale) -> TermEffect:
    return effect.model_copy(
        update={
            "thin_reference": _thin(effect.reference_rows),
            "contrasts": tuple(_judge_contrast(contrast, scale) for contrast in effect.contrasts),
        }
    )


def _judge_contrast(contrast: Contrast, scale: Scale) -> Contrast:
    return contrast.model_copy(
        update={
            "thin": _thin(contrast.rows),
            "extreme": tuple(name for name, value in contrast.size or () if _extreme(value, scale)),
        }
    )


def _judge_diagnostics(found: Diagnostics) -> Diagnostics:
    p_values = np.array([entry.test.p_value for entry in found.proportionality], float)
    far = found.residuals.far if found.residuals else 0
    return found.model_copy(
        update={
            "inflated": tuple(entry.variable for entry in found.inflation if entry.vif > INFLATED_VIF),
            "influential_rows": sum(entry.cooks_distance > INFLUENTIAL_COOKS for entry in found.influential),
            "spread": spread(found),
            "disproportionate": tuple(entry.variable for entry in compress(found.proportionality, holm(p_values))),
            "curved": found.curvature_p is not None
            and found.curvature_p < 0.01
            and (found.curvature_share or 0) > 0.005,
            "heavy_tails": (found.far_share or 0) > 0.008 and far > 2,
        }
    )


def _judge_ladder(ladder: Ladder) -> Ladder:
    chosen, full = [rung for rung in ladder.rungs if rung.size == ladder.enough][-1], ladder.rungs[-1]
    overfits = full.held_out > (1 + NEGLIGIBLE) * chosen.held_out and full.train < (1 - NEGLIGIBLE) * chosen.train
    gains = full.held_out < (1 - NEGLIGIBLE) * chosen.held_out
    return ladder.model_copy(update={"rest": "overfit" if overfits else "unsure_gain" if gains else "no_gain"})
