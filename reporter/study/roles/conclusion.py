"""Gathering what the pass found into one reading for each column, and the questions that are left."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from reporter.results.base import Note
from reporter.results.data import Question, Reading, Role
from reporter.results.findings import Finding
from reporter.study.roles import places
from reporter.study.roles.columns import Columns
from reporter.study.roles.decided import Roles
from reporter.study.roles.declared import Declared
from reporter.study.roles.evidence import ask
from reporter.study.roles.people import is_people
from reporter.study.roles.recognition.reading import ResponseReading
from reporter.study.roles.sisters import find_sisters
from reporter.study.roles.traits import control_level, is_treatment, is_year, noun_of, traits_of
from reporter.study.sample import Sample
from reporter.tables.table import Column, Table
from reporter.tables.types import lexicon

MOST_QUESTIONS = 8
# More factors or levels than these describe the units, and were hardly all assigned.
_MOST_GIVEN, _MOST_ARMS = 2, 5
# Not speed or breed.
_PARTICIPLE = re.compile(r"[a-z]{3,}[^e]ed")
_BY_REASON: dict[str, Role] = {
    "identifier": "identifier",
    "row_number": "identifier",
    "same_time": "identifier",
    "same_units": "identifier",
    "split_label": "identifier",
    "same_event": "outcome",
    "ending": "outcome",
    "follow_up": "outcome",
    "leak": "outcome",
}
# The suspects that would be results, and not just strong predictors, if the suspicion were right.
_OPEN_SUSPECTS = ("binned", "times", "over", "near_product", "missingness")


def conclude(
    table: Table,
    sample: Sample,
    declared: Declared,
    reading: ResponseReading,
    columns: Columns,
    excluded: dict[str, Note],
    findings: Sequence[Finding],
) -> Roles:
    response, structure = reading.column.name, columns.structure
    found = columns.readings | {g.name: Reading(role=g.role, basis=g.basis) for g in reading.guesses if g.certain}
    questions = _questions(declared, reading, columns, excluded, findings)
    doubted = {name for question in questions for name in question.columns}
    first = structure.columns[:1] if structure.relation in ("time", "group") else ()
    readings = {}
    for name in dict.fromkeys((*first, *columns.layout.times, *(column.name for column in table.columns))):
        column, why = table.column(name), excluded.get(name)
        own = declared.readings.get(name) or own_reading(column, why, found.get(name))
        readings[name] = own.model_copy(update={"doubtful": name in doubted})
    del readings[response]
    # Among several things that were given, such as earlier therapies, only one that is plainly the treatment is.
    if len(treatments := [name for name, own in readings.items() if own.role == "treatment"]) > 1:
        vague = (name for name in treatments if readings[name].basis == "name" and len(lexicon.words(name)) > 1)
        readings |= {name: Reading(doubtful=name in doubted) for name in vague if name not in declared.readings}
    if not treatments:
        done = _given_to_units(table, columns, excluded) or _done_to_half(table, {response, *excluded, *found})
        given = (name for name in done if name not in declared.readings)
        readings |= {name: Reading(role="treatment", basis="name", doubtful=name in doubted) for name in given}

    coordinates = structure.columns if structure.relation == "spatial" else declared.settings.coords
    place = places.orient(*(table.column(name, "--coords") for name in coordinates)) if coordinates else None
    roles = Roles(
        readings,
        {column.name: traits_of(column, response) for column in table.columns},
        questions,
        frozenset(variable.name for variable in sample.variables if variable.name != variable.column),
        {units.name: units.anonymous for units in columns.layout.units},
        place and (place[0].name, place[1].name, place[2]),
    )
    wanted = (table.column(name).name for name in (*declared.settings.keep, *declared.settings.predictors))
    sisters, unsure = find_sisters(table, sample, response, roles, excluded, {*declared.readings, *wanted})
    unsure = [name for name in unsure if name not in doubted]
    readings |= {name: readings[name].model_copy(update={"doubtful": True}) for name in unsure}
    questions = (*questions, *(ask(name, "plain", "outcome") for name in unsure))[:MOST_QUESTIONS]
    return replace(roles, readings=readings, questions=questions, sisters=tuple(sisters))


def _given_to_units(table: Table, columns: Columns, excluded: dict[str, Note]) -> list[str]:
    """The one or two factors by which an experiment's animals or plots differ, when each is followed from a start."""
    units, times = columns.layout.units, [table.column(name) for name in columns.layout.times]
    tried = [
        own for own in units if lexicon.ends_in(own.name, "experimental") and not lexicon.mentions(own.name, "people")
    ]
    if not (tried and times) or any(time.kind == "date" or is_year(time) for time in times):
        return []
    labels = {own.name for own in units}
    factors = [c for c in map(table.column, dict.fromkeys(n for own in tried for n in own.nested)) if c.levels]
    factors = [c for c in factors if c.name not in (*labels, *excluded) and len(c.levels) <= _MOST_ARMS]
    given = [c.name for c in factors if not lexicon.mentions(c.name, "fixed", "diagnosis", "inborn")]
    return given if len(given) <= _MOST_GIVEN else []


