"""One finding as a point of page 1: what was observed, and how much of it holds like for like."""

from collections.abc import Collection, Sequence
from functools import reduce

from reporter.analyses.page.charts import MOST_BARS, MOST_OF_MANY, cells_chart, groups_chart
from reporter.analyses.page.gaps import FRACTION, TIED, Gap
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
from reporter.results.page import Bar, Chart, Measured, Message, Noun, Place, Point, Quoted, Slot

# An elasticity is told for a rise of a tenth.
_RISE = 0.1
# A quoted group is said to be small if it has no more rows than this, and this share of the largest.
# A handful is small at twice that share.
_SMALL_ROWS, _SMALL_SHARE, _HANDFUL = 15, 0.25, 5
_MOSTLY_KNOWN = 0.7
# No one would put an observed gap with this p-value down to chance.
_PLAIN = 0.001
_RATE = Measured(style="rate")
# Beside a column that accounts for this much, nothing could explain its gap away.
_NEARLY_ALL = 0.95
# A share is told as a count if either group has fewer events than this.
_RARE_EVENTS, _RARE_SHARE = 5, 0.15
# A gap that goes with a finding is mentioned if it is this large beside it, in shares of the variation.
_WORTH_A_CLAUSE, _LARGE_SHARE = 0.25, 0.4


class Difference(Gap):
    """The words for one association."""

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

    def title(self) -> Message:
        """The answer, where this finding is the whole of it."""
        found, name = self.found, column(self.found.name)
        if self.agrees:
            return message("title.agreement", response=column(self.result.response.name), column=name)
        if found.by_class:
            most, least = (Quoted(text=found.by_class[at].level or "") for at in (0, -1))
            response = column(self.result.response.name)
            means = [group.observed or 0 for group in found.by_class]
            if means[-2] - means[-1] < TIED * (means[0] - means[-1]):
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
        if found.form in ("levels", "ordered") and not in_order and self.result.response.kind != "duration":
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
            mostly = found.holds == "part" and found.levels == 2 and self._kept < FRACTION
            return message("holds.reordered") if mostly else None
        if by and self.adds_little:
            return message("holds.shadowed", **by)
        if by and found.gap in ("gone", "smaller"):
            return message("holds.entangled", column=column(found.name), **by)
        return message("holds.reordered") if (found.p_alone or 0) < _PLAIN else None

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
        if found.agreement and self.agrees:
            share, chance = percent(found.agreement.observed), percent(found.agreement.expected)
            pair = {"response": column(self.result.response.name), "column": column(found.name)}
            facts.insert(0, message("observed.agreement", share=share, chance=chance, **pair))
        elif found.opposite and found.clear:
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
            start = rounded(plateau.value or plateau.start or 0, "value", found.name, 12)
            facts.append(message("observed.plateau", column=column(found.name), start=start))
        elif found.clear and not self.slope_differs and (slope := self.slope(adjusted=False)):
            facts.append(slope)
        if found.holds in ("reversed", "hidden") and found.explained_by and self.rises != self._adjusted_rises:
            facts += [self._in_strata(), *filter(None, [self.slope(adjusted=True)])]
        return facts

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
        places = where_higher(followers)
        return [message("company.higher", topic=_RATE, places=places, column=name)] if places else []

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
        if not self.is_listing or found.strata:
            return []
        sizes = [*(group.rows for group in found.profile), everyone.rows / found.levels if everyone else largest]
        passed_over = 2 * min(sizes) < max(sizes)
        return [message("company.shown.larger") if passed_over else message("company.shown", count=found.levels)]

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
        message(f"higher.{way}", subject=columns(names, len(names)))
        for way in ("rises", "falls")
        if (names := [own.found.name for own in told if own.higher == way])
    ]
    parts += [message("higher.place", place=own.higher) for own in told if isinstance(own.higher, Place)]
    return reduce(lambda first, last: message("list.clauses", first=first, last=last), parts) if parts else None
