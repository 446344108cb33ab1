"""How the response is to be read: as the flags say, or else as names and values make plain."""

from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from reporter.errors import InputError, Public
from reporter.results.base import Note
from reporter.results.data import Question
from reporter.results.response import KindName
from reporter.settings import Modelling, flags
from reporter.study.response import against_the_rest, as_numbers, in_rare_class, joined_to_neighbours
from reporter.study.roles.declared import given_as
from reporter.study.roles.evidence import distinct, is_whole, seen
from reporter.study.roles.recognition import duration, event, exposure, values
from reporter.study.roles.recognition.candidates import Guess, candidates, named_numbers
from reporter.study.roles.recognition.event import EventColumn
from reporter.study.roles.recognition.weights import WeightColumns, find_weights
from reporter.tables.table import Column, Table
from reporter.tables.types.labelled import as_factor, reordered
from reporter.tables.types.levels import evident_order

_NUMERIC = ("count", "amount", "proportion", "duration")
_MOST_CODES = 10


@dataclass(frozen=True, eq=False)
class ResponseReading:
    """`column` is the response as numbers or as a factor. `kind` is None for a plain quantity or plain classes.

    `excluded` holds the columns that belong with the response, and so are no predictors, and `guesses` their roles.
    `derived` are columns that the table lacks: the sum of successes and failures, or whether a time was recorded.
    `set_aside` marks the rows that are no observations of their own, by the code for why.
    """

    column: Column
    kind: KindName | None = None
    exposure: str | None = None
    event: EventColumn | None = None
    entry: str | None = None
    weights: WeightColumns | None = None
    excluded: dict[str, Note] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    guesses: tuple[Guess, ...] = ()
    questions: tuple[Question, ...] = ()
    derived: tuple[Column, ...] = ()
    set_aside: dict[str, np.ndarray] = field(default_factory=dict)

    def applied(self, table: Table) -> Table:
        """The table with the response as it is read, and the derived columns."""
        kept = (self.column if c.name == self.column.name else c for c in table.columns if c not in self.derived)
        return replace(table, columns=(*kept, *self.derived))

    def guessing(self, *guesses: Guess | None) -> "ResponseReading":
        return replace(self, guesses=(*self.guesses, *filter(None, guesses)))

    def unusable(self, table: Table) -> dict[str, np.ndarray]:
        """Masks of the rows that cannot be used, by the code for why."""
        sizes = {"no_exposure": self.exposure, "no_weight": self.weights and self.weights.column}
        masks = {code: ~(table.column(name).values > 0) for code, name in sizes.items() if name}
        if self.event:
            masks["no_event"] = table.column(self.event.column).missing
        if self.kind == "duration":
            times = self.column.values
            masks["impossible_time"] = ~(times > table.column(self.entry).values) if self.entry else times < 0
        return self.set_aside | {"no_response": self.column.missing} | masks

    def frequencies(self, table: Table) -> np.ndarray | None:
        counted = self.weights and self.weights.kind == "frequency"
        return np.nan_to_num(table.column(self.weights.column).values) if self.weights and counted else None


def read_response(table: Table, name: str, settings: Modelling, refresh: bool = False) -> ResponseReading:
    """`--models workshop` and `--task regression` guess nothing beyond a quantity or classes."""
    as_read = table.column(name)
    if as_read.missing.all():
        raise InputError(Public(f"The response {as_read.name!r} is empty."))
    guess = "workshop" not in settings.models and settings.task != "regression"
    weights, weighted = find_weights(table, as_read, settings, guess)
    reading = ResponseReading(as_read, weights=weights).guessing(weighted)
    if as_read.kind == "date":
        if settings.task not in (None, "duration"):
            raise InputError(f"The response {as_read.name!r} holds dates. Choose a column of numbers or of classes.")
        reading = _with_spells(table, reading, duration.between_dates(table, as_read, settings), settings, refresh)
    else:
        reading = _read_values(table, reading, settings, guess, refresh)
    for flag, given, used in (
        ("--exposure", settings.exposure, reading.exposure),
        ("--event", settings.event, reading.event),
    ):
        if given and not used:
            wanted = "a count, amount or proportion" if flag == "--exposure" else "a duration"
            raise InputError(f"{flag} needs {wanted}, but {as_read.name!r} is not modelled as one.")
    if reading.kind:
        if settings.transform:
            raise InputError(
                f"--transform needs a plain quantity, but {as_read.name!r} is read as {reading.kind}. "
                "Leave it out, or add --task regression."
            )
        reading = replace(reading, notes=() if settings.task else (Note(code="kind_recognised"),))
    if (
        reading.kind == "ordinal"
        and (rare := in_rare_class(reading.column, settings, reading.frequencies(table))).any()
    ):
        note = Note(code="classes_joined", values={"rows": int(rare.sum())})
        reading = replace(reading, column=joined_to_neighbours(reading.column, rare), notes=(*reading.notes, note))
    elif reading.column.kind == "categorical" and not (settings.predict or settings.save_model):
        reading = replace(reading, column=against_the_rest(reading.column, settings, reading.frequencies(table)))
    return _with_exclusions(reading.applied(table), reading, settings, guess)


