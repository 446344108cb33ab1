"""What groups, time and place do to the scores, and which predictors are needed."""

from collections.abc import Mapping

from reporter.analyses.performance.predictions import Evaluated
from reporter.analyses.selection.forward import select
from reporter.analyses.selection.sets import compare_named, named_sets
from reporter.analyses.structure.contrast import contrast
from reporter.analyses.structure.spatial import coordinates, examine_space, spatial_forest
from reporter.analyses.structure.sweep import sweep
from reporter.analyses.structure.timeline import timeline
from reporter.errors import InputError
from reporter.models.registry import having
from reporter.parallel import progress
from reporter.results.structure import StructureResults
from reporter.settings import Modelling
from reporter.study.study import Study


def check_options(study: Study, settings: Modelling) -> None:
    """Refuse, before any model is fitted, what `examine_structure` could not do afterwards."""
    named_sets(study, settings)
    if settings.spatial_forest:
        coordinates(study, settings)
    if settings.select and len({variable.column for variable in study.sample.variables}) < 3:
        raise InputError(
            "--select forward starts from the best pair, so it needs at least 3 predictors to choose from."
        )


def examine_structure(
    study: Study, evaluated: Mapping[str, Evaluated], best: str, settings: Modelling
) -> StructureResults | None:
    """None when the rows are unrelated and no option asks for more."""
    relation = study.plan.record.related_by
    if relation == "random" and not (settings.select or settings.predictor_sets or settings.spatial_forest):
        return None
    check_options(study, settings)
    progress.report("Comparing ways to test")
    swept = [key for key in having("stand_in") if key in evaluated]
    return StructureResults(
        contrast=contrast(study, evaluated, best, settings) if relation != "random" else None,
        space=examine_space(study, evaluated[best], settings) if relation == "spatial" else None,
        sweep=sweep(study, swept, settings),
        spatial_forest=spatial_forest(study, evaluated, settings) if settings.spatial_forest else None,
        timeline=timeline(study, evaluated[best], evaluated["baseline"]) if relation == "time" else None,
        selection=select(study, evaluated, settings) if settings.select else None,
        sets=compare_named(study, evaluated, best, settings) if settings.predictor_sets else None,
    )
