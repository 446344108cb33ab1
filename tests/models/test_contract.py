"""What every family in the registry promises."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import reporter
from reporter.errors import InputError
from reporter.models import registry, suite
from reporter.models.protocol import Fit
from reporter.parallel import tasks
from reporter.render.text.document import compose_report
from reporter.render.text.plain import render_text
from reporter.settings import Settings
from reporter.study.kinds import plain_kind
from reporter.study.sample import Fold, Sample, Training, Variable

ROWS = 240
VARIABLES = (
    Variable("a", "a", "numeric"),
    Variable("b", "b", "numeric"),
    Variable("colour", "colour", "categorical", ("red", "green", "blue", "unseen")),
    Variable("size", "size", "ordered", ("S", "M", "L", "unseen")),
)
CLASSES = {"regression": (), "binary": ("no", "yes"), "multiclass": ("low", "middle", "high")}


def training(task):
    random = np.random.default_rng(5)
    x = np.column_stack([random.normal(size=(ROWS, 2)), random.integers(0, 3, (ROWS, 2))])
    y = 2 * x[:, 0] + (x[:, 2] == 1) + random.normal(size=ROWS) / 2
    if count := len(CLASSES[task]):
        y = np.searchsorted(np.quantile(y, np.arange(1, count) / count), y).astype(float)
    x[:, 1:][random.random((ROWS, 3)) < 0.05] = np.nan
    rows = np.arange(ROWS)
    folds = tuple(Fold(rows[rows % 3 != k], rows[rows % 3 == k]) for k in range(3))
    return Training(Sample(x, y, VARIABLES, rows, plain_kind(CLASSES[task])), folds, random=True)


def fit_all(rows, jobs=1, estimators=None, **options):
    settings = Settings(**options)
    with tasks.workers(jobs):
        return suite.fit_all(suite.choose(settings, estimators), rows, settings)


@pytest.fixture(scope="module", params=list(CLASSES))
def fitted(request):
    rows = training(request.param)
    # As a long table's are, the rows of the second fit are a view of a larger matrix.
    viewed = rows.sample.take(np.arange(2 * ROWS)[::-1] % ROWS).view(np.arange(ROWS)[::-1])
    return rows, fit_all(rows), fit_all(replace(rows, sample=viewed), jobs=3)


@pytest.fixture(params=list(registry.MODELS))
def case(request, fitted):
    rows, fits, again = fitted
    fit = fits[request.param]
    if not isinstance(fit, Fit) and fit.reason in ("not_installed", "unsupported_kind"):
        pytest.skip(fit.reason)
    assert isinstance(fit, Fit), fit
    return request.param, rows, fit, again[request.param]


def test_any_row_gets_a_valid_prediction(case):
    _, rows, fit, _ = case
    predicted = fit.predict(np.array([[np.nan] * 4, [1e3, -1e3, 3, 3], [0, 0, 0, 0]]))
    assert np.isfinite(predicted).all()
    if rows.sample.classes:
        assert predicted.shape == (3, len(rows.sample.classes))
        assert predicted.min() >= 0
        np.testing.assert_allclose(predicted.sum(axis=1), 1, atol=1e-5)
    else:
        assert predicted.shape == (3,)


def test_held_out_predictions_can_be_replayed_and_find_the_signal(case, fitted):
    key, rows, fit, _ = case
    for k, fold in enumerate(rows.folds):
        np.testing.assert_allclose(fit.predict_held_out(k, fold.held, rows.sample.x[fold.held]), fit.held_out[k], 1e-5)
    held = np.concatenate([fold.held for fold in rows.folds])
    loss, guessing = (
        rows.sample.losses(np.concatenate(model.held_out), held).mean() for model in (fit, fitted[1]["baseline"])
    )
    assert key == "baseline" or loss < 0.9 * guessing


def test_the_numbers_do_not_depend_on_the_number_of_jobs(case):
    _, rows, fit, again = case
    np.testing.assert_array_equal(fit.predict(rows.sample.x), again.predict(rows.sample.x))
    assert fit.result == again.result


def test_the_result_survives_json(case):
    result = case[2].result
    assert type(result).model_validate_json(result.model_dump_json()) == result


def frame(task):
    sample = training(task).sample
    y = np.array(sample.classes)[sample.y.astype(int)] if sample.classes else sample.y
    return pd.DataFrame({"a": sample.x[:, 0], "b": sample.x[:, 1], "c": sample.x[:, 2], "y": y})


@pytest.fixture(scope="module", params=list(CLASSES))
def analysed(request):
    """The whole suite, with the forest registered a second time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(registry.MODELS, "woods", registry.MODELS["forest"])
        return reporter.analyze(frame(request.param), response="y", folds=3, jobs=1).result


