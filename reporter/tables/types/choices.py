"""Questions that take several answers, exported as one list in each cell: 1,3 or Bus;Bike."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from reporter.tables.raw import recode
from reporter.tables.table import Column

_MOST_CHOICES = 40
_FEWEST_ROWS = 5


def _ticked(text: str, separator: str) -> list[str]:
    return [part.strip() for part in text.split(separator) if part.strip()]


def separator_in(texts: Sequence[str], decimal: str | None) -> str | None:
    """The mark between ticks, if the texts are different selections from a few choices, some also chosen alone."""
    for mark in (mark for mark in ";|," if any(mark in text for text in texts[:200])):
        lists = [_ticked(text, mark) for text in texts[:2000]]
        uses, several = Counter(part for parts in lists for part in parts), [p for p in lists if len(p) > 1]
        if len(uses) > _MOST_CHOICES or len(several) < 3 or len(lists) - len(several) < 2:
            continue
        if any(len(set(parts)) < len(parts) for parts in several) or np.mean([n > 1 for n in uses.values()]) < 0.7:
            continue
        if mark == "," and all(re.fullmatch(r"[^,]*\d,\d[^,]*", text) for text in texts[:2000] if "," in text):
            # Unlike 1,5 and 2,5, ticks rise, and the second may also come first.
            seconds, firsts = {parts[1] for parts in several}, {parts[0] for parts in lists if parts}
            rising = all(a.isdigit() and b.isdigit() and int(a) < int(b) <= _MOST_CHOICES for a, b in several)
            if not (
                rising and len(seconds & firsts) > max(1, len(seconds) / 2) and (decimal == "." or len(several) > 5)
            ):
                continue
        return mark
    return None


def one_choice(column: Column, choice: str, separator: str) -> Column:
    values = recode(column.values, (choice in _ticked(level, separator) for level in column.levels))
    label = f"{column.label}: {choice}" if column.label else None
    ticks = Column(f"{column.name}: {choice}", "categorical", values, ("no", "yes"), label)
    return ticks.noting("choice", of=column.name, separator=separator)


def each_choice(column: Column) -> list[Column]:
    """A column of yes and no for each choice that enough rows tick, if `column` holds lists."""
    marks = [str(note.values["separator"]) for note in column.notes if note.code == "choices"]
    found = [(choice, mark) for mark in marks for level in column.levels for choice in _ticked(level, mark)]
    columns = [one_choice(column, *pair) for pair, _ in Counter(found).most_common(_MOST_CHOICES)]
    return sorted((c for c in columns if c.counts()[1] >= _FEWEST_ROWS), key=lambda c: (len(c.name), c.name))