def _read_values(
    table: Table, reading: ResponseReading, settings: Modelling, guess: bool, refresh: bool
) -> ResponseReading:
    as_read = reading.column
    column, notes = _typed(table, as_read, settings)
    reading = replace(reading, column=column, notes=notes)
    if settings.task in _NUMERIC or (settings.task is None and as_read.kind == "numeric" and not settings.positive):
        numbers = _read_numbers(table, replace(reading, column=as_numbers(as_read, settings)), settings, guess, refresh)
        reading = numbers if numbers.kind else replace(numbers, column=column)
        if not numbers.kind and guess and notes and values.is_unnamed_scale(as_read, table.columns):
            tasks = ("classification", "ordinal") if column.levels else ("ordinal", "classification")
            question = Question(columns=(column.name,), flags=tuple(flags({"task": t}) for t in tasks), code="kind")
            reading = replace(reading, questions=(question,))
            return reading if column.levels else replace(reading, kind="ordinal", column=_in_order(as_read))
    elif settings.task == "ordinal" or (guess and not settings.task and _is_ordered(column)):
        return replace(reading, kind="ordinal", column=_in_order(as_read))
    return reading


def _typed(table: Table, column: Column, settings: Modelling) -> tuple[Column, tuple[Note, ...]]:
    """The response as a numeric column for regression or else as a factor, with a note if the task was a guess."""
    if column.kind != "numeric":
        return (as_numbers(column, settings) if settings.task == "regression" else column), ()
    if settings.task:
        return (as_factor(column) if settings.task in ("classification", "binary", "multiclass") else column), ()
    distinct = np.unique(seen(column))
    if settings.transform or len(distinct) > _MOST_CODES or np.any(distinct != np.round(distinct)):
        return column, ()
    if set(distinct) == {0, 1}:
        return as_factor(column), ()
    classes = settings.positive is not None or values.look_like_codes(column, table.columns)
    note = Note(code="task_assumed", values={"classes": classes, "distinct": len(distinct)})
    return (as_factor(column) if classes else column), (note,)


def _read_numbers(
    table: Table, reading: ResponseReading, settings: Modelling, guess: bool, refresh: bool
) -> ResponseReading:
    column, task = reading.column, cast(KindName | None, settings.task)
    guess = guess or task is not None
    if guess and task in (None, "amount") and not (settings.exposure or settings.event) and seen(column).min() >= 0:
        flag = event.detection_flag(table, column, settings) if settings.event is None else None
        if flag or (column.below_limit is not None and not settings.transform):
            return replace(reading, kind="amount", event=flag).guessing(Guess(flag.column, "event") if flag else None)
    if task in (None, "duration") and not settings.exposure:
        reading = _read_times(table, reading, settings, guess, refresh)
        if reading.kind:
            return reading
    guess = guess and not settings.transform
    kind = task or (values.kind_of_numbers(column) if guess else None)
    if settings.exposure:
        out_of = named_numbers(table, settings.exposure, "--exposure", column).name
        natural: KindName = (
            "proportion" if settings.roles.get(out_of) == "trials" else "count" if is_whole(column) else "amount"
        )
        return _checked(table, replace(reading, kind=task or natural, exposure=out_of))
    for name in given_as(settings, "failures"):
        return _with_failures(table, reading, Guess(name, "failures", "flag"))
    counted = kind == "count" or values.could_count(column)
    paired = (
        guess
        and settings.exposure is None
        and task in (None, "proportion")
        and is_whole(column)
        and seen(column).max() > 1
    )
    if paired and (failures := exposure.find_failures(table, column, settings, counted)):
        return _with_failures(table, reading, failures)
    if guess and settings.exposure is None and counted:
        reading = _out_of(table, reading, kind, settings)
        kind = reading.kind or kind
    if kind == "ordinal":
        return replace(reading, kind=kind, column=_in_order(column))
    return _checked(reading.applied(table), replace(reading, kind=kind))


