"""How the response is to be read: as the flags say, or else as names and values make plain."""

from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np

from reporter.errors import InputError
from reporter.results.base import Note
from reporter.results.response import KindName, Response
from reporter.settings import Modelling
from reporter.study.response import as_numbers, in_rare_class, joined_to_neighbours, type_response
from reporter.study.roles.recognition import values
from reporter.study.roles.recognition.candidates import is_whole, named_numbers, seen
from reporter.study.roles.recognition.event import EventColumn, detection_flag, find_event, follow_up_times, markers
from reporter.study.roles.recognition.exposure import find_exposure, find_trials
from reporter.study.roles.recognition.weights import WeightColumns, find_weights
from reporter.tables.table import Column, Table
from reporter.tables.types.labelled import as_factor, reordered
from reporter.tables.types.levels import evident_order

_NUMERIC = ("count", "amount", "proportion", "duration")


@dataclass(frozen=True, eq=False)
class ResponseReading:
    """`column` is the response as numbers or as a factor. `kind` is None for a plain quantity or plain classes.

    `excluded` holds the columns that belong with the response, and so are no predictors.
    """

    column: Column
    kind: KindName | None = None
    exposure: str | None = None
    event: EventColumn | None = None
    weights: WeightColumns | None = None
    excluded: dict[str, Note] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()

    def unusable(self, table: Table) -> dict[str, np.ndarray]:
        """Masks of the rows that cannot be used, by the code for why."""
        sizes = {"no_exposure": self.exposure, "no_weight": self.weights and self.weights.column}
        masks = {code: ~(table.column(name).values > 0) for code, name in sizes.items() if name}
        events = {"no_event": table.column(self.event.column).missing} if self.event else {}
        return {"no_response": self.column.missing} | masks | events

    def frequencies(self, table: Table) -> np.ndarray | None:
        counted = self.weights and self.weights.kind == "frequency"
        return np.nan_to_num(table.column(self.weights.column).values) if self.weights and counted else None


def read_response(table: Table, name: str, settings: Modelling) -> ResponseReading:
    """`--models workshop` and `--task regression` guess nothing beyond a quantity or classes."""
    as_read = table.column(name)
    column, notes = type_response(as_read, settings)
    guess = "workshop" not in settings.models and settings.task != "regression"
    weights = find_weights(table, as_read, settings, guess)
    reading = ResponseReading(column, weights=weights, notes=notes)
    if settings.task in _NUMERIC or (settings.task is None and as_read.kind == "numeric" and not settings.positive):
        reading = _read_numbers(table, replace(reading, column=as_numbers(as_read, settings)), settings, guess)
        reading = reading if reading.kind else replace(reading, column=column)
    elif settings.task == "ordinal" or (guess and not settings.task and _is_ordered(column)):
        reading = replace(reading, kind="ordinal", column=_in_order(as_read))
    for flag, given, used in (
        ("--exposure", settings.exposure, reading.exposure),
        ("--event", settings.event, reading.event),
    ):
        if given and not used:
            wanted = "a count, amount or proportion" if flag == "--exposure" else "a duration"
            raise InputError(f"{flag} needs {wanted}, but {column.name!r} is not modelled as one.")
    if reading.kind:
        if settings.transform:
            raise InputError(
                f"--transform needs a plain quantity, but {column.name!r} is read as {reading.kind}. "
                "Leave it out, or add --task regression."
            )
        reading = replace(reading, notes=() if settings.task else (Note(code="kind_recognised"),))
    if (
        reading.kind == "ordinal"
        and (rare := in_rare_class(reading.column, settings, reading.frequencies(table))).any()
    ):
        note = Note(code="classes_joined", values={"rows": int(rare.sum())})
        reading = replace(reading, column=joined_to_neighbours(reading.column, rare), notes=(*reading.notes, note))
    return _with_exclusions(table, reading, settings, guess)


