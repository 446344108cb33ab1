"""The analyses of groups, time and place that apply to a study."""

from collections.abc import Mapping

from reporter.analyses.performance.predictions import Evaluated
from reporter.analyses.structure.contrast import contrast
from reporter.analyses.structure.refitting import can_fit
from reporter.analyses.structure.spatial import coordinates, examine_space, spatial_forest
from reporter.analyses.structure.sweep import sweep
from reporter.analyses.structure.timeline import timeline
from reporter.errors import InputError
from reporter.models.registry import having
from reporter.parallel import progress
from reporter.results.structure import StructureResults
from reporter.settings import Modelling
from reporter.study.study import Study


def check_structure(study: Study, settings: Modelling) -> None:
    """Refuse, before any model is fitted, what `examine_structure` could not do afterwards."""
    if settings.spatial_forest:
        coordinates(study)
        if not can_fit("forest", study):
            raise InputError(
                "--spatial-forest needs the forest, which is not fitted to this kind of response or with weights. "
                "Leave it out, or give --task regression and --no-weights."
            )


def examine_structure(
    study: Study, evaluated: Mapping[str, Evaluated], best: str, settings: Modelling
) -> StructureResults | None:
    """None when the rows are unrelated and no option asks for more."""
    relation = study.plan.record.related_by
    if relation == "random" and not settings.spatial_forest:
        return None
    progress.report("Comparing ways to test")
    return StructureResults(
        contrast=contrast(study, evaluated, best, settings)
        if relation != "random" and study.sample.variables
        else None,
        space=examine_space(study, evaluated[best], settings) if relation == "spatial" else None,
        sweep=sweep(study, [key for key in having("stand_in") if key in evaluated], settings),
        spatial_forest=spatial_forest(study, evaluated, settings) if settings.spatial_forest else None,
        timeline=timeline(study, evaluated[best], evaluated["baseline"]) if relation == "time" else None,
    )
