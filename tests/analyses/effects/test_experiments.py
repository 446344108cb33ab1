import numpy as np
import pandas as pd
import pytest
from scipy import stats

from reporter.analyses.effects.allocation import is_round
from reporter.errors import InputError
from reporter.render.text.plain import render_text
from reporter.stats.multiplicity import dunnett_level


def trial(rows=600, arms=("control", "new"), shares=None, lift=0.5, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"variant": rng.choice(arms, rows, p=shares), "device": rng.choice(["desk", "phone"], rows)})
    return frame.assign(y=10 + rng.normal(size=rows) + lift * (frame.variant != arms[0]))


def test_the_ab_case(answered, job):
    result, text = answered(job("ab"), "converted")
    b, c = result.effects
    assert (b.level, b.against, b.design, b.clear, c.clear) == ("B", "control", "experiment", True, False)
    assert result.experiment.assigned == (8005, 7881, 6227) and result.findings[0].code == "uneven_split"
    for words in (
        "9.2%",
        "1.6 points higher, likely between 0.6 and 2.5",
        "16 more in every 1,000",
        "device is mobile",
    ):
        assert words in text
    assert not result.experiment.heterogeneity and not result.explanatory.interactions and "date" not in text
    assert result.drivers[0].name == "variant" and result.associations[0].difference == b.difference
    assert "Dunnett" in render_text("sections/design.md.j2", result)


def test_the_revenue_of_the_ab_case(effects_of, job):
    assert effects_of(job("ab"), "revenue").effects[0].relative.estimate == pytest.approx(0.24, abs=0.005)


def test_the_published_effect_of_training_on_earnings(effects_of, published):
    """Dehejia and Wahba (1999), table 2: $1,794."""
    (effect,) = effects_of(published("DAAG", "nsw74demo")[["trt", "re78"]], "re78").effects
    assert effect.difference.estimate == pytest.approx(1794, abs=0.5) and effect.clear


def test_dunnetts_limits_are_scipys():
    rng = np.random.default_rng(1)
    groups = [rng.normal(size=size) for size in (4000, 2000, 3000, 1000)]
    limits = stats.dunnett(*groups[1:], control=groups[0], random_state=0).confidence_interval()
    spread = np.sqrt(sum(g.var() * len(g) for g in groups) / 9996 * (1 / 4000 + 1 / 2000))
    ours = stats.norm.isf(dunnett_level(np.array([len(g) for g in groups])) / 2)
    assert ours == pytest.approx((limits.high[0] - limits.low[0]) / 2 / spread, abs=0.01)


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((5030, 4970), True),
        ((6650, 3350), True),
        ((9020, 980), True),
        ((1000, 4510, 4490), True),
        ((5300, 4700), False),
    ],
)
def test_a_round_split_is_no_fault(counts, expected):
    assert is_round(np.array(counts)) == expected


def test_an_uneven_split_is_a_caution_beside_the_estimate(answered):
    result, text = answered(trial(8000, shares=(0.545, 0.455)))
    assert result.effects[0].clear and "Unless that split was planned" in text and "higher for new" in text


def test_arms_that_differ_are_an_experiment_only_if_declared(effects_of):
    frame = trial()
    frame["age"] = np.random.default_rng(1).normal(40, 5, len(frame)) + 4 * (frame.variant == "new")
    assert effects_of(frame) is None
    assert effects_of(frame, control="CONTROL").experiment.covariates == ("age",)


def test_patients_and_controls_were_not_assigned(effects_of):
    assert effects_of(trial(arms=("control", "patient")).rename(columns={"variant": "group"})) is None


def test_the_effect_on_a_logarithm_is_a_percentage(answered):
    frame = trial(lift=0.7).rename(columns={"y": "log_spend"})
    result, _ = answered(frame.assign(spend=np.exp(frame.log_spend)), "log_spend")
    assert result.page.figures[2].figure.value == pytest.approx(
        100 * np.expm1(result.effects[0].difference.estimate), abs=1
    )


