"""How the rows are related: by group, time or place, as the user says or as the table shows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from reporter.errors import InputError
from reporter.results.base import Note
from reporter.results.validation import Relation
from reporter.settings import Modelling
from reporter.study.identity import content_keys
from reporter.study.related import autocorrelation, periods, space
from reporter.study.related.grouping import MIN_GROUPS, Grouping, find_grouping
from reporter.study.related.units import UnitColumn
from reporter.study.roles import places
from reporter.study.series import MIN_PERIODS, is_long
from reporter.tables.table import Column, Table, fold

FLAGS: dict[Relation, str] = {"group": "--group", "time": "--time", "spatial": "--coords"}
SOUGHT = {"group": "groups", "time": "date that could order the rows", "spatial": "pair of coordinates"}
# Structure that nobody asked for is used only if it costs no more than this share of the rows.
MOST_UNPLACED = 0.1


@dataclass(frozen=True, eq=False)
class Structure:
    """`columns` define the groups, time or place; `whole` names groups that no area may cut through.

    `excluded` holds the columns that must not be predictors, and `notes` what was looked at and found.
    """

    relation: Relation = "random"
    columns: tuple[str, ...] = ()
    spherical: bool = False
    detected: bool = False
    whole: tuple[str, ...] = ()
    excluded: dict[str, Note] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()

    def unusable(self, table: Table) -> dict[str, np.ndarray]:
        """Masks of the rows that cannot be placed, by the code for why. A row with no group is a group of its own."""
        columns = [table.column(name) for name in self.columns]
        if self.relation == "time":
            return {"no_time": columns[0].missing}
        if self.relation != "spatial":
            return {}
        x, y = columns
        return {"no_coordinates": ~space.placed(x.values, y.values, self.spherical)}


@dataclass(frozen=True, eq=False)
class Layout:
    """The columns that name units, those that say when (the best first), and those that are no measurements."""

    units: Sequence[UnitColumn] = ()
    times: Sequence[str] = ()
    codes: Sequence[str] = ()


def find_structure(
    table: Table, settings: Modelling, response: str, excluded: dict[str, Note], layout: Layout
) -> Structure:
    """The structure that the flags name or, without flags, the one that the table shows."""
    roles = {"test_column": settings.test_column, "fold_column": settings.fold_column}
    reserved = {
        _named(table, name, "--" + role.replace("_", "-"), response): Note(code=role)
        for role, name in roles.items()
        if name is not None
    }
    if settings.horizon and settings.validation == "auto":
        if not (settings.time or layout.times):
            raise InputError(
                f"--horizon: no column of {table.source.name} says when each row is. Name one with --time."
            )
        settings = settings.model_copy(update={"validation": "time"})
    # A week or a month that starts again each year orders the rows only together with the year.
    for name in (name for name, why in excluded.items() if why.code == "joined_date" and settings.time):
        if fold(settings.time or "") in map(fold, name.split("-")[1:]):
            settings = settings.model_copy(update={"time": name})
    structure = _from_flags(table, settings, response)
    if structure is None and settings.validation == "auto" and (settings.test_column or settings.fold_column):
        structure = Structure()
    if structure is None:
        structure = _detect(table, settings, response, excluded, reserved, layout)
    if settings.group is not None and structure.relation == "spatial":
        structure = replace(structure, whole=(table.column(settings.group).name,), excluded={})
    if settings.group is not None and structure.relation in ("group", "spatial"):
        reserved = _identifier(table.column(settings.group).name, settings) | reserved
    return replace(structure, excluded=structure.excluded | reserved)


def _named(table: Table, name: str, flag: str, response: str) -> str:
    name = table.column(name, flag).name
    if name == response:
        raise InputError(f"{flag}: {name!r} is the response. Name another column.")
    return name


def _from_flags(table: Table, settings: Modelling, response: str) -> Structure | None:
    named: dict[Relation, Structure] = {}
    if settings.group is not None:
        named["group"] = Structure("group", (_named(table, settings.group, "--group", response),))
    if settings.time is not None:
        column = table.column(_named(table, settings.time, "--time", response))
        periods.moments(column)
        named["time"] = Structure("time", (column.name,))
    if settings.coords is not None:
        x, y, spherical = places.orient(
            *(table.column(_named(table, c, "--coords", response)) for c in settings.coords)
        )
        if x is y:
            raise InputError(f"--coords names {x.name!r} twice. Give the east-west and the north-south column.")
        named["spatial"] = Structure("spatial", (x.name, y.name), spherical)
    if settings.validation == "random":
        return Structure()
    if settings.validation != "auto":
        return named.get(settings.validation)
    if "time" in named and len(named) > 1:
        other = next(relation for relation in named if relation != "time")
        raise InputError(
            f"--time and {FLAGS[other]} ask for different tests. Add --validation time to hold out later periods, "
            f"or --validation {other} to hold out whole {'groups' if other == 'group' else 'areas'}."
        )
    return named.get("spatial") or named.get("time") or named.get("group")


def _detect(
    table: Table,
    settings: Modelling,
    response: str,
    excluded: dict[str, Note],
    reserved: dict[str, Note],
    layout: Layout,
) -> Structure:
    """The first usable structure, with a note for each other one and for columns that turned out not to matter."""
    columns = [column for column in table.columns if column.name != response and column.name not in reserved]
    candidates, notes = _candidates(columns, table.column(response), excluded, settings, layout)
    if settings.validation != "auto":
        for candidate in candidates:
            if candidate.relation == settings.validation:
                return candidate
        if settings.horizon and layout.times:
            count = len(np.unique(table.column(layout.times[0]).values))
            raise InputError(f"--horizon needs at least {MIN_PERIODS} periods, and {layout.times[0]!r} has {count}.")
        raise InputError(
            f"--validation {settings.validation}: found no {SOUGHT[settings.validation]} in {table.source.name}. "
            f"Say which to use with {FLAGS[settings.validation]}."
        )
    # A long panel's next rows are later periods of the same groups.
    candidates.sort(
        key=lambda c: c.relation != "spatial" and not (c.relation == "time" and is_long(table, c.columns[0], response))
    )
    chosen = None
    for candidate in candidates:
        unplaced = sum(int(mask.sum()) for mask in candidate.unusable(table).values())
        about = Note(code="also_related", columns=candidate.columns, values={"relation": candidate.relation})
        if chosen is None and unplaced <= MOST_UNPLACED * len(table):
            chosen = candidate
        elif chosen is None:
            notes.append(
                Note(code="structure_ignored", columns=about.columns, values=about.values | {"rows": unplaced})
            )
        elif candidate.columns != chosen.whole:
            notes.append(about)
    chosen = chosen or Structure()
    return replace(chosen, notes=(*chosen.notes, *notes))


def _candidates(
    columns: list[Column], response: Column, excluded: dict[str, Note], settings: Modelling, layout: Layout
) -> tuple[list[Structure], list[Note]]:
    """The structures that the table shows, in order of preference, and notes on what was looked at in vain.

    Place comes first, since areas keep groups whole. Groups come before time if some predictor describes the group,
    because a model can then recognise a group that it has seen.
    """
    insist = settings.validation != "auto"
    y = autocorrelation.rank_scores(response)
    predictors = [column for column in columns if column.name not in excluded]
    free = [column for column in columns if column.name not in settings.roles]
    times = [column for name in layout.times for column in columns if column.name == name]
    place = places.find_coordinates(free, predictors, y)
    time = places.find_time(times, y, settings.validation == "time", layout.units)
    # Copies of a row agree in everything, which would pass for site-level values.
    originals = np.sort(np.unique(content_keys([response, *columns]), return_index=True)[1])
    measures = [column for column in predictors if column.name not in (*layout.times, *layout.codes, *settings.roles)]
    # Where a column names the units, values that repeat within them say nothing more.
    measures = [] if any(units.count >= MIN_GROUPS and not units.many for units in layout.units) else measures
    many = [units for units in layout.units if units.many or (insist and units.count >= MIN_GROUPS)]
    if many or len(originals) == len(y):
        originals = np.arange(len(y))
    else:
        measures = [column.take(originals) for column in measures]
    grouping = find_grouping(many, measures, y[originals], insist)
    if grouping and time and time.related and not insist and grouping.follows(time.columns[0].numbers()[originals]):
        grouping = None

    groups = [_grouped(grouping, settings)] if grouping else _clusters(layout.units, settings)
    found: dict[Relation, list[Structure]] = {"spatial": [], "time": []}
    notes = []
    looked_at: dict[Relation, places.Candidate | None] = {"spatial": place, "time": time}
    for relation, seen in looked_at.items():
        if seen is None:
            continue
        names = tuple(column.name for column in seen.columns)
        if seen.related or insist:
            found[relation] = [Structure(relation, names, seen.spherical, detected=True)]
        else:
            values = {"relation": relation, "correlation": seen.moran.correlation}
            notes.append(Note(code="unrelated", columns=names, values=values))
    if groups:
        found["spatial"] = [replace(s, whole=groups[0].columns, excluded=groups[0].excluded) for s in found["spatial"]]
    rest = groups + found["time"] if grouping and grouping.has_site_values else found["time"] + groups
    return found["spatial"] + rest, notes


def _grouped(grouping: Grouping, settings: Modelling) -> Structure:
    excluded = _identifier(grouping.columns[0], settings) if grouping.by_identifier else {}
    return Structure("group", grouping.columns, detected=True, excluded=excluded)


def _clusters(found: Sequence[UnitColumn], settings: Modelling) -> list[Structure]:
    """Units that were treated as wholes. However few they are, a model that has seen one would recognise it."""
    widest = min((units for units in found if units.nested and units.sampled), key=lambda u: u.count, default=None)
    if widest is None:
        return []
    return [Structure("group", (widest.name,), detected=True, excluded=_identifier(widest.name, settings))]


def _identifier(name: str, settings: Modelling) -> dict[str, Note]:
    """A group's name says nothing about a new group, so it is no predictor unless the user asks for it."""
    wanted = fold(name) in map(fold, (*settings.keep, *settings.predictors))
    return {} if wanted else {name: Note(code="group")}
