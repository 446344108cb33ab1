import numpy as np
import pandas as pd
import pytest

from reporter.settings import Settings
from reporter.study.prepare import screen
from reporter.tables.read import read_table

ROWS = 600


def levels_among(columns, y=0.0):
    frame = pd.DataFrame(columns).assign(y=y + np.random.default_rng(1).normal(size=ROWS))
    settings = Settings(response="y")
    return {
        variable.name for variable in screen(read_table(settings, frame), settings).sample.variables if variable.levels
    }


def drawn(*weights, seed=0):
    return 1 + np.random.default_rng(seed).choice(len(weights), ROWS, p=np.divide(weights, sum(weights)))


def test_a_trough_marks_a_code_but_not_a_scale():
    troughed = drawn(30, 3, 25, 10, 20)
    assert levels_among({"v1": troughed, "v2": drawn(1, 3, 4, 2)}) == {"v1"}
    assert not levels_among({"v1": troughed}, y=troughed)
    assert not levels_among({f"v{k}": drawn(30, 5, 10, 20, 40, seed=k) for k in range(4)})


@pytest.mark.parametrize(("name", "coded"), [("fueltype", True), ("indust", True), ("dist", False), ("wfx", False)])
def test_a_name_may_be_run_together_or_cut_short(name, coded):
    assert bool(levels_among({name: drawn(1, 3, 4, 2)})) == coded


def test_lot_numbers_are_labels_but_a_yearly_figure_is_not():
    lots = np.repeat([10509, 10821, 10828, 10904, 11023, 11106], ROWS // 6)
    assert levels_among({"v1": lots}) == {"v1"}
    assert not levels_among({"v1": lots, "v2": np.repeat([0.3, 0.1, 0.4, 0.7, 0.2, 0.9], ROWS // 6)})


def test_a_score_under_a_categorys_name_stays_a_number():
    score = drawn(*[1] * 9)
    assert not levels_among({"habitat": score}, y=score / 2)
    assert levels_among({"habitat": score}, y=np.array([3, 0, 4, 1, 2, 4, 0, 3, 1])[score - 1]) == {"habitat"}


def test_a_numbering_within_categories_is_a_code_but_a_sites_measurement_is_not():
    line = drawn(*[1] * 24) + 3
    parent = np.array(list("abcdefgh"))[(line - 4) // 3]
    assert levels_among({"v1": line, "v2": parent}) == {"v1", "v2"}
    assert levels_among({"v1": 37 * line, "v2": parent}) == {"v2"}


def test_a_line_through_two_heaps_makes_no_scale():
    heaped = drawn(300, 2, 2, 30, 20, 100)
    assert levels_among({"v1": heaped}, y=heaped) == {"v1"}
