"""Roles that are settled before the values are looked at: by flags, by the dictionary, or by the last run."""

from dataclasses import dataclass, field
from typing import Any

from reporter.errors import InputError
from reporter.results.data import Basis, Data, Question, Reading, Role
from reporter.results.response import Response
from reporter.results.result import Result
from reporter.settings import Modelling, Settings, flag_names, flags, non_default
from reporter.study.roles.evidence import MOST_ENDINGS, ask, distinct, is_whole, levels_meant, seen
from reporter.tables.table import Column, Table, find_name

# The flag that stands for a role which only one column can have.
_FLAGS: dict[Role, str] = {"weight": "weights", "exposure": "exposure", "trials": "exposure", "event": "event"}
_OF_RESPONSE: tuple[Role, ...] = (*_FLAGS, "failures", "start", "end")
_APART: tuple[Role, ...] = ("outcome", "unit")
# Reasons that follow from other readings, or that each run has to establish.
_AFRESH = {"leak", "follow_up", "same_event", "ending", "constant", "empty"}
_NUMBERS: tuple[Role, ...] = ("weight", "exposure", "trials", "failures")


@dataclass(frozen=True)
class Declared:
    """`settings` are those `given`, with all these roles in `roles` and in the flags that stand for them.

    `questions` are about the readings kept from the last run. In a `refresh`, no role is cause to refuse.
    """

    given: Settings
    settings: Settings
    readings: dict[str, Reading] = field(default_factory=dict)
    questions: tuple[Question, ...] = ()
    refresh: bool = False


def declare(table: Table, settings: Settings, refresh: bool = False) -> Declared:
    response = table.column(settings.response).name if settings.response else None
    readings = {c.name: Reading(role=c.role, basis="dictionary") for c in table.columns if c.role}
    # A dictionary serves many reports, and any of its columns may be the response of one.
    readings.pop(response or "", None)
    flagged = _from_flags(table, settings)
    taken = {_FLAGS[r.role] for r in flagged.values() if r.role in _FLAGS}
    taken |= {flag for flag in _FLAGS.values() if getattr(settings, flag) is False}
    readings = {name: r for name, r in readings.items() if _FLAGS.get(r.role) not in taken}
    readings |= {name: reading for name, reading in flagged.items() if name != response}
    for typed, role in settings.roles.items():
        if (name := table.column(typed, "--role").name) == response:
            if role not in ("outcome", "end"):
                raise InputError(f"--role: {name!r} is the response, so it cannot be the {role}.")
            continue
        readings[name] = Reading(role=role, basis="flag")
    for name, reading in readings.items():
        if reading.role in _NUMBERS and name not in flagged and not _holds_sizes(table.column(name)):
            raise InputError(f"The role {reading.role} needs numbers of 0 or more, and {name!r} holds something else.")
    return Declared(settings, _with_roles(settings, readings), readings, refresh=refresh)


def as_before(declared: Declared, previous: Result, table: Table, now: Data, response: Response) -> Declared | None:
    """With the last run's readings in place of those that have changed `now`, where the values still allow them.

    None if there are none. Each that is kept has a question, since the new table alone would be read another way.
    """
    if not _same_question(previous, declared.given):
        return None
    columns, records = {c.name: c for c in table.columns}, {record.name: record for record in now.columns}
    kept, questions = {}, []
    for old in (record for record in previous.data.columns if record.name in columns.keys() - {response.name}):
        new, role = records[old.name], old.reading.role
        if old.name in declared.readings or role == new.reading.role or {old.reason, new.reason} & _AFRESH:
            continue
        # That values now show a unit or an outcome contradicts the plain reading.
        guessed = new.reading.role in _OF_RESPONSE or (new.reading.role in _APART and new.reading.basis == "name")
        held = role in (*_OF_RESPONSE, *_APART) or (role == "plain" and guessed)
        if held and _allows(columns[old.name], role, columns[response.name], previous):
            kept[old.name] = old.reading
            questions.append(ask(old.name, role, new.reading.role))
    readings = declared.readings | kept
    settings = _with_roles(declared.given, readings)
    update: dict[str, Any] = {}
    before, after = previous.response.censoring, response.censoring
    if before and before.column in columns and before.event and not declared.given.event:
        turned = after and after.column == before.column and after.assumed and after.event != before.event
        if (turned or before.column in kept) and _allows(
            columns[before.column], "event", columns[response.name], previous
        ):
            update["event"] = f"{before.column}={before.event}"
            readings = {before.column: records[before.column].reading} | readings
            if turned and after:
                answers = tuple(flags({"event": f"{before.column}={level}"}) for level in (before.event, after.event))
                questions.insert(0, Question(columns=(before.column,), flags=answers, code="event_level"))
    if (weights := previous.response.weights) and weights.column in kept:
        update["weight_kind"] = weights.kind
    return (
        Declared(declared.given, settings.model_copy(update=update), readings, tuple(questions), True)
        if questions
        else None
    )


