"""Scoring new rows: each one's prediction and reasons, and flags for those that the training rows do not speak for."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from reporter.analyses.prediction.scorer import Scorer
from reporter.errors import InputError
from reporter.parallel import tasks
from reporter.study.encodings.features import replay_features
from reporter.tables.table import Table

CHUNK_ROWS = 16_384
UNUSUAL = ("outside_range", "unseen_level", "unlike_training")


@dataclass(frozen=True, eq=False)
class Scored:
    """`table` holds the new rows, and `rows` their positions in the file. `x` is laid out like the sample.

    `predicted` has a probability for each class, or else the prediction and its two limits; it is NaN for a row without
    a usable exposure. `value` is what rows are known by: the prediction, the event's chance, or that of the class at
    `classes`. `reasons` are variables (−1 for none), and `effects` what they add to `value`. `cells` marks, for each
    flag, the values that raised it.
    """

    scorer: Scorer
    table: Table
    rows: np.ndarray
    x: np.ndarray
    unseen: np.ndarray
    threshold: float | None
    predicted: np.ndarray
    value: np.ndarray
    classes: np.ndarray | None
    reasons: np.ndarray
    effects: np.ndarray
    cells: dict[str, np.ndarray]
    flags: dict[str, np.ndarray]

    @property
    def flagged(self) -> np.ndarray:
        return np.any([self.flags[name] for name in UNUSUAL], axis=0)


def check_threshold(threshold: float | None, kind: str) -> None:
    if threshold is not None and kind != "binary":
        raise InputError("--threshold is a cut between two classes, and this response does not have two. Leave it out.")


def score(scorer: Scorer, table: Table, threshold: float | None = None) -> Scored:
    """The scorer's own rows of a table that its layout read. `threshold` replaces the scorer's own."""
    scoring = scorer.scoring
    check_threshold(threshold, scoring.kind)
    threshold = scoring.threshold if threshold is None else threshold
    rows = scoring.layout.own_rows(table)
    table = table if len(rows) == len(table) else table.take(rows)
    x, unseen = replay_features(table, scorer.variables)
    exposure = table.column(scoring.exposure).numbers() if scoring.exposure else None
    chunks = [slice(start, start + CHUNK_ROWS) for start in range(0, len(x), CHUNK_ROWS)]
    calls = [partial(score_matrix, scorer, x[own], None if exposure is None else exposure[own]) for own in chunks]
    found = tasks.run(calls, "Scoring the new rows", here=True)
    predicted, value, reasons, effects, unlike = map(np.concatenate, zip(*found, strict=True))

    beyond = np.column_stack(
        [m.beyond(v, own) for m, v, own in zip(scoring.marginals, scorer.variables, x.T, strict=True)]
    )
    numeric = np.array([variable.kind == "numeric" for variable in scorer.variables])
    cells = {
        "outside_range": beyond & numeric,
        "unseen_level": unseen | beyond & ~numeric,
        "filled": np.isnan(x) & ~unseen,
    }
    flags = {name: marks.any(axis=1) for name, marks in cells.items()} | {"unlike_training": unlike}
    classes = None
    if scoring.classes:
        classes = predicted.argmax(axis=1) if threshold is None else (value >= threshold).astype(np.intp)
    return Scored(scorer, table, rows, x, unseen, threshold, predicted, value, classes, reasons, effects, cells, flags)


def score_matrix(scorer: Scorer, x: np.ndarray, exposure: np.ndarray | None) -> tuple[np.ndarray, ...]:
    """`predicted`, `value`, `reasons` and `effects` as in `Scored`, and which rows are unlike the training rows."""
    scoring = scorer.scoring
    fills = np.array([scoring.fills.get(j, np.nan) for j in range(x.shape[1])])
    filled = np.where(np.isnan(x), fills, x)
    predicted = scorer.predict(filled)
    if (intervals := scoring.intervals) is None:
        quoted = np.ones(len(x), np.intp) if scoring.kind == "binary" else predicted.argmax(axis=1)
        value = predicted[np.arange(len(x)), quoted]
        reasons, effects = scoring.reasons.find(
            filled, value, lambda rows, changed: scorer.predict(changed)[np.arange(len(rows)), quoted[rows]]
        )
    else:
        reasons, effects = scoring.reasons.find(
            filled, intervals.point(predicted), lambda rows, changed: intervals.point(scorer.predict(changed))
        )
        if exposure is None:
            predicted = intervals(predicted, x, None).T
        else:
            known = exposure > 0
            predicted = intervals(predicted, x, np.where(known, exposure, 1)).T
            predicted[~known] = np.where(exposure[~known] == 0, 0, np.nan)[:, None]
            effects *= np.where(known, exposure, 0)[:, None]
        value = predicted[:, 0]
    # A value that was filled in says nothing about its row.
    effects[np.take_along_axis(np.isnan(x) & ~np.isnan(fills), reasons, 1)] = 0
    order = np.argsort(-np.abs(effects), axis=1, kind="stable")
    reasons, effects = (np.take_along_axis(own, order, 1) for own in (reasons, effects))
    return predicted, value, reasons, effects, scoring.applicability.outside(x)
