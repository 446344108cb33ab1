"""One association as page 1 sees it: its figures as they will be printed, and what they allow to be said."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from reporter.analyses.page.charts import MOST_BARS, charted, same
from reporter.analyses.page.slots import (
    Scale,
    column,
    message,
    overall_of,
    place,
)
from reporter.results.associations import Association, Group
from reporter.results.base import Interval
from reporter.results.page import Figure, Measured, Place, Slot
from reporter.results.result import Result

_SAME_SLOPE, FRACTION, _MULTIPLE = 0.12, 0.35, 1.3
_SLIGHT, UNSEEN = 0.015, 0.05
# A group is not called the highest or lowest while another is within this share of the range.
TIED, _TINY = 0.1, 0.03
# A curve is level while it stays within this share of its whole move.
_LEVEL = 0.06
# A column adds little to another if it adds no more than this part of what it accounts for alone.
_LITTLE = 0.2
# Of two columns that overlap, the second is as good an account if it has this much of the first's share.
_RIVAL = 0.8
_KAPPA = 0.1


@dataclass(frozen=True)
class Gap:
    """Sentences and chart take their figures from the same rounding."""

    result: Result
    found: Association

    @property
    def pair(self) -> tuple[Group, Group]:
        first, second = map(self._told, (self.found.within or self.found).groups)
        return first, second

    @cached_property
    def _as_adjusted(self) -> bool:
        """A hidden gap that no one column's groups can show is told by the like-for-like figures."""
        found = self.found
        known = all(group.adjusted is not None and group.median is None for group in (*found.profile, *found.groups))
        unseen = found.holds == "hidden" and (found.share or 0) < UNSEEN
        return unseen and known and not (found.strata or found.within or found.by_class)

    def _told(self, group: Group) -> Group:
        if not (self._as_adjusted and (level := group.adjusted)):
            return group
        return group.model_copy(update={"observed": level.estimate, "lower": level.lower, "upper": level.upper})

    @cached_property
    def groups(self) -> list[Group]:
        groups = charted(self.found, list(map(self._told, (self.found.within or self.found).profile)), self.pair)
        return groups if all(any(same(g, own) for g in groups) for own in self.pair) else list(self.pair)

    @cached_property
    def scale(self) -> Scale:
        return Scale.of(self.result, self.groups)

    @cached_property
    def figures(self) -> list[Figure]:
        first, second = (self.scale.value(self.groups[self._at(group)]) for group in self.pair)
        values = [self.scale.value(group) for group in self.groups]
        return self.scale.figures(values, max(values) - min(values) if self._is_spread else second - first)

    @property
    def _is_spread(self) -> bool:
        """Several levels that do not differ are told by their range, since no two of them stand out."""
        found = self.found
        return found.evidence == "none" and found.form == "levels" and found.levels > 2 and not self._is_focus

    def _at(self, group: Group) -> int:
        return next(at for at, own in enumerate(self.groups) if same(own, group))

    def figure(self, group: Group) -> Figure:
        return self.figures[self._at(group)]

    @property
    def rises(self) -> bool:
        """Whether group B's printed figure is the higher."""
        return self.figure(self.pair[1]).value > self.figure(self.pair[0]).value

    @property
    def way(self) -> str | None:
        """Which way a number's figures run, if they run one way."""
        steady = self.found.shape not in ("hump", "dip", "uneven", "levels") and len(self.groups) > 2
        return ("rises" if self.rises else "falls") if steady and self.found.form == "bands" and self._differs else None

    @property
    def is_adjusted(self) -> bool:
        """Whether its direction is the like-for-like one, which the observed figures do not show."""
        found = self.found
        unseen = (found.p_value or 1) < UNSEEN < (found.p_alone or 0) and (found.share or 0) < UNSEEN
        return found.holds in ("hidden", "reversed") or unseen

    @cached_property
    def higher(self) -> Literal["rises", "falls"] | Place | None:
        """Where the figure is higher, if a few words can say so: up or down a number, or in one group."""
        found = self.found
        if found.response_class or found.shape in ("dip", "uneven") or found.form in ("dates", "location"):
            return None
        if found.levels > MOST_BARS or not (self.is_adjusted or self._differs):
            return None
        # Unless its gap is hidden, the two levels were chosen by their observed figures.
        if self.is_adjusted and found.form == "levels" and found.levels > 2 and found.holds != "hidden":
            return None
        rises = self._adjusted_rises if self.is_adjusted else self.rises
        if found.form == "bands" and found.shape not in ("hump", "levels") and found.levels > 2:
            return "rises" if rises else "falls"
        return place(found, found.groups[rises], "named") if self.is_adjusted or 1 in self._apart else None

    @cached_property
    def _apart(self) -> list[int]:
        """Which of the lowest (0) and the highest (1) quoted group is sizeable, and not nearly matched by another."""
        low, high = sorted(self.figure(group).value for group in self.pair)
        rest = [
            f.value
            for f, group in zip(self.figures, self.groups, strict=True)
            if not any(same(group, own) for own in self.pair)
        ]
        near = TIED * (high - low) * (self.found.shape != "hump")
        alone = (min(rest, default=high) > low + near, max(rest, default=low) < high - near)
        sizes = [group.total or group.rows for group in (self.pair if self.rises else self.pair[::-1])]
        least = _TINY * sum(group.total or group.rows for group in self.groups) * (len(self.groups) > 2)
        return [end for end in (0, 1) if alone[end] and sizes[end] >= least]

    @property
    def _beyond(self) -> bool:
        """Whether a group that is not quoted, such as Other, lies outside the two that are."""
        quoted = [self.figure(group).value for group in self.pair]
        return any(not min(quoted) <= figure.value <= max(quoted) for figure in self.figures)

    @property
    def _differs(self) -> bool:
        return self.figure(self.pair[0]).value != self.figure(self.pair[1]).value

    @property
    def is_suggestive(self) -> bool:
        """A large gap in a narrow table is not dismissed because its test falls just short."""
        found, narrow = self.found, overall_of(self.result).tested <= 2
        nearly = narrow and (found.p_alone or 1) < 2 * UNSEEN and (found.share or 0) > UNSEEN
        return found.evidence == "possible" or (found.holds == "unclear" and nearly and not self._is_focus)

    @property
    def is_slight(self) -> bool:
        """Whether it accounts for next to nothing, and the groups' figures are within what counts as negligible."""
        figures, margin = [group.observed or 0 for group in self.groups], overall_of(self.result).margin
        return bool(margin and (self.found.share or 1) < _SLIGHT and max(figures) - min(figures) < margin)

    @property
    def measure(self) -> Slot:
        return self.scale.measure(self.result, self.found.response_class)

    @property
    def topic(self) -> Measured:
        return Measured(style="rate", level=self.found.response_class)

    @property
    def _number(self) -> dict[str, Slot]:
        name = column(self.found.name)
        return {"column": name, "rising": message("observed.rising", subject=name)}

    def places(self, high_first: bool = True) -> dict[str, Slot]:
        """Both groups with their figures. A control, or the start of a curve, comes second unless `high_first`."""
        other, own = self.pair if self.rises or not high_first else self.pair[::-1]
        return {
            "figure": self.figure(own),
            "place": place(self.found, own, "first"),
            "other_figure": self.figure(other),
            "other_place": place(self.found, other, "again"),
        }

    @property
    def _kept(self) -> float:
        """The like-for-like gap as a share of the observed one."""
        seen, adjusted = self.found.unadjusted, self.found.difference
        return (adjusted.estimate or 0) / (seen.estimate or 1) if seen and adjusted else 1

    @property
    def _far(self) -> Group | None:
        """A level that is not quoted, being small or unnamed, though its bar is by far the longest."""
        low, high = sorted(self.figure(group).value for group in self.pair)
        top = max(self.groups, key=lambda group: self.figure(group).value)
        told = self.found.form == "levels" and self.found.evidence != "none" and not (self._is_focus or top.total)
        return top if told and self.figure(top).value - high > high - low else None

    @property
    def _plateau(self) -> Group | None:
        """The group from which a clear rise or fall goes no further, if that is well before the end."""
        if not (self.found.clear and self.way and len(self.groups) > 4) or self.found.within:
            return None
        values = [figure.value for figure in self.figures]
        reach = _LEVEL * abs(values[-1] - values[0])
        # Amounts that go on halving have not levelled off, however small they have become.
        reach = reach if self.scale.style == "percent" or min(values) <= 0 else min(reach, FRACTION * values[-1])
        near = [abs(value - values[-1]) < reach for value in values]
        start = len(near) - near[::-1].index(False) if False in near else 0
        return self.groups[start] if 1 < start <= len(values) - 3 else None

    @property
    def _ends(self) -> dict[str, Slot]:
        first, second = self.pair
        places = {"start_place": place(self.found, first, "first"), "end_place": place(self.found, second, "again")}
        return {"start": self.figure(first), "end": self.figure(second), **places}

    @property
    def _is_focus(self) -> bool:
        focus = overall_of(self.result).focus
        return bool(focus and focus.name == self.found.name)

    @property
    def _in_order(self) -> bool:
        """Whether group B is named first even where it is the lower."""
        return self.found.form == "bands" or self.found.is_flag or self._is_focus

    @property
    def slope_differs(self) -> bool:
        """Whether the size to quote is the like-for-like one."""
        seen, adjusted = self._sizes
        return bool(seen and adjusted and abs((adjusted.estimate or 0) / (seen.estimate or 1) - 1) > _SAME_SLOPE)

    @property
    def _contradicts(self) -> bool:
        """A like-for-like size that is a fraction or a multiple of the charted one would read as a mistake."""
        seen, adjusted = self._sizes
        return bool(
            seen and adjusted and not FRACTION < abs((adjusted.estimate or 0) / (seen.estimate or 1)) < _MULTIPLE
        )

    @property
    def _sizes(self) -> tuple[Interval | None, Interval | None]:
        found = self.found
        return (
            (found.slope.observed, found.slope.adjusted)
            if found.slope
            else (found.observed_elasticity, found.elasticity)
        )

    @property
    def adjusted(self) -> Interval | None:
        """B less A like for like, on any scale that keeps its sign."""
        found = self.found
        if found.difference or not found.ratio:
            return found.difference
        ends = [(value or 1) - 1 for value in (found.ratio.estimate, found.ratio.lower, found.ratio.upper)]
        if self.result.response.kind == "duration" and self.scale.basis != "observed":
            ends = [-ends[0], -ends[2], -ends[1]]
        return Interval(estimate=ends[0], lower=ends[1], upper=ends[2])

    @property
    def _adjusted_rises(self) -> bool:
        return bool(self.adjusted and (self.adjusted.estimate or 0) > 0)

    @property
    def _adjusted_places(self) -> dict[str, Slot]:
        low, high = self.found.groups if self._adjusted_rises else self.found.groups[::-1]
        return {"place": place(self.found, high, "first"), "other_place": place(self.found, low, "again")}

    @property
    def _has_covariates(self) -> bool:
        """Whether "otherwise similar" would mean more than "at the same time"."""
        times = {own.name for own in self.result.data.columns if own.reading.role == "time"} | {self.found.column}
        return any(a.column not in times and a.p_alone is not None for a in self.result.associations)

    @property
    def adds_little(self) -> bool:
        """Whether one other column accounts for nearly all of its gap."""
        found = self.found
        return found.holds in ("explained", "shadowed") and (found.own_share or 0) <= _LITTLE * (found.share or 0)

    @property
    def repeats_others(self) -> bool:
        """Whether its gap is clear, though nothing shows that any of it is its own."""
        return self.found.holds in ("unsure", "entangled") and (self.found.p_value or 0) > 2 * UNSEEN

    @property
    def agrees(self) -> bool:
        """Whether the column has the response's class well more often than by chance: Cohen's kappa."""
        own = self.found.agreement
        return bool(own and self.found.clear and own.observed - own.expected > _KAPPA * (1 - own.expected))

    @property
    def is_code(self) -> bool:
        """Whether a number has just two values."""
        return self.found.levels == 2 and all(group.value is not None for group in self.found.groups)

    @property
    def is_listing(self) -> bool:
        return self.found.form == "levels" and self.found.levels > MOST_BARS

    def is_rivalled_by(self, other: "Gap") -> bool:
        """Whether the table cannot say which of the two the gap belongs to."""
        return self.repeats_others and (other.found.share or 0) >= _RIVAL * (self.found.share or 0)

    @property
    def _known(self) -> float:
        """The share of the rows that are in some group, if all its groups are stored."""
        found, everyone = self.found, overall_of(self.result).everyone
        whole = found.levels == len(found.profile)
        return sum(group.rows for group in found.profile) / everyone.rows if everyone and whole else 1