def as_settings(response: Response) -> dict[str, Any]:
    """The settings under which part of a table is read as the whole was."""
    task = {"quantity": "regression", "binary": "classification", "multiclass": "classification"}
    timed = response.censoring if response.kind == "duration" else None
    return {
        "task": task.get(response.kind, response.kind),
        "positive": response.event,
        "exposure": response.exposure.column if response.exposure else False,
        "event": f"{timed.column}={timed.event}" if timed and timed.column else False if timed else None,
        "weights": response.weights.column if response.weights else False,
        "weight_kind": response.weights.kind if response.weights else None,
    }


def _read_numbers(table: Table, reading: ResponseReading, settings: Modelling, guess: bool) -> ResponseReading:
    column, task = reading.column, cast(KindName | None, settings.task)
    guess = guess or task is not None
    if task in (None, "duration") and not settings.exposure:
        event = find_event(table, column, settings, guess)
        if event or task:
            return _checked(table, replace(reading, kind="duration", event=event))
    if guess and task in (None, "amount") and not settings.exposure and seen(column).min() >= 0:
        flag = detection_flag(table, column, settings) if settings.event is None else None
        if flag or (column.below_limit is not None and not settings.transform):
            return replace(reading, kind="amount", event=flag)
    guess = guess and not settings.transform
    kind = task or (values.kind_of_numbers(column) if guess else None)
    if settings.exposure:
        exposure = named_numbers(table, settings.exposure, "--exposure", column).name
        return _checked(
            table, replace(reading, kind=task or ("count" if is_whole(column) else "amount"), exposure=exposure)
        )
    if kind == "ordinal":
        return replace(reading, kind=kind, column=_in_order(column))
    if guess and settings.exposure is None:
        reading, kind = _out_of(table, reading, kind, settings)
    return _checked(table, replace(reading, kind=kind))


def _out_of(
    table: Table, reading: ResponseReading, kind: KindName | None, settings: Modelling
) -> tuple[ResponseReading, KindName | None]:
    """Whole numbers that come with a number of trials are a proportion, and with an exposure a count."""
    column = reading.column
    if not (kind == "count" or values.could_count(column)):
        return reading, kind
    if settings.task in (None, "proportion") and (trials := find_trials(table, column, settings)):
        return replace(reading, exposure=trials), "proportion"
    if settings.task in (None, "count") and (exposure := find_exposure(table, column, settings, kind == "count")):
        return replace(reading, exposure=exposure), "count"
    return reading, kind


def _checked(table: Table, reading: ResponseReading) -> ResponseReading:
    """Refuses values that the kind cannot have."""
    column, kind = reading.column, reading.kind
    outside, needs = column.values < 0, "values of 0 or more"
    if kind == "count":
        outside, needs = outside | (column.values % 1 > 0), "whole numbers of 0 or more"
    elif kind == "proportion":
        most = table.column(reading.exposure).values if reading.exposure else 100
        outside = outside | (column.values > most)
        needs = f"values from 0 to {reading.exposure!r}" if reading.exposure else "values from 0 to 1, or to 100"
    if kind and outside.any():
        raise InputError(
            f"A response of the kind {kind} needs {needs}, but {column.name!r} has {int(outside.sum()):,} outside that."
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
    reasons: dict[str | None, str] = {reading.exposure: "exposure"}
    notes = reading.notes
    if weights := reading.weights:
        design = dict.fromkeys((weights.strata, weights.psus, *weights.others), "survey_design")
        reasons |= design | {weights.column: "weights"}
    if reading.event:
        reasons |= dict.fromkeys(markers(table, reading.event), "event")
    elif guess and reading.column.kind != "numeric" and (times := follow_up_times(table, reading.column, settings)):
        reasons |= dict.fromkeys(times, "follow_up")
        notes += (Note(code="follow_up", columns=tuple(times)),)
    excluded = {name: Note(code=code, columns=(name,)) for name, code in reasons.items() if name}
    return replace(reading, excluded=excluded, notes=notes)
