"""One finding as a point of page 1: what was observed, and how much of it holds like for like."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Literal

from reporter.analyses.page.charts import MOST_BARS, MOST_OF_MANY, cells_chart, charted, groups_chart, same
from reporter.analyses.page.slots import (
    Scale,
    association,
    column,
    columns,
    message,
    overall_of,
    percent,
    place,
    rounded,
    size,
)
from reporter.results.associations import Association, Group
from reporter.results.base import Interval
from reporter.results.page import Bar, Chart, Figure, Measured, Message, Noun, Place, Point, Quoted, Slot
from reporter.results.result import Result

# An elasticity is told for a rise of a tenth.
_RISE = 0.1
_SAME_SLOPE, _FRACTION, _MULTIPLE = 0.12, 0.35, 1.8
# A quoted group is said to be small if it has no more rows than this, and this share of the largest.
# A handful is small at twice that share.
_SMALL_ROWS, _SMALL_SHARE, _HANDFUL = 15, 0.25, 5
_SLIGHT, _UNSEEN = 0.015, 0.05
_MOSTLY_KNOWN = 0.7
# A group is not called the highest or lowest while another is within this share of the range.
_TIED, _TINY = 0.1, 0.03
# A curve is level while it stays within this share of its whole move.
_LEVEL = 0.06
# No one would put an observed gap with this p-value down to chance.
_PLAIN = 0.001
# A column adds little to another if it adds no more than this part of what it accounts for alone.
_LITTLE = 0.2
# Of two columns that overlap, the second is as good an account if it has this much of the first's share.
_RIVAL = 0.8
_RATE = Measured(style="rate")
# Beside a column that accounts for this much, nothing could explain its gap away.
_NEARLY_ALL = 0.95
# A share is told as a count if either group has fewer events than this.
_RARE_EVENTS, _RARE_SHARE = 5, 0.15
# A gap that goes with a finding is mentioned if it is this large beside it, in shares of the variation.
_WORTH_A_CLAUSE, _LARGE_SHARE = 0.25, 0.4


@dataclass(frozen=True)
class Difference:
    """The words for one association. Sentences and chart take their figures from the same rounding."""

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
        unseen = found.holds == "hidden" and (found.share or 0) < _UNSEEN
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
        unseen = (found.p_value or 1) < _UNSEEN < (found.p_alone or 0) and (found.share or 0) < _UNSEEN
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
        if found.form == "bands" and found.shape != "hump" and found.levels > 2:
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
        near = _TIED * (high - low) * (self.found.shape != "hump")
        alone = (min(rest, default=high) > low + near, max(rest, default=low) < high - near)
        sizes = [group.total or group.rows for group in (self.pair if self.rises else self.pair[::-1])]
        least = _TINY * sum(group.total or group.rows for group in self.groups) * (len(self.groups) > 2)
        return [end for end in (0, 1) if alone[end] and sizes[end] >= least]

    @property
    def _beyond(self) -> bool:
        """Whether a group that is not quoted, such as Other, lies outside the two that are."""
        quoted = [self.figure(group).value for group in self.pair]
        return any(not min(quoted) <= figure.value <= max(quoted) for figure in self.figures)

    def predicate(self, topic: Measured) -> Message | None:
        """What the measure does, to follow it in a title."""
        found, timed = self.found, self.result.response.kind == "duration"
        if self.is_adjusted or found.response_class:
            return None
        if isinstance(self.higher, str):
            return message(f"does.{self.higher}", topic=topic, **self._number)
        if found.is_flag and self.higher and not self.rises:
            return message(
                f"does.{'shorter' if timed else 'lower'}", topic=topic, place=place(found, self.pair[1], "named")
            )
        if self.higher:
            size = "long" if timed else "high"
            return message(f"does.{size}{'er' if found.levels == 2 else 'est'}", topic=topic, place=self.higher)
        if 0 in self._apart and found.shape in ("levels", "dip") and found.levels <= MOST_BARS and not timed:
            return message("does.lowest", topic=topic, place=place(found, self.pair[not self.rises], "named"))
        return None

    @property
    def _differs(self) -> bool:
        return self.figure(self.pair[0]).value != self.figure(self.pair[1]).value

    @property
    def is_suggestive(self) -> bool:
        """A large gap in a narrow table is not dismissed because its test falls just short."""
        found, narrow = self.found, overall_of(self.result).tested <= 2
        nearly = narrow and (found.p_alone or 1) < 2 * _UNSEEN and (found.share or 0) > _UNSEEN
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

    def title(self) -> Message:
        """The answer, where this finding is the whole of it."""
        found, name = self.found, column(self.found.name)
        if found.by_class:
            most, least = (Quoted(text=found.by_class[at].level or "") for at in (0, -1))
            response = column(self.result.response.name)
            top, *_, near, low = (group.observed or 0 for group in (found.by_class[0], *found.by_class))
            if near - low < _TIED * (top - low):
                return message("title.by_class.high", subject=name, response=response, level=most)
            return message("title.by_class", subject=name, response=response, level=most, other_level=least)
        if found.strata:
            way = "up" if self._adjusted_rises else "down"
            by = column(found.strata.modifier)
            if found.form == "bands":
                return message(f"title.stratum.{way}", topic=self.topic, by=by, **self._number)
            return message("title.stratum.higher", topic=self.topic, by=by, **self._adjusted_places)
        if self.way:
            return message(f"title.{self.way}", topic=self.topic, **self._number)
        if found.shape in ("hump", "dip"):
            return message(f"title.{found.shape}", topic=self.topic, place=place(found, self.pair[1], "first"))
        if not self._differs or found.shape == "uneven" or found.levels > len(self.groups) + 1:
            return message("title.differs", topic=self.topic, columns=name)
        in_order = found.is_flag or self._is_focus
        slots = self.places(high_first=not in_order)
        if found.form == "months":
            return message("title.season", topic=self.topic, place=slots["place"], other_place=slots["other_place"])
        if found.form == "levels" and not in_order and self.result.response.kind != "duration":
            low, high = (place(found, group, "bare") for group in (self.pair if self.rises else self.pair[::-1]))
            whole = found.levels == len(self.groups) > 2 and not self._beyond and self._known == 1
            if whole and len(self._apart) == 1 and (does := self.predicate(self.topic)):
                return message("title.one", topic=self.topic, first=does)
            code = "title.levels.many" if whole and len(self._apart) == 2 else "title.levels"
            return message(code, topic=self.topic, column=name, place=high, other_place=low)
        code = "title.longer" if self.result.response.kind == "duration" else "title.higher"
        if in_order and not self.rises:
            code = "title.shorter" if self.result.response.kind == "duration" else "title.lower"
        if found.is_flag and self.result.response.kind != "duration":
            return message(f"{code}.flag", topic=self.topic, place=slots["place"])
        return message(code, topic=self.topic, place=slots["place"], other_place=slots["other_place"])

    def point(self, featured: tuple[str, ...] = ()) -> Point:
        found = self.found
        code = "heading.reversed" if found.holds == "reversed" else "heading.column"
        heading = message(code, column=column(found.name, whole=True))
        if found.by_class and found.holds not in ("unclear", "negligible"):
            facts, chart = self._by_class()
        else:
            facts, chart = self.facts(), self.chart()
        company = self._company(featured)
        # A line that names the columns which it overlaps with need not follow one that says that it does.
        named = self.repeats_others and any(own.code in ("company.twins", "company.rivals") for own in company)
        # Nor can its gap belong to a column that adds little to it.
        rival = association(self.result, found.together[0]) if found.holds == "entangled" else None
        named |= bool(rival and rival.explained_by == found.name and Difference(self.result, rival).adds_little)
        qualifiers = [*(() if named else self.qualifiers()), *company, *self._coverage()]
        return Point(name=found.name, heading=heading, facts=facts, qualifiers=qualifiers, chart=chart)

    def line(self) -> Message:
        """The observed figures in one line, with any doubt about them."""
        found, name = self.found, column(self.found.name)
        plain = self.scale.basis == "observed" and not (found.within or found.response_class or self._counted())
        if plain:
            fact = message("observed.figures", **self.places(high_first=not self._in_order))
        else:
            fact = self._by_class()[0][0] if found.by_class else self._observed()
        if not (doubt := self._doubt) and not found.clear:
            return message("aside.line.possible", column=name, fact=fact)
        line = message("aside.line", column=name, fact=fact)
        line = message(f"aside.line.{self.way}", column=name, **self._ends) if plain and self.way else line
        return message("aside.qualified", first=line, last=doubt) if doubt else line

    @property
    def _doubt(self) -> Message | None:
        found = self.found
        by = {"by": column(found.explained_by)} if found.explained_by else {}
        if found.holds == "reversed":
            return message("holds.reversed", **by)
        if found.holds == "between_units" and found.explained_by:
            return message("holds.between_units", units=Noun(column=found.explained_by, plural=True))
        if found.holds in ("sister", "derived"):
            return message(f"holds.{found.holds}", column=column(found.name), parts=columns(found.together, 3))
        if found.clear and not self.repeats_others:
            mostly = found.holds == "part" and found.levels == 2 and self._kept < _FRACTION
            return message("holds.reordered") if mostly else None
        if by and self.adds_little:
            return message("holds.shadowed", **by)
        if by and found.gap in ("gone", "smaller"):
            return message("holds.entangled", column=column(found.name), **by)
        return message("holds.reordered") if (found.p_alone or 0) < _PLAIN else None

    @property
    def _kept(self) -> float:
        """The like-for-like gap as a share of the observed one."""
        seen, adjusted = self.found.unadjusted, self.found.difference
        return (adjusted.estimate or 0) / (seen.estimate or 1) if seen and adjusted else 1

    def chart(self) -> Chart:
        if self.found.strata and (chart := cells_chart(self.result, self.found.strata, self.found.name)):
            return chart
        strong = self.pair[1 if self.rises or self.found.shape == "dip" else 0]
        chance = self.found.evidence == "none" and self.found.holds in ("unclear", "negligible")
        return groups_chart(self.found, self.groups, self.figures, self.scale, None if chance else strong)

    def facts(self) -> list[Message]:
        found = self.found
        if found.holds == "hidden" and found.strata and found.explained_by:
            # The raw figures show nothing, so the comparison that does comes first.
            return [self._in_strata(".first"), *filter(None, [self.slope(adjusted=True) or self._like_for_like()])]
        facts = [self._observed()]
        if self._as_adjusted:
            return [*facts, *filter(None, [self.slope(adjusted=True)])]
        if found.opposite and found.clear:
            shares = [percent(share) for share in found.opposite.shares]
            # In the order of the sentence before.
            b_first = not self.way and (self.rises or self._in_order)
            slots = dict(zip(("figure", "other_figure"), shares[::-1] if b_first else shares, strict=True))
            facts.append(message("observed.opposite", measure=Measured(level=found.opposite.response_class), **slots))
        if far := self._far:
            facts.append(
                message("observed.beyond", figure=self.figure(far), place=place(found, far, "first"), count=far.rows)
            )
        elif plateau := self._plateau:
            facts.append(message("observed.plateau", place=place(found, plateau, "first")))
        elif found.clear and not self.slope_differs and (slope := self.slope(adjusted=False)):
            facts.append(slope)
        if found.holds in ("reversed", "hidden") and found.explained_by and self.rises != self._adjusted_rises:
            facts += [self._in_strata(), *filter(None, [self.slope(adjusted=True)])]
        return facts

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
        reach = reach if self.scale.style == "percent" or min(values) <= 0 else min(reach, _FRACTION * values[-1])
        near = [abs(value - values[-1]) < reach for value in values]
        start = len(near) - near[::-1].index(False) if False in near else 0
        return self.groups[start] if 1 < start <= len(values) - 3 else None

    def _observed(self) -> Message:
        found, second = self.found, self.pair[1]
        slots: dict[str, Slot] = {"measure": self.measure}
        context = ""
        if found.within:
            context = ".within" if found.within.unit else ".detrended"
            slots |= {"unit": Noun(column=found.within.unit)} if found.within.unit else {}
        elif self._as_adjusted:
            return message("observed.groups.adjusted", **slots, **self.places())
        elif self._is_spread:
            low, high = (pick(self.figures, key=lambda figure: figure.value) for pick in (min, max))
            return message("observed.spread", low=low, high=high, column=column(found.name), **slots)
        elif counted := self._counted():
            return counted
        if self.way and found.evidence != "none" and not found.within and found.holds != "hidden":
            code = f"observed.{self.way}" + (".unevenly" if found.shape == "wavering" else "")
            return message(code, **self._ends, **slots)
        if found.shape in ("hump", "dip") and not context:
            slots |= self.places(high_first=False)
            if self._at(second) in (0, len(self.groups) - 1):
                return message(f"observed.{found.shape}", **slots)
            for end, group in (("other", self.groups[0]), ("last", self.groups[-1])):
                slots |= {f"{end}_figure": self.figure(group), f"{end}_place": place(found, group, "again")}
            return message(f"observed.{found.shape}.both", **slots)
        return message(
            f"observed.groups{context}",
            **slots,
            **self.places(high_first=not self._in_order),
        )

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

    def _counted(self) -> Message | None:
        """Rare events as counts: 14 of 880, against 0 of 900."""
        response = self.result.response
        if response.kind != "binary" or response.weights or self.way:
            return None
        other, own = self.pair if self.rises else self.pair[::-1]
        events = [round((group.observed or 0) * group.rows) for group in (own, other)]
        if (
            min(events) >= _RARE_EVENTS
            or (own.observed or 0) > _RARE_SHARE
            or min(own.rows, other.rows) < 10 * _RARE_EVENTS
        ):
            return None
        slots = {key: value for key, value in self.places().items() if "place" in key}
        counts = {"events": events[0], "size": own.rows, "other_events": events[1], "other_size": other.rows}
        return message("observed.counts", measure=self.measure, **slots, **counts)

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
            seen and adjusted and not _FRACTION < abs((adjusted.estimate or 0) / (seen.estimate or 1)) < _MULTIPLE
        )

    @property
    def _sizes(self) -> tuple[Interval | None, Interval | None]:
        found = self.found
        return (
            (found.slope.observed, found.slope.adjusted)
            if found.slope
            else (found.observed_elasticity, found.elasticity)
        )

    def slope(self, adjusted: bool) -> Message | None:
        """The size of a straight pattern: as observed, or among otherwise similar rows."""
        found, name = self.found, column(self.found.name)
        among = ".adjusted" if adjusted else ""
        if found.slope:
            estimate = (found.slope.adjusted if adjusted else found.slope.observed).estimate or 0
            step = "unit" if found.slope.step == 1 else "step"
            slots: dict[str, Slot] = {
                "size": self.scale.change(estimate),
                "step": rounded(found.slope.step, "value", found.name, 12),
            }
            code = f"size.{step}.{'more' if estimate > 0 else 'less'}{among}"
        elif elasticity := found.elasticity if adjusted else found.observed_elasticity:
            estimate = (1 + _RISE) ** (elasticity.estimate or 0) - 1
            slots = {"size": size(percent(estimate)), "rise": percent(_RISE)}
            code = f"size.elasticity.{'more' if estimate > 0 else 'less'}{among}"
        else:
            return None
        agrees = (estimate > 0) == (self._adjusted_rises if adjusted else self.rises)
        return (
            message(code, column=name, response=column(self.scale.name or self.result.response.name), **slots)
            if agrees and (self.way or adjusted)
            else None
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

    def _like_for_like(self) -> Message | None:
        """The two groups as if they were alike in the other columns."""
        low, high = self.found.groups if self._adjusted_rises else self.found.groups[::-1]
        if not (low.adjusted and high.adjusted) or self.scale.basis != "observed":
            return None
        values = [high.adjusted.estimate or 0, low.adjusted.estimate or 0]
        figure, other = self.scale.figures(values, values[0] - values[1])
        slots = self._adjusted_places | {"figure": figure, "other_figure": other, "measure": self.measure}
        return message("observed.groups.adjusted", **slots)

    def _in_strata(self, order: str = "") -> Message:
        by = column(self.found.explained_by or "")
        if self.found.form == "bands" and self.found.shape not in ("hump", "dip", "uneven"):
            way = "rises" if self._adjusted_rises else "falls"
            return message(f"stratum.{way}{order}", by=by, measure=self.measure, **self._number)
        return message(f"stratum.higher{order}", by=by, measure=self.measure, **self._adjusted_places)

    def _holding(self) -> Message | None:
        """How much of the gap holds like for like."""
        found, name, holds = self.found, column(self.found.name), self.found.holds
        by = {"by": column(found.explained_by)} if found.explained_by else {}
        if holds in ("all", "most", "part", "some"):
            return self._remaining()
        if holds == "hidden" and found.strata and by:
            return message("holds.hidden", column=name, **by)
        if holds == "entangled":
            return message("holds.entangled", column=name, by=column(found.together[0]))
        if holds == "explained" and found.gap == "reversed":
            return message("holds.turning", **by)
        if holds == "explained" or self.adds_little:
            return message(f"holds.{holds}" if by else "holds.explained.others", column=name, **by)
        if holds == "between_units" and found.explained_by:
            return message("holds.between_units", units=Noun(column=found.explained_by, plural=True))
        if holds in ("trending", "negligible"):
            return message(f"holds.{holds}", column=name)
        if holds == "reordered" and found.form != "bands":
            return message("holds.some.groups", column=name)
        if self.repeats_others and not (found.by_class or self._is_focus):
            return message("holds.entangled", column=name, **by) if by else message("holds.unsure")
        if holds == "shadowed" or (holds == "unclear" and self.is_suggestive and (found.p_alone or 1) < _PLAIN):
            return message("holds.unsure")
        return message("holds.possible" if self.is_suggestive else "holds.chance") if holds == "unclear" else None

    def _remaining(self) -> Message | None:
        found = self.found
        if self.slope_differs and not self._contradicts and (slope := self.slope(adjusted=True)):
            return slope
        if found.gap == "larger":
            return message("holds.wider")
        idle = found.holds in ("all", "most") and ((found.share or 0) >= _NEARLY_ALL or not self._has_covariates)
        return None if idle else message(f"holds.{found.holds}")

    def qualifiers(self) -> list[Message]:
        found, name = self.found, column(self.found.name)
        said = list(filter(None, [self._holding()]))
        if (
            found.within
            and (raw := found.unadjusted)
            and (raw.lower or 0) * (raw.upper or 0) > 0
            and ((raw.estimate or 0) > 0) != self.rises
        ):
            said.append(message("holds.raw_differs"))
        if found.mediators and (self._is_focus or found.gap in ("gone", "reversed")):
            said.append(
                message("holds.mediators", by=columns(found.mediators, 2), column=name, count=len(found.mediators))
            )
        return said

    @property
    def _has_covariates(self) -> bool:
        """Whether "otherwise similar" would mean more than "at the same time"."""
        times = {own.name for own in self.result.data.columns if own.reading.role == "time"} | {self.found.column}
        return any(a.column not in times and a.p_alone is not None for a in self.result.associations)

    def _company(self, featured: tuple[str, ...]) -> list[Message]:
        """One line on the near-twins of this column, or else on the gaps that only go with it."""
        found, name = self.found, column(self.found.name)
        if not found.clear:
            return []
        twins = [a.name for a in self.result.associations if a.through == found.name and not a.nested]
        if twins:
            return [message("company.twins", others=columns(twins, 2), column=name, count=len(twins))]
        followers = self.followers(featured) if featured[:1] == (found.name,) else []
        if rivals := [own.found.name for own in followers if self.is_rivalled_by(own)]:
            return [message("company.rivals", others=columns(rivals, 2), column=name, count=len(rivals))]
        more = "longer" if self.result.response.kind == "duration" else "higher"
        places = where_higher(followers)
        return [message(f"company.{more}", topic=_RATE, places=places, column=name)] if places else []

    @property
    def adds_little(self) -> bool:
        """Whether one other column accounts for nearly all of its gap."""
        found = self.found
        return found.holds in ("explained", "shadowed") and (found.own_share or 0) <= _LITTLE * (found.share or 0)

    @property
    def repeats_others(self) -> bool:
        """Whether its gap is clear, though nothing shows that any of it is its own."""
        return self.found.holds in ("unsure", "entangled") and (self.found.p_value or 0) > 2 * _UNSEEN

    @property
    def is_code(self) -> bool:
        """Whether a number has just two values."""
        return self.found.levels == 2 and all(group.value is not None for group in self.found.groups)

    @property
    def is_listing(self) -> bool:
        return self.found.form == "levels" and self.found.levels > MOST_BARS

    def is_rivalled_by(self, other: "Difference") -> bool:
        """Whether the table cannot say which of the two the gap belongs to."""
        return self.repeats_others and (other.found.share or 0) >= _RIVAL * (self.found.share or 0)

    def followers(self, featured: Collection[str | None]) -> list["Difference"]:
        """The numbers with the largest gaps that add little to this one, so far as they point the same way."""
        found, overall = self.found, overall_of(self.result)
        if not found.clear or any(a.through == found.name and not a.nested for a in self.result.associations):
            return []
        others = [
            Difference(self.result, other)
            for other in filter(None, (association(self.result, name) for name in overall.explained_away))
            if other.explained_by == found.name and other.name not in (*featured, *found.companions)
            if (other.share or 1) >= _WORTH_A_CLAUSE * min(found.share or 0, _LARGE_SHARE) or overall.tested <= 3
        ]
        pointing = [own for own in others if isinstance(own.higher, str) and own.adds_little]
        pointing.sort(key=lambda own: -(own.found.share or 0))
        return [own for own in pointing if own.higher == pointing[0].higher][:2]

    def _coverage(self) -> list[Message]:
        """Where the chart shows only some of the levels, or the column is known for only some of the rows."""
        found, everyone = self.found, overall_of(self.result).everyone
        if found.form in ("bands", "flag") and self._known < _MOSTLY_KNOWN:
            return [message("company.known", column=column(found.name), share=percent(self._known))]
        small = min(self.pair, key=lambda group: group.rows)
        largest = max(group.rows for group in self.groups) * (2 if small.rows <= _HANDFUL else 1)
        is_small = small.total is None and small.rows <= min(_SMALL_ROWS, _SMALL_SHARE * largest)
        if everyone and is_small and found.levels <= len(self.groups):
            return [message("company.few", count=small.rows, figure=self.figure(small))]
        cut = self.is_listing and not found.strata
        return [message("company.shown", count=found.levels)] if cut else []

    @property
    def _known(self) -> float:
        """The share of the rows that are in some group, if all its groups are stored."""
        found, everyone = self.found, overall_of(self.result).everyone
        whole = found.levels == len(found.profile)
        return sum(group.rows for group in found.profile) / everyone.rows if everyone and whole else 1

    def _by_class(self) -> tuple[list[Message], Chart]:
        """Classes in no order are best told apart by the number's own average in each."""
        groups, end = list(self.found.by_class), MOST_OF_MANY // 2
        groups = groups if len(groups) <= MOST_BARS else groups[:end] + groups[-end:]
        values = [group.observed or 0 for group in groups]
        figures = Scale("amount", name=self.found.name).figures(values, values[0] - values[-1])
        fact = message(
            "observed.classes",
            column=column(self.found.name),
            response=column(self.result.response.name),
            figure=figures[0],
            level=Quoted(text=groups[0].level or ""),
            other_figure=figures[-1],
            other_level=Quoted(text=groups[-1].level or ""),
        )
        bars = [
            Bar(label=Quoted(text=group.level or ""), value=figure, lower=group.lower, upper=group.upper, strong=not at)
            for at, (group, figure) in enumerate(zip(groups, figures, strict=True))
        ]
        return [fact], Chart(bars=bars)


