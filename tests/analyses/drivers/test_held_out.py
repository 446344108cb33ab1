"""Predictions for changed copies of held-out rows."""

import numpy as np

from reporter.analyses.drivers.held_out import HeldOutRows
from reporter.models.protocol import Fit


def test_only_the_rows_that_a_swap_changes_are_predicted_again():
    random = np.random.default_rng(0)
    x = random.choice([0, 1, np.nan], (200, 2), p=[0.8, 0.1, 0.1])
    folds, positions, asked = random.integers(-1, 3, 200), random.permutation(200), []

    def model(fold, rows, values):
        return np.nan_to_num(values, nan=7) @ [1, 10] + np.where(fold < 0, 0, 100 * fold + 1000 * rows)

    def predict(fold, rows, values):
        asked.append(len(values))
        return model(fold, rows, values)

    fit = Fit(lambda values: predict(-1, 0, values), predict, ())
    held_out = HeldOutRows(fit, None, np.arange(200), positions, folds, x, model(folds, positions, x))
    donors = random.permutation(200)
    copies = [np.column_stack([x[donors, 0], x[:, 1]]), x[donors], x]
    found = held_out.predict([(own, x[donors][:, own]) for own in ([0], [0, 1], [])])
    np.testing.assert_array_equal(found, [model(folds, positions, copy) for copy in copies])
    assert sum(asked) == sum((np.nan_to_num(copy, nan=7) != np.nan_to_num(x, nan=7)).any(1).sum() for copy in copies)
