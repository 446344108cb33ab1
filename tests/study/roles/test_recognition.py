import numpy as np
import pandas as pd
import pytest

from reporter.errors import InputError
from reporter.settings import Settings
from reporter.study.prepare import as_settings, screen
from reporter.tables.read import read_table

N = 300


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def table(random):
    def make(**columns):
        return pd.DataFrame({"x": random.normal(size=N), "arm": random.choice(["a", "b"], N), **columns})

    return make


def reasons(study):
    return {column.name: column.reason for column in study.data.columns if column.reason}


@pytest.mark.parametrize(
    ("name", "draw", "kind"),
    [
        ("visits", lambda r: r.poisson(2, N), "count"),
        ("y", lambda r: r.negative_binomial(2, 0.4, N), "count"),
        ("age", lambda r: r.integers(18, 90, N), "quantity"),
        ("cost", lambda r: r.lognormal(5, 1, N), "amount"),
        ("cost", lambda r: r.gamma(2, 500, N).round() * (r.random(N) < 0.4), "amount"),
        ("harvest", lambda r: np.append(r.normal(50, 5, N - 1), 5000), "quantity"),
        ("profit", lambda r: r.lognormal(5, 1, N) - 100, "quantity"),
        ("cover_pct", lambda r: 100 * r.beta(2, 2, N), "proportion"),
        ("share", lambda r: r.beta(2, 5, N), "proportion"),
        ("score_pct", lambda r: r.normal(50, 6, N), "quantity"),
        ("pct_change", lambda r: r.uniform(0, 9, N), "quantity"),
        ("density", lambda r: r.uniform(0.4, 0.9, N), "quantity"),
        ("rating", lambda r: r.integers(1, 6, N), "ordinal"),
        ("y", lambda r: r.choice(["low", "medium", "high"], N), "ordinal"),
        ("type", lambda r: r.integers(1, 6, N), "multiclass"),
        ("species", lambda r: r.integers(0, 3, N), "multiclass"),
        ("deaths", lambda r: r.integers(0, 2, N), "binary"),
    ],
)
def test_names_and_values_give_the_kind(study_of, table, random, name, draw, kind):
    study = study_of(table(**{name: draw(random)}), name)
    assert study.response.kind == study.sample.kind.name == kind


@pytest.mark.parametrize("options", [{"task": "regression"}, {"models": "workshop"}])
def test_regression_and_the_workshop_recognise_nothing(study_of, table, random, options):
    frame = table(time=random.exponential(9, N), status=random.integers(0, 2, N), pweight=random.uniform(1, 9, N))
    study = study_of(frame, "time", **options)
    assert (study.response.kind, study.sample.weights, reasons(study)) == ("quantity", None, {})


@pytest.mark.parametrize(
    ("name", "event", "censored"),
    [("status", 1, 0), ("status", 2, 1), ("censored", 0, 1), ("died", "yes", "no"), ("vital_status", "Dead", "Alive")],
)
def test_the_event_follows_convention(study_of, table, random, name, event, censored):
    ended = random.random(N) < 0.4
    study = study_of(table(time=random.exponential(9, N), **{name: np.where(ended, event, censored)}), "time")
    assert (study.sample.censored == ~ended).all()
    assert reasons(study) == {name: "event"}


@pytest.mark.parametrize(("name", "codes"), [("cens", 2)])
def test_an_event_that_could_be_read_two_ways_is_asked_for(study_of, table, random, name, codes):
    frame = table(time=random.exponential(9, N), **{name: random.integers(0, codes, N)})
    with pytest.raises(InputError, match=f"--event {name}=LEVEL"):
        study_of(frame, "time")
    assert (study_of(frame, "time", event=f"{name}=1").sample.censored == (frame[name] != 1)).all()
    assert name not in reasons(study_of(frame, "time", event=False))


def test_a_status_does_not_censor_every_time(study_of, table, random):
    frame = table(delivery_days=random.normal(9, 1, N), status=random.integers(0, 2, N))
    assert study_of(frame, "delivery_days").response.kind == "quantity"


