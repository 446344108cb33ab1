"""The opening for an experiment: the leading arm against control, and then the other arms together."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from statistics import mean
from typing import Literal

from reporter.analyses.page.effects import (
    Gap,
    as_shares,
    ends,
    gap_of,
    is_borderline,
    key_gap,
    ruled_out,
    started_unequal,
    way,
)
from reporter.analyses.page.slots import (
    Scale,
    association,
    column,
    columns,
    message,
    overall_of,
    percent,
    rounded,
    size,
)
from reporter.results.associations import Form, Group
from reporter.results.effects import Effect, Experiment
from reporter.results.page import (
    Bar,
    Caution,
    Chart,
    Figure,
    KeyFigure,
    Measured,
    Message,
    Noun,
    Page,
    Place,
    Point,
    Quoted,
    Slot,
)
from reporter.results.result import Result

Style = Literal["label", "first", "again"]
# Beyond so many further arms they are listed by verdict, and beyond so many with one verdict they are counted.
_MOST_TOLD, _MOST_LISTED = 2, 4
# An ordered response's test over its whole scale settles a borderline gap at one cut from this level.
_WHOLE_SCALE = 0.01
# A gap of few points reads better in every 1,000, if there were that many rows.
_FEW_POINTS, _THOUSAND = 0.1, 1000
# A rise that may be more than this is not worth putting as a share.
_MOST_SHARE = 4
_TOPIC = Measured(style="rate")


def open_experiment(result: Result, experiment: Experiment) -> Page:
    told = _Arms(result, experiment)
    points, is_sure = [told.lead_point(), *told.segment_points()], told.main.clear and not told.is_borderline
    return Page(
        opening="experiment",
        title=told.title(),
        figures=told.key_figures(),
        cautions=list(told.cautions()),
        points=[*(points[::-1] if told.widens and not told.main.clear else points), *told.other_points()],
        footnotes=[
            message("note.assigned" if is_sure else "note.causes" if told.main.clear or told.widens else "note.absence")
        ],
    )


def _place(name: str, form: Form, group: Group, style: Style) -> Place:
    bare = group.model_copy(update=dict.fromkeys(("observed", "lower", "upper")))
    return Place(name=name, form=form, group=bare, style=style)


@dataclass(frozen=True)
class _Arms:
    result: Result
    experiment: Experiment

    @cached_property
    def scale(self) -> Scale:
        return Scale.of(self.result)

    @cached_property
    def figures(self) -> list[Figure]:
        values = [arm.observed or 0 for arm in self.experiment.arms]
        return self.scale.figures(values, values[self.experiment.lead] - values[self.experiment.rival])

    def effect(self, arm: int) -> Effect:
        return self.result.effects[arm - 1]

    @property
    def main(self) -> Effect:
        """What the page opens with: the leading arm against control or, if only that is clear, against its rival."""
        return self.experiment.between or self.effect(self.experiment.lead)

    @property
    def main_gap(self) -> Gap:
        pair = [self.figures[self.experiment.rival], self.figures[self.experiment.lead]]
        return gap_of(self.scale, self.main.difference, pair, self.experiment.as_observed)

    @property
    def is_borderline(self) -> bool:
        return is_borderline(self.main) and not self._is_clear_on_scale

    @property
    def _is_clear_on_scale(self) -> bool:
        """The effect on an ordered response is told at one cut, which wastes the rest of the scale."""
        found = association(self.result, self.experiment.name)
        if not (found and self.result.response.kind == "ordinal" and len(self.experiment.arms) == 2):
            return False
        return all(p is not None and p < _WHOLE_SCALE for p in (found.p_alone, found.p_value))

    def place(self, arm: int, style: Style = "first") -> Place:
        return _place(self.experiment.name, self.experiment.form, self.experiment.arms[arm], style)

    def title(self) -> Message:
        lead, effects = self.experiment.lead, self.result.effects
        places = {"place": self.place(lead), "other_place": self.place(self.experiment.rival, "again")}
        rise = self.figures[lead].value - self.figures[self.experiment.rival].value
        if self.main.clear and rise * (self.main.difference.estimate or 0) < 0:
            # The figures beside the title run the other way.
            high, low = (self.experiment.rival, lead) if rise > 0 else (lead, self.experiment.rival)
            return message("title.adjusted", topic=_TOPIC, place=self.place(high), other_place=self.place(low, "again"))
        if self.main.clear:
            alike = len(effects) > 1 and all(own.clear and way(own) == way(self.main) for own in effects)
            if alike and self.experiment.short is None:
                return message(f"title.arms.{way(self.main)}", topic=_TOPIC, other_place=self.place(0))
            return message(f"title.arm.{way(self.main)}" + ".borderline" * self.is_borderline, topic=_TOPIC, **places)
        if widens := self.widens:
            return message(f"title.arm.{widens}", topic=_TOPIC, **places)
        if differing := self.experiment.heterogeneity:
            slots = {"column": column(self.experiment.name), "by": column(differing.name)}
            return message("title.arm.depends", topic=_TOPIC, **slots)
        gap, blocks = self.main_gap, self.experiment.blocks
        if blocks and not self.experiment.as_observed and not gap[1].value <= rise <= gap[2].value:
            # The figures beside the title are far apart.
            return message("title.explained", topic=_TOPIC, column=column(self.experiment.name), by=column(blocks[0]))
        if len(effects) == 1 or any(own.clear for own in effects):
            return message("title.arm.unclear", topic=_TOPIC, **places)
        return message("title.arms.unclear", topic=_TOPIC, other_place=self.place(0))

    @property
    def widens(self) -> str | None:
        """Whether the lead gains or lags, if its gap differs by the time, and is largest at the end."""
        differing = self.experiment.heterogeneity
        times = [own.name for own in self.result.data.columns if own.reading.role == "time"]
        gaps = (
            [own.difference.estimate or 0 for own in differing.segments]
            if differing and differing.name in times
            else []
        )
        return ("gains" if gaps[-1] > 0 else "lags") if gaps and abs(gaps[-1]) == max(map(abs, gaps)) else None

    def key_figures(self) -> list[KeyFigure]:
        lead, label = self.experiment.lead, Measured(style="label")
        arms = [
            KeyFigure(figure=self.figures[arm], label=message("key.group", measure=label, place=self.place(arm)))
            for arm in (lead, self.experiment.rival)
        ]
        # A third figure that is neither the gap between the two nor a finding would only puzzle.
        told = self.main.clear or (self.experiment.as_observed and not self.widens)
        return [*arms, key_gap(self.main_gap, self.main.clear, not self.experiment.as_observed)] if told else arms

    def cautions(self) -> Iterator[Caution]:
        experiment = self.experiment
        if (short := experiment.short) is None:
            return
        others = [count for arm, count in enumerate(experiment.assigned) if arm != short]
        units = Noun(column=experiment.unit, plural=True) if experiment.unit else message("noun.rows")
        alike = len(others) > 1 and max(others) <= 1.1 * min(others)
        text = [
            message(
                "caution.split.each" if alike else "caution.split.rest",
                place=self.place(short),
                size=experiment.assigned[short],
                units=units,
                others=rounded(mean(others)) if alike else sum(others),
            )
        ]
        if lost := experiment.shortfall:
            text.append(message("caution.split.segment", column=column(lost.name), level=Quoted(text=lost.level)))
        text.append(message("caution.split.missing", units=units))
        yield Caution(title=message("caution.split", place=self.place(short)), text=text)

    def _observed(self) -> Message:
        lead, rival = self.experiment.lead, self.experiment.rival
        slots = {"place": self.place(lead), "other_place": self.place(rival, "again")}
        figures = {"figure": self.figures[lead], "other_figure": self.figures[rival]}
        return message("observed.groups", measure=Measured(), **slots, **figures)

    def _size(self) -> Message:
        effect, gap = self.main, self.main_gap
        if not effect.clear:
            return ruled_out(gap, not self.experiment.as_observed)
        if self.experiment.as_observed:
            return message(f"effect.{way(effect)}", size=size(gap[0]), **ends(gap))
        return message(f"effect.{way(effect)}.adjusted", size=size(gap[0]), **ends(gap))

    def _in_other_words(self) -> Iterator[Message]:
        """The effect for each thousand rows, and as a share."""
        effect, gap, rows = self.main, self.main_gap, self.experiment.arms[self.experiment.lead].rows
        few = self.result.response.kind == "binary" and abs(effect.difference.estimate or 0) < _FEW_POINTS
        if few and rows >= _THOUSAND and (count := round(abs(10 * gap[0].value))):
            yield message(f"effect.thousand.{way(effect)}", size=count, thousand=_THOUSAND)
        # A plain quantity may have no true zero, as a temperature or a logarithm has none.
        if effect.relative and self.result.response.kind != "quantity" and (effect.relative.upper or 0) < _MOST_SHARE:
            shares, control = as_shares(effect.relative), self.figures[0].value
            if self.experiment.as_observed and control > 0:
                shares = (percent(gap[0].value / control), *shares[1:])
            yield message(f"effect.share.{way(effect)}", size=size(shares[0]), **ends(shares))

    def _qualifiers(self) -> Iterator[Message]:
        experiment = self.experiment
        if experiment.between:
            yield message("effect.neither", figure=self.figures[0], other_place=self.place(0))
        if experiment.baseline:
            yield message("effect.after_baseline")
        if experiment.from_baseline:
            yield message("effect.own_baseline")
        if experiment.blocks:
            known = experiment.blocks[0] in overall_of(self.result).nouns
            yield message(
                "effect.blocks", unit=Noun(column=experiment.blocks[0]) if known else column(experiment.blocks[0])
            )
        if is_borderline(self.main) and not self.is_borderline:
            yield message("effect.whole_scale", response=column(self.result.response.name))
        uniform = experiment.tested and not experiment.heterogeneity and self.main.clear
        if experiment.covariates and not experiment.as_observed:
            yield message("effect.allows", columns=columns(experiment.covariates, 3))
        elif experiment.covariates and not (uniform or experiment.heterogeneity):
            yield message("effect.same", columns=columns(experiment.covariates, 3))
        if uniform:
            yield message("effect.uniform", columns=columns(experiment.tested, 3))

    def lead_point(self) -> Point:
        experiment, lead = self.experiment, self.experiment.lead
        paired, shown = bool(experiment.blocks), self.scale.shown
        bars = [
            Bar(
                label=self.place(at, "label"),
                value=self.figures[at],
                # Each arm's own range would hide a gap that is plain within blocks.
                lower=None if paired or arm.lower is None else shown(arm.lower),
                upper=None if paired or arm.upper is None else shown(arm.upper),
                strong=at == lead,
            )
            for at, arm in enumerate(experiment.arms)
        ]
        again = list(self._in_other_words()) if self.main.clear and not is_borderline(self.main) else []
        places = self.place(experiment.rival, "again"), self.place(lead)
        unequal = [started_unequal(experiment.imbalance, *places)] if experiment.imbalance else []
        return Point(
            name=experiment.name,
            heading=message("heading.column", column=column(experiment.name, True)),
            facts=[self._observed(), *unequal, self._size(), *again[:1]],
            qualifiers=[*again[1:], *self._qualifiers()],
            chart=Chart(bars=bars),
        )

    def segment_points(self) -> Iterator[Point]:
        differing = self.experiment.heterogeneity
        if not differing or len(differing.segments) < 2:
            return
        segments = differing.segments
        gaps = [self.scale.gap(own.difference)[0].model_copy(update={"signed": True}) for own in segments]
        order = sorted(range(len(gaps)), key=lambda at: gaps[at].value)
        high, low = order[-1], order[0]
        places = [_place(differing.name, differing.form, own.group, "first") for own in segments]
        bars = [
            Bar(
                label=place.model_copy(update={"style": "label"}),
                value=gap,
                lower=self.scale.gap(own.difference)[1].value,
                upper=self.scale.gap(own.difference)[2].value,
                strong=(own.difference.lower or 0) * (own.difference.upper or 0) > 0,
            )
            for own, place, gap in zip(segments, places, gaps, strict=True)
        ]
        fact = message(
            "effect.segments",
            arm=self.place(self.experiment.lead),
            figure=gaps[high],
            place=places[high],
            other_figure=gaps[low],
            other_place=places[low].model_copy(update={"style": "again"}),
        )
        yield Point(
            heading=message("heading.segments", by=column(differing.name)), facts=[fact], chart=Chart(bars=bars)
        )

    def other_points(self) -> Iterator[Point]:
        experiment = self.experiment
        others = [arm for arm in range(1, len(experiment.arms)) if arm not in (experiment.lead, experiment.rival)]
        facts = []
        for arm in others if len(others) <= _MOST_TOLD else ():
            effect = self.effect(arm)
            gap = self.scale.gap(effect.difference)
            slots: dict[str, Slot] = {"measure": Measured(), "figure": self.figures[arm], "place": self.place(arm)}
            verdict = "short" if arm == experiment.short else way(effect) if effect.clear else "unclear"
            facts.append(message(f"effect.arm.{verdict}", size=size(gap[0]), **slots, **ends(gap)))
        if len(others) > _MOST_TOLD:
            verdicts = {arm: way(self.effect(arm)) if self.effect(arm).clear else "unclear" for arm in others}
            alike = {v: [arm for arm in others if verdicts[arm] == v] for v in ("higher", "lower", "unclear")}
            counted = max(map(len, alike.values())) > _MOST_LISTED
            facts = [self._together(arms, verdict, counted) for verdict, arms in alike.items() if arms]
        if facts:
            yield Point(heading=message("heading.arms", count=len(others)), facts=facts)

    def _together(self, arms: list[int], verdict: str, counted: bool) -> Message:
        if counted:
            return message(f"effect.arms.{verdict}", count=len(arms), other_place=self.place(0))
        groups, *rest = (message("effect.arms.one", figure=self.figures[arm], place=self.place(arm)) for arm in arms)
        for own in rest:
            groups = message("list.and" if own is rest[-1] else "list.comma", first=groups, last=own)
        code = f"effect.arms.named.{verdict}" + ".adjusted" * (verdict == "unclear" and not self.experiment.as_observed)
        return message(code, measure=Measured(), groups=groups, other_place=self.place(0))