def _read_times(
    table: Table, reading: ResponseReading, settings: Modelling, guess: bool, refresh: bool
) -> ResponseReading:
    """As a duration if it is one, and otherwise as it came, perhaps with a flag to ask about."""
    column = reading.column
    # Beside a flag or a length of time, a start date is only left out.
    timed = any(table.column(name).kind == "numeric" for name in given_as(settings, "start", "end"))
    insisted = settings.task == "duration" or (timed and distinct(column, 2) is None)
    if not (insisted or settings.event or (guess and settings.event is None and not settings.transform)):
        return reading
    if distinct(column, 2) is not None and not (insisted or settings.event):
        return reading
    if spells := duration.within_dates(table, column, settings) or duration.with_survivors(table, column, settings):
        return _with_spells(table, reading, spells, settings, refresh)
    entry = duration.find_entry(table, column, settings)
    found = _event(table, column, settings, refresh, insisted or entry is not None)
    if not isinstance(found, EventColumn):
        if not insisted:
            return reading.guessing(found)
        found = None
    reading = _with_event(replace(reading, kind="duration", entry=entry.name if entry else None).guessing(entry), found)
    if entry and (subject := duration.subject_of(table, entry.name, column, settings)):
        reading = reading.guessing(Guess(subject, "unit", "values"))
    return _checked(table, reading)


def _event(table: Table, time: Column, settings: Modelling, refresh: bool, timed: bool) -> EventColumn | Guess | None:
    if settings.event:
        return event.named_event(table, time, settings.event, refresh)
    return None if settings.event is False else event.find_event(table, time, settings, refresh, timed)


def _with_spells(
    table: Table, reading: ResponseReading, spells: duration.Spells, settings: Modelling, refresh: bool
) -> ResponseReading:
    """A time that only some rows have ended in the event for just those. The table's own flag is used if it agrees."""
    reading = replace(reading, column=spells.time, kind="duration").guessing(*spells.parts)
    if spells.again is not None:
        reading = replace(reading, set_aside={"later_event": spells.again})
    if spells.ended is None or settings.event:
        found = _event(reading.applied(table), spells.time, settings, refresh, timed=True)
        return _with_event(reading, found if isinstance(found, EventColumn) else None)
    derived = replace(reading, derived=(spells.ended,))
    recorded = EventColumn(spells.ended.name, "yes", assumed=False, basis="values")
    for name in event.markers(derived.applied(table), recorded)[1:]:
        own = event.as_levels(table.column(name))
        return _with_event(
            reading, replace(recorded, column=name, level=own.levels[own.values[spells.ended.values.argmax()]])
        )
    return _with_event(derived, recorded)


def _with_event(reading: ResponseReading, found: EventColumn | None) -> ResponseReading:
    if found is None:
        return reading
    asked = (found.question,) if found.rivals else ()
    return replace(reading, event=found, questions=asked).guessing(Guess(found.column, "event", found.basis))


def _out_of(table: Table, reading: ResponseReading, kind: KindName | None, settings: Modelling) -> ResponseReading:
    """Whole numbers that come with their trials are a proportion, and with an exposure a count."""
    column = reading.column
    trials = exposure.find_trials(table, column, settings) if settings.task in (None, "proportion") else None
    if trials and trials.certain:
        rest = exposure.rest_of(column, table.column(trials.name), candidates(table, column, settings))
        failures = Guess(rest.name, "failures", "values") if rest else None
        return replace(reading, kind="proportion", exposure=trials.name).guessing(trials, failures)
    size = (
        exposure.find_exposure(table, column, settings, kind == "count") if settings.task in (None, "count") else None
    )
    if size and size.certain:
        return replace(reading, kind="count", exposure=size.name).guessing(size)
    return reading.guessing(trials or size)


