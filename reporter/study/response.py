"""The response: its rare classes, which class is the event, and its values for modelling."""

from dataclasses import replace

import numpy as np

from reporter.errors import InputError, Public, suggestion
from reporter.results.base import Note
from reporter.results.response import Response
from reporter.settings import Modelling
from reporter.study.encodings.filling import OTHER_LEVEL
from reporter.study.kinds import plain_kind
from reporter.study.roles.traits import is_affirmative
from reporter.study.transforms import SCALES, suggest_transform
from reporter.tables.table import Column

MAX_CLASSES = 50
# A class needs a row to be scored on and two to be learned from.
MIN_CLASS_ROWS = 3
_RARE_CLASS_ROWS = 10


def in_rare_class(column: Column, settings: Modelling, frequencies: np.ndarray | None = None) -> np.ndarray:
    """The rows whose class is too rare to learn or to show, as long as two classes remain without them."""
    if column.kind != "numeric":
        counts = _counts(column, frequencies)
        if np.count_nonzero(counts >= _fewest(settings)) >= 2 and np.count_nonzero(counts) <= MAX_CLASSES:
            return ~column.missing & (counts[column.values] < _fewest(settings))
    return np.zeros(len(column.values), dtype=bool)


def joined_to_neighbours(column: Column, rare: np.ndarray) -> Column:
    """Ordered classes, with each rare row moved to the nearest class that is not rare."""
    common = np.unique(column.values[~rare & ~column.missing])
    nearest = common[np.abs(column.values[rare, None] - common).argmin(axis=1)]
    values = column.values.copy()
    values[rare] = nearest
    return replace(column, values=values)


def against_the_rest(column: Column, settings: Modelling, frequencies: np.ndarray | None) -> Column:
    """Where only one of several classes has rows enough, that class and a pool of the others, if the pool has."""
    counts = _counts(column, frequencies)
    common = counts >= _fewest(settings)
    if common.sum() != 1 or len(counts) > MAX_CLASSES or counts[~common].sum() < _fewest(settings):
        return column
    values = np.where(column.missing, -1, column.values != common.argmax()).astype(column.values.dtype)
    return replace(column, values=values, levels=(column.levels[common.argmax()], OTHER_LEVEL))


def _fewest(settings: Modelling) -> int:
    return max(MIN_CLASS_ROWS, settings.min_count)


def _counts(column: Column, frequencies: np.ndarray | None) -> np.ndarray:
    return np.ceil(np.bincount(column.values + 1, frequencies, len(column.levels) + 1)[1:]).astype(int)


def encode_response(
    column: Column, settings: Modelling, frequencies: np.ndarray | None = None
) -> tuple[Response, np.ndarray]:
    """The record of a typed response that has no missing values, and the values that models are fitted to."""
    if np.ptp(column.values) == 0:
        value = f"{column.values[0]:g}" if column.kind == "numeric" else repr(column.levels[column.values[0]])
        raise InputError(
            Public(f"The response {column.name!r} is constant"),
            f" (always {value})",
            Public(", so there is nothing to predict."),
        )
    if column.kind == "numeric":
        return _encode_quantity(column, settings)
    return _encode_classes(column, _counts(column, frequencies), settings)


def as_numbers(column: Column, settings: Modelling) -> Column:
    if column.kind == "numeric":
        return column
    try:
        numbers = np.array([float(level) for level in column.levels])
    except ValueError as error:
        raise InputError(f"--task {settings.task} needs numbers, but {column.name!r} holds text ({error}).") from None
    return replace(column, kind="numeric", values=np.where(column.missing, np.nan, numbers[column.values]), levels=())


