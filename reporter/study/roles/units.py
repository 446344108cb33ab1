"""Columns that name the units of a study. A name only suggests one, since `school` can be years of schooling."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product

import numpy as np

from reporter.results.base import Note
from reporter.settings import Modelling
from reporter.study.leaks.single import correlation
from reporter.study.related.autocorrelation import intraclass_correlation
from reporter.study.related.grouping import (
    LARGEST_GROUP,
    MIN_GROUPS,
    describes_groups,
    group_labels,
    looks_grouped,
    roughness,
)
from reporter.study.related.units import FULL_PANEL, UnitColumn, is_constant_within, once_each
from reporter.study.roles.clock import could_be_occasion, rises_within
from reporter.study.roles.evidence import HEAD, SCANNED_COLUMNS, is_even, is_whole, lack_of_fit
from reporter.study.roles.people import names_people
from reporter.study.roles.traits import is_residual, is_year
from reporter.tables.table import Column, Table
from reporter.tables.types import lexicon
from reporter.tables.types.dates import YEARS

# With fewer, a factor that is constant within them has a single unit on one side.
MIN_CLUSTERS = 4
# A column whose name does not say what it identifies needs this many values to be more than an ordinary factor.
MIN_UNNAMED_GROUPS = 20
# Up to this many people with names are compared, as cashiers are. More are a sample.
MOST_COMPARED = 30
# Numbers that start again give so many times as many subjects. A few who moved, or were mistyped, give fewer.
_RESTARTED = 1.25
_TRIAL_ROWS = 5000
_FEWEST_TIMES = 6
_ROMAN = re.compile("X{0,2}(?:IX|IV|V?I{0,3})")


@dataclass(frozen=True, eq=False)
class _Candidate:
    """A column that might name units, with each piece of evidence worked out when it is first asked for."""

    column: Column
    others: Sequence[Column]
    occasions: Sequence[Column]
    y: np.ndarray

    @cached_property
    def labels(self) -> np.ndarray:
        return group_labels([self.column])

    @cached_property
    def sizes(self) -> np.ndarray:
        """In the order of the values."""
        return np.unique(self.column.values[~self.column.missing], return_counts=True)[1]

    @property
    def count(self) -> int:
        return len(self.sizes)

    @property
    def repeated(self) -> float:
        return float(self.sizes[self.sizes > 1].sum() / len(self.labels))

    @cached_property
    def contiguous(self) -> bool:
        """Whether hardly a value has more than one run of rows."""
        return bool(np.count_nonzero(np.diff(self.labels)) <= 1.05 * self.labels.max())

    @cached_property
    def constant(self) -> list[Column]:
        """The predictors that are constant within each value, tried first on a few pairs of rows."""
        order = np.argsort(self.labels[: 50 * HEAD], kind="stable")
        same = np.flatnonzero(np.diff(self.labels[order]) == 0)
        first, second = order[same[:: len(same) // 50 + 1]], order[same[:: len(same) // 50 + 1] + 1]

        def could(other: Column) -> bool:
            ones, twos = other.values[first], other.values[second]
            differ = ones[ones != twos], twos[ones != twos]
            return bool(((differ[0] < 0) | (differ[1] < 0) if other.levels else np.isnan(differ[0] - differ[1])).all())

        return [other for other in self.others if could(other) and is_constant_within(other, self.labels)]

    def nested(self, named: bool) -> list[Column]:
        """Those of them that are more than the units' own labels again."""
        few = self.count * 2 / 3
        kept = (o for o in self.constant if _count(o) <= few or (o.kind == "numeric" and named))
        return list(kept) if self.count >= MIN_CLUSTERS else []

    @cached_property
    def own_values(self) -> int:
        """How many predictors it fixes that are no smooth function or banding of it, in too many rows for chance."""
        if len(self.labels) - self.count < MIN_UNNAMED_GROUPS:
            return 0
        filled = (other for other in self.constant[:10] if other.missing.mean() < 0.5)
        common = (o for o in filled if np.unique(o.values, return_counts=True)[1].max() < 0.9 * len(o.values))
        return sum(roughness(self.column, replace(o, kind="numeric", values=o.numbers())) > 0.3 for o in common)

    @cached_property
    def is_followed(self) -> bool:
        """Whether each value is seen once on most occasions."""
        return any(once_each(self.labels, other, FULL_PANEL) for other in self.occasions[:4])

    @cached_property
    def is_panel(self) -> bool:
        """Whether each value's rows go once through the same times, of which there are more than a factor has."""
        times = (o for o in self.occasions[:4] if _count(o) >= _FEWEST_TIMES and rises_within(o, self.labels))
        return any(once_each(self.labels, time, FULL_PANEL) for time in times)

    @cached_property
    def is_rough(self) -> bool:
        """A setting that was varied moves the response smoothly, and an individual's number does not."""
        return lack_of_fit(self.column, self.y, 3).share > 0.5

    @cached_property
    def is_label(self) -> bool:
        """Whether the values bear out a unit's name: a quantity's values come in any order, and thin out."""
        if self.column.kind != "numeric":
            coded = all(re.search(r"\d|\b\w{1,2}$", level) for level in self.column.levels[:200])
            return coded or _is_roman(self.column)
        if self.contiguous or is_even(self.sizes) or lexicon.names_a_key(self.column.name):
            return True
        return self.is_scattered or self.own_values > 0 or self.is_followed

    @cached_property
    def is_scattered(self) -> bool:
        """Whether there are many values, and how often each occurs says little about the next."""
        many = self.count >= 30 and self.sizes.max() <= LARGEST_GROUP * len(self.labels)
        return bool(many and (not np.ptp(self.sizes) or correlation(self.sizes[1:], self.sizes[:-1]) < 0.5))

    @cached_property
    def is_listed_in_time(self) -> bool:
        """Whether each value has a run of rows, through which some other column rises."""
        return self.contiguous and any(
            rises_within(o, self.labels, shared=not could_be_occasion(o)) for o in self.others
        )

    @cached_property
    def is_block(self) -> bool:
        """Whether some factor was laid out with each of its levels equally often in every unit."""
        for other in () if np.ptp(self.sizes) or self.count < 3 else self.others:
            if len(np.unique(other.values[:HEAD])) <= self.sizes[0] and 1 < (levels := _count(other)) <= self.sizes[0]:
                cells = np.bincount(group_labels([self.column, other]))
                if len(cells) == levels * self.count and not np.ptp(cells):
                    return True
        return False

    @cached_property
    def is_rank(self) -> bool:
        """Whether it numbers the rows afresh in each group, after they were sorted by some measurement."""
        steps = np.diff(self.column.values[:_TRIAL_ROWS])
        if self.column.kind != "numeric" or not 0.8 < np.mean(steps == 1) < 1:
            return False
        measured = (o for o in self.others if o.kind == "numeric" and o not in self.constant)
        moves = (np.diff(other.values[:_TRIAL_ROWS])[steps == 1] for other in measured)
        return any(np.mean(move >= 0) > 0.97 and np.mean(move > 0) > 0.25 for move in moves)

    def as_units(self, named: bool, **traits: bool) -> UnitColumn:
        nested = tuple(other.name for other in self.nested(named))
        return UnitColumn(self.column.name, self.labels, nested, named=named, **traits)


