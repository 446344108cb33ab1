"""Gathering what the pass found into one reading for each column."""

from reporter.results.base import Note
from reporter.results.data import Reading, Role
from reporter.study.related.structure import Structure
from reporter.study.roles.decided import Roles
from reporter.study.roles.people import names_people
from reporter.study.roles.recognition.reading import ResponseReading
from reporter.study.roles.traits import is_treatment, is_year, traits_of
from reporter.study.sample import Sample
from reporter.tables.table import Table

_BY_REASON: dict[str, Role] = {
    "identifier": "identifier", "row_number": "identifier", "exposure": "exposure", "event": "event",
    "weights": "weight", "follow_up": "outcome", "leak": "outcome", "group": "unit",
}  # fmt: skip


def conclude(
    table: Table, sample: Sample, reading: ResponseReading, structure: Structure, excluded: dict[str, Note]
) -> Roles:
    response = reading.column.name
    readings = {structure.columns[0]: Reading(role="time")} if structure.relation == "time" else {}
    for column in (c for c in table.columns if c.name not in (response, *readings)):
        why = excluded.get(column.name)
        role = _BY_REASON.get(why.code, "plain") if why else "plain"
        if role == "identifier" and column.levels and names_people(column.name, column.levels):
            role = "person"
        elif not why and is_year(column):
            role = "time"
        elif not why and is_treatment(column):
            role = "treatment"
        readings[column.name] = Reading(role=role)
    parts = frozenset(variable.name for variable in sample.variables if variable.name != variable.column)
    return Roles(readings, {column.name: traits_of(column, response) for column in table.columns}, (), parts)