def where_higher(told: Sequence[Difference]) -> Message | None:
    """One phrase for all that have a direction: the numbers together, and then each group."""
    parts = [
        message(f"higher.{way}", columns=columns(names, len(names)))
        for way in ("rises", "falls")
        if (names := [own.found.name for own in told if own.higher == way])
    ]
    parts += [message("higher.place", place=own.higher) for own in told if isinstance(own.higher, Place)]
    return reduce(lambda first, last: message("list.semicolon", first=first, last=last), parts) if parts else None


def modification(result: Result, featured: tuple[str, ...]) -> Point | None:
    """The first interaction that changes what a featured category's gap means."""
    for cells in overall_of(result).interactions:
        own, by = association(result, cells.name), association(result, cells.modifier)
        if not (
            (cells.decisive or overall_of(result).tested == 2)
            and own
            and by
            and not own.response_class
            and own.form != "bands"
            and ({own.name, by.name} & set(featured[:2]) or not overall_of(result).named)
        ):
            continue
        if by.form == "bands" and by.levels > 3 and not {own.name, by.name} <= set(featured):
            continue
        if result.course and result.course.name == by.name:
            continue
        rows = sorted(cells.extremes, key=lambda at: -abs(_gap(cells.cells[at])))
        corners = [cell.observed or 0 for at in rows for cell in (cells.cells[at][-1], cells.cells[at][0]) if cell]
        figures = Scale.of(result).figures(corners, corners[0] - corners[1])
        facts = [
            message(
                "observed.cell" + (".again" if k else ""),
                stratum=place(by, cells.within[at], "named"),
                measure=Measured(level=own.response_class),
                figure=figures[2 * k],
                place=place(own, cells.groups[-1], "first"),
                other_figure=figures[2 * k + 1],
                other_place=place(own, cells.groups[0], "again"),
            )
            for k, at in enumerate(rows)
        ]
        heading = message("heading.modification", column=column(own.name), by=column(by.name))
        return Point(heading=heading, facts=facts, chart=cells_chart(result, cells, by.name))
    return None


def _gap(row: tuple[Group | None, ...]) -> float:
    return ((row[-1] and row[-1].observed) or 0) - ((row[0] and row[0].observed) or 0)
