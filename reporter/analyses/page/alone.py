"""Page 1 when no column is left to compare the response with: what the response is like, and why it stands alone."""

from collections.abc import Iterator

from reporter.analyses.page.slots import Scale, column, columns, message, overall_of, rounded
from reporter.results.page import Message, Point
from reporter.results.result import Result

_LABELS = ("identifier", "row_number", "mostly_unique", "free_text")
_UNVARIED = ("constant", "empty", "near_empty", "too_rare")


def is_alone(result: Result) -> bool:
    return not result.associations and all(own.role != "predictor" for own in result.data.columns)


def described(result: Result) -> tuple[Message, list[Point]]:
    """The title, and the point on the response's spread and on the columns that could not serve."""
    response = column(result.response.name)
    facts = [*_spread(result), *_reasons(result)]
    points = [Point(heading=message("heading.alone"), facts=facts)] if facts else []
    if result.response.kind == "duration" and (median := overall_of(result).median) is not None:
        time = Scale("amount", name=result.response.name).as_stored(median)
        return message("title.alone.median", response=response, time=time), points
    return message("title.alone", response=response), points


def _spread(result: Result) -> Iterator[Message]:
    """Not of durations or rates, whose quartiles as recorded are not those of the response."""
    response, spread = result.response, result.overview.distribution
    if spread and not (response.censoring or response.exposure) and spread.quartiles[0] < spread.quartiles[2]:
        lower, _, upper = (rounded(value, "value", response.name, 12) for value in spread.quartiles)
        yield message("alone.middle", response=column(response.name), lower=lower, upper=upper)


def _reasons(result: Result) -> Iterator[Message]:
    """Columns that give the response away have a line of their own."""
    for code, reasons in (("labels", _LABELS), ("unvaried", _UNVARIED)):
        if names := [own.name for own in result.data.columns if own.reason in reasons]:
            yield message(f"alone.{code}", columns=columns(names, 3), count=len(names))
