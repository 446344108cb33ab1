"""Whether single rows can be predicted, in two sentences at most."""

from reporter.analyses.page.forecast import record
from reporter.analyses.page.slots import Scale, columns, message, percent
from reporter.results.page import Figure, Measured, Message, Point
from reporter.results.result import Result

_GRADED = ("very_well", "well", "moderately", "roughly")
# Ranking is what a model of two classes is good for, where it makes a list or the event is rarer than this.
_RANKED_UNDER = 0.35
_LIFT = 2
_SWAMPED = 0.75
_LARGE_SHARE = 0.25


def prediction(result: Result) -> Point | None:
    """None if no model was fitted."""
    grade = result.comparison.verdicts.grade
    if grade == "baseline_only":
        return None
    if result.forecast:
        facts = [record(result, result.forecast)]
    elif grade in _GRADED:
        facts = [message(f"grade.{grade}"), *filter(None, [_accuracy(result)])]
    elif grade in ("on_average", "slightly") and _ranks_well(result):
        facts = [message("grade.ranking"), *filter(None, [_accuracy(result)])]
    elif grade != "too_little_data" and _is_untested(result):
        return None
    elif grade == "too_little_data":
        facts = [message("grade.too_little_data")]
    else:
        facts = [message("grade.groups_only" if result.drivers else "grade.none")]
    predictive = result.explanatory.predictive if result.explanatory else ()
    if grade in _GRADED and predictive and not result.drivers:
        facts[1:] = [message("grade.together", columns=columns(predictive, 3))]
    if grade in _GRADED and result.explanatory and (sisters := result.explanatory.sisters):
        facts.append(message("grade.sisters", columns=columns(sisters, 2)))
    # A grade says little without a figure or a reason.
    if grade in _GRADED and len(facts) == 1 and not result.forecast:
        return None
    return Point(heading=message("heading.prediction", target=Measured(style="target")), facts=facts)


def _ranks_well(result: Result) -> bool:
    """A rare event is seldom the likelier answer for any row, yet most of its cases may be among the likeliest."""
    gains, shares = result.gains, result.response.shares
    if not (result.response.kind == "binary" and gains and shares and shares[1] < _RANKED_UNDER):
        return False
    top, whole = gains.points[gains.quoted], gains.points[-1]
    return top.found / whole.found >= _LIFT * top.rows / whole.rows


def _is_untested(result: Result) -> bool:
    """A column that accounts for much of the response would predict it, given rows enough to show that."""
    return any(found.clear and (found.share or 0) > _LARGE_SHARE and not found.units for found in result.associations)


def _accuracy(result: Result) -> Message | None:
    headline, response, gains = result.comparison.headline, result.response, result.gains
    error = headline.error.estimate
    # An error that exceeds most values says nothing of a typical row, and one category's predictions are its chart.
    if (
        error is None
        or (headline.smaller_than_error or 0) > _SWAMPED
        or (response.classes and [a.levels for a in result.associations] == [2])
    ):
        return None
    if response.kind == "duration":
        return message("accuracy.order", share=percent(1 - error))
    if (
        response.kind == "binary"
        and gains
        and response.shares
        and (response.shares[1] < _RANKED_UNDER or result.predictions)
    ):
        top, whole = gains.points[gains.quoted], gains.points[-1]
        ranked, found = percent(top.rows / whole.rows), percent(top.found / whole.found)
        return message("accuracy.ranking", ranked=ranked, found=found, cases=Measured(style="cases"))
    if response.classes:
        return message("accuracy.right", share=percent(1 - error), guessed=percent(1 - headline.baseline_error))
    if response.exposure:
        return message("accuracy.closer", share=percent(1 - error / headline.baseline_error))
    own, guessed = _errors(result, [error, headline.baseline_error])
    return message("accuracy.error", error=own, guessed=guessed)


def _errors(result: Result, errors: list[float]) -> list[Figure]:
    """An error in a logarithm is a percentage."""
    if result.explanatory and result.explanatory.logarithm:
        return [Scale.of(result).change(error) for error in errors]
    return Scale("amount", name=result.response.name).figures(errors, errors[-1] - errors[0])
