"""The test split and the folds."""

from dataclasses import dataclass

import numpy as np

from reporter.errors import InputError, Public
from reporter.results.base import Note
from reporter.results.validation import Scheme, Validation
from reporter.settings import Modelling
from reporter.study.identity import duplicate_units, group_keys, row_keys
from reporter.study.kinds import Classes
from reporter.study.related import periods, space
from reporter.study.roles.structure import FLAGS, Structure
from reporter.study.sample import Fold, Sample
from reporter.study.splits.assignment import SplitUnits, deal_folds, deal_test, folds_from
from reporter.study.splits.given import given_folds, given_test
from reporter.tables.table import Table

MIN_TRAINING_ROWS = 8
MIN_UNITS = 3
# A fold in time needs this many earlier rows to learn from.
MIN_FOLD_ROWS = 4
# With fewer groups or areas than this, a test split would rest on one or two of them, so all are cross-validated.
MIN_UNITS_FOR_TEST = 10
SMALL_TABLE = 500
SMALL_TABLE_REPEATS = 3
# A class needs its own stratum of groups or areas only when few of them hold it.
RARE_IN_UNITS = 0.5

UNIT_WORDS = {"group": "groups", "time": "points in time", "spatial": "separate places"}


@dataclass(frozen=True, eq=False)
class Plan:
    """`train`, `test` and `units` cover the rows used; `folds` hold positions within `train`."""

    train: np.ndarray
    test: np.ndarray
    folds: tuple[Fold, ...]
    units: np.ndarray
    random: bool
    record: Validation


def make_plan(table: Table, sample: Sample, structure: Structure, settings: Modelling, copies: bool = True) -> Plan:
    """Divide the rows used. No unit is on both sides of the split or of a fold, unless the user put it there.

    Without `copies`, equal rows are known to be different cases.
    """
    _require_rows(len(sample), settings)
    times = periods.moments(table.column(structure.columns[0])) if structure.relation == "time" else None
    alone = structure.relation == "random"
    units = independent_units(table, sample, copies) if alone else _find_units(table, sample, structure, times)
    is_test, notes = _choose_test(table, units, times, structure, settings)
    train, test = np.flatnonzero(~is_test), np.flatnonzero(is_test)
    _require_rows(len(train), settings)
    if not np.ptp(sample.y[train]):
        raise InputError(
            Public(
                "The response is the same in all the training rows, and varies only in those set aside for testing. "
                "Use --test-size 0, or split single rows with --validation random."
            )
        )
    trained = units.take(train, sample if structure.relation == "random" else None)
    folds = _choose_folds(table, train, trained, times, settings)
    labels = units.of_row if times is None else periods.period_labels(times, _stretches(len(sample), train, folds))

    repeats = folds[-1].repeat + 1
    folds_by: Scheme = "given" if settings.fold_column else structure.relation
    if folds_by != "given" and len(folds) < settings.folds * repeats:
        notes += (Note(code="fewer_folds", values={"asked": settings.folds}),)
    related = structure.relation != "random"
    record = Validation(
        scheme="given" if settings.test_column else folds_by,
        train_rows=len(train),
        test_rows=len(test),
        folds=len(folds) // repeats,
        repeats=repeats,
        folds_by=folds_by,
        related_by=structure.relation,
        columns=structure.columns,
        kept_whole=structure.whole,
        detected=structure.detected,
        spherical=structure.spherical,
        units=int(labels.max()) + 1 if related else 0,
        test_units=len(np.unique(labels[test])) if related else 0,
        duplicate_rows=0 if related else len(sample) - len(units),
        test_column=table.column(settings.test_column).name if settings.test_column else None,
        fold_column=table.column(settings.fold_column).name if settings.fold_column else None,
        notes=structure.notes + notes,
    )
    return Plan(train, test, folds, labels, folds_by == "random", record)


def independent_units(table: Table, sample: Sample, copies: bool = True) -> SplitUnits:
    """The units of a random split: single rows, each with its copies."""
    return SplitUnits.of(
        duplicate_units(sample) if copies else np.arange(len(sample)), row_keys(table), sample.kind.strata(sample.y)
    )


def _find_units(table: Table, sample: Sample, structure: Structure, times: np.ndarray | None) -> SplitUnits:
    if times is not None:
        keys = group_keys([table.column(structure.columns[0])])
    elif structure.relation == "group":
        keys = _groups(table, sample, structure.columns)
    else:
        x, y = (table.column(name).values for name in structure.columns)
        groups = _groups(table, sample, structure.whole) if structure.whole else None
        keys = space.area_keys(space.to_points(x, y, structure.spherical), groups)
    units = SplitUnits.of(keys, keys, _rare_class_strata(sample, keys))
    _require_units(len(units), structure)
    return units


