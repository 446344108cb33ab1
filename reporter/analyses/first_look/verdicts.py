"""Judgements of the first look, each a function of numbers that the result stores."""

from reporter.results.overview import End, Skew

SKEWED, STRONGLY_SKEWED = 0.5, 1.5
# Values pile up at an end of the range when it holds more than so many rows, and this share of all.
PILE_ROWS, PILE_SHARE = 5, 0.1
# A predictor's gaps are worth a figure from this share of the rows.
MANY_GAPS = 0.05


def skew(skewness: float) -> Skew:
    return "none" if abs(skewness) < SKEWED else "strong" if abs(skewness) > STRONGLY_SKEWED else "some"


def piles(at_minimum: int, at_maximum: int, rows: int) -> tuple[End, ...]:
    ends: dict[End, int] = {"lowest": at_minimum, "highest": at_maximum}
    return tuple(end for end, count in ends.items() if count > PILE_ROWS and count >= PILE_SHARE * rows)


def is_substantial(missing: int, rows: int) -> bool:
    return missing >= MANY_GAPS * rows