def find_units(
    columns: Sequence[Column], predictors: Sequence[Column], y: np.ndarray, settings: Modelling
) -> list[UnitColumn]:
    """`y` holds the response's scores. The workshop preset knows only units that are many."""
    others = predictors[:SCANNED_COLUMNS]
    occasions = [column for column in columns if could_be_occasion(column)]
    trial = np.arange(min(len(y), _TRIAL_ROWS))
    first_others, first_times = [[column.take(trial) for column in group] for group in (others, occasions)]

    def candidate(column: Column, others: Sequence[Column], times: Sequence[Column], y: np.ndarray) -> _Candidate:
        return _Candidate(
            column, [c for c in others if c.name != column.name], [c for c in times if c.name != column.name], y
        )

    found = []
    for position, column in enumerate(columns):
        whole = candidate(column, others, occasions, y)
        role = settings.roles.get(column.name)
        if role == "unit":
            units = _declared(whole)
        elif role not in (None, "person", "identifier") or column.kind == "date" or not _could_label(column):
            continue
        elif _is_named(column):
            units = None if whole.is_rank else _by_name(whole)
        elif position < SCANNED_COLUMNS and not could_be_occasion(column):
            promising = len(y) <= 4 * _TRIAL_ROWS or _by_values(
                candidate(column.take(trial), first_others, first_times, y[trial])
            )
            units = _by_values(whole) if promising else None
        else:
            continue
        if units and (units.many or "workshop" not in settings.models):
            found.append(units)
    return found


