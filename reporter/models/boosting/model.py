"""Gradient boosting with XGBoost: at the workshop's settings, or else tuned."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from reporter.models import protocol
from reporter.models.boosting import search
from reporter.models.boosting.booster import BoostedTrees, Booster, Setup
from reporter.models.nesting import is_in_time, some_rows
from reporter.models.protocol import Fit, Request, cross_fit, from_folds
from reporter.models.shares import ranked_shares
from reporter.parallel import tasks
from reporter.results.trees import BoostingResult, Trial
from reporter.study.sample import Sample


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
    setup = Setup(**fixed)
    final, by_fold = cross_fit(request, partial(_learn, setup))
    return _as_fit(request, setup, final, by_fold)


def _fit_tuned(request: Request, fixed: dict[str, Any]) -> Fit:
    """Each fold searches its own training rows, so its score is not flattered. The final model pools the searches."""
    training, sample = request.training, request.training.sample
    setups = search.candidates(len(sample), len(sample.variables), fixed)
    seeds = [tasks.seed_for(request.seed, k) for k in range(len(training.folds))]
    folds = [(fold.train, seed) for fold, seed in zip(training.folds, seeds, strict=True)]
    most = request.parameters.tuning_rows or search.rows_to_search(sample)
    tuned_on = [(rows[some_rows(len(rows), most, seed)], seed) for rows, seed in folds]
    searches = tasks.run([partial(_search, sample, *own, setups, is_in_time(training)) for own in tuned_on])
    found = search.pooled(searches, sample)
    setup = search.scaled_up(found, sample, fixed.get("eta"))
    refits = [partial(_refit, sample, *fold, own, fixed.get("eta")) for fold, own in zip(folds, searches, strict=True)]
    final, *by_fold = tasks.run([partial(_learn, setup, sample, request.seed), *refits])
    trials = tuple(
        Trial(
            settings={name: getattr(tried, name) for name in ("depth", "colsample", "penalty", "log_scale", "eta")},
            rounds=found.rounds(tried),
            error=curve.min() ** sample.kind.power,
            chosen=tried == found.best(),
        )
        for tried, curve in found.curves.items()
    )
    sampled = any(len(fold.train) > most for fold in training.folds)
    capped = setup.rounds == search.most_rounds(sample) and setup.eta >= found.best().eta
    return _as_fit(request, setup, final, by_fold, trials=trials, tuning_rows=most if sampled else None, capped=capped)


def _search(
    sample: Sample, rows: np.ndarray, seed: int, setups: Sequence[Setup], in_time: bool
) -> search.ParameterSearch:
    return search.search(sample.take(rows), setups, in_time, seed)


def _refit(
    sample: Sample, rows: np.ndarray, seed: int, found: search.ParameterSearch, eta: float | None
) -> BoostedTrees:
    own = sample.take(rows)
    return _learn(search.scaled_up(found, own, eta), own, seed)


def _learn(setup: Setup, sample: Sample, seed: int) -> BoostedTrees:
    booster = Booster(sample, setup, seed)
    booster.advance(setup.rounds)
    return booster.finish()


def _as_fit(request: Request, setup: Setup, final: BoostedTrees, by_fold: Sequence[BoostedTrees], **tuning: Any) -> Fit:
    importance = ranked_shares(final.gains(), request.training.sample.variables)
    result = BoostingResult(parameters=asdict(setup), importance=importance, **tuning)
    return from_folds(request.training, final, by_fold, result)
