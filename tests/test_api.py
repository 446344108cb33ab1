import html
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from sklearn.neighbors import KNeighborsRegressor

import reporter


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(1)
    x, noise = rng.normal(size=(2, 150))
    return pd.DataFrame({"cost $ in $": x, "noise": noise, "y": 3 * x + rng.normal(size=150)})


@pytest.fixture(scope="module")
def analysis(frame, tmp_path_factory):
    new = tmp_path_factory.mktemp("new") / "new.csv"
    frame.head(3).drop(columns="y").to_csv(new, index=False)
    estimators = {"k/NN": KNeighborsRegressor()}
    return reporter.analyze(frame, "y", models=["linear"], estimators=estimators, predict=new, repeats=1, author="Lab")


def run(script, folder):
    (folder / "script.py").write_text(script)
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.run([sys.executable, "script.py"], cwd=folder, env=env, capture_output=True, text=True)


def test_an_analysis_has_the_result_and_the_users_estimator(analysis):
    assert analysis.best_model == "linear" and analysis.models["k/NN"].status == "fitted"
    assert [(driver.name, driver.direction) for driver in analysis.drivers] == [("cost $ in $", "up")]
    assert "cost $ in $" in analysis.headline and "linear" in repr(analysis)


def test_tables_are_frames_of_unrounded_numbers(analysis):
    scores = analysis.tables["scores"]
    assert scores["RMSE"].dtype == float
    assert analysis.models["linear"].metrics.test["rmse"] in set(scores["RMSE"])


def test_figures_keep_the_theme_and_their_names_when_the_caller_draws_them(analysis, tmp_path):
    figure = analysis.figures["importance"]
    assert isinstance(figure, Figure)
    figure.savefig(tmp_path / "figure.svg")
    label = next(text for text in figure.findobj(Text) if text.get_text() == "cost $ in $")
    assert (label.get_parse_math(), label.get_fontname()) == (False, "Reporter Sans")


def test_saving_and_loading_lose_nothing(analysis, tmp_path):
    analysis.save(tmp_path)
    loaded = reporter.load(tmp_path)
    assert loaded.result.model_dump_json() == analysis.result.model_dump_json()
    pd.testing.assert_frame_equal(loaded.predictions, analysis.predictions, check_dtype=False)


def test_rendering_changes_only_the_looks_that_are_named(analysis, tmp_path):
    analysis.render(tmp_path, "html", title="Costs")
    page = (tmp_path / "report.html").read_text()
    assert "<title>Costs</title>" in page and "Lab · " in page and not (tmp_path / "report.pdf").exists()
    assert analysis.result.style.title is None


def test_a_notebook_shows_the_report(analysis):
    assert "<title>Y rises with cost $ in $</title>" in html.unescape(analysis._repr_html_())


@pytest.mark.parametrize(
    ("data", "options", "message"), [([1, 2], {}, "not a list"), ("a.csv", {"fold": 3}, "Did you mean 'folds'")]
)
def test_bad_arguments_are_input_errors(data, options, message):
    with pytest.raises(reporter.InputError, match=message):
        reporter.analyze(data, "y", **options)


def test_importing_loads_no_library(tmp_path):
    assert run("import sys, reporter; print({'numpy', 'pydantic'} & set(sys.modules))", tmp_path).stdout == "set()\n"


def test_a_script_with_no_main_guard_runs_once_and_finds_its_state_as_it_left_it(frame, tmp_path):
    frame.to_csv(tmp_path / "data.csv", index=False)
    script = """
import logging, os, random, sys, tempfile
import matplotlib, numpy as np, pandas as pd, psutil
import rich.style  # draws a random number as it loads, and scikit-learn loads it
import reporter

tempfile.tempdir = os.getcwd()  # so that no formula is found ready-made
print("ran")
frame = pd.read_csv("data.csv")
matplotlib.rcParams["font.size"] = 31

def state():
    return (frame.to_csv(), list(dict.items(matplotlib.rcParams)), random.getstate(), np.random.get_state()[1].tolist(),
            np.random.get_state()[2], logging.root.handlers[:], logging.root.level, dict(os.environ))

before = state()
built = reporter.build(frame, "y", models="linear", repeats=1, format="html", out="out", jobs=2)
analysis = reporter.load(built.folder)
analysis.figures["summary"], analysis._repr_html_()
for a, b in zip(before, state()):
    assert a == b, set(str(a).split(",")) ^ set(str(b).split(","))
left = [" ".join(child.cmdline()) for child in psutil.Process().children()]
assert all("resource_tracker" in command for command in left), left  # these end with the interpreter
assert "matplotlib.pyplot" not in sys.modules
"""
    done = run(script, tmp_path)
    assert (done.stdout, done.stderr) == ("ran\n", "")
    assert (tmp_path / "out" / "report.html").exists()


def test_new_rows_may_be_a_frame(analysis, frame, tmp_path):
    new = frame.head(3).drop(columns="y")
    built = reporter.build(frame, "y", models="linear", predict=new, repeats=1, format="html", out=tmp_path)
    assert built.result.predictions.source == "data frame"
    assert list(reporter.load(tmp_path).predictions.prediction) == pytest.approx(list(analysis.predictions.prediction))


def test_the_response_may_be_named_by_a_label_of_several_levels(frame):
    labelled = frame.set_axis(pd.MultiIndex.from_tuples([("in", "a"), ("in", "b"), ("out", "y")]), axis=1)
    assert reporter.analyze(labelled, ("out", "y"), models="linear", repeats=1).drivers[0].name == "in a"


@pytest.mark.parametrize(("name", "scale"), [("y", 1e200), ("noise", 1e200), ("noise", 1e-200)])
def test_numbers_whose_squares_no_float_holds_are_refused(frame, name, scale):
    with pytest.raises(reporter.InputError, match=f"'{name}' has values of size"):
        reporter.analyze(frame.assign(**{name: frame[name] * scale}), "y")
