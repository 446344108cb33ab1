import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.regression.linear_model import OLS

from reporter.analyses.effects.interrupted import mean_shift
from reporter.analyses.effects.panel import Panel
from reporter.errors import InputError
from reporter.render.text.plain import render_text


def stores(starts, name="policy", lift=2.0, drift=0.0, periods=16):
    rng, starts = np.random.default_rng(0), np.array(starts)
    on, months = np.arange(periods) >= starts[:, None], pd.date_range("2024-01-01", periods=periods, freq="MS")
    y = 50 + 5 * rng.normal(size=(len(starts), 1)) + rng.normal(size=periods) + 0.5 * rng.normal(size=on.shape)
    y += lift * on + drift * np.isfinite(starts)[:, None] * np.arange(periods)
    keys = {"store": np.repeat([f"S{k}" for k in range(len(starts))], periods), "month": np.tile(months, len(starts))}
    return pd.DataFrame({**keys, name: on.ravel().astype(int), "y": y.ravel()})


SOME = [8] * 8 + [np.inf] * 10


@pytest.mark.parametrize(("name", "options"), [("did", {}), ("did_flag", {"focus": "new_price"})])
def test_the_pilot_cut_sales(answered, job, name, options):
    result, text = answered(job(name), "sales", **options)
    (effect,) = result.effects
    assert effect.design == "controlled_change"
    assert list(effect.relative.model_dump().values()) == pytest.approx([-0.051, -0.060, -0.041], abs=0.0015)
    assert "sales ran 5.1% lower" in text and "already higher" in text and result.intervention.parallel == "held"
    assert [a.name for a in result.associations] == ["region"] and result.drivers[0].direction == "down"
    assert "difference in differences" in render_text("sections/design.md.j2", result)


def test_the_policy_cost_orders(answered, effects_of, job):
    result, text = answered(job("its"), "orders")
    size = result.effects[0].difference
    # Its errors correlate at 0.3, so the limits are wider than the ±56 of ordinary least squares.
    assert list(size.model_dump().values()) == pytest.approx([-443, -530, -357], abs=5)
    assert "below the earlier trend" in text and result.page.footnotes[-1].code == "note.change.series"
    assert not {"week", "policy"} & {a.name for a in result.associations}
    by_date = effects_of(job("its").drop(columns="policy"), "orders", change="2025-12-29")
    assert by_date.effects[0].difference == size


def test_the_published_effect_on_organ_donation(effects_of, published):
    """Kessler and Roth (2014), as in Huntington-Klein's The Effect, chapter 18: −0.022."""
    frame = published("causaldata", "organ_donations")[["State", "Quarter_Num", "Rate"]]
    frame = frame.assign(treated=((frame.State == "California") & (frame.Quarter_Num > 3)).astype(int))
    found = effects_of(frame, "Rate", time="Quarter_Num")
    assert found.effects[0].difference.estimate == pytest.approx(-0.0225, abs=0.0001)
    assert (found.intervention.errors, found.intervention.changed) == ("placebo", 1)


def test_one_start_is_welchs_test_on_the_units_changes():
    y = np.random.default_rng(0).normal(size=(18, 12))
    changes = y[:, 8:].mean(axis=1) - y[:, :8].mean(axis=1)
    found, _ = Panel(y, np.array(SOME)).effect()
    welch = stats.ttest_ind(changes[:8], changes[8:], equal_var=False)
    assert found.value == pytest.approx(changes[:8].mean() - changes[8:].mean())
    assert found.value / found.error == pytest.approx(welch.statistic, rel=0.02)


def test_a_unit_that_has_changed_is_never_a_control():
    starts, periods = np.array([3.0, 6, 9] * 3), np.arange(12)
    lift = np.maximum(periods - starts[:, None] + 1, 0)
    panel = Panel(np.arange(9)[:, None] + periods**1.5 + lift, starts)
    assert panel.effect()[0].value == pytest.approx(lift[:, :9][lift[:, :9] > 0].mean())


def test_staggered_starts_are_said(answered):
    result, text = answered(stores([5, 8, 11] * 4 + [np.inf] * 4))
    assert result.effects[0].difference.lower < 2 < result.effects[0].difference.upper and "not yet changed" in text


def test_groups_that_were_parting_get_a_caution(answered):
    result, text = answered(stores(SOME, lift=0, drift=0.3))
    assert result.findings[0].code == "diverged_before" and "already drifting apart" in text


