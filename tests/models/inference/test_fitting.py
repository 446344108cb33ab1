"""Against textbook formulas, and simulations whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.signal import lfilter
from scipy.special import expit

from reporter.models.inference.contrasts import GroupContrasts
from reporter.models.inference.fitting import fit_regression
from reporter.study.kinds import Count, Duration, Ordinal, plain_kind
from tests.models.inference.studies import difference, fit, gap

BINARY = plain_kind(("no", "yes"))


@pytest.fixture
def random():
    return np.random.default_rng(13)


def test_two_arms_get_students_interval(random):
    arm = np.arange(30) % 2
    y = arm + random.normal(size=30)
    expected = stats.ttest_ind(y[arm == 1], y[arm == 0]).confidence_interval()
    estimate, margin = gap(fit(y, {"arm": arm}), 0)
    assert (estimate - margin, estimate + margin) == pytest.approx(expected)


def test_two_shares_get_woolfs_odds_ratio_and_the_plain_difference():
    arm, y = np.repeat([0, 1], 200), np.r_[np.arange(200) < 62, np.arange(200) < 36]
    found = fit(y, {"arm": arm}, BINARY)
    odds = np.log(36 / 164 / (62 / 138)), 1.96 * np.sqrt(1 / 36 + 1 / 164 + 1 / 62 + 1 / 138)
    assert gap(found, 0) == pytest.approx(odds, rel=1e-3)
    wald = difference(found, 0, found.basis(0, [0, 1]))
    expected = -0.13, np.sqrt((0.31 * 0.69 + 0.18 * 0.82) / 199)
    assert (wald.estimate[0], wald.std_error[0]) == pytest.approx(expected, rel=1e-3)


def test_a_gap_in_shares_among_few_rows_has_an_error_near_its_true_spread(random):
    found = []
    for _ in range(400):
        columns = {"arm": np.arange(40) % 2} | {f"x{j}": random.normal(size=40) for j in range(6)}
        own = fit(random.random(40) < 0.5, columns, BINARY, options={"straight": range(1, 7)})
        wald = difference(own, 0, own.basis(0, [0, 1]))
        found.append([wald.estimate[0], wald.std_error[0]])
    estimates, errors = np.transpose(found)
    # The delta method alone gives about 0.87.
    assert np.sqrt(np.mean(errors**2) / np.mean(estimates**2)) == pytest.approx(1, abs=0.07)


def test_a_treatment_given_by_tank_is_tested_on_the_tanks_means(random):
    tank = np.arange(6).repeat(40)
    y = 3 * random.normal(size=6)[tank] + random.normal(size=240)
    found, means = fit(y, {"tank": tank, "diet": tank // 3}, strata={"tank": tank}), y.reshape(6, -1).mean(axis=1)
    assert found.test(1) == pytest.approx(stats.ttest_ind(means[:3], means[3:]).pvalue)
    assert found.units(1) == (6, ("tank",))


@pytest.mark.parametrize("labelled", [True, False])
def test_pairs_get_the_paired_t_test(random, labelled):
    pair, arm = np.arange(20) // 2, np.arange(20) % 2
    y = 5 * random.normal(size=10)[pair] + arm + random.normal(size=20)
    found = fit(y, {"arm": arm} | ({"pair": pair} if labelled else {}), strata={"pair": pair})
    assert found.test(0) == pytest.approx(stats.ttest_rel(y[::2], y[1::2]).pvalue)


def test_a_split_plot_tests_each_factor_in_its_own_stratum(random):
    block, variety, dose = np.indices((5, 3, 4)).reshape(3, -1)
    plot = 3 * block + variety
    y = random.normal(size=15)[plot] + block + 0.5 * dose + random.normal(size=60)
    found = fit(y, {"variety": variety, "dose": dose}, strata={"block": block, "plot": plot})

    def two_way(table):
        errors = table - table.mean(axis=0) - table.mean(axis=1, keepdims=True) + table.mean()
        df = (len(table) - 1) * (table.shape[1] - 1)
        return stats.f.sf(
            len(table) * table.mean(axis=0).var(ddof=1) / (np.sum(errors**2) / df), table.shape[1] - 1, df
        )

    assert found.test(0) == pytest.approx(two_way(y.reshape(5, 3, 4).mean(axis=2)))
    assert found.test(1) == pytest.approx(two_way(y.reshape(15, 4)))


def test_the_shares_add_up_to_the_observed_gap(random):
    site, z = np.arange(600) % 12, random.normal(size=600)
    arm = (z + site / 6 + random.normal(size=600) > 1).astype(int)
    y = z**2 + z + site - arm + random.normal(size=600)
    found = fit(y, {"arm": arm, "z": z}, strata={"site": site})
    shares = found.shares(0, arm == 0, arm == 1, np.ones(1))
    assert set(shares) == {1, "units:site"}
    assert sum(shares.values()) + gap(found, 0)[0] == pytest.approx(y[arm == 1].mean() - y[arm == 0].mean())


def test_a_curved_confounder_with_gaps_is_allowed_for(random):
    z = random.normal(size=3000)
    arm = (z**2 + random.normal(size=3000) > 1).astype(int)
    y = z**2 + random.normal(size=3000)
    found = fit(y, {"arm": arm, "z": np.where(random.random(3000) < 0.3, np.nan, z)})
    assert len(found.frame.matrices) > 1
    assert len(found.rows) == 3000
    assert abs(gap(found, 0)[0]) < 0.15 < 1 < y[arm == 1].mean() - y[arm == 0].mean()


def test_a_small_noisy_group_gets_a_wide_interval(random):
    arm = (np.arange(400) < 40).astype(int)
    y = random.normal(size=400) * np.where(arm, 4, 1)
    welch = stats.ttest_ind(y[arm == 1], y[arm == 0], equal_var=False).confidence_interval()
    assert gap(fit(y, {"arm": arm}), 0)[1] == pytest.approx((welch.high - welch.low) / 2, rel=0.02)


@pytest.mark.parametrize("kind", [BINARY, Count()])
def test_a_group_with_no_events_is_a_clear_and_finite_difference(kind):
    arm = np.repeat([0, 1], 60)
    found = fit(arm * (np.arange(120) % 2), {"arm": arm}, kind)
    assert found.test(0) < 0.01
    assert difference(found, 0, found.basis(0, [0, 1])).estimate[0] == pytest.approx(0.5, abs=0.03)


def test_a_copy_is_aliased_unless_it_is_the_focus(random):
    x = random.normal(size=100)
    columns, y = {"x": x, "copy": 2 * x}, x + random.normal(size=100)
    assert fit(y, columns).included == (0,)
    assert fit(y, columns, focus=(1,)).included == (1,)


def test_many_columns_are_screened_on_other_rows(random):
    x = random.normal(size=(500, 150))
    found = fit(x[7] + random.normal(size=150), {f"x{j}": column for j, column in enumerate(x)})
    assert len(found.rows) == 100
    assert [j for j in found.included if found.test(j, straight=True) < 0.05 / len(found.included)] == [7]


def test_a_sample_of_a_large_table_keeps_its_rare_events(random, monkeypatch):
    arm = np.arange(40_000) % 2
    y = random.random(40_000) < 0.005 * (1 + 2 * arm)
    monkeypatch.setattr("reporter.models.inference.fitting.MOST_CELLS", 10_000)
    found = fit(y, {"arm": arm}, BINARY)
    assert y[found.rows].sum() == y.sum() < len(found.rows) < 6_000
    means = found.compare([{0: terms} for terms in found.basis(0, [0, 1])], np.eye(2))
    assert means.estimate == pytest.approx([y[::2].mean(), y[1::2].mean()], rel=0.06)


@pytest.mark.parametrize("seed", range(40))
def test_any_small_and_awkward_table_gives_defined_answers_or_none(seed):
    random = np.random.default_rng(seed)
    rows = random.choice([15, 24, 60, 130])
    site = np.arange(rows) * random.choice([2, 3, 7, 12]) // rows
    x = random.lognormal(size=rows)
    columns = {
        "x": x,
        "copy": 2 * x,
        "constant": np.ones(rows),
        "sparse": np.where(random.random(rows) < 0.8, np.nan, random.normal(size=rows)),
        "gaps": np.where(random.random(rows) < 0.2, np.nan, random.integers(0, 3, rows)),
        "once": (np.arange(rows) == 3).astype(int),
        "site": site,
        "given": site % 2,
        "climate": np.sin(site),
        "many": random.integers(0, 9, rows),
    }
    columns = {name: values for name, values in columns.items() if name == "x" or random.random() < 0.6}
    y = [2 * x, site * 1.0, x + random.normal(size=rows)][seed % 3]
    thirds = np.argsort(np.argsort(y)) * 3 // rows
    times = {"recorded": np.exp(y / y.max()), "censored": np.arange(rows) % 3 == 0}
    y, kind, extras = [
        (y, None, {}),
        (thirds > 1, BINARY, {}),
        (thirds**2, Count(), {}),
        (thirds, Ordinal(tuple("ABC")), {}),
        (thirds, plain_kind("ABC"), {}),
        (y, Duration.learn(*times.values(), None, 2), times),
        (y, None, {"weights": x, "weight_kind": "survey"}),
    ][seed % 7]
    period = np.arange(rows) - np.searchsorted(site, site)
    layouts = [{}, {"strata": {"site": site}}, {"period": np.arange(rows)}, {"period": period, "series": site}]
    options = [{}, {"fixed_effects": False}, {"covariates": [len(columns) - 1]}][seed // 4 % 3]
    found = fit(y, columns, kind, options=options, **layouts[seed % 4], **extras)
    for j in found.included if found else ():
        ends = found.basis(j, [np.nanmin(found.columns[j]), np.nanmax(found.columns[j])])
        assert not found.test(j) < 0
        assert not found.interaction(found.included[0], j) < 0
        assert not np.isinf(
            [difference(found, j, ends).estimate, found.contrast(j, np.diff(ends, axis=0)).margin]
        ).any()


def test_an_interaction_with_a_treatment_given_by_site_is_found(random):
    site, x = np.arange(400) // 20, random.normal(size=400)
    noise, columns = random.normal(size=20)[site] + random.normal(size=400), {"arm": site % 2, "x": x}
    assert fit(noise + x * (site % 2), columns, strata={"site": site}).interaction(0, 1) < 1e-4
    assert fit(noise + x, columns, strata={"site": site}).interaction(0, 1) > 0.05


def test_unrelated_random_walks_are_seldom_named_and_a_true_one_is(random):
    period, false, found = np.arange(80), [], []
    for _ in range(30):
        y, x, other = random.normal(size=(3, 80)).cumsum(axis=1)
        walks = fit(y + x, {"x": x, "other": other}, period=period)
        false.append(min(walks.test(1, straight=True), walks.test("trend")) < 0.01)
        found.append(walks.test(0, straight=True) < 0.001)
    assert sum(false) <= 2
    assert all(found)


def test_a_panels_trend_and_season_rest_on_its_periods(random):
    series, period = np.indices((20, 48)).reshape(2, -1)
    y = series + 0.1 * period + 2 * (period % 4 == 1) + random.normal(size=48)[period] + random.normal(size=960)
    found = fit(y, {"x": random.normal(size=960)}, period=period, series=series, season=4)
    assert (found.included, found.trend, found.season) == ((0,), "trend", "season")
    assert found.units("trend") == (48, ("t",))
    for key, true in (("trend", 0.1), ("season", 2)):
        estimate, margin = gap(found, key)
        assert abs(estimate - true) < margin < true


@pytest.mark.parametrize("name", ["binary", "ordinal", "count", "duration", "multiclass"])
def test_differences_between_sites_are_not_credited_to_what_sites_were_given(random, name):
    site, named = np.arange(480) // 40, 0
    for _ in range(10):
        eta, extras = random.normal(size=12)[site], {}
        if name == "duration":
            y = random.exponential(np.exp(-eta))
            extras = {"recorded": y, "censored": np.zeros(480, bool)}
            kind = Duration.learn(y, extras["censored"], None, 1)
        elif name == "count":
            y, kind = random.poisson(np.exp(eta)), Count()
        else:
            y = random.binomial(1 if name == "binary" else 2, expit(eta))
            kind = {"binary": BINARY, "ordinal": Ordinal(tuple("ABC")), "multiclass": plain_kind("ABC")}[name]
        named += fit(y, {"arm": site % 2}, kind, strata={"site": site}, **extras).test(0) < 0.05
    assert named <= 2


def test_survey_weights_give_the_populations_difference(random):
    arm, old = np.arange(2000) % 2, np.arange(2000) < 1600
    y, weights = 2 * arm * old + random.normal(size=2000), np.where(old, 1.0, 4.0)
    estimate, margin = gap(fit(y, {"arm": arm}, weights=weights, weight_kind="survey"), 0)
    means = [np.average(y[arm == k], weights=weights[arm == k]) for k in (0, 1)]
    assert estimate == pytest.approx(means[1] - means[0])
    assert abs(estimate - 1) < margin


def test_no_events_in_one_arm_get_pearsons_test_among_noise(random):
    arm, y = np.repeat([0, 1], 100), np.arange(200) < 12
    expected = stats.chi2_contingency([[12, 88], [0, 100]], correction=False).pvalue
    assert fit(y, {"arm": arm}, BINARY).test(0) == pytest.approx(expected, rel=0.01)
    assert fit(y, {"arm": arm} | {f"x{j}": random.normal(size=200) for j in range(8)}, BINARY).test(0) < 0.002


def test_one_event_in_a_rare_level_is_no_proof():
    level, y = 1 * (np.arange(1000) < 2), np.arange(1000) % 200 == 0
    assert stats.chi2_contingency([[1, 1], [4, 994]], correction=False).pvalue < 1e-20
    assert fit(y, {"level": level}, BINARY).test(0) > 0.001


def test_limits_of_shares_and_their_gap_are_possible_and_near_newcombes():
    arm, y = np.repeat([0, 1], 12), np.r_[np.arange(12) < 1, np.arange(12) < 11]
    contrasts = GroupContrasts(fit(y, {"arm": arm}, BINARY), (0,), arm)
    gap = contrasts.difference(0, 1, 0)
    # His score interval is 0.45 to 0.93, and this with a continuity correction.
    assert (gap.lower, gap.upper) == pytest.approx((0.38, 0.95), abs=0.04)
    assert all(0 < level.lower < level.estimate < level.upper < 1 for level in contrasts.levels([0, 1], 0))


def test_a_column_alone_with_gaps_gets_the_test_of_its_complete_rows(random):
    x, y = random.normal(size=(2, 18))
    x[:4] = np.nan
    assert fit(y, {"x": x}).test(0) == pytest.approx(stats.pearsonr(x[4:], y[4:]).pvalue)


@pytest.mark.parametrize("case", ["survey", "two classes", "three classes"])
def test_unrelated_series_are_seldom_named_with_weights_or_classes(random, case):
    named = 0
    for _ in range(25):
        y, x = lfilter([1], [1, -0.9], random.normal(size=(2, 120)))
        kind, extras = None, {"weights": random.lognormal(0, 0.6, 120), "weight_kind": "survey"}
        if case != "survey":
            kind, extras = plain_kind("AB" if case == "two classes" else "ABC"), {}
            y = np.argsort(np.argsort(y)) * len(kind.classes) // 120
        named += fit(y, {"x": x}, kind, period=np.arange(120), **extras).test(0, straight=True) < 0.05
    assert named <= 3


def test_classes_in_a_panel_keep_their_true_odds(random):
    series, period = np.indices((10, 60)).reshape(2, -1)
    x = random.normal(size=600)
    y = (np.array([0 * x, x, -0.5 * x]) + random.gumbel(size=(3, 600))).argmax(axis=0)
    found = fit(y, {"x": x}, plain_kind("ABC"), period=period, series=series, options={"straight": [0]})
    plain = fit(y, {"x": x}, plain_kind("ABC"), options={"straight": [0]})
    for mix, true in (([1, 0], 1), ([0, 1], -0.5), ([1, -1], 1.5)):
        slope, unpooled = (
            own.compare([{0: terms} for terms in own.basis(0, np.array([0, 1]))], [-1, 1], mix=np.array(mix))
            for own in (found, plain)
        )
        assert abs(slope.estimate - true) < slope.margin < 1.5 * unpooled.margin


def test_wandering_series_are_compared_by_their_means(random):
    series, period = np.indices((12, 20)).reshape(2, -1)
    y = 5 * series + random.normal(size=(12, 20)).cumsum(axis=1).ravel()
    estimate, margin = gap(fit(y, {"s": series}, period=period, series=series), 0, 0, 11)
    assert estimate == pytest.approx(y[series == 11].mean() - y[series == 0].mean())
    assert margin < 10


def test_an_interrupted_series_has_its_step_and_its_change_of_slope(random):
    period = np.arange(120)
    terms = {"step": period >= 70, "ramp": np.maximum(period - 70, 0)}
    y = 0.1 * period + 6 * terms["step"] - 0.3 * terms["ramp"] + lfilter([1], [1, -0.5], random.normal(size=120))
    found = fit(y, {"x": random.normal(size=120)}, period=period, options={"terms": terms})
    for key, true in (("step", 6), ("ramp", -0.3)):
        assert abs(found.slope(key).estimate - true) < found.slope(key).margin < abs(true)


def test_a_table_that_holds_every_row_twice_is_no_surer(study_of, random):
    once = pd.DataFrame({"arm": random.choice(["a", "b"], 80), "y": random.normal(50, 8, 80).round()})
    single, double = (fit_regression(study_of(rows), 1).slope(0) for rows in (once, pd.concat([once, once])))
    assert double.margin == pytest.approx(single.margin, rel=0.03)