def _with_failures(table: Table, reading: ResponseReading, failures: Guess) -> ResponseReading:
    """The trials are the table's own column of the sums, if it has one."""
    totals = reading.column.values + table.column(failures.name).values
    reading = replace(reading, kind="proportion").guessing(failures)
    for column in table.columns:
        if (
            column.kind == "numeric"
            and column.values[0] == totals[0]
            and np.array_equal(column.values, totals, equal_nan=True)
        ):
            return replace(reading, exposure=column.name).guessing(Guess(column.name, "trials", "values"))
    trials = Column(f"{reading.column.name} + {failures.name}", "numeric", totals)
    reading = replace(reading, exposure=trials.name, derived=(trials,)).guessing(Guess(trials.name, "trials", "values"))
    return _checked(reading.applied(table), reading)


def _checked(table: Table, reading: ResponseReading) -> ResponseReading:
    """Refuses values that the kind cannot have."""
    column, kind = reading.column, reading.kind
    outside, needs = column.values < 0, "values of 0 or more"
    if kind == "duration" and outside.mean() <= event.MOST_IMPOSSIBLE:
        return reading
    if kind == "count":
        outside, needs = outside | (column.values % 1 > 0), "whole numbers of 0 or more"
    elif kind == "proportion":
        most = table.column(reading.exposure).values if reading.exposure else 100
        outside = outside | (column.values > most)
        needs = f"values from 0 to {reading.exposure!r}" if reading.exposure else "values from 0 to 1, or to 100"
    if kind and outside.any():
        raise InputError(
            Public(
                f"A response of the kind {kind} needs {needs}, but {column.name!r} has "
                f"{int(outside.sum()):,} outside that."
            )
        )
    return reading


def _is_ordered(column: Column) -> bool:
    return column.kind == "ordered" and int(np.count_nonzero(column.counts())) > 2


def _in_order(column: Column) -> Column:
    if column.kind not in ("numeric", "ordered"):
        raise InputError(
            f"--task ordinal needs to know the order of the classes of {column.name!r}. List its levels from lowest to "
            f"highest in a --dictionary, or give --as {column.name}=ordered if their present order is right."
        )
    if column.kind == "numeric":
        return replace(as_factor(column), kind="ordered")
    # Questionnaires often code "strongly agree" as 1.
    rising = list(column.levels[::-1])
    return reordered(column, rising) if evident_order(rising) == rising else column


def _with_exclusions(table: Table, reading: ResponseReading, settings: Modelling, guess: bool) -> ResponseReading:
    column, notes = reading.column, reading.notes
    parts = {"failures": "part_of_trials", "start": "start", "end": "end"}
    reasons: dict[str | None, str] = {reading.exposure: "exposure"}
    reasons.update({g.name: parts[g.role] for g in reading.guesses if g.certain and g.role in parts})
    for start in (table.column(g.name) for g in reading.guesses if g.certain and g.role == "start"):
        reasons = dict.fromkeys(duration.dates_after(table, start, column, settings), "ending") | reasons
    if weights := reading.weights:
        design = dict.fromkeys((weights.strata, weights.psus, *weights.others), "survey_design")
        reasons |= design | {weights.column: "weights"}
    if reading.event:
        same = event.markers(table, reading.event)
        ended = event.endings(table, reading.event, settings, column) if reading.kind == "duration" else []
        reasons = dict.fromkeys(ended, "ending") | reasons | dict.fromkeys(same, "same_event")
        reasons[same[0]] = "event"
        rivals = event.rival_flags(table, column, reading.event, settings) if reading.kind == "duration" else []
        if rivals:
            answers = tuple(flags({"event": name}) for name in (same[0], *rivals))
            question = Question(columns=(same[0], *rivals), flags=answers, code="which_event")
            reading = replace(reading, questions=(*reading.questions, question))
    elif guess and column.kind != "numeric":
        if times := event.follow_up_times(table, column, settings):
            reasons |= dict.fromkeys(times, "follow_up")
            notes += (Note(code="follow_up", columns=tuple(times)),)
        starts = event.entry_dates(table, column, settings)
        reasons |= dict.fromkeys(starts, "start")
        reading = reading.guessing(*(Guess(name, "start") for name in starts))
    excluded = {name: Note(code=code, columns=(name,)) for name, code in reasons.items() if name}
    return replace(reading, excluded=excluded, notes=notes)
