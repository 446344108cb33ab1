import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.leaks import HONEST, LEAKS, background, excluded, search
from reporter.study.roles.kinship import siblings


@pytest.fixture
def columns():
    return background(np.random.default_rng(1), 300)


def kinds(leaks):
    return [(finding.code, finding.values["kind"], *finding.columns) for finding in leaks.findings]


@pytest.mark.parametrize("rows", [200, 2000])
@pytest.mark.parametrize("name", LEAKS)
def test_a_planted_leak_is_left_out_and_nothing_else(name, rows):
    found, planted = excluded(LEAKS[name], rows, seed=0)
    assert found == planted


@pytest.mark.parametrize("rows", [60, 1000])
@pytest.mark.parametrize("name", HONEST)
def test_an_honest_predictor_stays(name, rows):
    assert [excluded(HONEST[name], rows, seed)[0] for seed in range(3)] == [set()] * 3


@given(st.floats(1e-3, 1e4), st.floats(-1e3, 1e3), st.sampled_from([-1, 1]))
def test_any_change_of_units_is_a_leak(scale, shift, sign):
    columns = background(np.random.default_rng(1), 100)
    assert set(search(columns | {"other": sign * scale * columns["y"] + shift}).excluded) == {"other"}


def test_a_leak_is_critical_and_names_its_columns(columns):
    leaks = search(columns | {"y": columns["x2"] + columns["x4"]})
    assert kinds(leaks) == [("leak", "sum", "x2", "x4")]
    assert leaks.findings[0].severity == "critical"
    assert leaks.excluded["x2"].code == "leak"


def test_keep_overrides_but_the_finding_stays(columns):
    leaks = search(columns | {"y": columns["x2"] + columns["x4"]}, keep=("X2",))
    assert set(leaks.excluded) == {"x4"}
    assert leaks.findings[0].values["kept"] == ["x2"]


def test_two_formulas_are_both_found(columns):
    y = columns["y"]
    leaks = search(columns | {"rest": y - columns["x2"], "other_rest": y - columns["x3"]})
    assert set(leaks.excluded) >= {"rest", "other_rest"}
    assert not {"x0", "x1"} & set(leaks.excluded)


def test_a_column_worked_out_from_the_response_goes_alone(columns):
    area = np.random.default_rng(2).uniform(20, 90, 300).round()
    leaks = search(columns | {"area": area, "y_per_area": columns["y"] / area})
    assert kinds(leaks) == [("leak", "derived", "y_per_area")]


def test_a_further_reading_of_an_averaged_series_goes_too(columns):
    readings = (columns["y"] + np.random.default_rng(2).normal(0, 1.5, (3, 300))).round()
    table = columns | {f"reading{k + 1}": values for k, values in enumerate(readings)} | {"y": readings[1:].mean(0)}
    assert kinds(search(table)) == [("leak", "mean", "reading2", "reading3"), ("leak", "repeat", "reading1")]


@pytest.mark.parametrize("spell", [lambda rank: rank, lambda rank: np.array([f"S{k}" for k in rank])])
def test_an_identifier_is_named_only_when_in_response_order(columns, spell):
    rank = np.argsort(np.argsort(columns["y"]))
    assert kinds(search(columns | {"id": spell(rank)}, unused=["id"])) == [("leak", "order", "id")]
    assert kinds(search(columns | {"id": spell(np.arange(300))}, unused=["id"])) == []
    assert kinds(search(columns | {"id": spell(rank)}, unused=["id"], drop=("id",))) == []


def test_a_measurement_that_separates_setosa_is_only_a_suspect():
    from sklearn.datasets import load_iris

    iris = load_iris()
    leaks = search(dict(zip("abcd", iris.data.T, strict=True)) | {"y": iris.target == 0})
    assert kinds(leaks) == [("suspect", "separates", "c", "d")]
    assert not leaks.excluded


def test_a_rare_class_is_searched_in_a_large_table():
    score = np.random.default_rng(3).normal(size=80_000)
    assert set(search({"score": score, "y": score > 3}).excluded) == {"score"}