@pytest.mark.parametrize("key", list(registry.MODELS))
def test_every_section_is_written(analysed, key):
    model = analysed.models[key]
    assert model.traits == registry.MODELS[key].traits
    assert (model.reason == "unsupported_kind") == (analysed.response.kind not in model.traits.kinds)
    said = render_text("frame.md.j2", analysed, "model", key)
    assert ("was skipped" in said or "could not be fitted" in said) == (model.status != "fitted")
    assert len(said.splitlines()) > (3 if model.status == "fitted" else 1)


def test_a_family_behaves_the_same_under_a_second_key(analysed):
    first, second = analysed.models["forest"], analysed.models["woods"]
    assert "overfitting" not in (first.fit, second.fit)
    assert second.traits == first.traits
    assert "A random forest is bagging" in render_text("frame.md.j2", analysed, "model", "woods")
    assert "woods-importance" in compose_report(analysed, whole=True).figures


def test_a_library_that_cannot_be_imported_fails_one_model(monkeypatch):
    for name in [name for name in sys.modules if name.startswith("reporter.models.boosting")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "xgboost", None)
    table = frame("regression").assign(site=np.arange(ROWS) % 24)
    options = {"models": ["linear", "boosting"], "set": {"boosting.depth": 2}, "group": "site"}
    result = reporter.analyze(table, response="y", jobs=1, **options).result
    assert (result.best_model, result.models["boosting"].status) == ("linear", "failed")
    assert "xgboost" in render_text("frame.md.j2", result, "model", "boosting")


def test_no_model_finds_skill_in_shuffled_responses():
    rows = training("regression")
    y = np.random.default_rng(0).permutation(rows.sample.y)
    held = np.concatenate([fold.held for fold in rows.folds])
    for key, fit in fit_all(replace(rows, sample=replace(rows.sample, y=y))).items():
        if isinstance(fit, Fit):
            assert np.mean((y[held] - np.concatenate(fit.held_out)) ** 2) > 0.95 * y.var(), key


def test_an_estimator_joins_and_a_broken_one_is_recorded():
    from sklearn.ensemble import ExtraTreesClassifier
    from sklearn.svm import LinearSVC

    estimators = {"extra": ExtraTreesClassifier(20), "broken": ExtraTreesClassifier(-1), "margin": LinearSVC()}
    rows = training("multiclass")
    fits = fit_all(rows, models=("baseline",), estimators=estimators)
    assert np.mean(fits["extra"].held_out[0].argmax(axis=1) == rows.sample.y[rows.folds[0].held]) > 0.6
    assert (fits["broken"].status, fits["margin"].status) == ("failed", "skipped")
    assert "n_estimators" in fits["broken"].detail
    assert not hasattr(estimators["extra"], "estimators_")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": ("forrest",)}, "Did you mean 'forest'"),
        ({"set": {"tre.cp": "0"}}, "Did you mean 'tree'"),
        ({"set": {"tree.minsplt": "2"}}, "Did you mean 'minsplit'"),
        ({"set": {"forest.trees": "many"}}, "--set forest.trees"),
    ],
)
def test_a_mistyped_model_or_setting_gets_one_message(options, message):
    with pytest.raises(InputError, match=message):
        suite.choose(Settings(**options))


def test_leaving_out_the_folds_changes_no_final_model(case):
    key, rows, fit, _ = case
    if not fit.traits.combines:
        # As in a build, BLAS keeps to one thread; on several it rounds differently.
        with tasks.workers(1):
            alone = suite.final_model(key, rows, Settings(), suite.choose(Settings())[key])
        np.testing.assert_allclose(alone(rows.sample.x), fit.predict(rows.sample.x), atol=1e-9)
