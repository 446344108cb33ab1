"""What the linear model says, on simulations with known answers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from benchmarks.missing_inference import Case, judge, median_filled, simulate
from reporter.models.inference.estimates import Estimates
from reporter.models.linear.tabulation.sizes import realistic_step
from reporter.models.protocol import Skipped
from tests.models.linear.samples import effect, fit, training

LEVELS = tuple("abcde")


@pytest.fixture
def random():
    return np.random.default_rng(3)


def term(result, name):
    return next(row for row in result.coefficients if row.term == name)


def test_the_later_of_two_aliased_columns_has_no_coefficient(random):
    cm, age = random.normal(170, 10, (2, 100))
    y = 0.8 * cm + random.normal(size=100)
    found = fit("linear", training({"cm": cm, "age": age, "m": cm / 100, "same": np.full(100, 0.1)}, y)).result
    alone = fit("linear", training({"cm": cm, "age": age}, y)).result
    assert found.aliased == ("m", "same")
    assert term(found, "m").estimate is None
    assert term(found, "cm").std_error == pytest.approx(term(alone, "cm").std_error)


def test_an_exact_fit_has_no_tests(random):
    a, b = random.normal(size=(2, 50))
    found = fit("linear", training({"a": a, "b": b}, 2 * a + 1)).result
    assert (found.exact, found.effects, found.summary.overall) == (True, (), None)
    assert [(row.estimate, row.p_value) for row in found.coefficients[1:]] == [(pytest.approx(2), None), (0, None)]


def test_it_is_skipped_with_more_terms_than_rows(random):
    with pytest.raises(Skipped, match="too_many_terms"):
        fit("linear", training({f"x{j}": random.normal(size=20) for j in range(25)}, random.normal(size=20)))


def test_it_is_skipped_when_many_classes_need_more_coefficients_than_there_are_rows(random):
    with pytest.raises(Skipped, match="too_many_terms"):
        fit("linear", training({f"x{j}": random.normal(size=800) for j in range(150)}, np.arange(800) % 8, classes=8))


@pytest.mark.parametrize(
    ("case", "method"),
    [(Case(rows=400), "complete"), (Case(rows=200, others=2, scattered=0.5), "imputed")],
)
def test_a_bystander_is_not_credited_with_the_effect_of_a_variable_with_gaps(case, method):
    samples = [simulate(case, seed) for seed in range(150)]
    methods, false, covered = zip(*(judge(sample, 0) for sample in samples), strict=True)
    assert set(methods) == {method}
    assert np.mean(false) <= 0.1
    assert np.mean(covered) >= 0.88
    assert np.mean([judge(median_filled(sample), 0)[1] for sample in samples[:30]]) > 0.6


def test_a_rarely_observed_variable_is_left_out_of_the_table_and_named(random):
    x, rare = random.normal(size=(2, 200))
    rare[12:] = np.nan
    basis = fit("linear", training({"x": x, "rare": rare}, x + random.normal(size=200))).result.basis
    assert (basis.method, basis.rows, basis.left_out) == ("all", 200, ("rare",))


def test_there_are_no_tests_when_none_would_be_valid(random):
    x = random.normal(size=(20, 30))
    x[:, :12] = np.nan
    found = fit("linear", training({f"x{j}": column for j, column in enumerate(x)}, random.normal(size=30))).result
    assert found.basis.method == "untested"
    assert all(row.p_value is None for row in found.coefficients)


def test_rubins_rules():
    pooled = Estimates.pool([np.array([v]) for v in (1.0, 2.0, 3.0)], [np.array([[0.5]])] * 3, 1e15)
    wald = pooled.combine(np.array([0]), np.eye(1))
    total = 0.5 + (1 + 1 / 3) * 1
    assert (wald.estimate[0], wald.std_error[0] ** 2) == pytest.approx((2, total))
    assert wald.df[0] == pytest.approx(2 * (1 + 0.5 / (4 / 3)) ** 2)
    assert pooled.test(np.array([0])).p_value == pytest.approx(wald.p_value[0])


def test_small_p_values_among_many_unrelated_predictors_get_no_verdict(random):
    rows = training({f"x{j}": random.normal(size=300) for j in range(60)}, random.normal(size=300))
    found = fit("linear", rows, workshop=False).result
    assert any(entry.p_value < 0.05 for entry in found.effects)
    assert {entry.clear for entry in found.effects} == {None}
    assert found.ladder.enough == 0


def test_uneven_spread_widens_the_sizes_but_not_the_table(random):
    x = random.normal(size=600)
    found = fit("linear", training({"x": x}, x + x**2 * random.normal(size=600))).result
    slope, classical = effect(found, "x"), term(found, "x")
    size = slope.contrasts[0].size
    assert found.intervals == "hc2"
    assert size.upper - size.lower > 1.5 * slope.step * (classical.upper - classical.lower)
    assert fit("linear", training({"x": x}, x + random.normal(size=600))).result.intervals == "classical"


@pytest.mark.parametrize("classes", [0, 2])
def test_clusters_and_not_rows_are_the_evidence(classes):
    units = np.repeat(np.arange(30), 12)
    classical, robust = [], []
    for seed in range(40):
        random = np.random.default_rng(seed)
        y = random.normal(size=30)[units] + 0.5 * random.normal(size=360)
        rows = training({"x": random.normal(size=30)[units]}, y > 0 if classes else y, classes=classes, units=units)
        found = fit("linear", rows).result
        classical.append(term(found, "x").p_value < 0.05)
        robust.append(found.effects[0].p_value < 0.05)
    assert (found.intervals, found.clusters) == ("cluster", 30)
    assert np.mean(robust) <= 0.1 < 0.3 < np.mean(classical)


def test_a_level_with_no_events_is_flagged_and_still_tested(random):
    arm, x = random.integers(0, 3, 150), random.normal(size=150)
    y = (x + random.logistic(size=150) > 0) & (arm < 2)
    found = fit("linear", training({"x": x, "arm": arm}, y, {"arm": ("categorical", LEVELS[:3])}, 2)).result
    without = fit("linear", training({"x": x[arm < 2], "b": arm[arm < 2]}, y[arm < 2], classes=2)).result
    assert (found.separated, found.completely_separated) == (("arm",), False)
    assert term(found, "armc").estimate is None
    assert term(found, "armb").std_error == pytest.approx(term(without, "b").std_error)
    assert effect(found, "arm").p_value < 0.001
    assert [c.separated for c in effect(found, "arm").contrasts] == [False, True]


def test_complete_separation_leaves_no_estimates_but_good_predictions(random):
    x = random.normal(size=80)
    found = fit("linear", training({"x": x}, x > 0, classes=2))
    assert found.result.completely_separated
    assert all(row.estimate is None for row in found.result.coefficients)
    assert found.predict(np.array([[-1.0], [1.0]]))[:, 1].round().tolist() == [0, 1]


def test_an_unseen_level_is_named_and_predicted_like_the_commonest(random):
    level = random.choice(3, 100, p=[0.2, 0.6, 0.2])
    found = fit("linear", training({"f": level}, level + random.normal(size=100), {"f": ("categorical", LEVELS[:4])}))
    assert found.result.unseen == ("f",)
    assert np.ptp(found.predict(np.array([[1.0], [3.0]]))) == 0


def test_the_fitted_means_across_ordered_levels(random):
    level = random.integers(0, 5, 400)
    y = np.array([0, 1, 2, 3, 1])[level] + random.normal(size=400)
    found = effect(fit("linear", training({"o": level}, y, {"o": ("ordered", LEVELS)})).result, "o")
    assert_allclose([entry.mean.estimate for entry in found.means], [y[level == k].mean() for k in range(5)], atol=1e-9)


@pytest.mark.parametrize(
    ("transform", "modelled", "expected"),
    [
        ("log", np.log([100, 125]), 25),
        ("log10", np.log10([100, 80]), -20),
        ("sqrt", np.array([9, 11]), 44),
        ("logit", np.array([-np.log(3), np.log(3)]), 80),
    ],
)
def test_sizes_read_as_percentages_under_a_transform(random, transform, modelled, expected):
    x = np.arange(200) % 2
    found = fit("linear", training({"x": x}, modelled[x] + 1e-5 * random.normal(size=200)), transform).result
    assert found.effects[0].contrasts[0].size.estimate == pytest.approx(expected, rel=1e-3)


def test_a_step_suits_the_spread_of_its_variable(random):
    assert realistic_step(random.normal(size=500) * 0.004) == pytest.approx(0.005)
    assert realistic_step(np.array([3, 3, 3, 7, np.nan])) == 4
    assert realistic_step(np.r_[np.zeros(100), 1, 2]) == 1


@pytest.mark.parametrize("classes", [0, 2])
def test_the_ladder_stops_where_the_signal_does(random, classes):
    x = random.normal(size=(6, 800))
    y = x[2] + 2 * x[4] + random.normal(size=800)
    rows = training({f"x{j}": column for j, column in enumerate(x)}, y > 0 if classes else y, classes=classes)
    ladder = fit("linear", rows, workshop=False).result.ladder
    added = [rung for rung in ladder.rungs if rung.kind == "added"]
    assert ([rung.variable for rung in added[:2]], ladder.enough) == (["x4", "x2"], 2)
    if not classes:
        assert added[0].train == pytest.approx(np.std(y - np.polyval(np.polyfit(x[4], y, 1), x[4])))
    assert fit("linear", rows, workshop=True).result.ladder is None
