"""--control: the column that has that level is the treatment, and the level is what the others are compared with."""

from dataclasses import replace

import numpy as np

from reporter.errors import InputError
from reporter.results.data import Reading
from reporter.settings import Settings
from reporter.study.encodings.features import columns_of
from reporter.study.roles.decided import Traits
from reporter.study.roles.traits import MOST_ASSIGNED_LEVELS
from reporter.study.study import Study
from reporter.tables.table import Column, find_name


def with_control(study: Study, settings: Settings) -> Study:
    if settings.control is None:
        return study
    roles, used = study.roles, columns_of(study.sample)
    asked = [study.table.column(settings.focus, "--focus").name] if settings.focus else []
    holding = {
        name: level for name in asked or used if (level := find_name(settings.control, arms(study.table.column(name))))
    }
    named = [name for name in holding if roles.of(name).role == "treatment"] or list(holding)
    if not named:
        where = f"{asked[0]!r} does not have" if asked else f"no predictor of up to {MOST_ASSIGNED_LEVELS} values has"
        raise InputError(f"--control: {where} the level {settings.control!r}. `reporter inspect` lists the levels.")
    if len(named) > 1:
        raise InputError(
            f"--control: both {named[0]!r} and {named[1]!r} have the level {settings.control!r}. "
            "Name the column of the arms with --focus."
        )
    name, reading = named[0], Reading(role="treatment", basis="flag")
    traits = replace(roles.traits.get(name, Traits()), control=holding[name])
    roles = replace(roles, readings={**roles.readings, name: reading}, traits={**roles.traits, name: traits})
    columns = tuple(c.model_copy(update={"reading": reading}) if c.name == name else c for c in study.data.columns)
    return replace(study, roles=roles, data=study.data.model_copy(update={"columns": columns}))


def arms(column: Column) -> dict[str, float]:
    """The name of each value of a column that has few, with its number."""
    values = np.unique(column.numbers()[~column.missing])
    if column.kind == "date" or len(values) > MOST_ASSIGNED_LEVELS:
        return {}
    return {column.levels[int(value)] if column.levels else f"{value:g}": float(value) for value in values}