def _done_to_half(table: Table, taken: Collection[str]) -> list[str]:
    """The one column that is named for something done, such as irrigated, and that halves the rows exactly."""
    named = (c for c in table.columns if c.name not in taken and _PARTICIPLE.fullmatch(" ".join(lexicon.words(c.name))))
    halves = (c for c in named if not (c.missing.any() or lexicon.is_known(c.name)))
    done = [c.name for c in halves if np.unique(c.values, return_counts=True)[1].tolist() == [len(table) / 2] * 2]
    return done if len(done) == 1 else []


def own_reading(column: Column, why: Note | None, found: Reading | None = None) -> Reading:
    """`why` is the reason for which the column is left out, and `found` what the rest of the table showed of it."""
    role = _BY_REASON.get(why.code) if why else None
    held_out = why is not None and why.code == "group"
    if (found is None or found.role in ("plain", "unit")) and not held_out and is_people(column):
        return Reading(role="person", basis="name" if lexicon.is_known(column.name) else "values")
    if found and ((role in (None, "identifier") and found.role != "plain") or found.role == "event"):
        return found
    if role:
        named = why and why.code in ("identifier", "follow_up") and lexicon.is_known(column.name)
        return Reading(role=role, basis="name" if named else "values")
    if not why and is_treatment(column):
        return Reading(role="treatment", basis="values" if control_level(column.levels, ("control",)) else "name")
    return found or Reading()


def _questions(
    declared: Declared,
    reading: ResponseReading,
    columns: Columns,
    excluded: dict[str, Note],
    findings: Sequence[Finding],
) -> tuple[Question, ...]:
    """Those about the response come first. A column is asked about once, and not if it is no longer in use."""

    def about_predictors() -> Iterator[Question]:
        yield from (ask(guess.name, "plain", guess.role) for guess in reading.guesses if not guess.certain)
        yield from columns.questions
        for finding in findings:
            if finding.code == "suspect" and finding.values.get("kind") in _OPEN_SUSPECTS:
                yield from (ask(name, "plain", "outcome") for name in finding.columns)

    open_ones = (q for q in about_predictors() if q.columns[0] not in (*excluded, *declared.readings))
    asked: dict[str, Question] = {}
    for question in (*declared.questions, *reading.questions, *open_ones):
        asked.setdefault(question.columns[0], question)
    return tuple(asked.values())[:MOST_QUESTIONS]


def row_noun(table: Table) -> tuple[str, str]:
    """As the user has it, or else from a column such as customerID that differs in every row."""
    for column in table.columns if table.row_noun == "row" else ():
        noun = noun_of(column.name)
        labels = column.kind != "date" and (column.levels or lexicon.mentions(column.name, "label"))
        if noun and labels and not column.missing.any() and len(np.unique(column.values)) == len(table):
            return noun
    return table.row_noun, table.row_noun_plural
