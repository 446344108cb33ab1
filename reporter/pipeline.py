"""The steps from a table to a result, in order."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib import metadata
from platform import python_version

from reporter.analyses.associations.analysis import associate, check_focus
from reporter.analyses.associations.drivers import with_associations
from reporter.analyses.checks.catalogue import run_checks
from reporter.analyses.disclosure.withholding import withhold, withhold_changes
from reporter.analyses.drift.changes import with_changes
from reporter.analyses.drift.profile import profile
from reporter.analyses.drivers.explanation import explain
from reporter.analyses.effects.analysis import estimate_effects, with_effects
from reporter.analyses.first_look.overview import describe
from reporter.analyses.forecasting.examination import examine_series, of_predictors
from reporter.analyses.forecasting.request import read_future
from reporter.analyses.forecasting.rolling import roll_origin
from reporter.analyses.forecasting.tidying import tidied, unfinished
from reporter.analyses.kinds.summary import summarise_kind
from reporter.analyses.page.plan import with_page
from reporter.analyses.performance.comparison import compare
from reporter.analyses.performance.scoring import predict_all, scored
from reporter.analyses.performance.suspects import score_without_suspects
from reporter.analyses.performance.verdicts import judge
from reporter.analyses.prediction.calculator import make_calculator
from reporter.analyses.prediction.gains import gains
from reporter.analyses.prediction.request import Outcome, apply_model, read_request
from reporter.analyses.readings import assumed_readings
from reporter.analyses.segments.discovery import find_segments
from reporter.analyses.selection.examination import add_selection, check_selection
from reporter.analyses.structure.examination import check_structure, examine_structure
from reporter.analyses.survey.analysis import with_survey
from reporter.models import suite
from reporter.models.protocol import Fit
from reporter.models.verdicts import with_verdicts
from reporter.parallel import progress, tasks
from reporter.render.style import style_from
from reporter.render.text.cells import CellWords
from reporter.results.result import Provenance, Result
from reporter.results.style import Style
from reporter.settings import NOTHING_SUPPLIED, Settings, Supplied, command, non_default
from reporter.study.gathering import gathered
from reporter.study.prepare import prepare
from reporter.tables.sources.source import display
from reporter.tables.table import Table
from reporter.version import __version__

_LIBRARIES = ("numpy", "scipy", "numba", "statsmodels", "matplotlib", "weasyprint", "xgboost", "cubist")


@dataclass(frozen=True, eq=False)
class Occasion:
    """What a run knows beside the table: the house style, the settings as the user gave them, and the last result."""

    style: Style
    settings: Settings
    previous: Result | None = None

    @property
    def last_lead(self) -> str | None:
        return self.previous.explanatory.lead if self.previous and self.previous.explanatory else None


def analyse(
    table: Table, settings: Settings, supplied: Supplied = NOTHING_SUPPLIED, occasion: Occasion | None = None
) -> Outcome:
    """Everything that can be wrong with the input is found before the first model is fitted."""
    entries = suite.choose(settings, supplied.estimators)
    occasion = occasion or Occasion(style_from(settings), settings)
    progress.report("Preparing the data")
    table, settings = gathered(table, settings)
    study = prepare(table, settings, occasion.previous)
    if settings.horizon and (tidy := tidied(table, study)) is not table:
        table, study = tidy, prepare(tidy, settings, occasion.previous)
    check_structure(study, settings)
    check_selection(study, settings)
    check_focus(study, settings)
    effects = estimate_effects(study, settings)
    future = read_future(study, table, settings, supplied.new_rows)
    request = read_request(study, table, settings, supplied, future)

    # Steps that mostly keep to one core run beside those that can use the others.
    described, outcomes = tasks.both(
        lambda: (associate(study, settings, occasion.last_lead), describe(study, settings), profile(table, study)),
        lambda: suite.fit_all(entries, study.training, settings, study.sample),
    )
    associations, overview, table_profile = described
    plain = predict_all(study, {key: fit for key, fit in outcomes.items() if isinstance(fit, Fit)}, settings.seed)
    rolling = roll_origin(study, plain, settings, future)
    evaluated = plain | (rolling.evaluated if rolling else {})
    best, comparison = compare(study, evaluated)
    best_plain, plain_comparison = of_predictors(plain, best, comparison)
    explained, structure = tasks.both(
        lambda: explain(study, plain, best_plain, plain_comparison, settings.seed),
        lambda: add_selection(examine_structure(study, evaluated, best, settings), study, evaluated, best, settings),
    )
    drivers, explanation = explained
    forecasting = examine_series(rolling, best, future, settings)
    scores = {key: scored(study, key, model, comparison, best) for key, model in evaluated.items()}
    result = Result(
        task=study.sample.task,
        response=study.response,
        data=study.data,
        questions=study.roles.questions,
        overview=overview,
        validation=study.plan.record,
        models=with_verdicts(outcomes | scores, comparison.metric),
        best_model=best,
        comparison=comparison,
        drivers=drivers,
        explanation=explanation,
        structure=structure,
        findings=score_without_suspects(study, evaluated, best, settings),
        forecast=forecasting.forecast,
        gains=gains(study, evaluated[best]),
        profile=table_profile,
        style=occasion.style,
        provenance=_provenance(occasion.settings),
    )
    result = with_survey(with_associations(result, associations), study, settings.seed)
    result = result.model_copy(update={"kind_summary": summarise_kind(study, settings.focus, result.drivers)})
    calculator, segments = tasks.both(
        lambda: make_calculator(study, evaluated, result, settings.seed),
        lambda: find_segments(study, result.drivers, settings.seed),
    )
    result = with_effects(result.model_copy(update={"calculator": calculator, "segments": segments}), effects)
    checks, findings = run_checks(study, evaluated, result)
    findings = (*unfinished(table), *assumed_readings(result, settings.focus), *findings)
    result = judge(result.model_copy(update={"checks": checks, "findings": findings}))
    applied = apply_model(request, entries, plain, best_plain, forecasting, result, CellWords(result))
    result = withhold(applied.result, table, study, settings)
    result = withhold_changes(with_changes(result, occasion.previous, table, study), occasion.previous, table, study)
    return applied._replace(result=with_page(result, occasion.last_lead))


def _provenance(settings: Settings) -> Provenance:
    versions = {"reporter": __version__, "python": python_version()}
    for name in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    values = non_default(settings, display)
    return Provenance(created=datetime.now(UTC), versions=versions, settings=values, command=command(values))
