"""What the columns beside the response are: units, times, codes, outcomes, or plain predictors."""

from dataclasses import dataclass, replace

from reporter.results.base import Note
from reporter.results.data import Question, Reading
from reporter.results.findings import Finding
from reporter.settings import Settings
from reporter.study.related.autocorrelation import rank_scores
from reporter.study.related.units import is_constant_within
from reporter.study.roles import clock
from reporter.study.roles.codes import MOST_CODES, as_levels, case_rows, find_codes
from reporter.study.roles.evidence import ask, distinct
from reporter.study.roles.outcomes import find_outcomes
from reporter.study.roles.people import is_people
from reporter.study.roles.recognition.reading import ResponseReading
from reporter.study.roles.row_order import row_order
from reporter.study.roles.screening import assign_roles, counts_rows
from reporter.study.roles.structure import Layout, Structure, find_structure
from reporter.study.roles.units import find_units, numbered_within, with_restarts_apart, without_twins
from reporter.tables.table import Column, Table, find_name
from reporter.tables.types import lexicon

# A column that was left out for one of these reasons may yet name units, or say when.
_MAY_NAME_UNITS = ("identifier", "mostly_unique", "dropped", "not_chosen")
# People stay a predictor while they are this few, with this many rows each on average.
_MOST_PEOPLE, _ROWS_EACH = 200, 5
_MAY_BE_TIME = ("row_number", "joined_date", "dropped", "not_chosen")


@dataclass(frozen=True, eq=False)
class Columns:
    """`whole` is the table with each column as it is to be read. `readings` has those that evidence was found for."""

    whole: Table
    excluded: dict[str, Note]
    layout: Layout
    structure: Structure
    readings: dict[str, Reading]
    questions: tuple[Question, ...]
    findings: tuple[Finding, ...]


