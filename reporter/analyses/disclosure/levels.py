"""Taking named levels, and every figure about one of them, out of all parts of a result, by their fields' types."""

from collections.abc import Mapping, Set
from functools import cache, singledispatch
from typing import Any, TypeVar, get_args, get_type_hints

from reporter.results.associations import Modification
from reporter.results.base import Holds, Note, Part
from reporter.results.changes import ColumnProfile, LevelChange
from reporter.results.linear import LinearResult, TermEffect
from reporter.results.trees import Condition
from reporter.study.encodings.filling import OTHER_LEVEL

P = TypeVar("P", bound=Part)
Hidden = Mapping[str, Set[str]]


class _Withheld(Exception):
    """Leaves a part that describes a hidden level, up to the nearest list or optional field that can do without it."""


def without_levels(part: P, hidden: Hidden) -> P:
    """`hidden` has the levels by column or variable. results/base.py says what becomes of each kind of field."""
    return _erased(part, hidden, frozenset()) if hidden else part


@cache
def marks(kind: type[Part]) -> dict[str, Holds | None]:
    """What each field holds, where its type says."""

    def mark(hint: Any) -> Holds | None:
        return hint if isinstance(hint, Holds) else next(filter(None, map(mark, get_args(hint))), None)

    hints = get_type_hints(kind, include_extras=True)
    return {name: mark(hints[name]) for name in kind.model_fields}


def _erased(part: P, hidden: Hidden, levels: Set[str]) -> P:
    fields = marks(type(part))
    named = [name for field, own in fields.items() if own is Holds.COLUMN for name in _each(getattr(part, field))]
    if named:
        levels = {level for name in named for level in hidden.get(name, ())}
    if isinstance(part, Note) and _mentions(part.values, levels):
        raise _Withheld
    update: dict[str, Any] = {}
    for field, own in fields.items():
        value = getattr(part, field)
        if own is Holds.LEVEL and isinstance(value, str) and value in levels:
            raise _Withheld
        if own is Holds.LEVEL and isinstance(value, tuple):
            update[field] = tuple(level for level in value if level not in levels)
        elif own is Holds.MENTION:
            shown = tuple(OTHER_LEVEL if level in levels else level for level in _each(value))
            update[field] = shown if isinstance(value, tuple) else next(iter(shown), None)
        elif own is None:
            update[field] = _field(part, field, hidden, levels)
    return _mended(part, part.model_copy(update=update), hidden)


def _each(value: Any) -> tuple[str, ...]:
    return () if value is None else (value,) if isinstance(value, str) else value


def _mentions(value: Any, levels: Set[str]) -> bool:
    """A note's values have no types, so any of them that equals a hidden level counts as it."""
    if isinstance(value, dict | list | tuple):
        return any(_mentions(own, levels) for own in (value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and value in levels


def _field(part: Part, field: str, hidden: Hidden, levels: Set[str]) -> Any:
    hint = type(part).model_fields[field].annotation
    try:
        shrinks = any(... in get_args(own) for own in (hint, *get_args(hint)))
        return _inside(getattr(part, field), hidden, levels, shrinks)
    except _Withheld:
        if type(None) not in get_args(hint):
            raise
        return None


def _inside(value: Any, hidden: Hidden, levels: Set[str], shrinks: bool = False) -> Any:
    if isinstance(value, Part):
        return _erased(value, hidden, levels)
    if isinstance(value, dict):
        return {key: _inside(own, hidden, levels) for key, own in value.items()}
    if not isinstance(value, tuple | list):
        return value
    kept = []
    for item in value:
        try:
            kept.append(_inside(item, hidden, levels))
        except _Withheld:
            if not shrinks:
                raise
    return type(value)(kept)


@singledispatch
def _mended(before: Part, after: Any, hidden: Hidden) -> Any:
    """Keeps a part's fields in step, where one depends on the levels in another."""
    return after


@_mended.register
def _(before: ColumnProfile, after: ColumnProfile, hidden: Hidden) -> Part:
    kept = set(after.levels)
    if len(kept) == len(before.levels):
        return after
    counts = tuple(count for level, count in zip(before.levels, before.counts, strict=True) if level in kept)
    return after.model_copy(update={"counts": counts, "all_levels": False})


@_mended.register
def _(before: TermEffect, after: TermEffect, hidden: Hidden) -> Part:
    measured_from_it = after.reference != before.reference
    return after.model_copy(update={"contrasts": (), "reference_rows": None}) if measured_from_it else after


@_mended.register
def _(before: LinearResult, after: LinearResult, hidden: Hidden) -> Part:
    gone = {own.term for own in before.coefficients} - {own.term for own in after.coefficients}
    lists = {"aliased": after.aliased, "separated": after.separated}
    return after.model_copy(update={name: tuple(t for t in terms if t not in gone) for name, terms in lists.items()})


@_mended.register
def _(before: Condition, after: Condition, hidden: Hidden) -> Part:
    emptied = (field for field in ("levels", "other_levels") if getattr(before, field) and not getattr(after, field))
    return after.model_copy(update=dict.fromkeys(emptied, (OTHER_LEVEL,)))


@_mended.register
def _(before: LevelChange, after: LevelChange, hidden: Hidden) -> Part:
    return after.model_copy(update={"levels": (OTHER_LEVEL,)}) if before.levels and not after.levels else after


@_mended.register
def _(before: Modification, after: Modification, hidden: Hidden) -> Part:
    if after != before:
        raise _Withheld
    return after
