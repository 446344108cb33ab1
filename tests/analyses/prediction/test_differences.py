import numpy as np
import pytest

from reporter.analyses.prediction.differences import Marginal, differences
from reporter.study.sample import Variable

VARIABLES = (Variable("tenure", "tenure", "numeric"), Variable("plan", "plan", "categorical", ("a", "b", "c")))


def rows(count, seed):
    random = np.random.default_rng(seed)
    return np.column_stack([random.gamma(3, 10, count).round(), random.choice(3, count, p=[0.6, 0.3, 0.1])])


def compare(x, unseen=None):
    marginals = [Marginal.of(variable, own, False) for variable, own in zip(VARIABLES, rows(2000, 0).T, strict=True)]
    return differences(VARIABLES, marginals, x, np.zeros(x.shape, bool) if unseen is None else unseen, 2000, [0])


@pytest.mark.parametrize("count", [1, 5, 30, 500])
def test_rows_like_the_training_rows_do_not_differ(count):
    assert not any(compare(rows(count, seed)) for seed in range(1, 101))


@pytest.mark.parametrize(
    ("change", "way", "factor"),
    [
        (lambda v: v / 12, "smaller", 12),
        (lambda v: v * 2.2, "larger", 2.2),
        (lambda v: v + 25, "higher", None),
        (lambda v: -v, "lower", None),
        (lambda v: v * np.nan, "blank", None),
    ],
)
def test_a_changed_number_is_named_with_how(change, way, factor):
    x = rows(300, 1)
    x[:, 0] = change(x[:, 0])
    (found,) = compare(x)
    assert (found.column, found.way, found.matters) == ("tenure", way, True)
    assert found.factor == (factor and pytest.approx(factor, rel=0.08))


def test_recoded_and_remixed_levels_are_named():
    x = rows(300, 1)
    x[:, 1] = 2
    assert [(d.way, d.level, d.matters) for d in compare(x)] == [("mix", "c", False)]
    x[:, 1] = np.nan
    assert [(d.way, d.share) for d in compare(x, np.isnan(x))] == [("unseen", 1)]