def given_as(settings: Modelling, *roles: Role) -> list[str]:
    return [name for name, role in settings.roles.items() if role in roles]


def _from_flags(table: Table, settings: Settings) -> dict[str, Reading]:
    """A name that the table lacks is left for the flag's own check."""
    names = {column.name for column in table.columns}
    event = settings.event and (
        settings.event if find_name(settings.event, names) else settings.event.rpartition("=")[0]
    )
    out_of: Role = "trials" if settings.task == "proportion" else "exposure"
    flags: dict[Role, Any] = {
        "unit": settings.group, "time": settings.time, "weight": settings.weights, out_of: settings.exposure,
        "event": event,
    }  # fmt: skip
    basis: Basis = "flag"
    found = {find_name(typed, names): role for role, typed in flags.items() if typed}
    return {name: Reading(role=role, basis=basis) for name, role in found.items() if name}


def _with_roles(settings: Settings, readings: dict[str, Reading]) -> Settings:
    update: dict[str, Any] = {"roles": {name: reading.role for name, reading in readings.items()}}
    holders: dict[str, str] = {}
    for name, role in update["roles"].items():
        slot = _FLAGS.get(role) or ("exposure" if role == "failures" else role if role in ("start", "end") else None)
        if slot and holders.setdefault(slot, name) != name and "failures" not in (role, readings[holders[slot]].role):
            raise InputError(f"Only one column can be the {role}, and both {holders[slot]!r} and {name!r} are named.")
        if role in _FLAGS and not getattr(settings, _FLAGS[role]):
            update[_FLAGS[role]] = name
    return settings.model_copy(update=update)


def _same_question(previous: Result, settings: Settings) -> bool:
    """Other flags ask for a fresh reading. So does a result from before readings were stored."""
    asked = [*flag_names(Modelling).values(), "response", "as"]
    before, now = previous.provenance.settings, non_default(settings, str)
    stored = any(column.reading.basis == "flag" for column in previous.data.columns)
    return stored and all(before.get(flag) == now.get(flag) for flag in asked if flag != "predict")


def _allows(column: Column, role: Role, response: Column, previous: Result) -> bool:
    if role in _NUMBERS and not (_holds_sizes(column) and (role == "weight" or is_whole(response))):
        return False
    if role in ("start", "end"):
        return column.kind in ("numeric", "date")
    if role == "trials":
        return not (response.values > column.values).any()
    if role == "event":
        censoring, values = previous.response.censoring, distinct(column, MOST_ENDINGS)
        levels = () if values is None else column.levels or tuple(f"{value:g}" for value in values)
        return previous.response.kind == "duration" and bool(censoring and levels_meant(censoring.event or "", levels))
    return role != "unit" or len(set(column.values[:100_000].tolist())) < min(len(column.values), 100_000)


def _holds_sizes(column: Column) -> bool:
    return column.kind == "numeric" and not (seen(column) < 0).any() and bool((seen(column) > 0).any())
