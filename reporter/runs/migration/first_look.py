"""The verdicts of the first look."""

from reporter.analyses.first_look.verdicts import is_substantial, piles, skew
from reporter.results.overview import Distribution
from reporter.results.result import Result


def complete(result: Result) -> Result:
    overview, rows = result.overview, result.data.rows_used

    def judged(item: Distribution) -> Distribution:
        return item.model_copy(
            update={"skew": skew(item.skewness), "piles": piles(item.at_minimum, item.at_maximum, rows)}
        )

    update = {
        "distribution": overview.distribution and judged(overview.distribution),
        "transformed": overview.transformed and judged(overview.transformed),
        "gaps": tuple(gap.model_copy(update={"substantial": is_substantial(gap.count, rows)}) for gap in overview.gaps),
    }
    return result.model_copy(update={"overview": overview.model_copy(update=update)})
