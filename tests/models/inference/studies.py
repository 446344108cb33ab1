"""Studies built straight from arrays, and comparisons read from their fits."""

from types import SimpleNamespace

import numpy as np

from reporter.models.inference.fitting import fit_regression
from reporter.results.validation import Validation
from reporter.study.kinds import Quantity
from reporter.study.related.design import StudyDesign
from reporter.study.related.units import Stratum
from reporter.study.sample import Sample, Variable
from reporter.study.series import Calendar, Series


class Study:
    def __init__(self, **parts):
        vars(self).update(parts)


def fit(y, columns, kind=None, strata=(), period=None, series=None, season=1, focus=(), options=None, **extras):
    """Integer columns are categories. `strata` names each division's labels, from the coarsest, or is a survey's."""
    if isinstance(strata, np.ndarray):
        strata, extras = (), extras | {"strata": strata}
    variables = tuple(
        Variable(name, name, "categorical", tuple(map(str, range(values.max() + 1))))
        if values.dtype.kind == "i"
        else Variable(name, name, "numeric")
        for name, values in columns.items()
    )
    x, rows = np.column_stack(list(columns.values())).astype(float), np.arange(len(y))
    calendar = Calendar(unit="step", clock="number", start=0, step=1, season=season)
    study = Study(
        response=SimpleNamespace(transform=None),
        sample=Sample(x, y * 1.0, variables, rows, kind or Quantity(), **extras),
        design=StudyDesign(tuple(Stratum((name,), labels) for name, labels in dict(strata).items())),
        plan=SimpleNamespace(record=Validation(scheme="random", train_rows=len(y), test_rows=0, folds=5)),
        series=None
        if period is None
        else Series("t", ("s",), calendar, 0 * rows if series is None else series, period),
        table=SimpleNamespace(column=lambda name: SimpleNamespace(numbers=lambda: period * 1.0)),
    )
    return fit_regression(study, 1, focus, **options or {})


def gap(found, key, low=0, high=1):
    """The estimate, and half the width of its interval, from one value to another."""
    wald = found.contrast(key, np.diff(found.basis(key, [low, high]), axis=0))
    return wald.estimate[0], wald.margin[0]


def difference(found, key, ends):
    """On the response's scale, between two rows of the key's terms."""
    return found.compare([{key: terms} for terms in ends], [-1, 1])
