"""Samples for the tests of the linear models: R's fixtures, and simulations."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from reporter.models import registry
from reporter.models.protocol import Request
from reporter.study.kinds import plain_kind
from reporter.study.sample import Fold, Sample, Training, Variable

FIXTURES = Path(__file__).parents[2] / "fixtures" / "linear"
FACTORS = {"soil": ("categorical", ("sand", "clay", "loam", "peat")), "grade": ("ordered", tuple("12345"))}


def fixture(name):
    """The training rows with R's folds, and what R gave."""
    frame = pd.read_csv(FIXTURES / f"{name}.csv", dtype=dict.fromkeys(FACTORS, str))
    y, fold = frame.pop("y").to_numpy(float), frame.pop("fold").to_numpy()
    factors = {column: FACTORS[column] for column in frame if column in FACTORS}
    columns = {c: frame[c].map(factors[c][1].index) if c in factors else frame[c] for c in frame}
    classes = {"binary": 2, "multiclass": 3}.get(name, 0)
    return training(columns, y, factors, classes, fold), json.loads((FIXTURES / f"{name}.json").read_text())


def training(columns, y, factors=None, classes=0, fold=None, units=None):
    """`factors` maps a column, given as positions, to its kind and levels."""
    variables = tuple(Variable(name, name, *(factors or {}).get(name, ("numeric",))) for name in columns)
    x = np.column_stack([np.asarray(values, float) for values in columns.values()])
    units = np.arange(len(y)) if units is None else units
    fold = units % 5 if fold is None else fold
    folds = tuple(Fold(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold))
    return Training(Sample(x, np.asarray(y, float), variables, units, plain_kind("ABCDEFGH"[:classes])), folds, True)


def fit(key, rows, transform=None, workshop=True, **parameters):
    family = registry.family(key)
    return family.fit(Request(rows, family.Parameters.model_validate(parameters), 1, workshop, transform=transform))


def values(parts, field):
    return np.array([getattr(part, field) for part in parts], float)


def effect(result, name):
    return next(entry for entry in result.effects if entry.variable == name)