def without_twins(found: Sequence[UnitColumn], table: Table) -> tuple[list[UnitColumn], dict[str, Note]]:
    """Of columns that name the same units, such as a country and its code, the one with the longest names stays."""

    def wordiness(units: UnitColumn) -> float:
        return float(np.mean([len(level) for level in table.column(units.name).levels[:200]] or 0))

    kept: list[UnitColumn] = []
    twins = {}
    for units in sorted(found, key=wordiness, reverse=True):
        near = (
            other
            for other in kept
            if units.count >= MIN_GROUPS and 0.9 * other.count <= units.count <= 1.1 * other.count
        )
        if same := next(
            (
                o
                for o in near
                if len(np.unique(o.labels * units.count + units.labels)) <= 1.05 * max(o.count, units.count)
            ),
            None,
        ):
            twins[units.name] = Note(code="same_units", columns=(units.name, same.name))
        else:
            kept.append(units)
    return [units for units in found if units in kept], twins


def numbered_within(columns: Sequence[Column], units: Sequence[UnitColumn]) -> list[str]:
    """Those that number the people in each unit, as a student's number does in each school.

    Not in a panel, where a count of each firm's people seldom repeats either.
    """
    times = [column for column in columns if could_be_occasion(column)][:4]
    people = lexicon.of("subject") & lexicon.of("people")
    named = (c for c in columns if " ".join(lexicon.words(c.name)) in people and is_whole(c))
    return [
        column.name
        for column in named
        if _count(column) >= MIN_UNNAMED_GROUPS
        and all(column.name != own.name for own in units)
        and any(once_each(own.labels, column) and not any(once_each(own.labels, t) for t in times) for own in units)
    ]


def with_restarts_apart(table: Table, names: Sequence[str]) -> Table:
    """With labels of their own for subjects whose numbers start again in each centre: 2/17 is its number 17.

    It shows in a trait, such as sex, that changes under one number but never within a centre.
    """
    columns = [table.column(name) for name in names[:SCANNED_COLUMNS]]
    traits = [c for c in columns if lexicon.mentions(c.name, "trait")]
    nouns = {c: _noun(c.name) for c in columns if traits and c.kind != "date" and _could_label(c)}
    centres = [c for c, noun in nouns.items() if noun in lexicon.of("establishment") - lexicon.of("people")]
    for subject, centre in product((c for c, noun in nouns.items() if noun in lexicon.of("people")), centres):
        if subject.missing.any() or centre.missing.any():
            continue
        alone, both = group_labels([subject]), group_labels([centre, subject])
        if not (_RESTARTED * (alone.max() + 1) <= both.max() + 1 <= len(both) / 2):
            continue
        if any(is_constant_within(trait, both) and not is_constant_within(trait, alone) for trait in traits):
            first = np.unique(both, return_index=True)[1]
            parts = [[c.levels[v] if c.levels else f"{v:.0f}" for v in c.values[first]] for c in (centre, subject)]
            levels = tuple(map("/".join, zip(*parts, strict=True)))
            apart = replace(subject, kind="categorical", values=both.astype(np.int32), levels=levels)
            return replace(table, columns=tuple(apart if c is subject else c for c in table.columns))
    return table