def _encode_quantity(column: Column, settings: Modelling) -> tuple[Response, np.ndarray]:
    values = y = column.values
    notes = []
    if settings.positive is not None:
        raise InputError(f"--positive names a class, but {column.name!r} is modelled as a quantity.")
    if settings.transform:
        scale = SCALES[settings.transform]
        if len(refused := values[~scale.allows(values)]):
            raise InputError(
                Public(f"--transform {settings.transform} needs values {scale.needs}, but {column.name!r} has "),
                Public(f"{len(refused):,} outside that range"),
                f", such as {refused[0]:g}",
                Public("."),
            )
        y = scale.forward(values)
    elif suggested := suggest_transform(values):
        notes.append(Note(code="transform_suggested", values={"transform": suggested}))
    response = Response(
        name=column.name,
        kind="quantity",
        transform=settings.transform,
        mean=values.mean(),
        sd=values.std(ddof=1),
        minimum=values.min(),
        maximum=values.max(),
        notes=tuple(notes),
    )
    return response, y


def _encode_classes(column: Column, counts: np.ndarray, settings: Modelling) -> tuple[Response, np.ndarray]:
    order = np.flatnonzero(counts)
    _check_classes(column, counts, settings)
    notes = []
    if len(order) == 2:
        event, assumed = _event([column.levels[code] for code in order], counts[order], settings.positive)
        order = order if event == 1 else order[::-1]
        notes += [Note(code="event_assumed")] * assumed
    classes = tuple(column.levels[code] for code in order)
    if rare := [column.levels[code] for code in order if counts[code] < _RARE_CLASS_ROWS]:
        notes.append(Note(code="rare_classes", values={"classes": list(rare), "under": _RARE_CLASS_ROWS}))
    positions = np.zeros(len(counts))
    positions[order] = np.arange(len(order))
    response = Response(
        name=column.name,
        kind=plain_kind(classes).name,
        classes=classes,
        counts=tuple(counts[order].tolist()),
        event=classes[1] if len(classes) == 2 else None,
        notes=tuple(notes),
    )
    return response, positions[column.values]


def _check_classes(column: Column, counts: np.ndarray, settings: Modelling) -> None:
    name, present = column.name, np.flatnonzero(counts)
    if len(present) > MAX_CLASSES:
        examples = ", ".join(repr(column.levels[code][:30]) for code in present[[0, len(present) // 2, -1]])
        raise InputError(
            f"The response {name!r} would have {len(present):,} classes ({examples}, ...), and the limit is "
            f"{MAX_CLASSES}. If it is a quantity, give --task regression, and --na for any text that means missing."
        )
    rarest = present[counts[present].argmin()]
    if counts[rarest] < _fewest(settings):
        raise InputError(
            Public(f"Too few rows: class {column.levels[rarest]!r}", "Too few rows: a class"),
            Public(f" of {name!r} has {counts[rarest]}, and at least two classes need {_fewest(settings)} rows each."),
        )
    if settings.transform:
        raise InputError(f"--transform needs a quantity, but {name!r} holds classes.")
    if len(present) > 2 and (settings.task == "binary" or settings.positive is not None):
        option = "--task binary" if settings.task == "binary" else "--positive"
        raise InputError(f"{option} needs two classes, but {name!r} has {len(present)}.")


def _event(levels: list[str], counts: np.ndarray, positive: str | None) -> tuple[int, bool]:
    """Which of two levels is the event, and whether it was chosen only for being the rarer."""
    folded = [level.strip().casefold() for level in levels]
    if positive is not None:
        if positive in levels:
            return levels.index(positive), False
        if positive.strip().casefold() not in folded:
            raise InputError(f"--positive: the response has no class {positive!r}.{suggestion(positive, levels)}")
        return folded.index(positive.strip().casefold()), False
    if OTHER_LEVEL in levels:
        return 1 - levels.index(OTHER_LEVEL), False
    affirmative = [position for position, level in enumerate(folded) if is_affirmative(level)]
    if len(affirmative) == 1 and set(folded) != {"1", "2"}:
        return affirmative[0], False
    return (0 if counts[0] < counts[1] else 1), True
