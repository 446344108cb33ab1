"""How rows were divided for training, cross-validation and testing."""

from typing import Literal

from reporter.results.base import Note, Part

Relation = Literal["random", "group", "time", "spatial"]
Scheme = Literal["random", "group", "time", "spatial", "given"]


class Validation(Part):
    """`train_rows` and `test_rows` are counts; `columns` are the ones that define groups, time or place.

    `scheme` is "given" when the user gave the test rows or the folds, `folds_by` only when they gave the folds, and
    `related_by` never. `units` and `test_units` count the groups, periods or areas, in all and among the test rows.
    `detected` says that no flag named `columns`, and `spherical` that they are longitude and latitude. `kept_whole`
    names groups that no area cuts through. `duplicate_rows` counts copies kept with their original.
    """

    scheme: Scheme
    train_rows: int
    test_rows: int
    folds: int
    repeats: int = 1
    folds_by: Scheme = "random"
    related_by: Relation = "random"
    columns: tuple[str, ...] = ()
    kept_whole: tuple[str, ...] = ()
    detected: bool = False
    spherical: bool = False
    units: int = 0
    test_units: int = 0
    duplicate_rows: int = 0
    test_column: str | None = None
    fold_column: str | None = None
    notes: tuple[Note, ...] = ()
