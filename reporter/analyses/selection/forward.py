"""Forward selection of predictors under the study's folds, and again across the sweep. It never sees a test row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np

from reporter.analyses.performance.predictions import Evaluated
from reporter.analyses.selection.sets import compare_sets
from reporter.analyses.structure.proxy import ProxyModel, thinned
from reporter.analyses.structure.refitting import can_fit
from reporter.analyses.structure.sweep import clustered, sweep_metrics
from reporter.models.registry import having
from reporter.models.suite import stand_in
from reporter.parallel import tasks
from reporter.results.structure import Run, Selection, Step
from reporter.settings import Modelling, flags
from reporter.study.encodings.features import columns_of, positions_of
from reporter.study.sample import Training
from reporter.study.study import Study

SEARCH_ROWS = 20_000
RUN_ROWS = 3_000
# Pairs grow with the square of the candidates, so beyond this many only the best on their own are searched.
MAX_CANDIDATES = 40
# An addition helps when it lowers the error by this share.
SMALLEST_GAIN = 0.001
# A column is consistently chosen when more than this share of all runs choose it.
CONSISTENT = 0.5


@dataclass(frozen=True)
class ForwardSearch:
    path: tuple[Step, ...]
    candidates: int
    tried: int

    @property
    def selected(self) -> tuple[str, ...]:
        return tuple(column for step in self.path if step.kept for column in step.added)


def select(study: Study, evaluated: Mapping[str, Evaluated], settings: Modelling) -> Selection:
    """The search with a light model, then the suite's own version of it on what it chose and on all predictors."""
    searcher = stand_in()
    training = thinned(study.training, SEARCH_ROWS, settings.seed)
    search = forward(ProxyModel(searcher, training, settings.seed))
    trainings = {count: each for count, each in clustered(study, RUN_ROWS, settings, resample=True).items() if count}
    keys = [key for key in having("stand_in") if key == searcher or (key in having("bagged") and can_fit(key, study))]
    calls = [partial(_run, key, count, each, settings.seed) for count, each in trainings.items() for key in keys]
    runs = tasks.run(calls, "Selecting across the sweep") if len(trainings) > 1 else []
    frequency = frequencies(runs)
    consistent = tuple(column for column, shares in frequency.items() if np.mean([*shares.values()]) > CONSISTENT)
    sets = {"selected": search.selected}
    if consistent and set(consistent) != set(search.selected):
        sets["consistent"] = consistent
    return Selection(
        rows=len(training.sample),
        candidates=search.candidates,
        tried=search.tried,
        path=search.path,
        selected=search.selected,
        comparison=compare_sets(study, evaluated, searcher, sets, settings),
        options={name: flags({"predictors": [*sets[name]]}) for name in sets},
        runs=tuple(runs),
        run_rows=min(RUN_ROWS, len(study.plan.train)) if runs else 0,
        frequency=frequency,
        consistent=consistent,
    )


def forward(proxy: ProxyModel) -> ForwardSearch:
    """CAST's `ffs`: the best pair of columns, then the best addition for as long as it lowers the error.

    Unlike `ffs`, an addition must lower the error by SMALLEST_GAIN, and classes are judged by log loss, not accuracy.
    The path ends with the best addition that was turned down.
    """
    candidates, tried = columns_of(proxy.training.sample), 0
    if len(candidates) > MAX_CANDIDATES:
        alone = _errors(proxy, [(column,) for column in candidates], "Screening predictors")
        tried, candidates = (
            len(alone),
            tuple(candidates[k] for k in np.argsort(alone[:, 0], kind="stable")[:MAX_CANDIDATES]),
        )
    chosen: tuple[str, ...] = ()
    path: list[Step] = []
    options: list[tuple[str, ...]] = list(combinations(candidates, 2))
    while options:
        step = f"Selecting predictor {len(chosen) + 1}" if chosen else "Selecting the best pair"
        errors = _errors(proxy, [chosen + option for option in options], step)
        tried += len(options)
        best = int(np.argmin(errors[:, 0]))
        helps = not path or errors[best, 0] < (1 - SMALLEST_GAIN) * path[-1].error
        others = np.delete(errors[:, 0], best).tolist()
        path.append(
            Step(added=options[best], error=errors[best, 0], standard_error=errors[best, 1], others=others, kept=helps)
        )
        chosen += options[best]
        options = [(column,) for column in candidates if helps and column not in chosen]
    return ForwardSearch(tuple(path), len(candidates), tried)


def frequencies(runs: Sequence[Run]) -> dict[str, dict[str, float]]:
    """For each column that was ever chosen, the most chosen first, the share of each model's runs that chose it."""
    by_model = {key: [run for run in runs if run.model == key] for key in dict.fromkeys(run.model for run in runs)}
    shares = {
        column: {key: sum(column in run.columns for run in own) / len(own) for key, own in by_model.items()}
        for column in dict.fromkeys(column for run in runs for column in run.columns)
    }
    return dict(sorted(shares.items(), key=lambda item: -sum(item[1].values())))


def _errors(proxy: ProxyModel, sets: Sequence[tuple[str, ...]], step: str) -> np.ndarray:
    return np.array(tasks.run([partial(proxy.error, positions_of(proxy.training.sample, each)) for each in sets], step))


def _run(key: str, count: int, training: Training, seed: int) -> Run:
    proxy = ProxyModel(key, training, seed)
    columns = forward(proxy).selected
    predicted = np.concatenate(proxy.held_out(positions_of(training.sample, columns)))
    metrics = sweep_metrics(training.sample, predicted, np.concatenate([fold.held for fold in training.folds]))
    return Run(model=key, clusters=count, columns=columns, metrics=metrics)
