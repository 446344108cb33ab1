"""The whole of result.json."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, model_validator

from reporter.results.associations import Association, Overall
from reporter.results.base import Part, Task
from reporter.results.calculator import Calculator
from reporter.results.changes import Changes, Profile
from reporter.results.comparison import Comparison
from reporter.results.course import Course
from reporter.results.data import Data, Question
from reporter.results.drivers import Driver, Explanation
from reporter.results.effects import Effect, Experiment, Intervention
from reporter.results.findings import Check, Finding
from reporter.results.forecast import Forecast
from reporter.results.kinds import KindSummary
from reporter.results.linear import LinearFamilies
from reporter.results.model import PlainResult
from reporter.results.overview import Overview
from reporter.results.page import Page
from reporter.results.predictions import Gains, PredictionSummary
from reporter.results.response import Response
from reporter.results.segments import Segments
from reporter.results.structure import StructureResults
from reporter.results.style import Style
from reporter.results.survey import Survey
from reporter.results.trees import TreeFamilies
from reporter.results.validation import Validation

SCHEMA_VERSION = 2

AnyModel = Annotated[PlainResult | LinearFamilies | TreeFamilies, Field(discriminator="family")]


class Provenance(Part):
    """What it takes to reproduce the result. `settings` holds those that differ from the defaults, by flag name."""

    created: datetime
    versions: dict[str, str]
    settings: dict[str, JsonValue]
    command: str


class Result(Part):
    """Everything that a report says. `models` runs from simple to flexible, and `drivers` from the strongest.

    `withheld` is False only for a result read from schema 1, which may hold what must not be forwarded.
    """

    schema_version: Literal[2] = 2
    task: Task
    response: Response
    data: Data
    overview: Overview
    validation: Validation
    models: dict[str, AnyModel]
    best_model: str
    comparison: Comparison
    drivers: tuple[Driver, ...]
    associations: tuple[Association, ...] = ()
    explanatory: Overall | None = None
    effects: tuple[Effect, ...] = ()
    experiment: Experiment | None = None
    intervention: Intervention | None = None
    survey: Survey | None = None
    course: Course | None = None
    segments: Segments | None = None
    explanation: Explanation | None = None
    kind_summary: KindSummary | None = None
    structure: StructureResults | None = None
    forecast: Forecast | None = None
    findings: tuple[Finding, ...] = ()
    questions: tuple[Question, ...] = ()
    checks: tuple[Check, ...] = ()
    calculator: Calculator | None = None
    gains: Gains | None = None
    predictions: PredictionSummary | None = None
    profile: Profile | None = None
    changes: Changes | None = None
    page: Page | None = None
    withheld: bool = True
    style: Style = Field(default_factory=Style)
    provenance: Provenance

    @property
    def has_predictions(self) -> bool:
        """Whether the run made predictions.csv."""
        return bool(self.predictions or (self.forecast and self.forecast.projection))

    @model_validator(mode="after")
    def _names_its_own_parts(self) -> Self:
        named = {self.best_model, self.comparison.simplest, *(standing.model for standing in self.comparison.ranking)}
        if absent := named - self.models.keys():
            raise ValueError(f"it names the model {min(absent)!r}, which it does not hold")
        return self
