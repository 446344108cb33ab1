"""The response beside another reading on its scale."""

from reporter.analyses.page.slots import Scale, column, message, rounded, size
from reporter.results.associations import Pair
from reporter.results.page import Bar, Chart, Message, Point
from reporter.results.result import Result


def paired(result: Result, pair: Pair) -> tuple[Message, Point]:
    """A title, and the point. The gap is what the reader gets from the two printed figures."""
    scale, names = Scale.of(result), {"response": column(result.response.name), "column": column(pair.name)}
    other, own = scale.figures(pair.means, pair.means[1] - pair.means[0])
    decimals = max(own.decimals, other.decimals)
    _, lower, upper = scale.gap(pair.difference, decimals)
    if lower.value <= 0 <= upper.value:
        way, gap = "either", message("pair.either", lower=size(lower), upper=upper, **names)
    else:
        way, (near, far) = ("higher", (lower, upper)) if lower.value > 0 else ("lower", (upper, lower))
        estimate = rounded(abs(own.value - other.value), own.style, own.column, decimals)
        gap = message(f"focus.gap.{way}", size=estimate, near=size(near), far=size(far))
    bars = [Bar(label=names["column"], value=other), Bar(label=names["response"], value=own, strong=True)]
    facts = [message("pair.means", figure=own, other_figure=other, **names), gap]
    return message(f"title.pair.{way}", **names), Point(
        heading=message("heading.pair"), facts=facts, chart=Chart(bars=bars)
    )
