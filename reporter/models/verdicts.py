"""What the trees and their ensembles are said to show, decided from their stored numbers."""

from collections.abc import Mapping
from typing import Any

from reporter.results.model import ModelResult
from reporter.results.trees import BaggingResult, BlendResult, Change, TreeResult, TreeStudies

# The relative changes in error that are worth a word.
BAGGING_MARGIN, BLEND_MARGIN, DEPTH_MARGIN = 0.01, 0.001, 0.02
# Shares of the resampled trees.
FIRM, RIVAL = 0.7, 0.1


def with_verdicts(models: Mapping[str, Any], metric: str) -> dict[str, Any]:
    """The scored models. Bagging is judged against the single tree, so this waits until all have their scores."""
    single = next((model for model in models.values() if isinstance(model, TreeResult)), None)
    return {key: model.model_copy(update=_verdicts(model, single, metric)) for key, model in models.items()}


def _verdicts(model: ModelResult, single: TreeResult | None, metric: str) -> dict[str, object]:
    if isinstance(model, TreeResult) and model.studies:
        return {"studies": _judged(model.studies)}
    if isinstance(model, BaggingResult) and single:
        own, other = ((scored.metrics.cv or {}).get(metric) for scored in (model, single))
        return {"against_tree": _change(own, other, BAGGING_MARGIN) if other else None}
    if isinstance(model, BlendResult):
        return {"against_best": _change(model.error, min(member.error for member in model.members), BLEND_MARGIN)}
    return {}


def _change(own: float | None, other: float, margin: float) -> Change:
    ratio = own / other - 1 if other and own is not None else 0
    return Change(ratio=ratio, verdict="alike" if abs(ratio) < margin else "better" if ratio < 0 else "worse")


def _judged(studies: TreeStudies) -> TreeStudies:
    errors, firm = studies.by_depth.held_out, [split.share >= FIRM for split in studies.survival]
    verdicts = {
        "overgrows": errors[-1] > (1 + DEPTH_MARGIN) * errors[studies.by_depth.best],
        "firm": "top" if all(firm) else "first" if firm[0] else "none",
        "rivalled": bool(studies.rival and studies.rival.share >= RIVAL),
    }
    return studies.model_copy(update=verdicts)
