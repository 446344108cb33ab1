"""Sets of predictors side by side: one model, the same folds, and a paired comparison with all predictors."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from reporter.analyses.performance.predictions import Evaluated
from reporter.analyses.structure.refitting import compare_fits, evaluate
from reporter.errors import InputError
from reporter.parallel import tasks
from reporter.results.structure import SetComparison
from reporter.settings import Modelling
from reporter.study.encodings.features import columns_of, positions_of
from reporter.study.study import Study

Sets = Mapping[str, tuple[str, ...]]


def named_sets(study: Study, settings: Modelling) -> Sets:
    """The user's sets, with each column spelled as in the table."""
    sets, predictors = {}, columns_of(study.sample)
    for name, typed in settings.predictor_sets.items():
        option = f"Predictor set {name!r}"
        sets[name] = tuple(dict.fromkeys(study.table.column(column, option).name for column in typed))
        if not sets[name]:
            raise InputError(f"{option} names no column.")
        for column in sets[name]:
            if column not in predictors:
                raise InputError(
                    f"{option}: {column!r} is not one of this report's predictors. Take it out of the set, "
                    "or bring it in with --keep or --predictors."
                )
    return sets


def compare_sets(
    study: Study, evaluated: Mapping[str, Evaluated], key: str, sets: Sets, settings: Modelling
) -> SetComparison:
    studies = [replace(study, sample=study.sample.select(positions_of(study.sample, each))) for each in sets.values()]
    calls = [partial(evaluate, key, narrowed, settings) for narrowed in studies]
    fits = tasks.run(calls, "Comparing predictor sets", here=True)
    everything = evaluated.get(key) or evaluate(key, study, settings)
    return compare_fits(study, key, everything, {name: (sets[name], fit) for name, fit in zip(sets, fits, strict=True)})