@pytest.mark.parametrize(
    ("response", "names", "expected"),
    [
        ("bfi_mean", ["bfi_pval", "mean_annual_lai", "BFIChange"], ["bfi_pval", "BFIChange"]),
        ("SalePrice", ["Sale Type", "LogSalePrice"], ["LogSalePrice"]),
        ("sales", ["sales_last_year", "lag_sales", "wholesales"], []),
        ("y", ["y_coord"], []),
        ("sensor", [f"sensor_{k}" for k in range(30)], []),
    ],
)
def test_siblings(response, names, expected):
    assert siblings(response, names) == expected


def test_a_stay_is_the_difference_of_two_dates(study_of):
    rng = np.random.default_rng(0)
    nights, admitted = rng.integers(1, 30, 200), np.datetime64("2020-01-01") + rng.integers(0, 900, 200)
    frame = pd.DataFrame({"y": nights, "admitted": admitted, "left": admitted + nights, "x": rng.normal(size=200)})
    assert kinds(study_of(frame)) == [("leak", "derived", "left")]


def test_a_score_is_the_sum_of_labelled_answers(study_of):
    answers = np.random.default_rng(0).integers(0, 4, (6, 200))
    labels = ["never", "seldom", "often", "always"]
    items = {f"q{k}": pd.Categorical.from_codes(codes, labels, ordered=True) for k, codes in enumerate(answers)}
    study = study_of(pd.DataFrame(items | {"y": answers[:5].sum(axis=0)}))
    assert kinds(study) == [("leak", "sum", "q0", "q1", "q2", "q3", "q4")]


def test_a_trait_of_one_class_is_only_a_suspect_unless_named_after_it(columns):
    y = np.array(["bird", "fish", "mammal", "insect"])[np.arange(300) % 4]
    leaks = search(columns | {"y": y, "feathers": y == "bird", "is_fish": y == "fish"})
    assert kinds(leaks) == [("leak", "grouped", "is_fish"), ("suspect", "grouped", "feathers")]


def test_yesterday_s_value_is_no_copy(columns):
    close = columns["y"] + np.random.default_rng(0).normal(0, 0.1, 300)
    assert kinds(search(columns | {"previous": close})) == [("suspect", "close", "previous")]


def test_many_leaks_make_one_finding(columns):
    y = columns["y"]
    leaks = search(columns | {"same": y, "double": 2 * y, "root": y**0.5})
    assert kinds(leaks) == [("leak", "several", "same", "double", "root")]
    assert [note.values["kind"] for note in leaks.excluded.values()] == ["copy", "rescaled", "recoded"]


@pytest.mark.parametrize(("kind", "extreme"), [("maximum", np.fmax), ("minimum", np.fmin)])
@pytest.mark.parametrize("ratings", [False, True])
def test_the_extreme_of_some_columns_is_a_leak(kind, extreme, ratings):
    random = np.random.default_rng(0)
    values = random.integers(1, 6, (6, 300)).astype(float) if ratings else random.normal(size=(6, 300))
    values[0, :30] = np.nan
    columns = dict(zip("abcdef", values, strict=True))
    assert kinds(search(columns | {"y": extreme.reduce(values[:3])})) == [("leak", kind, "a", "b", "c")]
    assert kinds(search(columns | {"y": extreme.reduce(values[:3]) + random.integers(0, 2, 300)})) == []


def test_a_class_that_compares_two_columns_is_a_leak(study_of):
    frame = pd.DataFrame(np.random.default_rng(0).normal(5, 2, (300, 3)), columns=["due", "paid", "size"])
    assert kinds(study_of(frame.assign(y=frame.paid > frame.due))) == [("leak", "cut_sum", "due", "paid")]


def test_a_column_that_picks_up_the_bend_of_a_formula_stays():
    rng = np.random.default_rng(0)
    size = rng.uniform(1, 6, 1500)
    town = 40 - 4 * size + rng.normal(0, 3, 1500)
    road = town + 6 + rng.normal(0, 1, 1500)
    y = (0.55 * town + 0.45 * road + 0.08 * size).round()
    assert set(search({"y": y, "town": town, "road": road, "size": size}).excluded) == {"town", "road"}
