"""Levels are withheld by the types of the fields that hold them."""

from typing import get_args, get_type_hints

from reporter.analyses.disclosure.levels import marks, without_levels
from reporter.results.base import ColumnName, Holds, Level, LevelMention, Note, Part
from reporter.results.result import Result


class Side(Part):
    whom: Level | None
    mean: float = 0


class Duel(Part):
    sides: tuple[Side, Side]


class Novel(Part):
    about: ColumnName
    ranked: tuple[Side, ...] = ()
    best: Side | None = None
    duels: tuple[Duel, ...] = ()
    members: tuple[Level, ...] = ()
    axis: tuple[LevelMention, ...] = ()
    notes: tuple[Note, ...] = ()
    code: str = "rare"


def test_a_new_part_is_covered_whatever_its_fields_are_called():
    rare, usual, band = Side(whom="rare"), Side(whom="usual"), Side(whom=None)
    whole = Novel(
        about="dept",
        ranked=(rare, usual, band),
        best=rare,
        duels=(Duel(sides=(rare, usual)), Duel(sides=(usual, band))),
        members=("rare", "usual"),
        axis=("rare", "usual"),
        notes=(Note(code="a", values={"any": ["rare"]}), Note(code="b", columns=("site",), values={"any": "rare"})),
    )
    assert without_levels(whole, {"site": {"usual"}}) == whole
    assert without_levels(whole, {"dept": {"rare"}}) == Novel(
        about="dept",
        ranked=(usual, band),
        duels=whole.duels[1:],
        members=("usual",),
        axis=("(other)", "usual"),
        notes=whole.notes[1:],
    )


def parts_in(hint):
    if isinstance(hint, type) and issubclass(hint, Part):
        return {hint}
    return {kind for own in get_args(hint) for kind in parts_in(own)}


def test_every_level_in_a_result_has_a_column_to_belong_to():
    """Without a `ColumnName` on it or above it, a marked level could never be matched with those that are withheld."""
    waiting, seen, orphans = [Result], set(), []
    all_rows = ("overall", "everyone")
    while waiting:
        kind = waiting.pop()
        if kind in seen or Holds.COLUMN in marks(kind).values():
            continue
        seen.add(kind)
        orphans += [f"{kind.__name__}.{field}" for field, mark in marks(kind).items() if mark]
        hints = get_type_hints(kind)
        waiting += [inner for field, hint in hints.items() if field not in all_rows for inner in parts_in(hint)]
    assert len(seen) > 30 and orphans == []