def _could_label(column: Column) -> bool:
    return not column.noted("calendar_levels") and (column.kind != "numeric" or is_whole(column))


def _declared(found: _Candidate) -> UnitColumn | None:
    """As the pass would have read it, if it would."""
    if not found.repeated:
        return None
    guess = _by_name if _is_named(found.column) else _by_values
    return guess(found) or found.as_units(True, many=found.count >= MIN_GROUPS)


def _by_name(found: _Candidate) -> UnitColumn | None:
    column, noun = found.column, _noun(found.column.name)
    if found.count < 2 or found.repeated < 0.1 or (column.kind == "numeric" and not found.is_label):
        return None
    if _holds_kinds(found):
        return None
    stem = [word for word in lexicon.words(column.name) if word not in lexicon.of("label")]
    is_key = lexicon.names_a_key(column.name)
    subjects = bool(stem) and noun in lexicon.of("subject") and (len(stem) == 1 or is_key or column.kind != "numeric")
    keyed = is_key and lexicon.of("category").isdisjoint(stem)
    compared = found.count <= MOST_COMPARED and not found.is_label and names_people(column.name, column.levels)
    many = not compared and found.count >= (MIN_GROUPS if subjects else MIN_UNNAMED_GROUPS if keyed else np.inf)
    if many:
        return found.as_units(True, many=True, anonymous=noun in lexicon.of("experimental") or not stem)
    if found.repeated < 0.5 or column.missing.mean() > 0.1:
        return None
    if noun in lexicon.of("experimental") and found.is_label and (found.count > 3 or found.is_block):
        return found.as_units(True, many=(found.count >= MIN_UNNAMED_GROUPS and not found.is_block) or _is_many(found))
    if found.nested(named=True):
        sampled = not compared and (noun in lexicon.of("subject", "experimental") or found.count < MIN_GROUPS)
        return found.as_units(True, anonymous=False, sampled=sampled, many=_is_many(found))
    if column.kind == "numeric" and found.is_block and found.count < MIN_UNNAMED_GROUPS:
        return found.as_units(True, anonymous=False, sampled=noun in lexicon.of("subject"))
    return _by_values(found)


def _holds_kinds(found: _Candidate) -> bool:
    """An ordinary category under a name that units could have.

    Most rows may have none ("not applicable"). Or its name is a category's too, and some levels are far commoner than
    others: species_id, or a location that is "ground" or "shrub". Sites have proper names or labels.
    """
    column, noun = found.column, _noun(found.column.name)
    if not column.levels or is_even(found.sizes):
        return False
    if (counts := column.counts()).max() > len(column.values) / 2 and is_residual(column.levels[counts.argmax()]):
        return True
    if noun not in lexicon.of("nominal") - lexicon.of("territory") or column.noted("digit_codes"):
        return False
    common_nouns = noun in lexicon.of("class") or all(level.islower() for level in column.levels)
    return noun in lexicon.of("kind") or (noun in lexicon.of("establishment") and common_nouns and not found.is_label)


def _is_many(found: _Candidate) -> bool:
    """Many numbered individuals, whose labels would tell a reader nothing."""
    return found.count >= MIN_UNNAMED_GROUPS and found.is_label and looks_grouped(found.labels, MIN_UNNAMED_GROUPS)