def test_a_switch_that_units_chose_is_no_design_unless_given_as_the_treatment(effects_of):
    frame = stores(SOME, "upgraded")
    assert effects_of(frame) is None and effects_of(frame, focus="upgraded") is None
    assert effects_of(frame, roles={"upgraded": "treatment"}).effects[0].design == "controlled_change"


def test_a_switch_must_last_and_have_a_past(effects_of):
    frame = stores(SOME)
    assert effects_of(frame.assign(policy=frame.policy * (frame.month.dt.month != 11))) is None
    assert effects_of(frame, roles={"policy": "plain"}) is None
    assert effects_of(stores([2] * 8 + [np.inf] * 10)) is None


def test_a_date_and_a_group_declare_a_change_even_without_a_past(answered):
    frame = stores([1] * 8 + [np.inf] * 10, periods=4)
    frame["wave"] = frame.pop("policy").groupby(frame.store).transform("max").map({0: "control", 1: "early"})
    result, text = answered(frame, change="2024-02", time="month")
    assert result.effects[0].clear and "too little from before the change" in text


@pytest.mark.parametrize(
    ("typed", "said"), [("soon", "should be a date"), ("2030-01-01", "no rows from"), ("2024-03-01", "only 2 periods")]
)
def test_a_bad_date_is_refused(effects_of, typed, said):
    with pytest.raises(InputError, match=said):
        effects_of(stores(SOME).drop(columns="policy"), change=typed)


@pytest.mark.parametrize("wanders", [False, True])
def test_a_shift_is_least_squares_on_the_levels_or_on_the_steps(wanders):
    periods, noise = np.arange(200), np.random.default_rng(3).normal(size=200)
    after = periods >= 120
    y = (noise.cumsum() if wanders else noise) + 2 * after
    found = mean_shift(y, periods, after, periods[None] / 200)
    design = np.column_stack([after, periods, np.ones(200)])
    fit = (OLS(np.diff(y), np.diff(design[:, :2], axis=0)) if wanders else OLS(y, design)).fit()
    assert (found.value, found.error) == pytest.approx((fit.params[0], fit.bse[0]), rel=0.01)


def visits(arms=("placebo", "drug"), weeks=(0, 4, 8), head_start=0.0):
    rng, (patient, at) = np.random.default_rng(1), np.divmod(np.arange(60 * len(weeks)), len(weeks))
    arm = patient % len(arms)
    y = 140 + rng.normal(0, 4, 60)[patient] + rng.normal(size=len(at)) + (arm > 0) * (head_start - 6 * (at > 0))
    return pd.DataFrame({"patient": patient + 1, "arm": np.array(arms)[arm], "week": np.array(weeks)[at], "y": y})


@pytest.mark.parametrize("arms", [("placebo", "drug"), ("placebo", "low", "high")])
def test_a_baseline_visit_does_not_dilute_the_effect(effects_of, arms):
    for effect in effects_of(visits(arms)).effects:
        assert effect.difference.estimate == pytest.approx(-6, abs=0.8)


def test_a_gap_at_time_zero_is_a_covariate_unless_that_is_labelled_as_before(answered, effects_of):
    frame = visits(head_start=9)
    assert effects_of(frame).experiment.from_baseline
    result, text = answered(frame.assign(phase=frame.week.map({0: "before fee", 4: "with fee", 8: "after fee"})))
    assert result.effects[0].difference.estimate == pytest.approx(-6, abs=0.8) and "at week 4" in text
    assert "phase" not in {found.name for found in result.associations}


def test_other_rows_before_and_after_give_the_interaction(answered):
    rng = np.random.default_rng(0)
    test, after = rng.random((2, 400)) < 0.5
    y = 50 + 5 * test + 3 * after + 6 * test * after + rng.normal(0, 8, 400)
    frame = pd.DataFrame({"group": np.where(test, "test", "control"), "phase": np.where(after, "post", "pre"), "y": y})
    result, text = answered(frame)
    fit = OLS(y, np.column_stack([test * after, test, after, np.ones(400)])).fit(cov_type="HC2", use_t=True)
    size = result.effects[0].difference
    assert (size.lower, size.upper) == pytest.approx(fit.conf_int()[0], abs=0.01)
    assert len(result.page.points[0].chart.bars) == 4 and "After the change" in text
    assert "differ within each group" in render_text("sections/design.md.j2", result)
