"""Levels are withheld by the types of the fields that hold them."""

from reporter.analyses.disclosure.levels import without_levels
from reporter.results.base import Level, LevelMention, Note, Part, Subject


class Side(Part):
    whom: Level | None
    mean: float = 0


class Duel(Part):
    sides: tuple[Side, Side]


class Novel(Part):
    about: Subject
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