def _by_values(found: _Candidate) -> UnitColumn | None:
    column = found.column
    numeric, category = column.kind == "numeric", lexicon.ends_in(column.name, "category")
    measured = lexicon.mentions(column.name, "quantity", "measure", "counted", "rating") and not category
    if numeric and YEARS[0] <= np.nanmin(column.values) and np.nanmax(column.values) <= YEARS[1]:
        return None
    if measured or found.count < 3 or found.repeated < 0.5 or column.missing.mean() > 0.1:
        return None
    if (
        found.count >= MIN_GROUPS
        and looks_grouped(found.labels, MIN_GROUPS)
        and _are_individuals(found)
        and not _is_crossing(found)
    ):
        many = _is_many(found) and not category
        # Numbered series on a calendar may be compared. Those timed from their own start are a study's subjects.
        subjects = numeric and not category and not any(c.kind == "date" or is_year(c) for c in found.occasions)
        return found.as_units(False, anonymous=many or subjects, sampled=many, many=many)
    if category or lexicon.mentions(column.name, "treatment"):
        return None
    if not numeric and looks_grouped(found.labels, MIN_UNNAMED_GROUPS) and _share_values(found):
        return found.as_units(False, anonymous=False, many=True)
    if not numeric and _is_roman(column) and found.is_block:
        return found.as_units(False)
    numbered = _counts_up_in_runs(column) if numeric else _is_numbered(column) or _is_roman(column)
    if numbered and is_even(found.sizes) and found.nested(named=False):
        few = found.count < MIN_GROUPS or numeric
        return found.as_units(False, anonymous=few, sampled=few)
    return found.as_units(False, anonymous=False, sampled=False) if numbered and numeric and found.is_panel else None


def _are_individuals(found: _Candidate) -> bool:
    """Followed over time or, as numbers, too many and too rough to be a quantity."""
    if found.column.kind != "numeric":
        listed = found.is_label and found.count >= MIN_UNNAMED_GROUPS
        return found.is_followed or (listed and found.is_listed_in_time)
    if (
        found.count >= MIN_UNNAMED_GROUPS
        and _counts_up_in_runs(found.column)
        and np.ptp(found.sizes)
        and is_even(found.sizes)
    ):
        # Settings would come equally often. Individuals may be numbered in the order of their results.
        return True
    if found.is_followed or found.is_listed_in_time:
        return found.is_rough
    if found.count < MIN_UNNAMED_GROUPS:
        return False
    if found.contiguous and found.is_rough and lack_of_fit(found.column, found.y, 3).p < 1e-4:
        return True
    values = found.column.values
    serial = np.nanmax(values) - np.nanmin(values) < 2 * found.count and np.nanmin(values) <= 1
    if found.contiguous:
        return found.own_values > 0
    # A code with one grouping of its own, as a state has its region, is an ordinary factor.
    return bool(serial and (is_even(found.sizes) or found.is_scattered) and found.own_values > 1)


def _is_crossing(found: _Candidate) -> bool:
    """Whether it only numbers the cells of two factors."""
    factors = [other for other in found.nested(named=False) if other.levels][:4]
    cells = ((_count(a) * _count(b), group_labels([a, b]).max() + 1) for a, b in combinations(factors, 2))
    return (found.count, found.count) in cells


def _share_values(found: _Candidate) -> bool:
    """Whether rows with one label share a measurement, and have alike responses."""
    sited = any(other.kind == "numeric" and describes_groups(other, found.labels) for other in found.constant)
    return sited and intraclass_correlation(found.y, found.labels).evident


def _is_named(column: Column) -> bool:
    return _noun(column.name) in lexicon.of("experimental", "establishment") or lexicon.names_a_key(column.name)


def _noun(name: str) -> str:
    """The last word that says what is named: tank for tank_id or "Tank no". A bare ID names subjects."""
    parts = lexicon.words(name)
    stem = [word for word in parts if word not in lexicon.of("label")]
    if not stem:
        return "subject" if lexicon.names_a_key(name) else ""
    return "" if parts[0] in ("n", "no", "num", "number", "count") or "per" in parts else stem[-1]


def _count(column: Column) -> int:
    return len(np.unique(column.values[~column.missing]))


def _counts_up_in_runs(column: Column) -> bool:
    return bool(column.values[0] == 1 and np.isin(np.diff(column.values), (0, 1)).all())


def _is_numbered(column: Column) -> bool:
    """Levels such as T1, T2, T3: one stem and a number."""
    forms = {re.sub(r"\d+$", "#", level) for level in column.levels[:200]}
    return len(forms) == 1 and forms.pop().endswith("#")


def _is_roman(column: Column) -> bool:
    return all(map(_ROMAN.fullmatch, column.levels))
