"""Whether most of the skill rests on one predictor. The data cannot show that it was recorded after the outcome."""

from collections.abc import Iterator

import numpy as np

from reporter.analyses.checks.case import Case
from reporter.results.findings import Finding
from reporter.study.roles.kinship import is_earlier
from reporter.tables.table import Column
from reporter.tables.types.naming import words

LEAST_SKILL = 0.1
MOST = 0.5
MUCH = 1 / 3
MOST_ASSIGNED_LEVELS = 12
# What is fixed at birth, by the calendar or by whoever ran the study.
SET_BEFOREHAND = frozenset(
    {
        "age",
        "year",
        "quarter",
        "month",
        "week",
        "day",
        "hour",
        "sex",
        "gender",
        "species",
        "season",
        "weekday",
        "dose",
        "treatment",
        "arm",
        "variety",
    }
)


def rests_on_one(case: Case) -> Iterator[Finding]:
    """The leading predictor, with its near-duplicates, holds over half of all permutation importance.

    Or shuffling it undoes all the skill: shuffling costs about twice what leaving a predictor out does. Nothing is
    asked about a column whose timing is evident, or that another finding already doubts.
    """
    result, explanation = case.result, case.result.explanation
    skill = result.comparison.headline.skill.estimate or 0
    if not explanation or not explanation.importance or skill < LEAST_SKILL:
        return
    shares = [max(entry.share.estimate or 0, 0) for entry in explanation.importance]
    leading = explanation.importance[shares.index(max(shares))]
    name = leading.columns[0]
    doubted = {
        column for finding in result.findings if finding.code in ("leak", "suspect") for column in finding.columns
    }
    evident = (
        name
        in (*result.validation.columns, *case.study.design.labels, *(result.forecast.keys if result.forecast else ()))
        or case.study.table.column(name).kind == "date"
        or words(name)[-1] in SET_BEFOREHAND
        or words(name)[0] in ("age", "dose", "treatment")
        or _was_assigned(case.study.table.column(name))
        or is_earlier(name, result.response.name)
    )
    most = max(shares) > MOST * sum(shares) or max(shares) > max(skill, MUCH * sum(shares))
    if case.has_skill and leading.driver and most and not evident and name not in doubted:
        values = {"share": max(shares) / sum(shares)}
        yield Finding(code="rests_on_one", severity="warning", columns=leading.columns, values=values)


def _was_assigned(column: Column) -> bool:
    """A few values that are exactly equally common were set by a plan."""
    counts = np.unique(column.values, return_counts=True)[1]
    return len(counts) <= MOST_ASSIGNED_LEVELS and not np.ptp(counts)
