"""Whether most of the skill rests on one predictor. The data cannot show that it was recorded after the outcome."""

from collections.abc import Iterator

from reporter.analyses.checks.case import Case
from reporter.results.findings import Finding

LEAST_SKILL = 0.1
MOST = 0.5
MUCH = 1 / 3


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
        or case.study.roles.is_planned(name)
        or case.study.roles.of(name).role in ("time", "treatment", "unit")
    )
    most = max(shares) > MOST * sum(shares) or max(shares) > max(skill, MUCH * sum(shares))
    if case.has_skill and leading.driver and most and not evident and name not in doubted:
        values = {"share": max(shares) / sum(shares)}
        yield Finding(code="rests_on_one", severity="warning", columns=leading.columns, values=values)