def _groups(table: Table, sample: Sample, names: tuple[str, ...]) -> np.ndarray:
    columns = [table.column(name) for name in names]
    keys = group_keys(columns)
    alone = np.logical_and.reduce([column.missing for column in columns])
    if alone.any():
        single = independent_units(table, sample)
        keys[alone] = single.keys[single.of_row[alone]]
    return keys


def _rare_class_strata(sample: Sample, keys: np.ndarray) -> np.ndarray:
    """Strata that spread the units holding a rare class over the folds. All other units share the last stratum."""
    strata = sample.kind.strata(sample.y) if isinstance(sample.kind, Classes) else np.zeros(len(sample), np.intp)
    holders = np.array([len(np.unique(keys[strata == k])) for k in range(strata.max() + 1)])
    return np.where(holders[strata] < RARE_IN_UNITS * len(np.unique(keys)), strata, len(holders))


def _choose_test(
    table: Table, units: SplitUnits, times: np.ndarray | None, structure: Structure, settings: Modelling
) -> tuple[np.ndarray, tuple[Note, ...]]:
    none = np.zeros(len(table), bool)
    if settings.test_column:
        is_test = given_test(table.column(settings.test_column))
        both = len(np.intersect1d(units.of_row[is_test], units.of_row[~is_test]))
        if times is not None:
            both = len(np.unique(times[is_test & (times <= times[~is_test].max())]))
        return is_test, (Note(code="given_split_shares_units", values={"units": both}),) if both else ()
    if not settings.test_size:
        return none, ()
    if settings.fold_column:
        # The user's folds may follow groups or areas, which a random choice of test rows would cut through.
        labels = given_folds(table.column(settings.fold_column), np.arange(len(table)))
        keys = group_keys([table.column(settings.fold_column)])
        folds = SplitUnits.of(labels, keys, np.zeros(len(table), np.intp))
        return deal_test(folds, settings.test_size, settings.seed) if len(folds) > 2 else none, ()
    if times is not None and len(units) > MIN_UNITS:
        return periods.latest(times, settings.test_size), ()
    if structure.relation != "random" and len(units) < MIN_UNITS_FOR_TEST:
        return none, (Note(code="too_few_units_for_test"),)
    return deal_test(units, settings.test_size, settings.seed), ()


def _choose_folds(
    table: Table, train: np.ndarray, units: SplitUnits, times: np.ndarray | None, settings: Modelling
) -> tuple[Fold, ...]:
    if settings.fold_column:
        return folds_from(given_folds(table.column(settings.fold_column), train))
    if len(units) < 2:
        raise InputError(Public("The training rows are all copies of one row, or share one group, time or place."))
    if times is not None:
        folds = periods.forward_folds(times[train], settings.folds)
        if len(folds[-1].train) < MIN_FOLD_ROWS:
            raise InputError(
                Public(
                    "Nearly all the training rows are in one period, so earlier ones cannot be tried on later ones. "
                    "Use --validation random to split single rows."
                )
            )
        return tuple(fold for fold in folds if len(fold.train) >= MIN_FOLD_ROWS)
    if len(units) <= settings.folds:
        return folds_from(units.of_row)
    small = len(table) < SMALL_TABLE and "workshop" not in settings.models
    return deal_folds(units, settings.folds, settings.repeats or (SMALL_TABLE_REPEATS if small else 1), settings.seed)


def _stretches(rows: int, train: np.ndarray, folds: tuple[Fold, ...]) -> np.ndarray:
    """A label for the test rows, one for the rows never held out, and one for each fold's."""
    labels = np.full(rows, -2)
    labels[train] = -1
    for k, fold in enumerate(folds):
        labels[train[fold.held]] = k
    return labels


def _require_rows(rows: int, settings: Modelling) -> None:
    if rows < MIN_TRAINING_ROWS:
        advice = " A smaller --test-size leaves more." if rows and settings.test_size > 0.2 else ""
        raise InputError(
            Public(
                f"Too few rows: {rows} would be left to fit on, and at least {MIN_TRAINING_ROWS} are needed.{advice}"
            )
        )


def _require_units(count: int, structure: Structure) -> None:
    if count < MIN_UNITS:
        names = " and ".join(repr(name) for name in structure.columns)
        raise InputError(
            Public(
                f"{FLAGS[structure.relation]}: too few {UNIT_WORDS[structure.relation]} in {names}: the rows used have "
                f"{count}, and holding some out needs at least {MIN_UNITS}. "
                "Use --validation random to split single rows."
            )
        )
