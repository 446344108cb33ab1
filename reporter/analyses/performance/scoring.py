"""Each model's predictions and scores on the training, held-out and test rows."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from reporter.analyses.performance.classification import assess
from reporter.analyses.performance.conformal import calibrate
from reporter.analyses.performance.predictions import Evaluated, Predicted
from reporter.models.nesting import some_rows
from reporter.models.protocol import Fit
from reporter.parallel import tasks
from reporter.results.comparison import Comparison
from reporter.results.model import FitVerdict, ModelResult, Scores
from reporter.stats.metrics import losses, score
from reporter.study.study import Study

# The training score only shows the gap to the held-out score, which this many rows settle.
MOST_TRAINING_ROWS = 20_000

# These fit their own training rows closely by design, however well they predict.
_MEMORISING = ("forest", "bagging", "blend")


def predict_all(study: Study, fits: Mapping[str, Fit], seed: int) -> dict[str, Evaluated]:
    train = study.plan.train[some_rows(len(study.plan.train), MOST_TRAINING_ROWS, tasks.seed_for(seed, "train"))]
    held = np.concatenate([study.plan.train[fold.held] for fold in study.plan.folds])
    x = study.sample.x[train]
    calls = [partial(_predict, fit, train, x, held, study.plan.test, study.test.x) for fit in fits.values()]
    return dict(zip(fits, tasks.run(calls, "Scoring models", here=True), strict=True))


def scored(study: Study, key: str, evaluated: Evaluated, comparison: Comparison, best: str) -> ModelResult:
    """The model's own result, with its metrics and the verdict on its fit."""
    model = evaluated.fit.result
    update: dict[str, object] = {
        "metrics": _scores(evaluated, lambda part: score(study.sample.y[part.rows], part.values)),
        "fit": None if key == "baseline" else _verdict(study, key, evaluated, comparison),
    }
    if study.response.transform:
        point = calibrate(study, evaluated).point
        update["original_metrics"] = _scores(
            evaluated, lambda part: score(study.observed[part.rows], point(part.values))
        )
    if study.sample.classes:
        update["classification"] = assess(study, evaluated, key == best)
    return model.model_copy(update=update)


def _predict(
    fit: Fit, train: np.ndarray, x: np.ndarray, held: np.ndarray, test: np.ndarray, test_x: np.ndarray
) -> Evaluated:
    return Evaluated(
        fit,
        train=Predicted(train, fit.predict(x)),
        cv=Predicted(held, np.concatenate(fit.held_out)),
        test=Predicted(test, fit.predict(test_x)) if len(test) else None,
    )


def _scores(evaluated: Evaluated, measure: Callable[[Predicted], Mapping[str, float | None]]) -> Scores:
    return Scores(
        train=dict(measure(evaluated.train)),
        cv=dict(measure(evaluated.cv)),
        test=dict(measure(evaluated.test)) if evaluated.test else None,
    )


def _verdict(study: Study, key: str, evaluated: Evaluated, comparison: Comparison) -> FitVerdict:
    """Overfitting is a gap between training and held-out loss that costs accuracy.

    Underfitting is a loss on the model's own training rows that is worse than the best model's on unseen rows.
    """
    y = study.sample.y
    power = 2 if comparison.metric == "rmse" else 1
    held_out = {standing.model: (standing.cv.estimate or 0) ** power for standing in comparison.ranking}
    own = next(standing for standing in comparison.ranking if standing.model == key)
    behind = not own.ties and (own.gap.estimate or 0) > 0.03
    train = losses(y[evaluated.train.rows], evaluated.train.values).mean()
    if behind and train > 1.05 * min(held_out.values()):
        return "underfitting"
    if key in _MEMORISING:
        return "overfitting" if behind and held_out[key] > held_out["baseline"] else "neither"
    # The gap is held against the baseline too: a near-perfect model's losses can differ widely and mean nothing.
    gap = held_out[key] - train
    wide = gap > 0.2 * held_out[key] and gap > 0.02 * held_out["baseline"]
    glaring = gap > 0.75 * held_out[key] and gap > 0.3 * held_out["baseline"] and key != "boosting"
    return "overfitting" if glaring or (wide and behind) else "neither"
