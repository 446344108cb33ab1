"""A study: the question, the rows that can answer it, and how answers will be tested."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from reporter.results.data import Data
from reporter.results.findings import Finding
from reporter.results.response import Response
from reporter.study.encodings.features import columns_of
from reporter.study.kinds import Duration
from reporter.study.related.design import StudyDesign, find_design
from reporter.study.roles.decided import Roles
from reporter.study.sample import Sample, Training
from reporter.study.series import Series, find_series
from reporter.study.splits.plan import Plan
from reporter.tables.table import Table

# Beyond this, a second copy of the predictors costs more memory than its contiguous rows save in time.
MOST_COPIED_ROWS = 200_000


@dataclass(frozen=True, eq=False)
class Study:
    """`table` holds every column, and `sample` the predictors and response, of the same rows: those that are used.

    `findings` are the leaks and suspicious columns found before any model was fitted.
    """

    table: Table
    sample: Sample
    plan: Plan
    response: Response
    data: Data
    findings: tuple[Finding, ...] = ()
    roles: Roles = field(default_factory=Roles)

    @cached_property
    def training(self) -> Training:
        select = self.sample.view if len(self.sample) > MOST_COPIED_ROWS else self.sample.take
        return Training(select(self.plan.train), self.plan.folds, self.plan.random)

    def replanned(self, plan: Plan) -> "Study":
        """With other folds and units for the same training rows, whose predictors are not copied again."""
        study = replace(self, sample=replace(self.sample, units=plan.units), plan=plan)
        sample = replace(self.training.sample, units=plan.units[plan.train])
        vars(study)["training"] = Training(sample, plan.folds, plan.random)
        return study

    def recoded(self, sample: Sample) -> "Study":
        """The same rows, related as before, with the response or the predictors on another scale."""
        study = replace(self, sample=sample, response=self.response.model_copy(update={"transform": None}))
        vars(study).update(design=self.design, series=self.series)
        return study

    @cached_property
    def test(self) -> Sample:
        """Empty when there are no test rows."""
        return self.sample.take(self.plan.test)

    @cached_property
    def observed(self) -> np.ndarray:
        """The response of every row before any transform, and a duration as recorded; otherwise `sample.y`."""
        if isinstance(self.sample.kind, Duration):
            return self.sample.observations().as_recorded[0]
        return self.table.column(self.response.name).numbers() if self.response.transform else self.sample.y

    @cached_property
    def design(self) -> StudyDesign:
        """The clusters, blocks and whole plots, and the level at which each predictor varies."""
        return find_design(
            self.table, self.response.name, columns_of(self.sample), self.plan.record, self.roles.anonymous
        )

    @property
    def in_row_order(self) -> bool:
        """Whether the order of the rows stands for a time that the table lacks, as new rows will."""
        return any(column.reason == "row_order" for column in self.data.columns)

    @cached_property
    def series(self) -> Series | None:
        """Each row's series and period, if the rows are held out in time and fall on a regular calendar."""
        record = self.plan.record
        return find_series(self.table, record.columns[0], self.response.name) if record.related_by == "time" else None
