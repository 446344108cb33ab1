"""The comparisons of predictor sets that the settings ask for."""

from collections.abc import Mapping

from reporter.analyses.performance.predictions import Evaluated
from reporter.analyses.selection.forward import select
from reporter.analyses.selection.sets import compare_named, named_sets
from reporter.errors import InputError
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
    found = {
        "selection": select(study, evaluated, settings) if settings.select else None,
        "sets": compare_named(study, evaluated, best, settings) if settings.predictor_sets else None,
    }
    return (structure or StructureResults()).model_copy(update=found)
