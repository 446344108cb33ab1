"""Each model's predictions and scores on the training, held-out and test rows."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from reporter.analyses.performance.classification import assess
from reporter.analyses.performance.predictions import Evaluated, Predicted
from reporter.models.nesting import some_rows
from reporter.models.protocol import Fit, Predict, WeightedAverage
from reporter.parallel import tasks
from reporter.results.comparison import Comparison
from reporter.results.model import FitVerdict, ModelResult, Scores
from reporter.study.kinds import Classes
from reporter.study.study import Study

# The training score only shows the gap to the held-out score, which this many rows settle.
MOST_TRAINING_ROWS = 20_000


def predict_all(study: Study, fits: Mapping[str, Fit], seed: int) -> dict[str, Evaluated]:
    train = study.plan.train[some_rows(len(study.plan.train), MOST_TRAINING_ROWS, tasks.seed_for(seed, "train"))]
    held = np.concatenate([study.plan.train[fold.held] for fold in study.plan.folds])
    tables = (study.sample.x[train], study.test.x)[: 2 if len(study.test) else 1]
    alone = [fit.predict for fit in fits.values() if not fit.traits.combines]
    calls = [partial(predict, x) for predict in alone for x in tables]
    found = tasks.run(calls, "Scoring models", here=True)
    known = [dict(zip(map(id, alone), found[at :: len(tables)], strict=True)) for at in range(len(tables))]

    def evaluate(fit: Fit) -> Evaluated:
        fitted, *tested = (_look_up(fit.predict, x, own) for x, own in zip(tables, known, strict=True))
        cv = Predicted(held, np.concatenate(fit.held_out))
        return Evaluated(
            fit, Predicted(train, fitted), cv, Predicted(study.plan.test, *tested) if tested else None, study
        )

    return {key: evaluate(fit) for key, fit in fits.items()}


def scored(study: Study, key: str, evaluated: Evaluated, comparison: Comparison, best: str) -> ModelResult:
    """The model's own result, with its metrics and the verdict on its fit."""
    model = evaluated.fit.result
    update: dict[str, object] = {
        "metrics": _scores(evaluated, lambda part: study.sample.scores(part.values, part.rows)),
        "fit": None if key == "baseline" else _verdict(study, key, evaluated, comparison),
    }
    if study.response.transform:
        update["original_metrics"] = _scores(
            evaluated,
            lambda part: study.sample.kind.scores(
                study.observed[part.rows], evaluated.point(part.values), study.sample.observations(part.rows).weights
            ),
        )
    if isinstance(study.sample.kind, Classes):
        update["classification"] = assess(study, evaluated, key == best)
    return model.model_copy(update=update)


def _look_up(predict: Predict, x: np.ndarray, known: Mapping[int, np.ndarray]) -> np.ndarray:
    """A blend takes its members' predictions for `x` from those that are `known`, by the identity of what made them."""
    if id(predict) in known:
        return known[id(predict)]
    return predict.combine(partial(_look_up, x=x, known=known)) if isinstance(predict, WeightedAverage) else predict(x)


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
    power, traits = 1 / study.sample.kind.power, evaluated.fit.traits
    if traits.group == "series":
        # Its early forecasts rest on few seasons, so the gap to one fit of them all measures the history, not the fit.
        return "neither"
    held_out = {standing.model: (standing.cv.estimate or 0) ** power for standing in comparison.ranking}
    own = next(standing for standing in comparison.ranking if standing.model == key)
    behind = not own.ties and (own.gap.estimate or 0) > 0.03
    train = study.sample.losses(evaluated.train.values, evaluated.train.rows).mean()
    if behind and train > 1.05 * min(held_out.values()):
        return "underfitting"
    if traits.memorises:
        return "overfitting" if behind and held_out[key] > held_out["baseline"] else "neither"
    # The gap is held against the baseline too: a near-perfect model's losses can differ widely and mean nothing.
    gap = held_out[key] - train
    wide = gap > 0.2 * held_out[key] and gap > 0.02 * held_out["baseline"]
    glaring = gap > 0.75 * held_out[key] and gap > 0.3 * held_out["baseline"] and not traits.stops_early
    return "overfitting" if glaring or (wide and behind) else "neither"
