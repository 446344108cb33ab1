import numpy as np
import pandas as pd
import pytest

from benchmarks.splits import field
from reporter.analyses.selection.examination import check_selection
from reporter.analyses.selection.forward import forward, frequencies
from reporter.analyses.structure.examination import check_structure
from reporter.analyses.structure.proxy import ProxyModel
from reporter.analyses.structure.spatial import correlogram
from reporter.analyses.structure.sweep import clustered, level_range, sweep_metrics
from reporter.errors import InputError
from reporter.models.suite import refit
from reporter.render.text.plain import render_text
from reporter.results.structure import Run, SweepPoint
from reporter.settings import Settings
from reporter.study.kinds import plain_kind
from reporter.study.sample import Sample
from tests.render.factory import make

FEW_TREES = {"forest.trees": 30}


def repeated_sites():
    """Each site has a level of its own, which its site-level values identify and do not explain."""
    random = np.random.default_rng(0)
    site = np.repeat(np.arange(60), 10)
    values = random.normal(size=(60, 5))[site]
    frame = pd.DataFrame(values[:, :4], columns=["elev", "clay", "slope", "rain"])
    return frame.assign(
        site=[f"S{k}" for k in site], temp=random.normal(size=600), y=values[:, 4] + random.normal(0, 0.2, 600)
    )


def mixed(n=300):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.uniform(-1, 1, (n, 5)), columns=list("abcde"))
    return frame.assign(
        g=random.integers(0, 30, n),
        day=pd.Timestamp("2022-01-01") + pd.to_timedelta(random.integers(0, 150, n), "D"),
        east=random.uniform(0, 9, n),
        north=random.uniform(0, 9, n),
        y=4 * frame.a * frame.b + frame.c + random.normal(0, 0.1, n),
    )


@pytest.mark.parametrize("without", [[], ["site"]])
def test_repeated_sites_lead_with_no_skill_and_give_the_random_figure(result_of, without):
    result = result_of(repeated_sites().drop(columns=without), parameters=FEW_TREES)
    contrast = result.structure.contrast
    assert (result.validation.scheme, result.best_model, contrast.flattered) == ("group", "baseline", True)
    assert contrast.structured.score < 0.05 and contrast.random.score > 0.85


def test_the_random_figure_comes_from_a_flexible_model_even_if_none_was_asked_for(result_of):
    contrast = result_of(repeated_sites(), models=("linear",)).structure.contrast
    assert contrast.random.model == "boosting" and contrast.random.score > 0.85


def test_unrelated_rows_cost_nothing_and_are_not_flattered(result_of):
    frame = mixed()
    assert result_of(frame[["a", "c", "y"]], models=("linear",)).structure is None
    assert not result_of(frame[["a", "b", "c", "g", "y"]], group="g", parameters=FEW_TREES).structure.contrast.flattered


@pytest.mark.parametrize("key", ["linear", "lasso", "tree", "forest", "boosting"])
@pytest.mark.parametrize("options", [{"group": "g"}, {"time": "day"}, {"coords": ("east", "north")}])
def test_no_held_out_or_later_row_reaches_filling_fitting_or_tuning(study_of, key, options):
    """Whatever the rows outside a fold's training rows hold, its model predicts the same."""
    frame = mixed(120)
    frame.loc[::5, "a"] = np.nan
    training = study_of(frame, repeats=1, folds=3, **options).training
    settings, fold = Settings(parameters=FEW_TREES), training.folds[1]
    probe = training.sample.x[fold.held].copy()
    before = refit(key, training, settings).predict_held_out(1, fold.held, probe)
    outside = np.setdiff1d(np.arange(len(training.sample)), fold.train)
    training.sample.y[outside] = 3 - 2 * training.sample.y[outside]
    training.sample.x[outside, 0] += 5
    assert refit(key, training, settings).predict_held_out(1, fold.held, probe) == pytest.approx(before)


def test_forward_selection_finds_an_interacting_pair_and_stops(study_of):
    search = forward(ProxyModel("boosting", study_of(mixed(600)[[*"abcdey"]]).training, 1))
    assert search.selected == ("a", "b", "c")
    assert ([step.kept for step in search.path], search.tried) == ([True, True, False], 10 + 3 + 2)


def test_selection_never_sees_the_test_rows(result_of):
    frame = mixed()[[*"abcdy"]].assign(part=np.arange(300) >= 200)
    changed = frame.assign(y=frame.y.where(~frame.part, 3 * frame.d), a=frame.a.where(~frame.part))
    options = {"test_column": "part", "select": "forward", "repeats": 1, "folds": 2}
    first, second = (result_of(each, "y", ("linear",), **options).structure.selection for each in (frame, changed))
    assert first.path == second.path
    assert first.options["selected"] == "--predictors " + ",".join(first.selected)
    assert first.comparison.sets[0].test != second.comparison.sets[0].test


