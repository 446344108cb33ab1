"""How rows were divided for training, cross-validation and testing."""

from typing import Literal

from reporter.results.base import Note, Part

Scheme = Literal["random", "group", "time", "spatial", "given"]


class Validation(Part):
    """`train_rows` and `test_rows` are counts; `columns` are the ones that define groups, time or place."""

    scheme: Scheme
    train_rows: int
    test_rows: int
    folds: int
    repeats: int = 1
    columns: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
