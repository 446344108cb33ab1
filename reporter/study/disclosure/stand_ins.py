"""Pseudonyms: a column that names people stays in the analysis, with a label such as "Person KTR47" for each."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reporter.results.base import Note
from reporter.results.data import ColumnRecord
from reporter.settings import Modelling
from reporter.study.disclosure.headcount import find_headcount
from reporter.study.disclosure.recoding import recoded
from reporter.study.encodings.features import columns_of
from reporter.study.roles.decided import Roles
from reporter.study.roles.people import is_contact, names_people
from reporter.study.sample import Sample
from reporter.study.study import Study
from reporter.tables.raw import recode
from reporter.tables.secret import keyed
from reporter.tables.table import Column, Table, fold

# Without vowels, no label spells a word.
_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"

# By column, the label of each of its levels.
StandIns = dict[str, dict[str, str]]


def find_stand_ins(table: Table, response: str, sample: Sample, roles: Roles, settings: Modelling) -> StandIns:
    """A column that the user declared plain, or asked for with --keep or --predictors, shows its own levels."""
    asked = {table.column(name).name for name in (*settings.keep, *settings.predictors)}
    # A condition may leave too few names for the column to be recognised.
    people = {*roles.having("person"), *(c.name for c in table.selected_on if names_people(c.name, c.levels))}
    headcount = find_headcount(table, response, sample, roles)
    plain = {name for name in columns_of(sample) if roles.of(name).role == "plain"}
    found = {}
    for column in table.columns:
        name, declared = column.name, roles.of(column.name).declared
        if name == response or column.kind == "text" or not column.levels:
            continue
        if declared != "person" and (name in asked or declared == "plain"):
            continue
        if name in people or (declared and names_people(name, column.levels)):
            noun = noun_for(column)
        elif headcount and name in plain and headcount.is_named_by(column, settings.min_count):
            noun = "Group"
        elif name in table.secret.kept:
            # Once people, always people: this month may have too few of them to be recognised.
            noun = noun_for(column)
        else:
            continue
        labels = labels_for(column, table, noun)
        found[name] = {level: own for level, own in labels.items() if level not in roles.residual_levels(name)}
    return found


def noun_for(column: Column) -> str:
    """An address or an account number need not be one person's."""
    return "ID" if is_contact(column.levels[len(column.levels) // 2]) else "Person"


def labels_for(column: Column, table: Table, noun: str) -> dict[str, str]:
    return {level: f"{noun} {code}" for level, code in _codes(column.levels, table.secret.key(column.name)).items()}


def _codes(levels: Sequence[str], key: str) -> dict[str, str]:
    """Each depends on the key and the name alone, but that two which would be equal both get more digits."""
    numbers = {level: keyed(key, fold(level)) for level in levels}
    codes = {
        level: "".join(_LETTERS[n // 20**k % 20] for k in range(3)) + f"{n // 20**3 % 100:02}"
        for level, n in numbers.items()
    }
    uses = Counter(codes.values())
    return {
        level: code if uses[code] == 1 else f"{code}{keyed(key, level) % 10**9:09}" for level, code in codes.items()
    }


def with_stand_ins(study: Study, settings: Modelling) -> Study:
    found = find_stand_ins(study.table, study.response.name, study.sample, study.roles, settings)
    if not found:
        return study
    response = study.table.column(study.response.name).numbers()
    columns = {name: _relabelled(study.table.column(name), labels, response) for name, labels in found.items()}
    records = tuple(_record(own, columns[own.name]) if own.name in columns else own for own in study.data.columns)
    return replace(recoded(study, columns), data=study.data.model_copy(update={"columns": records}))


def _relabelled(column: Column, labels: Mapping[str, str], response: np.ndarray) -> Column:
    """In the names' order, a staff list would undo the labels, and in the labels' order the key would move the fits.

    So the levels go by their rows, and ties by the last digits of their response's total.
    """
    order = np.arange(len(column.levels))
    if column.kind != "ordered":
        totals = np.bincount(column.values + 1, response, len(order) + 1)[1:]
        digits = np.array([int(f"{abs(total):.6e}"[7:1:-1]) for total in totals])
        order = np.lexsort((digits, -column.counts()))
    levels = tuple(labels.get(column.levels[code], column.levels[code]) for code in order)
    aliases = {code: labels.get(level, level) for code, level in column.aliases.items()} | dict(labels)
    column = replace(column, values=recode(column.values, np.argsort(order)), levels=levels, aliases=aliases)
    return column.noting("stand_ins", count=len(labels))


def _record(record: ColumnRecord, column: Column) -> ColumnRecord:
    levels = column.levels if record.levels else ()
    return record.model_copy(update={"levels": levels, "notes": (Note(code="stand_ins"), *record.notes)})
