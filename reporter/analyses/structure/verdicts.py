"""Judgements on groups, time and place, each a function of numbers that the result stores."""

from reporter.results.base import Interval
from reporter.results.structure import SetVerdict

# A share of the baseline's loss under this counts as no skill.
LEAST_SKILL = 0.05
# A sweep of so few counts is the short one, and with fewer rows the long one would add little.
SHORT_SWEEP, LONG_SWEEP_ROWS = 5, 200


def shows_skill(skill: float | None) -> bool:
    return (skill or 0) > LEAST_SKILL


def outreaches(reach: float | None, gap: float) -> bool:
    """Whether errors stay alike well beyond the distance at which rows were held out."""
    return reach is None or reach > 2 * gap


def can_lengthen(counts: int, rows: int) -> bool:
    return counts <= SHORT_SWEEP and rows >= LONG_SWEEP_ROWS


def is_biased(bias: float | None, error: float) -> bool:
    """Whether most of a period's error runs one way."""
    return bias is not None and abs(bias) > error / 2


def set_verdict(gap: Interval) -> SetVerdict:
    if gap.lower is not None and gap.lower > 0:
        return "worse"
    return "better" if gap.upper is not None and gap.upper < 0 else "alike"
