"""The columns of predictions.csv that scored rows give: predictions, ranks, reasons and flags."""

from typing import TYPE_CHECKING, Any

import numpy as np

from reporter.analyses.prediction.frame import NO_PREDICTION, Wording, ranks, with_identifiers
from reporter.analyses.prediction.reasons import REASONS
from reporter.analyses.prediction.scoring import Scored

if TYPE_CHECKING:
    import pandas as pd

# A reason shows its value and its effect to this many significant digits.
VALUE_DIGITS, EFFECT_DIGITS = 4, 2


def predictions_frame(scored: Scored, wording: Wording) -> "pd.DataFrame":
    """Rows are numbered if they have no identifier, or are only part of their file."""
    scoring = scored.scorer.scoring
    ours: dict[str, Any]
    if scored.classes is None:
        ours = dict(zip(("prediction", "lower", "upper"), scored.predicted.T, strict=True))
    else:
        ours = {"prediction": np.array(scoring.classes, object)[scored.classes]}
        ours |= {f"probability_{name}": own for name, own in zip(scoring.classes, scored.predicted.T, strict=True)}
    ours["rank"] = ranks(ours, scoring.kind, scoring.classes)
    ours |= {f"reason_{k + 1}": _reason(scored, k, wording) for k in range(REASONS)}
    ours |= {"flagged": scored.flagged, **scored.flags, "flag_columns": _named_by_row(scored)}
    if scoring.exposure:
        ours[NO_PREDICTION] = np.where(np.isnan(scored.value), wording.why_not("exposure", scoring.exposure), "")
    identifiers = scoring.layout.identifiers(scored.table)
    return with_identifiers(ours, identifiers, None if identifiers and not scoring.layout.by else scored.rows)


def _rounded(values: np.ndarray, digits: int, most_step: float = np.inf) -> np.ndarray:
    """To significant digits, so that each distinct text is made once."""
    size = np.floor(np.log10(np.abs(values), out=np.zeros(len(values)), where=np.abs(values) > 1e-300))
    step = np.minimum(10 ** (size + 1 - digits), most_step)
    return np.round(values / step) * step


def _reason(scored: Scored, k: int, wording: Wording) -> np.ndarray:
    """The k-th reason of each row. An effect that would read as nothing is no reason."""
    texts = np.full(len(scored.x), "", object)
    effects = scored.effects[:, k]
    effects = _rounded(effects, EFFECT_DIGITS) if scored.classes is None else _points(effects)
    shown = np.abs(effects) > 1e-9 * np.abs(scored.value)
    for j in np.unique(scored.reasons[shown, k]):
        rows, variable = np.flatnonzero(shown & (scored.reasons[:, k] == j)), scored.scorer.variables[j]
        values = scored.x[rows, j]
        if variable.kind == "numeric":
            values = np.floor(values) if variable.is_date else _rounded(values, VALUE_DIGITS, 1)
        distinct, value_of = np.unique(values, return_inverse=True)
        named = [None if np.isnan(v) else variable.levels[int(v)] if variable.levels else v for v in distinct.tolist()]
        states = np.array([wording.state(variable.name, value) for value in named], object)[value_of]
        states[scored.unseen[rows, j]] = wording.why_not("unseen", variable.name)
        sizes, size_of = np.unique(effects[rows], return_inverse=True)
        texts[rows] = states + np.array([wording.effect(size) for size in sizes.tolist()], object)[size_of]
    return texts


def _points(chances: np.ndarray) -> np.ndarray:
    """Whole percentage points, and tenths of one below that."""
    return np.where(np.abs(chances) < 0.0095, np.round(chances, 3), np.round(chances, 2))


def _named_by_row(scored: Scored) -> np.ndarray:
    cells = scored.cells["outside_range"] | scored.cells["unseen_level"]
    names = np.full(len(cells), "", object)
    for j in np.flatnonzero(cells.any(axis=0)):
        rows = cells[:, j]
        names[rows] = np.where(names[rows] == "", "", names[rows] + "; ") + scored.scorer.variables[j].name
    return names
