import numpy as np

from reporter.stats.multiplicity import holm


def test_holm_stops_at_the_first_failure():
    assert holm(np.array([0.03, 0.01, 0.9, 0.016, 0.02])).tolist() == [False, True, False, False, False]


def test_a_missing_p_value_is_not_counted():
    assert holm(np.array([0.03, 0.01, np.nan, 0.016, 0.02])).tolist() == [True, True, False, True, True]
