"""Which columns may serve as predictors, and why the others may not."""

import re

import numpy as np

from reporter.errors import InputError
from reporter.results.base import Note
from reporter.results.data import ColumnRecord, Reading
from reporter.settings import Modelling
from reporter.study.roles.decided import Roles
from reporter.study.roles.people import holds_remarks, names_people, numbers_people
from reporter.tables.table import Column, Table
from reporter.tables.types import lexicon
from reporter.tables.types.dates import LIKELY_YEARS
from reporter.tables.types.levels import seldom_repeats

# What this reader, pandas and readr call a first column that has no name.
_UNNAMED = re.compile(r"\(column 1\)|Unnamed: 0(?:\.\d)?|\.\.\.1")
_MOST_COMPARED = 20
_FEWEST_GAPS = 5
_LEFT_OUT = {"identifier": "identifier", "outcome": "outcome", "start": "start", "end": "end"}


def assign_roles(table: Table, settings: Modelling, response: str | None) -> dict[str, Note]:
    """Why each excluded column is excluded. A role, --predictors or --keep overrides the guesses."""
    chosen, dropped, kept = (
        {table.column(name, f"--{option}").name for name in getattr(settings, option)}
        for option in ("predictors", "drop", "keep")
    )
    if response in dropped | chosen:
        raise InputError(
            f"{response!r} is the response, so it cannot be in --{'drop' if response in dropped else 'predictors'}."
        )
    if both := sorted(dropped & kept):
        raise InputError(f"{both[0]!r} is in both --drop and --keep.")
    excluded = {}
    for column in table.columns:
        name = column.name
        if name == response:
            continue
        if name in dropped:
            note: Note | None = Note(code="dropped")
        elif chosen and name not in chosen | kept:
            note = Note(code="not_chosen")
        elif (role := settings.roles.get(name)) in _LEFT_OUT and name not in kept:
            note = Note(code=_LEFT_OUT[role or ""])
        else:
            wanted = name in chosen | kept or role in ("plain", "treatment") or (role == "time" and not column.levels)
            note = _uninformative(column) or (None if wanted else _unsuitable(column, table, settings.min_count))
        if note:
            excluded[name] = note.model_copy(update={"columns": (name,)})
    # One shuffled numbering of the rows is an identifier, and several are ranks.
    numbered = (table.column(name) for name, note in excluded.items() if note.code == "row_number")
    ranks = [c.name for c in numbered if not counts_rows(c) and not (np.diff(_seen(c)) > 0).all()]
    return {name: note for name, note in excluded.items() if len(ranks) < 2 or name not in ranks}


def is_private(column: Column) -> bool:
    """Whether a column names or describes individuals, whatever role the user gave it."""
    return column.kind == "text" or not (column.noted("stand_ins") or _identifying(column) is None)


def _seen(column: Column) -> np.ndarray:
    return column.values[~column.missing]


def _uninformative(column: Column) -> Note | None:
    seen = _seen(column)
    if not len(seen):
        return Note(code="empty")
    return Note(code="constant", values={"present": len(seen)}) if (seen == seen[0]).all() else None


def _unsuitable(column: Column, table: Table, min_count: int) -> Note | None:
    present = len(_seen(column))
    share = present / len(table)
    if share < 0.02 or (share < 0.05 and present < 100):
        return Note(code="near_empty", values={"present": present})
    if unread := next((note for note in column.notes if note.code in ("unknown_form", "split_choices")), None):
        return unread
    if _labels_a_split(column):
        return Note(code="split_label")
    note = _identifying(column) or _singling_out(column, min_count)
    # In a table of x and y alone, 1, 2, 3, ... is what was varied.
    if note and note.code == "row_number" and not lexicon.mentions(column.name, "counter"):
        named = [other for other in table.columns if not _UNNAMED.fullmatch(other.name)]
        return None if len(named) == 2 and column in named else note
    return note


def counts_rows(column: Column) -> bool:
    """Whether it is named as the rows' own numbers or names, as R and pandas export them."""
    return bool(_UNNAMED.fullmatch(column.name)) or set(lexicon.words(column.name)) <= lexicon.of("counter")


def _labels_a_split(column: Column) -> bool:
    """Training and test rows, as someone else divided them."""
    if not 2 <= len(column.levels) <= 3:
        return False
    sides = [lexicon.mentions(level, "training") - lexicon.mentions(level, "testing") for level in column.levels]
    return all(sides) and len(set(sides)) == 2


def _singling_out(column: Column, min_count: int) -> Note | None:
    """A column whose effect would be that of a row or two: all rows but those agree, or no level has enough."""
    seen = _seen(column)
    if column.levels:
        commonest = column.counts().max()
    else:
        # A value that all rows but a few share is one of the first few.
        commonest = max(np.count_nonzero(seen == value) for value in seen[:min_count])
    if column.kind == "categorical" and commonest == 2 < min_count:
        return Note(code="mostly_unique", values={"distinct": int(np.count_nonzero(column.counts())), "repeated": True})
    too_few = len(seen) - commonest < min_count or (column.kind == "categorical" and commonest < min_count)
    return Note(code="too_rare", values={"under": min_count}) if too_few else None