def test_follow_up_is_no_predictor_of_the_event_but_tenure_is(study_of, table, random):
    frame = table(futime=random.exponential(9, N), tenure=random.exponential(9, N), died=random.integers(0, 2, N))
    assert reasons(study_of(frame, "died")) == {"futime": "follow_up"}
    assert reasons(study_of(frame, "died", keep="futime")) == {}


@pytest.mark.parametrize(
    ("levels", "left_out"),
    [(["good", "bad"], {}), (["alive", "dead"], {"time": "follow_up"}), ([1, 2], {"time": "follow_up"})],
)
def test_a_bare_time_is_follow_up_only_if_the_status_can_mark_an_event(study_of, table, random, levels, left_out):
    frame = table(time=random.exponential(9, N), status=random.choice(levels, N))
    assert reasons(study_of(frame, "status")) == left_out


def test_an_exposure_makes_rates(study_of, table, random):
    days = np.append(0, random.uniform(100, 5000, N - 1))
    frame = table(bed_days=days, falls=random.poisson(0.004 * days))
    study = study_of(frame, "falls")
    assert (reasons(study), study.data.rows_left_out) == ({"bed_days": "exposure"}, {"no_exposure": 1})
    assert study.response.mean == pytest.approx(frame.falls.sum() / days.sum())
    assert study.response.exposure.per == 1000
    assert study_of(frame, "falls", exposure=False).sample.exposure is None


def test_a_size_that_the_count_does_not_follow_is_a_predictor(study_of, table, random):
    frame = table(population=random.uniform(100, 5000, N), cases=random.poisson(5, N))
    assert study_of(frame, "cases").response.exposure is None


def test_successes_out_of_trials_are_a_proportion(study_of, table, random):
    trials = random.integers(10, 40, N)
    study = study_of(table(trials=trials, germinated=random.binomial(trials, 0.6)), "germinated")
    assert (study.response.kind, study.response.mean) == ("proportion", pytest.approx(0.6, abs=0.02))


@pytest.mark.parametrize("flagged", [False, True])
def test_values_below_a_limit_are_kept(study_of, table, random, flagged):
    true = random.lognormal(0, 1, N)
    written = {"lead": np.maximum(true, 1), "censored": true < 1}
    study = study_of(table(**(written if flagged else {"lead": np.where(true < 1, "<1", true.round(3))})), "lead")
    assert (study.response.kind, len(study.sample), study.response.censoring.limit) == ("amount", N, 1)
    assert (study.sample.censored == (true < 1)).all()
    assert study.response.mean == pytest.approx(true.mean(), rel=0.03)


@pytest.mark.parametrize("name", ["weight", "wt", "birth_weight", "final_weight", "sample_weight", "frequency"])
def test_a_measurement_is_never_a_weight(study_of, table, random, name):
    study = study_of(table(y=random.normal(size=N), **{name: random.integers(40, 120, N)}))
    assert (study.response.weights, reasons(study)) == (None, {})


def test_survey_weights_weigh_the_figures(study_of, table, random):
    design = {"stratum": random.integers(0, 5, N), "psu": random.integers(0, 2, N)}
    frame = table(y=random.normal(size=N), sampling_weight=random.uniform(1, 50, N), **design)
    study = study_of(frame)
    assert study.response.mean == pytest.approx(np.average(frame.y, weights=frame.sampling_weight))
    assert study.sample.losses(np.zeros(N)).mean() == pytest.approx(
        np.average(frame.y**2, weights=frame.sampling_weight)
    )
    assert len(np.unique(study.sample.psus)) == 10
    assert set(reasons(study)) == {"sampling_weight", "stratum", "psu"}
    assert study_of(frame, weights=False).sample.weights is None