def read_columns(whole: Table, table: Table, reading: ResponseReading, settings: Settings) -> Columns:
    """`table` holds the rows of `whole` that are used, on which everything is decided."""
    response = reading.column.name
    excluded = assign_roles(table, settings, response) | reading.excluded
    if reading.frequencies(table) is not None:
        # A level of a small table of counts may stand in one or two rows, and yet for many cases.
        excluded = {name: note for name, note in excluded.items() if note.code not in ("mostly_unique", "too_rare")}
    kept = {table.column(name, "--keep").name for name in settings.keep}
    subjects = {guess.name: guess.role for guess in reading.guesses if guess.role == "unit"}
    settings = settings.model_copy(update={"roles": subjects | settings.roles})

    def free(*reasons: str) -> list[str]:
        names = (column.name for column in table.columns if column.name != response)
        return [name for name in names if name not in excluded or excluded[name].code in reasons]

    def retyped(new: Table) -> tuple[Table, Table]:
        """Both tables with the changes that were made to the whole one."""
        before = {id(c): used for c, used in zip(whole.columns, table.columns, strict=True)}
        rows = slice(None) if len(table) == len(whole) else whole.row_numbers.searchsorted(table.row_numbers)
        return new, replace(table, columns=tuple(before.get(id(c)) or c.take(rows) for c in new.columns))

    whole, table = retyped(clock.with_calendar_levels(whole, set(free("mostly_unique")), settings))
    if joined := clock.joined_date(whole, response):
        whole, table = retyped(replace(whole, columns=(*whole.columns, joined)))
        excluded[joined.name] = Note(code="joined_date", columns=(joined.name,))

    # New rows name their subjects as the table does.
    if _is_free_to_order(settings) and not (settings.predict or settings.save_model or settings.horizon):
        whole, table = retyped(with_restarts_apart(whole, [n for n in free(*_MAY_NAME_UNITS) if n not in kept]))

    outcomes = find_outcomes(table, reading, [name for name in free() if name not in (*settings.roles, *kept)])
    asked_for = {find_name(name, free()) for name in (*settings.predictors, settings.focus) if name}
    results = [outcome for outcome in outcomes if outcome.certain and outcome.name not in asked_for]
    questions = [ask(outcome.name, "plain", "outcome") for outcome in outcomes if not outcome.certain]
    readings = {outcome.name: Reading(role="outcome", basis=outcome.basis) for outcome in results}
    excluded |= {o.name: Note(code="outcome", columns=(o.name,), values={"kind": o.kind}) for o in results}
    findings = [Finding(code="suspect", severity="warning", columns=tuple(readings), values={"kind": "outcome"})]

    y = rank_scores(table.column(response))
    labels = [table.column(name) for name in free(*_MAY_NAME_UNITS, "joined_date")]
    # The margins of a table of counts are crossed and even, as blocks are, and hold no repeated measurements.
    labels = [c for c in labels if reading.frequencies(table) is None or c.name in settings.roles]
    units = find_units(labels, [table.column(name) for name in free()], y, settings)
    units, twins = without_twins(units, table)
    excluded |= {
        name: note for name, note in twins.items() if name not in (*kept, *asked_for, *settings.roles, *excluded)
    }
    unasked = [table.column(name) for name in free() if name not in (*kept, *asked_for, *settings.roles)]
    excluded |= {name: Note(code="identifier", columns=(name,)) for name in numbered_within(unasked, units)}
    could = [table.column(name) for name in free(*_MAY_BE_TIME) if all(name != unit.name for unit in units)]
    times, asked = clock.find_times(could, y, units, settings)
    if first := next(iter(times), None):
        copies = clock.copies_of(table.column(first), [c for c in could if c.name not in (*kept, *settings.roles)])
        copies = {n: note for n, note in copies.items() if n not in asked_for and n in free("row_number")}
        times = {name: found for name, found in times.items() if name not in copies}
        excluded |= copies
        if first in free("row_number") and (not counts_rows(table.column(first)) or len(times) == 1):
            excluded.pop(first, None)
        if "workshop" not in settings.models:
            whole, table = retyped(clock.with_season(whole, first))

    numbers = [table.column(name) for name in free() if name not in times]
    if (frequencies := reading.frequencies(table)) is not None:
        cases = case_rows(frequencies)
        numbers, y = [column.take(cases) for column in numbers], y[cases]
    codes, doubts = find_codes(numbers, y, units, settings)
    layout = Layout(units, tuple(times), tuple(codes))
    structure = find_structure(table, settings, response, excluded, layout)
    excluded = excluded | structure.excluded | reading.excluded
    unrelated = structure.relation == "random" and not (times or units or codes) and _is_free_to_order(settings)
    if unrelated and reading.frequencies(table) is None and (order := row_order(whole, table, response, excluded)):
        whole, table = retyped(replace(whole, columns=(*whole.columns, order)))
        excluded[order.name] = Note(code="row_order", columns=(order.name,))
        times = {order.name: Reading(role="time")}
        layout = replace(layout, times=(order.name,))
        structure = replace(structure, relation="time", columns=(order.name,), detected=True)
    if structure.relation == "group":
        # Units that lie within those held out are just as new to a model.
        held = table.column(structure.columns[0])
        inner = (unit.name for unit in units if unit.many and is_constant_within(held, unit.labels))
        excluded |= {name: Note(code="group") for name in inner if name not in (*excluded, *kept, *asked_for)}
    # A number that tells so many things apart would give each a coefficient of its own.
    many = [n for n in codes if n not in excluded and distinct(table.column(n), 5 * MOST_CODES) is None]
    excluded |= {name: Note(code="identifier", columns=(name,)) for name in many if name not in kept}
    placed = structure.columns if structure.relation in ("time", "spatial") else ()
    whole = as_levels(whole, [name for name in codes if name not in (*excluded, *placed)])
    people = [name for name, why in excluded.items() if _can_be_compared(table.column(name), why, layout, settings)]
    excluded = {name: why for name, why in excluded.items() if name not in people}
    whole = as_levels(whole, [name for name in people if whole.column(name).kind == "numeric"])

    readings |= times | {name: Reading(basis=basis) for name, basis in codes.items()}
    readings |= {unit.name: Reading(role="unit", basis="name" if unit.named else "values") for unit in units}
    readings |= {name: Reading(role="person", basis="name" if lexicon.is_known(name) else "values") for name in people}
    return Columns(
        whole, excluded, layout, structure, readings, (*questions, *asked, *doubts), tuple(findings[: len(results)])
    )


def _is_free_to_order(settings: Settings) -> bool:
    split = settings.validation != "auto" or settings.test_column or settings.fold_column
    return not split and not settings.is_workshop


def _can_be_compared(column: Column, why: Note, layout: Layout, settings: Settings) -> bool:
    """People who were set aside as identifiers, and are neither a sample of subjects nor too many to compare."""
    role = settings.roles.get(column.name)
    if why.code != "identifier" or role not in (None, "person") or column.kind == "text":
        return False
    if any(unit.name == column.name and (unit.many or unit.anonymous) for unit in layout.units):
        return False
    values = distinct(column, min(_MOST_PEOPLE, int((~column.missing).sum()) // _ROWS_EACH))
    return values is not None and (role == "person" or is_people(column))
