"""A classifier's confusion matrices on the training, held-out and test rows."""

import numpy as np

from reporter.analyses.performance import roc
from reporter.analyses.performance.confusion import summarise
from reporter.analyses.performance.predictions import Evaluated, Predicted
from reporter.results.classification import Classification, Confusion, Rows
from reporter.stats import metrics
from reporter.stats.descriptive import systematic_sample
from reporter.study.sample import Sample
from reporter.study.study import Study

MOST_CURVES = 5


def assess(study: Study, evaluated: Evaluated, detailed: bool) -> Classification:
    """`detailed` adds curves, calibration and thresholds for the held-out and test rows."""
    sample = study.sample
    # Counting a row once for each repeat would narrow every interval and shrink every p-value.
    _, first = np.unique(evaluated.cv.rows, return_index=True)
    held = _as_weighted(sample, Predicted(evaluated.cv.rows[first], evaluated.cv.values[first]))
    test = evaluated.test and _as_weighted(sample, evaluated.test)
    parts: dict[Rows, Predicted | None] = {"train": _as_weighted(sample, evaluated.train), "cv": held, "test": test}
    matrices = {}
    for source, predicted in parts.items():
        if predicted is None or not len(predicted.rows):
            continue
        y = sample.y[predicted.rows].astype(np.intp)
        matrices[source] = _confusion(y, predicted.values, sample.classes, source)
        if detailed and source != "train":
            matrices[source] = _with_details(matrices[source], y, predicted.values, sample, held)
    return Classification(train=matrices["train"], cv=matrices["cv"], test=matrices.get("test"))


def _as_weighted(sample: Sample, part: Predicted) -> Predicted:
    """As many rows, each drawn as often as its weight says, so that every cell has its weighted share."""
    if sample.weights is None:
        return part
    order = np.lexsort((part.values[:, -1], part.values.argmax(axis=1), sample.y[part.rows]))
    drawn = systematic_sample(sample.weights[part.rows], order)
    return Predicted(part.rows[drawn], part.values[drawn])


def _confusion(y: np.ndarray, probabilities: np.ndarray, classes: tuple[str, ...], source: Rows) -> Confusion:
    confusion = summarise(metrics.confusion_counts(y, probabilities.argmax(axis=1), len(classes)), classes, source)
    scores = metrics.classification_scores(y, probabilities)
    areas = [scores["auc"]] if len(classes) == 2 else [metrics.auc(y == k, p) for k, p in enumerate(probabilities.T)]
    by_class = [dict(part) | {"auc": area} for part, area in zip(confusion.classes, areas, strict=True)]
    return Confusion.model_validate(
        dict(confusion) | {"classes": by_class, "auc": scores["auc"], "brier": scores["brier"]}
    )


def _with_details(
    confusion: Confusion, y: np.ndarray, probabilities: np.ndarray, sample: Sample, held: Predicted
) -> Confusion:
    """With many classes, only those that are hardest to tell from the rest get a curve."""
    hardest = sorted((part.auc, sample.classes.index(part.name)) for part in confusion.classes if part.auc is not None)
    curves = tuple(roc.curve(sample.classes[k], y == k, probabilities[:, k]) for _, k in hardest[:MOST_CURVES])
    if sample.task == "multiclass":
        calibration = roc.calibration(probabilities.argmax(axis=1) == y, probabilities.max(axis=1), sample.min_count)
        return confusion.model_copy(update={"curves": curves, "calibration": calibration})
    # The threshold is chosen in the folds, so that the test rows judge it fairly.
    held_event = sample.y[held.rows] == 1
    cuts = roc.candidate_thresholds(float(held_event.mean()))
    suggested = roc.best_threshold(held_event, held.values[:, 1], cuts)
    event, chance = y == 1, probabilities[:, 1]
    table = tuple(roc.thresholds(event, chance, cuts, suggested))
    calibration = roc.calibration(event, chance, sample.min_count)
    return confusion.model_copy(update={"curves": curves, "calibration": calibration, "thresholds": table})