def test_frequencies_are_shares_of_each_models_runs():
    chosen = [("forest", "ab"), ("forest", "bc"), ("boosting", "b"), ("boosting", "bc")]
    found = frequencies([make(Run, model=model, columns=tuple(columns)) for model, columns in chosen])
    assert list(found) == ["b", "c", "a"] and found["a"] == {"forest": 0.5, "boosting": 0}


def test_named_sets_share_folds_and_a_poor_one_loses(result_of):
    sets = {"right": ["a", "b", "C"], "wrong": ["d", "e"]}
    found = result_of(mixed()[[*"abcdey"]], predictor_sets=sets, parameters=FEW_TREES).structure.sets
    right, wrong = found.sets
    assert right.columns == ("a", "b", "c") and right.gap.estimate < 0 < wrong.gap.lower
    assert wrong.gap.estimate == pytest.approx(wrong.cv["rmse"] / found.everything.cv["rmse"] - 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"predictor_sets": {"s": ["aa"]}}, "Did you mean 'a'"),
        ({"predictor_sets": {"s": ["a"]}, "drop": ["a"]}, "not one of this report's predictors"),
        ({"spatial_forest": True}, "--coords"),
        ({"select": "forward", "predictors": ["a", "b"]}, "at least 3"),
    ],
)
def test_impossible_options_are_refused_before_fitting(study_of, options, message):
    check = check_structure if "spatial_forest" in options else check_selection
    with pytest.raises(InputError, match=message):
        check(study_of(mixed()[[*"abcy"]], **options), Settings(**options))


def test_a_spatial_study_shows_what_place_does(result_of):
    frame = field(np.random.default_rng(0), 600)
    result = result_of(frame, drop=["lon", "lat"], spatial_forest=True, parameters=FEW_TREES)
    found = result.structure
    assert found.space.gap > 1.5 * found.space.random_gap
    assert found.space.lags[0].residual > 0.3 > found.space.lags[-1].residual and found.space.reach > 0
    assert [point.clusters for point in found.sweep.points] == [0, 5, 10, 25, 50, 100]
    assert found.spatial_forest.random.sets[0].gap.upper < 0
    assert "between known places, it does better" in render_text("sections/structure.md.j2", result)


def test_the_sweep_holds_out_whole_clusters_of_training_rows(study_of):
    study = study_of(field(np.random.default_rng(0), 600))
    trainings = clustered(study, 300, Settings())
    assert not set(trainings[5].sample.y) & set(study.test.y)
    centres = [trainings[5].sample.x[fold.held, :2].std(axis=0).mean() for fold in trainings[5].folds]
    assert max(centres) < 0.7 * trainings[0].sample.x[:, :2].std(axis=0).mean()


def test_the_curve_settles_over_its_longest_level_stretch():
    def points(*errors):
        return [make(SweepPoint, clusters=5 * k, metrics={"rmse": error}) for k, error in enumerate(errors, 1)]

    assert level_range(points(2, 1.52, 1.5, 1.49, 1.2), "rmse") == (10, 20)
    assert level_range(points(2, 1.5, 1.2), "rmse") is None


def test_sweep_metrics_for_two_classes():
    event = np.array([0.9, 0.8, 0.7, 0.2, 0.6, 0.1])
    sample = Sample(np.empty((6, 0)), np.array([1.0, 1, 1, 1, 0, 0]), (), np.arange(6), plain_kind("ab"))
    found = sweep_metrics(sample, np.column_stack([1 - event, event]), np.arange(6))
    assert (found["sensitivity"], found["specificity"], found["youden_j"]) == (0.75, 0.5, 0.25)


def test_the_correlogram_of_a_wave_is_its_cosine():
    x = np.random.default_rng(0).uniform(0, 200 * np.pi, (1500, 1))
    for lag in correlogram(x, np.sin(x), np.sin(x), False)[:4]:
        assert lag.residual == pytest.approx(np.cos(lag.distance), abs=0.15)


def test_a_duration_in_time_is_judged_by_the_order_of_its_events(result_of):
    frame, random = mixed()[["c", "day"]], np.random.default_rng(1)
    frame = frame.assign(y=random.exponential(np.exp(2 * frame.c)), died=random.random(300) < 0.7)
    result = result_of(frame, models=("linear",), event="died", time="day")
    assert 0.15 < result.structure.contrast.structured.error < 0.35
    assert all(period.baseline_error == 0.5 for period in result.structure.timeline.periods)
    assert "wrong about which comes first" in render_text("sections/structure.md.j2", result)


def test_periods_show_a_level_shift(result_of):
    frame = mixed()[["c", "day", "y"]].sort_values("day")
    frame["y"] += 20 * (np.arange(300) >= 245)
    periods = result_of(frame, models=("linear",)).structure.timeline.periods
    assert [period.is_test for period in periods] == [False] * 5 + [True]
    assert periods[-1].bias < -15 and max(period.error for period in periods[:-1]) < 3
