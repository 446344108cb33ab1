"""The levels of a `--by` run, compared on the response."""

import math
from collections.abc import Mapping
from statistics import NormalDist

from reporter.analyses.page.charts import MOST_BARS
from reporter.analyses.page.slots import Scale, column, message, overall_figure
from reporter.results.associations import Group
from reporter.results.breakdown import Breakdown
from reporter.results.page import Bar, Chart, Measured, Place, Point
from reporter.results.result import Result

_LEVEL = 0.05


def compare_levels(breakdown: Breakdown, results: Mapping[str, Result]) -> Point | None:
    """The highest against the lowest, which differ clearly if they do after Bonferroni's allowance for all pairs."""
    found = {level.name: results[level.folder] for level in breakdown.levels if level.name and level.folder}
    first = next(iter(found.values()), None)
    if first is None or not all(result.explanatory for result in found.values()):
        return None
    told = _class_that_differs(list(found.values()))
    groups = sorted(
        filter(None, (_group(name, result, told) for name, result in found.items())), key=lambda g: -(g.observed or 0)
    )
    measures = {(own.measure, own.cut) for result in found.values() if (own := result.explanatory)}
    if len(groups) < 2 or len(measures) > 1:
        return None
    high, low, pairs = groups[0], groups[-1], len(groups) * (len(groups) - 1) / 2
    groups = groups if len(groups) <= MOST_BARS else groups[: MOST_BARS // 2] + groups[-MOST_BARS // 2 :]
    gap, scale = (high.observed or 0) - (low.observed or 0), Scale.of(first)
    figures = scale.figures([group.observed or 0 for group in groups], gap)

    def place(group: Group, style: str) -> Place:
        return Place(name=breakdown.column, form="levels", group=group, style=style)

    fact = message(
        "observed.groups",
        measure=Measured(level=told),
        figure=figures[0],
        place=place(high, "first"),
        other_figure=figures[-1],
        other_place=place(low, "again"),
    )
    errors = [(g.upper - g.lower) / 4 for g in (high, low) if g.lower is not None and g.upper is not None]
    clear = gap > NormalDist().inv_cdf(1 - _LEVEL / 2 / pairs) * math.hypot(*errors)
    bars = [
        Bar(
            label=place(g, "label"),
            value=y,
            lower=g.lower and scale.shown(g.lower),
            upper=g.upper and scale.shown(g.upper),
            strong=g is high,
        )
        for g, y in zip(groups, figures, strict=True)
    ]
    qualifiers = [message("holds.unadjusted" if clear else "holds.chance")] if len(errors) == 2 else []
    return Point(
        heading=message("heading.column", column=column(breakdown.column, True)),
        facts=[fact],
        qualifiers=qualifiers,
        chart=Chart(bars=bars),
    )


def _share(result: Result, level: str) -> float:
    return dict(zip(result.response.classes, result.response.shares, strict=False)).get(level, 0)


def _class_that_differs(results: list[Result]) -> str | None:
    if results[0].response.kind != "multiclass":
        return None
    shares = {level: [_share(result, level) for result in results] for level in results[0].response.classes}
    return max(shares, key=lambda level: max(shares[level]) - min(shares[level]))


def _group(name: str, result: Result, told: str | None) -> Group | None:
    rows, overall = result.data.rows_used, result.explanatory
    if overall and overall.everyone and not told:
        return overall.everyone.model_copy(update={"level": name})
    if told:
        share = _share(result, told)
        reach = 2 * math.sqrt(share * (1 - share) / rows)
        return Group(level=name, rows=rows, observed=share, lower=max(share - reach, 0), upper=min(share + reach, 1))
    return None if (figure := overall_figure(result)) is None else Group(level=name, rows=rows, observed=figure)
