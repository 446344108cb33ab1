"""Small training sets for the tests of trees and their ensembles."""

import json
from pathlib import Path

import numpy as np

from reporter.models.protocol import Request
from reporter.stats.losses import log_loss, squared_error
from reporter.study.kinds import plain_kind
from reporter.study.sample import Fold, Sample, Training, Variable

FIXTURES = Path(__file__).parents[1] / "fixtures" / "trees"


def fixture(name):
    return json.loads((FIXTURES / name).read_text())


def with_folds(sample, labels=None, random=True):
    labels = sample.units % 3 if labels is None else np.asarray(labels)
    folds = tuple(Fold(np.flatnonzero(labels != k), np.flatnonzero(labels == k)) for k in np.unique(labels))
    return Training(sample, folds, random)


def numbers(x, y, classes=0, units=None, variables=None):
    """A sample of numeric variables x0, x1, ..., unless `variables` are given."""
    x = np.asarray(x, float).reshape(len(y), -1)
    variables = variables or tuple(Variable(f"x{j}", f"x{j}", "numeric") for j in range(x.shape[1]))
    units = np.arange(len(y)) if units is None else units
    return Sample(x, np.asarray(y, float), variables, units, plain_kind([f"c{k}" for k in range(classes)]))


def factor(name, count, kind="categorical"):
    return Variable(name, name, kind, tuple(f"{name}{k}" for k in range(count)))


def from_r(case):
    """One table that make_rpart.R wrote, with its folds."""
    variables, columns = [], []
    for name, values in case["columns"].items():
        levels, codes = np.unique(values, return_inverse=True) if isinstance(values[0], str) else ((), values)
        kind = "ordered" if name == "grade" else "categorical" if len(levels) else "numeric"
        variables.append(Variable(name, name, kind, tuple(map(str, levels))))
        columns.append(np.asarray(codes, float))
    response, y = variables.pop(), columns.pop()
    sample = Sample(np.column_stack(columns), y, tuple(variables), np.arange(len(y)), plain_kind(response.levels))
    return with_folds(sample, case["fold"])


def fit(family, training, workshop=False, earlier=None, **parameters):
    return family.fit(Request(training, family.Parameters(**parameters), 1, workshop, earlier=earlier or {}))


def held_out(training, fitted):
    """The held-out rows' responses and predictions."""
    return np.concatenate([training.sample.y[fold.held] for fold in training.folds]), np.concatenate(fitted.held_out)


def mean_loss(y, predicted):
    return (squared_error if predicted.ndim == 1 else log_loss)(y, predicted).mean()


def cp_rows(result):
    return np.array([(row.cp, row.nsplit, row.rel_error, row.xerror, row.xstd) for row in result.cp_table])
