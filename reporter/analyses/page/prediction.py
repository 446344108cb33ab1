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
# Findings that account for these shares of the variation belie a verdict of "hardly", and of each lower grade.
_LARGE_SHARE = 0.14
_OUTDONE = {"roughly": 0.5, "moderately": 0.85}


def prediction(result: Result) -> Point | None:
    """None if there is nothing to say, or if the verdict would seem to deny the findings above it."""
    grade, explained = result.comparison.verdicts.grade, _explained(result)
    heading = message("heading.prediction", target=Measured(style="target"))
    if grade == "too_little_data" and not (result.drivers or explained):
        return Point(heading=heading, facts=[message("grade.too_little_data")])
    if grade in ("baseline_only", "too_little_data"):
        return None
    if result.forecast:
        facts = [record(result, result.forecast)]
        found = result.drivers or (result.course and result.course.moves)
        if facts[0].code == "series.rule" and found and not result.forecast.projection:
            return None
    elif grade in _GRADED and explained < _OUTDONE.get(grade, 1):
        facts = [message(f"grade.{grade}"), *filter(None, [_accuracy(result)])]
    elif grade in ("on_average", "slightly") and _ranks_well(result):
        facts = [message("grade.ranking"), *filter(None, [_accuracy(result)])]
    elif explained > _LARGE_SHARE or result.response.exposure:
        return None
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
    return Point(heading=heading, facts=facts)


def _ranks_well(result: Result) -> bool:
    """A rare event is seldom the likelier answer for any row, yet most of its cases may be among the likeliest."""
    gains, shares = result.gains, result.response.shares
    if not (result.response.kind == "binary" and gains and shares and shares[1] < _RANKED_UNDER):
        return False
    top, whole = gains.points[gains.quoted], gains.points[-1]
    return top.found / whole.found >= _LIFT * top.rows / whole.rows


def _explained(result: Result) -> float:
    """About the share of the variation that the findings account for. Given rows enough, a model would predict that."""
    if result.explanatory and result.explanatory.interactions and not result.drivers:
        return 1
    clear = [found for found in result.associations if found.clear and not found.units]
    lead = max(clear, key=lambda found: found.share or 0, default=None)
    return min(sum((found.share if found is lead else found.own_share) or 0 for found in clear), 0.99)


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
        return message("accuracy.order", share=percent(1 - error)) if result.predictions else None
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
        # On held-out rows, guessing can fall short of the commonest class's share, which the page also gives.
        right, guessing = percent(1 - error), percent(max((1 - headline.baseline_error, *response.shares)))
        return message("accuracy.right", share=right, guessed=guessing) if right.value > guessing.value else None
    if response.exposure:
        return message("accuracy.closer", share=percent(1 - error / headline.baseline_error))
    own, guessed = _errors(result, [error, headline.baseline_error])
    return message("accuracy.error", error=own, guessed=guessed)


def _errors(result: Result, errors: list[float]) -> list[Figure]:
    """An error in a logarithm is a percentage."""
    if result.explanatory and result.explanatory.logarithm:
        return [Scale.of(result).change(error) for error in errors]
    return Scale("amount", name=result.response.name).figures(errors, errors[-1] - errors[0])