def _identifying(column: Column) -> Note | None:
    if column.kind == "date":
        return None
    if column.kind == "numeric":
        return _numbering(column)
    counts = column.counts()
    distinct, present = int(np.count_nonzero(counts)), int(counts.sum())
    if column.kind != "text" and not seldom_repeats(distinct, present):
        if column.kind == "ordered":
            return None
        if names_people(column.name, [column.levels[code] for code in np.flatnonzero(counts)]):
            return Note(code="identifier", values={"distinct": distinct, "repeated": True})
        return Note(code="free_text") if holds_remarks(column.name, column.levels, counts) else None
    levels = column.levels[:: max(1, len(column.levels) // 200)]
    if levels and np.mean([len(level.split()) for level in levels]) >= 5:
        return Note(code="free_text")
    code = "identifier" if distinct >= 0.95 * present else "mostly_unique"
    return Note(code=code, values={"distinct": distinct, "repeated": distinct < present})


def _numbering(column: Column) -> Note | None:
    """Whole numbers identify rows if their name says so or they count the rows. Being all different is not enough."""
    seen = _seen(column)
    exported = _UNNAMED.fullmatch(column.name) or lexicon.words(column.name) == ["rownames"]
    if exported and len(np.unique(seen)) > len(seen) / 10 > 0 and seen.min() >= 0:
        return Note(code="row_number")
    if len(seen) < 5 or (seen[:100] % 1).any() or (seen % 1).any():
        return None
    words, distinct = lexicon.words(column.name), len(np.unique(seen))
    unique = distinct >= 0.95 * len(seen)
    identifier = Note(code="identifier", values={"distinct": distinct, "repeated": distinct < len(seen)})
    # Two values under a name such as has_id are an answer, not a label.
    if (lexicon.names_a_key(column.name) and distinct > 2) or numbers_people(column.name, seen):
        return identifier
    # No quantity is called a code, and so many codes cannot be compared.
    if words[-1].endswith("code") and distinct > len(seen) / 2 > _MOST_COMPARED:
        return identifier
    # A price index moves by any amount, and a running count by one at a time.
    counter = len(words) > 1 and words[-1] in lexicon.of("running") and not lexicon.mentions(column.name, "occasion")
    if counter and seen[0] <= 1 and distinct > _MOST_COMPARED and np.isin(np.diff(seen), (0, 1)).all():
        return identifier
    if _skips_no_number(seen) and not lexicon.mentions(column.name, "quantity", "occasion", "measure"):
        return identifier
    is_year = LIKELY_YEARS[0] <= seen.min() < seen.max() <= LIKELY_YEARS[1]
    # A lower-case x is the textbook's predictor, which often counts up. R calls its row numbers X.
    if not unique or column.name == "x" or is_year or lexicon.mentions(column.name, "quantity"):
        return None
    steps = np.diff(seen)
    counts_up = (steps == 1).mean() >= (0.5 if seen[0] <= 10 and (steps > 0).all() else 0.9)
    shuffled = 0 <= seen.min() <= 1 and distinct >= max(20, 0.98 * seen.max())
    if distinct == len(seen) and (counts_up or shuffled or counts_rows(column)):
        return Note(code="row_number")
    # Labels that skip some numbers still come in their own order, which a count under such a name would not.
    listed = (steps > 0).all() and (words[-1].endswith("code") or lexicon.is_just(column.name, "subject", "territory"))
    return identifier if listed or words[-1] in lexicon.of("serial") else None


def _skips_no_number(seen: np.ndarray) -> bool:
    """Whether it numbers things with a row or a few each. A quantity that repeats so seldom would leave gaps."""
    values, sizes = np.unique(seen, return_counts=True)
    gaps_by_chance = len(values) * np.exp(-len(seen) / len(values))
    whole_run = values[0] in (0, 1) and np.ptp(values) == len(values) - 1
    return bool(whole_run and gaps_by_chance > _FEWEST_GAPS and 0.25 < np.mean(sizes == 1) < 0.95)


def describe_columns(
    table: Table, response: str | None, excluded: dict[str, Note], roles: Roles | None = None
) -> tuple[ColumnRecord, ...]:
    """A record of each column, with counts over the rows of `table`."""
    readings = {**(roles.readings if roles else {}), response or "": Reading(role="outcome", basis="flag")}
    return tuple(
        _record(column, column.name == response, excluded.get(column.name), readings.get(column.name, Reading()))
        for column in table.columns
    )


def _record(column: Column, is_response: bool, why: Note | None, reading: Reading) -> ColumnRecord:
    seen = np.sort(column.numbers()[~column.missing])
    shown = column.kind != "text" and not (why and is_private(column))
    measured = shown and len(seen) and column.kind in ("numeric", "date")
    return ColumnRecord(
        name=column.name,
        kind=column.kind,
        role="response" if is_response else "excluded" if why else "predictor",
        reason=why.code if why else None,
        levels=column.levels if shown else (),
        missing=len(column.values) - len(seen),
        distinct=int(np.count_nonzero(np.diff(seen))) + bool(len(seen)),
        minimum=seen[0] if measured else None,
        median=seen[[(len(seen) - 1) // 2, len(seen) // 2]].mean() if measured else None,
        maximum=seen[-1] if measured else None,
        label=column.label,
        unit=column.unit,
        description=column.description,
        theme=column.theme,
        reading=reading,
        notes=(*(column.notes if shown else ()), *([why] if why else [])),
    )
