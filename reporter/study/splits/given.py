"""The user's own test rows and folds."""

import numpy as np

from reporter.errors import InputError
from reporter.tables.table import Column

TEST_WORDS = frozenset({"1", "true", "t", "yes", "y", "test", "testing", "holdout", "hold-out", "held out"})
TRAINING_WORDS = frozenset({"0", "false", "f", "no", "n", "train", "training"})
VALIDATION_WORDS = frozenset({"val", "valid", "validation", "dev"})
MAX_FOLDS = 200


def given_test(column: Column) -> np.ndarray:
    """Whether each row is a test row.

    "validation" rows are test rows unless other rows say "test". A blank is a training row only in a column that marks
    nothing but the test rows.
    """
    present = ~column.missing
    distinct, codes = np.unique(column.values[present], return_inverse=True)
    if column.levels:
        spelled = [column.levels[code].strip().casefold() for code in distinct]
    else:
        spelled = [f"{value:g}" if column.kind == "numeric" else str(value) for value in distinct]
    if unknown := [word for word in spelled if word not in TEST_WORDS | TRAINING_WORDS | VALIDATION_WORDS]:
        raise InputError(
            f"--test-column: {column.name!r} holds {unknown[0]!r}. Mark the test rows TRUE, 1 or 'test', "
            "and the others FALSE, 0 or 'train'."
        )
    if not present.all() and TRAINING_WORDS.intersection(spelled):
        raise InputError(
            f"--test-column: {column.name!r} is blank in {(~present).sum():,} of the rows used. "
            "Mark each of them as a training or a test row."
        )
    test_words = TEST_WORDS if TEST_WORDS.intersection(spelled) else VALIDATION_WORDS
    is_test = np.zeros(len(present), bool)
    is_test[present] = np.array([word in test_words for word in spelled], bool)[codes]
    if is_test.all():
        raise InputError(f"--test-column: {column.name!r} marks every row as a test row, which leaves none to fit on.")
    return is_test


def given_folds(column: Column, train: np.ndarray) -> np.ndarray:
    """The fold of each of the rows `train`. Test rows need none."""
    labels = column.numbers()[train]
    if blank := int(np.isnan(labels).sum()):
        raise InputError(f"--fold-column: {column.name!r} is blank in {blank:,} training rows. Give each a fold.")
    count = len(np.unique(labels))
    if count < 2:
        raise InputError(f"--fold-column: {column.name!r} puts all training rows in one fold; at least 2 are needed.")
    if count > MAX_FOLDS:
        raise InputError(
            f"--fold-column: {column.name!r} makes {count:,} folds, and the limit is {MAX_FOLDS}. "
            "To keep its rows together in fewer folds, pass it as --group."
        )
    return labels
