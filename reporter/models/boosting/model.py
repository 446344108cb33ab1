"""Gradient boosting with XGBoost: at the workshop's settings, or else tuned."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from reporter.models import protocol
from reporter.models.boosting import search
from reporter.models.boosting.booster import BoostedTrees, Booster, Setup
from reporter.models.boosting.inputs import Columns
from reporter.models.nesting import is_in_time, some_rows
from reporter.models.protocol import Fit, Predict, Request, WeightedAverage, cross_fit, from_folds
from reporter.models.shares import ranked_shares
from reporter.parallel import tasks
from reporter.results.model import PlainResult
from reporter.results.trees import BoostingResult, Trial
from reporter.study.kinds import Ordinal
from reporter.study.sample import Sample

# On the watersheds' 2,455 rows, the error with 64 bins is within 0.2% of that with 128, and with 32 it is 1.3% higher.
UNTUNED_BINS = (64, 128)


class Parameters(protocol.Parameters):
    """The search keeps whatever is set. Setting `rounds` turns it off, and the rest default to the workshop's."""

    rounds: int | None = Field(default=None, ge=1, le=100_000)
    eta: float | None = Field(default=None, gt=0, le=1)
    depth: int | None = Field(default=None, ge=1, le=30)
    subsample: float | None = Field(default=None, gt=0, le=1)
    colsample: float | None = Field(default=None, gt=0, le=1)
    penalty: float | None = Field(default=None, ge=0, le=1e9)
    bins: int | None = Field(default=None, ge=64, le=65_536)
    tuning_rows: int | None = Field(default=None, ge=10)


def fit(request: Request) -> Fit:
    fixed = request.parameters.model_dump(exclude_none=True, exclude={"tuning_rows"})
    if not request.workshop and "rounds" not in fixed:
        return _fit_tuned(request, fixed)
    setups = [Setup(**{"bins": search.bins_for(len(request.training.sample), *UNTUNED_BINS)} | fixed)]
    final, by_fold = cross_fit(request, partial(_learn_fixed, setups[0]))
    return _as_fit(request, setups, [final], by_fold)


def _fit_tuned(request: Request, fixed: dict[str, Any]) -> Fit:
    """Each fold searches its own training rows, so its score is not flattered. The final model pools the searches."""
    training, sample, eta = request.training, request.training.sample, fixed.get("eta")
    candidates = search.candidates(sample, fixed)
    seeds = [tasks.seed_for(request.seed, k) for k in range(len(training.folds))]
    folds = [(fold.train, seed) for fold, seed in zip(training.folds, seeds, strict=True)]
    most = request.parameters.tuning_rows or search.rows_to_search(sample)
    tuned_on = [(rows[some_rows(len(rows), most, seed)], seed) for rows, seed in folds]
    searches = tasks.run([partial(_search, sample, *own, candidates, is_in_time(training)) for own in tuned_on])
    found = search.pooled(searches, sample)
    setups = search.scaled_up(found, sample, search.FINAL, eta)
    finals = [
        partial(_learn, setup, found.columns, search.FINAL, sample, request.seed + k) for k, setup in enumerate(setups)
    ]
    refits = [partial(_refit, sample, *fold, own, eta) for fold, own in zip(folds, searches, strict=True)]
    if request.folds_only:
        by_fold = tasks.run(refits)
        return from_folds(training, by_fold[0], by_fold, PlainResult())
    fitted: list[Any] = tasks.run(finals if request.final_only else [*finals, *refits])
    setups = [replace(own, rounds=final.model.num_boosted_rounds()) for own, final in zip(setups, fitted, strict=False)]
    shown = ("depth", "colsample", "penalty", "log_scale", "ordered", "eta")
    trials = tuple(
        Trial(
            settings={name: getattr(tried, name) for name in shown}
            | {"paired": tried.paired and bool(found.columns.pairs)},
            rounds=found.rounds(tried),
            error=curve.min() ** sample.kind.power,
            chosen=tried in found.chosen(sample),
        )
        for tried, curve in found.curves.items()
    )
    return _as_fit(
        request,
        setups,
        fitted[: len(setups)],
        fitted[len(setups) :],
        trials=trials,
        tuning_rows=most if any(len(fold.train) > most for fold in training.folds) else None,
        capped=setups[0].rounds == search.most_rounds(sample) and setups[0].eta >= candidates[0].eta,
    )


def _search(
    sample: Sample, rows: np.ndarray, seed: int, setups: Sequence[Setup], in_time: bool
) -> search.ParameterSearch:
    return search.search(sample.take(rows), setups, in_time, seed)


def _refit(sample: Sample, rows: np.ndarray, seed: int, found: search.ParameterSearch, eta: float | None) -> Predict:
    own = sample.view(rows)
    setups = search.scaled_up(found, own, search.IN_FOLD, eta)
    return _average([_learn(setup, found.columns, search.IN_FOLD, own, seed + k) for k, setup in enumerate(setups)])


def _learn(setup: Setup, columns: Columns, pace: search.Pace, sample: Sample, seed: int) -> BoostedTrees:
    booster = Booster(sample, setup, seed, columns)
    search.advance_while_moving(booster, setup.rounds, pace, seed)
    return booster.finish()


def _learn_fixed(setup: Setup, sample: Sample, seed: int) -> BoostedTrees:
    booster = Booster(sample, setup, seed)
    booster.advance(setup.rounds)
    return booster.finish()


def _average(boosters: Sequence[BoostedTrees]) -> Predict:
    return WeightedAverage(tuple(boosters), (1 / len(boosters),) * len(boosters))


def _as_fit(
    request: Request, setups: Sequence[Setup], finals: Sequence[BoostedTrees], by_fold: Sequence[Predict], **tuning: Any
) -> Fit:
    """The parameters are the best booster's. Boosters count alike in importance, whatever their gain's scale."""
    variables, columns = request.training.sample.variables, finals[0].inputs.columns
    gains = [final.gains(len(variables)) for final in finals]
    importance = ranked_shares(np.sum([own / (own.sum() or 1) for own in gains], axis=0), variables)
    parameters = asdict(setups[0]) | {"paired": bool(columns.pairs), "screened": len(columns.used or ())}
    if not isinstance(request.training.sample.kind, Ordinal):
        del parameters["ordered"]
    result = BoostingResult(parameters=parameters, importance=importance, **tuning)
    return from_folds(request.training, _average(finals), by_fold, result)
