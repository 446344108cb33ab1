"""The comparisons of predictor sets that the settings ask for."""

from collections.abc import Mapping

from reporter.analyses.performance.predictions import Evaluated
from reporter.analyses.selection.forward import select
from reporter.analyses.selection.sets import compare_sets, named_sets
from reporter.errors import InputError
from reporter.models.registry import having
from reporter.models.suite import stand_in
from reporter.results.structure import StructureResults
from reporter.settings import Modelling
from reporter.study.encodings.features import columns_of
from reporter.study.study import Study


def check_selection(study: Study, settings: Modelling) -> None:
    """Refuse, before any model is fitted, what `add_selection` could not do afterwards."""
    named_sets(study, settings)
    if settings.select and len(columns_of(study.sample)) < 3:
        raise InputError(
            "--select forward starts from the best pair, so it needs at least 3 predictors to choose from."
        )


def add_selection(
    structure: StructureResults | None, study: Study, evaluated: Mapping[str, Evaluated], best: str, settings: Modelling
) -> StructureResults | None:
    """`structure` with forward selection and the named sets, which result.json keeps in the same part."""
    if not (settings.select or settings.predictor_sets):
        return structure
    # Not every model can be refitted to any set.
    key, sets = best if best in having("any_subset") else stand_in(), named_sets(study, settings)
    found = {
        "selection": select(study, evaluated, settings) if settings.select else None,
        "sets": compare_sets(study, evaluated, key, sets, settings) if sets else None,
    }
    return (structure or StructureResults()).model_copy(update=found)
