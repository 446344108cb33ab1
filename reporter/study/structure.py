"""How the rows are related: by group, time or place, as the user says or as the table shows."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from reporter.errors import InputError
from reporter.results.base import Note
from reporter.settings import Modelling
from reporter.study import periods, space
from reporter.tables.table import Table

Relation = Literal["random", "group", "time", "spatial"]

FLAGS: dict[Relation, str] = {"group": "--group", "time": "--time", "spatial": "--coords"}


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
        return {"no_coordinates": ~space.on_globe(x.values, y.values) if self.spherical else x.missing | y.missing}


def find_structure(table: Table, settings: Modelling, response: str, excluded: dict[str, Note]) -> Structure:
    """The structure that the flags name or, without flags, the one that the table shows."""
    roles = {"test_column": settings.test_column, "fold_column": settings.fold_column, "group": settings.group}
    reserved = {
        _named(table, name, "--" + role.replace("_", "-"), response): Note(code=role)
        for role, name in roles.items()
        if name is not None
    }
    structure = _from_flags(table, settings, response) or Structure()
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
        x, y, spherical = space.orient(*(table.column(_named(table, c, "--coords", response)) for c in settings.coords))
        if x is y:
            raise InputError(f"--coords names {x.name!r} twice. Give the east-west and the north-south column.")
        whole = named["group"].columns if "group" in named else ()
        named["spatial"] = Structure("spatial", (x.name, y.name), spherical, whole=whole)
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
