"""Roles that are settled before the values are looked at: by flags, by the dictionary, or by the last run."""

from dataclasses import dataclass, field
from typing import Any

from reporter.errors import InputError
from reporter.results.data import Basis, Question, Reading, Role
from reporter.results.result import Result
from reporter.settings import Modelling, Settings, flag_names, non_default
from reporter.study.roles.evidence import distinct, is_whole, seen
from reporter.tables.table import Column, Table, find_name

# The flag that stands for a role which only one column can have.
_FLAGS: dict[Role, str] = {"weight": "weights", "exposure": "exposure", "trials": "exposure", "event": "event"}
_OF_RESPONSE: tuple[Role, ...] = (*_FLAGS, "failures", "start", "end")
_NUMBERS: tuple[Role, ...] = ("weight", "exposure", "trials", "failures")


@dataclass(frozen=True)
class Declared:
    """`settings` has all these roles in `roles`, under the columns' own names, and in the flags that stand for them.

    `questions` are the last run's about the readings that were kept. In a `refresh`, no role is cause to refuse.
    """

    settings: Settings
    readings: dict[str, Reading] = field(default_factory=dict)
    questions: tuple[Question, ...] = ()
    refresh: bool = False


def declare(table: Table, settings: Settings, previous: Result | None = None) -> Declared:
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
    if previous is None or not _same_question(previous, settings):
        return Declared(_with_roles(settings, readings), readings, refresh=previous is not None)
    kept = {name: r for name, r in _still_standing(previous, table, response).items() if name not in readings}
    questions = tuple(question for question in previous.questions if question.columns[0] in kept)
    chosen = _with_roles(settings, readings | kept)
    censoring = previous.response.censoring
    had = {"exposure": previous.response.exposure, "event": censoring, "weights": previous.response.weights}
    chosen = chosen.model_copy(update={f: False for f, was in had.items() if not was and getattr(chosen, f) is None})
    if censoring and censoring.column in kept and censoring.event and chosen.event == censoring.column:
        chosen = chosen.model_copy(update={"event": f"{censoring.column}={censoring.event}"})
    if (weights := previous.response.weights) and weights.column in kept:
        chosen = chosen.model_copy(update={"weight_kind": weights.kind})
    return Declared(chosen, readings | kept, questions, refresh=True)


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


def _still_standing(previous: Result, table: Table, response: str | None) -> dict[str, Reading]:
    """The last run's guesses that change what the response is, or that were open, where the values still allow them."""
    columns = {column.name: column for column in table.columns}
    open_roles = {q.columns[0] for q in previous.questions if q.code not in ("levels", "kind")}
    return {
        record.name: record.reading
        for record in previous.data.columns
        if record.name in columns
        and response in columns
        and record.name != response
        and record.reading.basis in ("values", "name")
        and record.reason not in ("leak", "follow_up", "same_event", "part_of_trials")
        and (record.reading.role in (*_OF_RESPONSE, "outcome", "unit") or record.name in open_roles)
        and _allows(columns[record.name], record.reading.role, columns[response or ""], previous)
    }


def _allows(column: Column, role: Role, response: Column, previous: Result) -> bool:
    if role in _NUMBERS and not (_holds_sizes(column) and (role == "weight" or is_whole(response))):
        return False
    if role == "trials":
        return not (response.values > column.values).any()
    if role == "event":
        censoring, values = previous.response.censoring, distinct(column, 5)
        levels = () if values is None else column.levels or tuple(f"{value:g}" for value in values)
        return previous.response.kind == "duration" and bool(censoring and censoring.event in levels)
    return role != "unit" or len(set(column.values[:100_000].tolist())) < min(len(column.values), 100_000)


def _holds_sizes(column: Column) -> bool:
    return column.kind == "numeric" and not (seen(column) < 0).any() and bool((seen(column) > 0).any())