def test_a_control_makes_any_column_the_treatment(effects_of):
    frame = trial(arms=("red", "green", "blue")).rename(columns={"variant": "button"})
    assert effects_of(frame) is None
    assert [(e.level, e.against) for e in effects_of(frame, control="red").effects] == [
        ("blue", "red"),
        ("green", "red"),
    ]
    with pytest.raises(InputError, match="the level 'pink'"):
        effects_of(frame, control="pink")


def test_nothing_measured_later_is_allowed_for(effects_of):
    frame = trial(lift=0)
    frame["score_week12"] = np.random.default_rng(1).normal(size=len(frame)) + 2 * (frame.variant == "new")
    found = effects_of(frame.assign(y=frame.y + frame.score_week12))
    assert found.effects[0].difference.estimate == pytest.approx(2, abs=0.3) and not found.experiment.covariates


def test_a_null_result_says_what_is_ruled_out(answered):
    result, text = answered(trial(lift=0))
    assert not result.effects[0].clear and not result.drivers
    assert "not clearly higher or lower" in text and "between 0.16 lower and 0.14 higher" in text


def test_an_effect_in_one_segment_is_told(answered):
    frame = trial(1200, lift=0)
    result, text = answered(frame.assign(y=frame.y + ((frame.variant == "new") & (frame.device == "phone"))))
    desk, phone = (own.difference for own in result.experiment.heterogeneity.segments)
    assert desk.lower < 0 < desk.upper and phone.lower < 1 < phone.upper and "depends on device" in text


def test_pairs_are_compared_within(effects_of):
    rng = np.random.default_rng(0)
    y = 5 * rng.normal(size=(15, 1)) + rng.normal(size=(15, 2)) + [0, 1]
    frame = pd.DataFrame({"subject": np.repeat([f"s{k}" for k in range(15)], 2), "treatment": ["placebo", "x"] * 15})
    found, paired = effects_of(frame.assign(y=y.ravel())), stats.ttest_rel(y[:, 1], y[:, 0]).confidence_interval()
    size = found.effects[0].difference
    assert (size.lower, size.upper) == pytest.approx(paired, abs=0.03) and found.experiment.blocks == ("subject",)


def test_many_arms_share_one_chart_and_a_factor_keeps_its_point(answered):
    arms = ["control", "d1", "d2", "d3", "d4", "d5"]
    frame = pd.DataFrame([(arm, soil) for arm in arms for soil in ("clay", "sand")] * 6, columns=["treatment", "soil"])
    y = frame.treatment.map(arms.index) + 3 * (frame.soil == "sand") + np.random.default_rng(0).normal(size=72)
    result, text = answered(frame.assign(y=y + 10))
    assert [point.name for point in result.page.points] == ["treatment", None, "soil"]
    assert len(result.page.points[0].chart.bars) == 6 and "That is clearly higher than for control" in text
    assert all(f"{arm}" in text for arm in arms)


def test_arms_that_differ_only_from_each_other_are_told(answered):
    noise = np.tile(stats.norm.ppf(np.linspace(0.03, 0.97, 20)), 3)
    frame = pd.DataFrame({"group": np.repeat(["control", "a", "b"], 20), "y": np.repeat([10, 9.5, 10.5], 20) + noise})
    result, text = answered(frame)
    between, welch = result.experiment.between, stats.ttest_ind(frame.y[40:], frame.y[20:40], equal_var=False)
    assert not any(effect.clear for effect in result.effects) and result.drivers[0].name == "group"
    assert (between.difference.lower, between.difference.upper) == pytest.approx(
        welch.confidence_interval(0.99), abs=0.03
    )
    assert "higher for group b than for group a" in text and "Neither clearly differs" in text