@pytest.mark.parametrize(("scale", "rows"), [(1, 400), (10_000, 50_000)])
def test_a_table_of_counts_stands_for_its_cases(study_of, scale, rows):
    cells = pd.MultiIndex.from_product([["no", "yes"], ["a", "b"], list("pqrs")], names=["y", "arm", "site"])
    frame = cells.to_frame(index=False).assign(Freq=scale * np.repeat([40, 30, 10, 20], 4))
    study = study_of(frame)
    assert (len(study.sample), study.response.weights.total) == pytest.approx((rows, 400 * scale))
    assert study.response.shares == pytest.approx((0.7, 0.3))
    assert len(np.unique(study.sample.units)) == rows


def test_a_two_by_two_table_is_enough(study_of):
    study = study_of(pd.DataFrame({"arm": list("aabb"), "y": ["yes", "no"] * 2, "n": [10, 40, 25, 25]}))
    assert (len(study.sample), study.response.counts, reasons(study)) == (100, (65, 35), {"n": "weights"})


def test_a_summary_by_group_is_no_table_of_counts(study_of, random):
    cells = pd.MultiIndex.from_product([list("abcd"), list("pqrst")], names=["arm", "site"]).to_frame(index=False)
    assert study_of(cells.assign(y=random.normal(size=20), n=random.integers(5, 50, 20))).response.weights is None


def test_part_of_a_table_is_read_as_the_whole(study_of, table, random):
    frame = table(time=random.exponential(9, N), cens=random.integers(0, 2, N), w=random.uniform(1, 9, N))
    settings = Settings(response="time", event="cens=0", weights="w")
    whole = screen(read_table(settings, frame), settings)
    part = study_of(frame[:100], "time", **as_settings(whole)).response
    assert (part.kind, part.censoring.event, part.weights.kind) == ("duration", "0", "survey")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": "count"}, "whole numbers"),
        ({"task": "proportion"}, "from 0 to 1, or to 100"),
        ({"task": "amount", "transform": "log"}, "--transform needs a plain quantity"),
        ({"task": "regression", "exposure": "size"}, "--exposure needs a count"),
        ({"exposure": "x"}, "numbers of 0 or more"),
        ({"weights": "y"}, "is the response"),
        ({"weight_kind": "survey"}, "--weights"),
        ({"event": "arm=c"}, "has no value 'c'"),
        ({"event": "arm"}, "--event arm=LEVEL"),
        ({"response": "arm", "task": "ordinal"}, "order of the classes"),
    ],
)
def test_flags_that_do_not_fit_the_table_are_refused(study_of, table, random, options, message):
    with pytest.raises(InputError, match=message):
        study_of(table(y=random.uniform(50, 150, N), size=random.uniform(1, 9, N)), **options)


def test_a_group_that_was_followed_for_less_time_keeps_its_true_mean(study_of, random):
    new = np.arange(6000) % 2 == 1
    ends, leaves = random.exponential(np.where(new, 40, 15)), random.uniform(0, np.where(new, 25, 90))
    study = study_of(pd.DataFrame({"new": new, "time": np.minimum(ends, leaves), "died": ends < leaves}), "time")
    sample, censoring = study.sample, study.response.censoring
    assert censoring.varies_with == "new"
    assert censoring.horizon < 25
    true = [scale * (1 - np.exp(-censoring.horizon / scale)) for scale in (15, 40)]
    assert [sample.y[~new].mean(), sample.y[new].mean()] == pytest.approx(true, rel=0.025)
    times = censoring.horizon * (np.arange(10) + 0.55) / 10
    lasting = np.exp(-np.outer(1 / np.where(new, 40, 15), times))
    assert sample.error(np.where(new, true[1], true[0])) == pytest.approx(np.mean(lasting * (1 - lasting)), rel=0.04)


def test_a_count_is_taken_over_the_whole_population_unless_it_is_of_the_part(study_of, random):
    pop = random.lognormal(11, 1, 200).round()
    young = (pop * random.uniform(0.1, 0.2, 200)).round()
    frame = pd.DataFrame({"pop": pop, "pop_young": young, "cases": random.poisson(young / 300)})
    assert study_of(frame, "cases").response.exposure.column == "pop"
    assert (
        study_of(frame.rename(columns={"cases": "cases_young"}), "cases_young").response.exposure.column == "pop_young"
    )
