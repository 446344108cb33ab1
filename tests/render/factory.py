"""Hand-built results for tests of the prose. Whatever a test does not give is filled with something valid."""

import types
import typing
from datetime import datetime

from pydantic import BaseModel

from reporter.analyses.page.plan import with_page
from reporter.analyses.performance.verdicts import judge
from reporter.models.registry import MODELS
from reporter.results.comparison import Comparison, Standing
from reporter.results.data import ColumnRecord, Data
from reporter.results.model import PlainResult
from reporter.results.response import Response
from reporter.results.result import Result
from reporter.results.validation import Validation

PLACEHOLDERS = {
    str: "x",
    int: 1,
    float: 0.5,
    bool: False,
    datetime: datetime(2025, 3, 4),
    tuple: (),
    list: [],
    dict: {},
}


def make(kind, /, **given):
    """Any result type, from the fields that matter to the test."""
    required = (name for name, field in kind.model_fields.items() if field.is_required() and name not in given)
    return kind(**{name: _placeholder(kind.model_fields[name].annotation) for name in required}, **given)


def _placeholder(annotation):
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Literal:
        return arguments[0]
    if origin in (typing.Annotated, typing.Union, types.UnionType):
        return _placeholder(arguments[0])
    if origin is tuple and ... not in arguments:
        return tuple(map(_placeholder, arguments))
    if origin is None and issubclass(annotation, BaseModel):
        return make(annotation)
    return PLACEHOLDERS[origin or annotation]


def column(name, kind="numeric", role="predictor", **given):
    return make(ColumnRecord, name=name, kind=kind, role=role, **given)


def result(task="regression", columns=None, **given):
    """100 rows, 20 of them for testing, with the response `y`, the predictors `a` and `b`, and only a baseline."""
    classes = {"regression": (), "binary": ("no", "yes"), "multiclass": ("low", "mid", "high")}[task]
    response = given.get("response") or make(
        Response,
        name="y",
        kind="quantity" if task == "regression" else task,
        classes=classes,
        counts=(60, 40) if task == "binary" else (50, 30, 20)[: len(classes)],
        event="yes" if task == "binary" else None,
        **({} if classes else {"mean": 5.0, "sd": 2.0, "minimum": 0.0, "maximum": 10.0}),
    )
    outcome = column(response.name, "categorical" if classes else "numeric", "response", levels=response.classes)
    columns = (column("a"), column("b")) if columns is None else columns
    if not any(record.role == "response" for record in columns):
        columns = (outcome, *columns)
    metric = "log_loss" if classes else "rmse"
    defaults = {
        "response": response,
        "data": make(Data, rows_read=100, rows_used=100, columns=columns),
        "validation": make(Validation, scheme="random", train_rows=80, test_rows=20, folds=5),
        "models": {"baseline": PlainResult()},
        "best_model": "baseline",
        "comparison": make(Comparison, metric=metric, simplest="baseline", ranking=(make(Standing, model="baseline"),)),
    }
    fields = defaults | given
    models = {"baseline": PlainResult()} | fields["models"]
    fields["models"] = {
        key: model.model_copy(update={"traits": MODELS[key].traits}) if key in MODELS else model
        for key, model in models.items()
    }
    return with_page(judge(make(Result, task=task, **fields)))