@pytest.mark.parametrize(
    ("name", "arms", "control"),
    [
        ("page", ("current", "test 1", "test 2"), "current"),
        ("treatment", ("CBT", "Cont", "FT"), "Cont"),
        ("arm", ("app", "coach", "wait-list control"), "wait-list control"),
        ("smoker", ("current", "former", "never"), None),
        ("service", ("cleaning", "gardening", "pest control"), None),
    ],
)
def test_a_control_is_known_by_its_company(effects_of, name, arms, control):
    found = effects_of(trial(arms=arms).rename(columns={"variant": name}))
    assert (found and found.effects[0].against) == control


def test_the_parts_of_an_arms_definition_are_no_imbalance(effects_of):
    frame = trial(arms=("control", "low", "high"))
    assert effects_of(frame.assign(pills=frame.variant.map({"control": 0, "low": 2, "high": 2}))).experiment


@pytest.mark.parametrize(("name", "shift", "given"), [("y", 0, True), ("y", -9, False), ("lwage", 0, False)])
def test_no_share_is_given_of_a_logarithm_or_below_zero(effects_of, name, shift, given):
    frame = trial()
    (effect,) = effects_of(frame.assign(y=frame.y + shift).rename(columns={"y": name}), name).effects
    assert (effect.relative is not None) == given


def followed(gain, seed=0, subjects=60):
    rng = np.random.default_rng(seed)
    unit, week = np.repeat(np.arange(subjects), 6), np.tile(np.arange(1, 7), subjects)
    level, pace = rng.normal(0, [[3], [0.1]], (2, subjects))
    y = 20 + level[unit] + week * (1 + pace[unit] + gain * (unit % 2)) + rng.normal(0, 0.3, len(unit))
    return pd.DataFrame({"subject": unit, "week": week, "treatment": np.where(unit % 2, "drug", "placebo"), "y": y})


def test_an_effect_on_growth_is_seen_though_units_differ_far_more(answered):
    result, text = answered(followed(0.2, seed=1))
    assert not result.effects[0].clear and result.experiment.heterogeneity.name == "week"
    assert result.page.title.code == "title.arm.gains" and "much the same" not in text


def test_arms_that_started_unequal_are_said_to(answered):
    frame = trial(60, lift=0)
    frame["baseline"] = np.random.default_rng(1).normal(50, 10, 60) + 8 * (frame.variant == "new")
    result, text = answered(frame.assign(y=frame.y + frame.baseline), control="control")
    means = frame.groupby("variant").baseline.mean()
    assert result.experiment.imbalance.values == pytest.approx(means.tolist()) and "were not alike" in text
    assert len(result.page.figures) == 2


@pytest.mark.parametrize(("t", "borderline"), [(2.0, True), (3.0, False)])
def test_an_effect_that_barely_passes_is_called_borderline(answered, t, borderline):
    errors = stats.zscore(np.random.default_rng(0).normal(size=200), ddof=1)
    frame = pd.DataFrame({"variant": np.repeat(["control", "new"], 200), "y": np.r_[errors, errors[::-1] + t / 10]})
    assert ("borderline" in answered(frame)[1]) == borderline


def test_a_dominant_covariate_gets_a_chart_beside_the_treatment(answered):
    frame = trial(300, lift=1).assign(wing=np.random.default_rng(1).normal(size=300))
    result, _ = answered(frame.assign(y=frame["y"] + 2 * frame["wing"]))
    assert [point.name for point in result.page.points] == ["variant", "wing"]


def test_arms_coded_by_their_randomization_are_not_with_and_without_it(answered):
    frame = trial(lift=1)
    _, text = answered(frame[["y"]].assign(randomization=1 * (frame["variant"] == "new")))
    assert "where randomization is 1" in text and "without" not in text


def test_a_treatment_that_is_cut_from_a_number_is_said_to_be(answered):
    rng = np.random.default_rng(0)
    score, error, other = rng.normal(size=(3, 600))
    frame = pd.DataFrame({"score": score, "treatment": 1 * (score > 0), "y": 10 + score + (score > 0) + error})
    result, text = answered(frame)
    assert result.explanatory.focus.cut_from == "score" and "did not itself change" not in text
    assert answered(frame.assign(treatment=1 * (score + other > 0)))[0].explanatory.focus.cut_from is None
