"""What each column would be used for, decided as a build decides it but without fitting."""

import numpy as np

from reporter.results.data import Data, Inspection
from reporter.settings import Settings
from reporter.study.disclosure.stand_ins import StandIns, find_stand_ins, labels_for, noun_for
from reporter.study.roles import clock
from reporter.study.roles.conclusion import own_reading, row_noun
from reporter.study.roles.decided import Roles
from reporter.study.roles.declared import declare
from reporter.study.roles.screening import assign_roles, describe_columns
from reporter.tables.table import Table


def inspect_table(table: Table, settings: Settings) -> Inspection:
    """Most roles need a response, as do leaks and the rows left out. Without one, each column is judged alone."""
    if settings.response:
        from reporter.study.prepare import screen

        screened = screen(table, settings)
        found = find_stand_ins(screened.table, screened.response.name, screened.sample, screened.roles, settings)
        # Of people who are no predictor, only a forecast of each shows the labels.
        shown = {name: own for name, own in found.items() if name not in screened.excluded or settings.horizon}
        return Inspection(data=screened.data, questions=screened.roles.questions, stand_ins=_key(shown))
    declared = declare(table, settings)
    excluded = assign_roles(table, declared.settings, None)
    times, _ = clock.find_times(table.columns, np.zeros((len(table), 1)), (), declared.settings)
    excluded = {name: why for name, why in excluded.items() if name not in times or why.code != "row_number"}
    readings = {c.name: own_reading(c, excluded.get(c.name), times.get(c.name)) for c in table.columns}
    noun, nouns = row_noun(table)
    data = Data(
        source=table.source,
        rows_read=len(table),
        rows_used=len(table),
        columns=describe_columns(table, None, excluded, Roles(readings | declared.readings)),
        notes=table.notes,
        row_noun=noun,
        row_noun_plural=nouns,
    )
    people = (c for c in table.columns if readings[c.name].role == "person" and c.kind == "categorical")
    return Inspection(data=data, stand_ins=_key({c.name: labels_for(c, table, noun_for(c)) for c in people}))


def _key(stand_ins: StandIns) -> dict[str, dict[str, str]]:
    return {name: dict(sorted(zip(own.values(), own, strict=True))) for name, own in stand_ins.items()}
