"""The two tests of each family, alone and like for like, and what they say together."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from reporter.analyses.associations.comparison import LEVEL, Comparison
from reporter.analyses.associations.predictors import Predictor
from reporter.results.associations import Evidence, Holding
from reporter.stats.multiplicity import holm

# The chance of naming any column when none matters, for each of the two tests. On noise they mostly agree, so that
# with the claims of a turn and of prediction a page says something for about 5% of tables.
FAMILY_LEVEL = 0.032
# A question that was set beforehand spends most of the page's 5%, and hands that on only if its answer is clear.
_QUESTION, _BESIDE_A_QUESTION = 0.04, 0.005
_HALF = 0.5
# A gap simply remains if this much of it does.
_NEARLY_ALL = 0.8
# A gap is hidden if like for like it is this many times the observed one.
_HIDDEN = 4
FINDINGS: frozenset[Holding] = frozenset(
    {"alone", "all", "most", "part", "some", "entangled", "unsure", "reversed", "reordered"}
)


@dataclass(frozen=True)
class Tests:
    """The p-values, and whether each passes after allowing for the number of families."""

    alone: float
    adjusted: float
    clear_alone: bool
    clear_adjusted: bool

    @property
    def is_suggestive(self) -> bool:
        return bool(self.alone < LEVEL or self.adjusted < LEVEL)


def allow_for_multiplicity(
    alone: Mapping[Predictor, float],
    adjusted: Mapping[Predictor, float],
    candidates: Collection[Predictor],
    focus: Collection[Predictor],
    untested: int,
) -> dict[Predictor, Tests]:
    """By Holm's method, which counts the `untested` families too. A question set beforehand is tested by itself."""
    family = [p for p in alone if p not in focus]
    level, asked = (FAMILY_LEVEL, _QUESTION) if len(alone) + untested > 1 else (LEVEL, LEVEL)
    # A question's two tests share its level, so a gap that does not show alone has half of it like for like.
    seen = {p for p in focus if alone[p] < asked}
    answered = seen, {p for p in focus if adjusted[p] < (asked if p in seen else asked / 2)}
    level = _BESIDE_A_QUESTION if focus and not any(answered) else level
    passed = []
    # A column that did not earn a like-for-like test had its chance of one, and counts among them.
    screened = {p: 1.0 if np.isnan(adjusted[p]) and p in candidates else adjusted[p] for p in adjusted}
    for p_values, own in zip((alone, screened), answered, strict=True):
        rejected = holm(np.r_[[p_values[p] for p in family], np.ones(untested)], level)
        passed.append({p for p, ok in zip(family, rejected, strict=False) if ok} | own)
    return {p: Tests(alone[p], adjusted[p], p in passed[0], p in passed[1]) for p in alone}


def weigh(tests: Tests, comparison: Comparison | None) -> tuple[Evidence, Holding]:
    """Without a `comparison` there was nothing to allow for. A gap that is `unsure` may yet be settled otherwise."""
    kept = comparison.kept if comparison else None
    if comparison is None or kept is None:
        return ("clear", "alone") if tests.clear_alone else ("possible" if tests.is_suggestive else "none", "unclear")
    (estimate, lower, upper), sure = kept, comparison.is_sure
    doubtful: Evidence = "possible" if sure or tests.adjusted < LEVEL else "none"
    if comparison.is_contradicted:
        return "possible", "unclear"
    if comparison.is_whole and not sure:
        # In a small table a score test is a little bolder than the interval, and no other pair of groups can differ.
        tests = replace(tests, clear_adjusted=False)
    if tests.clear_adjusted and not (sure and estimate > 0):
        return "clear", "hidden" if not tests.clear_alone else "reversed" if sure else "reordered"
    if tests.clear_adjusted and not tests.clear_alone and estimate > _HIDDEN:
        return "clear", "hidden"
    if not tests.clear_alone and not tests.clear_adjusted:
        return ("possible" if tests.is_suggestive else doubtful), "unclear"
    if sure and (tests.clear_adjusted or estimate >= _HALF):
        return (
            "clear",
            "all" if estimate >= _NEARLY_ALL else "most" if lower >= _HALF else "part" if upper < 1 else "some",
        )
    return (doubtful, "explained") if upper < _HALF else ("clear", "unsure")
