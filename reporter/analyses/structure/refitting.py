"""The same study under other folds or with other predictors, and a model's held-out predictions there."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from reporter.analyses.performance.comparison import error_gap
from reporter.analyses.performance.predictions import Evaluated, Predicted
from reporter.analyses.structure.verdicts import set_verdict
from reporter.models.registry import MODELS
from reporter.models.suite import cross_validate, refit
from reporter.results.structure import PredictorSet, SetComparison
from reporter.settings import Modelling
from reporter.stats.metrics import regression_scores
from reporter.study.encodings.features import columns_of
from reporter.study.splits.assignment import deal_folds
from reporter.study.splits.plan import independent_units
from reporter.study.study import Study

# One random fold of a table this large holds out enough rows to settle a score.
ONE_FOLD_ROWS = 10_000


def with_random_folds(study: Study, settings: Modelling) -> Study:
    """The folds that the training rows would have had if they were unrelated. The test rows stay out of them."""
    train = study.plan.train
    units = independent_units(study.table, study.sample)
    trained = units.take(train, study.sample)
    folds = deal_folds(trained, min(settings.folds, len(trained)), 1, settings.seed)
    plan = replace(
        study.plan, folds=folds[:1] if len(train) > ONE_FOLD_ROWS else folds, units=units.of_row, random=True
    )
    return study.replanned(plan)


def can_fit(key: str, study: Study) -> bool:
    """Whether a built-in model takes this kind of response, and its weights or exposure."""
    traits = MODELS[key].traits
    return study.sample.kind.name in traits.kinds and not (traits.unweighted and study.sample.row_weights is not None)


def evaluate(key: str, study: Study, settings: Modelling, tested: bool = True) -> Evaluated:
    """A built-in model refitted to this study. Its training rows are not scored, nor its test rows unless `tested`."""
    fit = (refit if tested else cross_validate)(key, study.training, settings)
    plan = study.plan
    cv = Predicted(np.concatenate([plan.train[fold.held] for fold in plan.folds]), np.concatenate(fit.held_out))
    test = Predicted(plan.test, fit.predict(study.test.x)) if tested and len(plan.test) else None
    return Evaluated(fit, Predicted(cv.rows[:0], cv.values[:0]), cv, test, study)


def compare_fits(
    study: Study, key: str, everything: Evaluated, fits: Mapping[str, tuple[tuple[str, ...], Evaluated]]
) -> SetComparison:
    def described(name: str, columns: tuple[str, ...], fit: Evaluated) -> PredictorSet:
        gap = error_gap(study, fit.cv, everything.cv)
        test_gap = error_gap(study, fit.test, everything.test) if fit.test and everything.test else None
        return PredictorSet(
            name=name,
            columns=columns,
            cv=study.sample.scores(fit.cv.values, fit.cv.rows),
            test=fit.test and study.test.scores(fit.test.values),
            gap=gap,
            test_gap=test_gap,
            verdict=set_verdict(gap),
            test_verdict=test_gap and set_verdict(test_gap),
        )

    return SetComparison(
        model=key,
        everything=described("all", columns_of(study.sample), everything),
        sets=tuple(described(name, *fit) for name, fit in fits.items()),
    )


def averaged(study: Study) -> np.ndarray:
    """The response of each row as it is averaged and predicted: in its own units, and for a duration, pseudo-values."""
    return study.observed if study.response.transform else study.sample.y


def lay_error(study: Study, evaluated: Evaluated, rows: np.ndarray, predicted: np.ndarray) -> tuple[float, float]:
    """The mean absolute error and R²; or the share of rows misclassified or pairs misordered, and its complement."""
    sample = study.sample
    right = sample.kind.pick(
        {"regression": None, "duration": "concordance", "binary": "accuracy", "multiclass": "accuracy"}
    )
    if right:
        share = float(np.nan_to_num(sample.scores(predicted, rows)[right], nan=0.5))
        return 1 - share, share
    scores = regression_scores(averaged(study)[rows], evaluated.point(predicted), sample.observations(rows).row_weights)
    return scores["mae"], scores["r2"]


def held_out_once(evaluated: Evaluated) -> Predicted:
    """Each row that was ever held out, in order, with its first prediction from a fold or as a test row."""
    parts = [part for part in (evaluated.cv, evaluated.test) if part]
    rows, first = np.unique(np.concatenate([part.rows for part in parts]), return_index=True)
    return Predicted(rows, np.concatenate([part.values for part in parts])[first])


def fold_numbers(study: Study) -> np.ndarray:
    """For each row, its fold in the first repeat from 1, or 0 for a test row, or -1 if it is never held out."""
    numbers = np.full(len(study.sample), -1)
    numbers[study.plan.test] = 0
    for k, fold in enumerate(study.plan.folds[: study.plan.record.folds]):
        numbers[study.plan.train[fold.held]] = k + 1
    return numbers
