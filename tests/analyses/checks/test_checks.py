import re
import shlex

import numpy as np
import pytest

from benchmarks.checks import FAULTS, analyse, clean, failed, with_fault
from reporter.render.text.plain import render_text
from reporter.settings import split_names


def finding(result, code):
    return next(found for found in result.findings if found.code == code)


def appendix(result):
    text = render_text("sections/checks.md.j2", result)
    assert not re.search(r"\b(nan|None|not defined)\b", text)
    return text


@pytest.mark.parametrize("classes", [False, True])
def test_a_clean_table_fails_no_check(classes):
    result = analyse(clean(0, classes=classes))
    assert not failed(result)
    assert "all passed" in appendix(result)


@pytest.mark.parametrize("code", FAULTS)
def test_a_planted_fault_fails_its_check_and_becomes_a_finding(code):
    result = with_fault(code, 0)
    assert finding(result, code).severity == failed(result)[code].severity
    assert "| failed |" in appendix(result)


def test_the_subgroup_is_named():
    found = finding(with_fault("subgroup", 1), "subgroup")
    assert (found.columns, found.values["level"], found.severity) == (("region",), "west", "critical")


def test_errors_that_grow_with_the_response_are_no_subgroup():
    frame = clean(0, 1500)
    noise = np.random.default_rng(1).lognormal(0, 0.2, len(frame))
    assert "subgroup" not in failed(analyse(frame.assign(y=np.where(frame.region == "west", 50, 10) * noise)))


def test_an_unpruned_tree_is_found_to_overfit():
    parameters = {"tree.cp": 0, "tree.minsplit": 2, "tree.minbucket": 1, "tree.maxdepth": 30}
    assert finding(analyse(clean(0), parameters=parameters), "overfit").values["models"] == ["tree"]


def test_models_that_tie_are_named():
    assert set(finding(analyse(clean(0), ("linear", "ridge")), "tie").values["models"]) == {"linear", "ridge"}


def test_held_out_groups_are_a_finding():
    frame = clean(0).assign(site=np.arange(400) % 40)
    assert finding(analyse(frame, group="site"), "structure").columns == ("site",)


def test_a_rule_of_several_columns_is_too_good_to_be_true():
    frame = clean(0)
    frame["y"] = 10.0 * (frame.region == "west") + 3.5 * (frame.team < "t") + frame.a
    assert finding(analyse(frame), "near_perfect").severity == "critical"


def test_findings_run_from_the_gravest():
    frame = clean(0)[:45]
    result = analyse(frame.assign(twice=2 * frame.y, g=frame.a + 0.05 * frame.f**2))
    assert [found.code for found in result.findings if found.severity == "critical"][:2] == ["leak", "few_rows"]
    assert finding(result, "collinearity").severity == "warning"


@pytest.mark.parametrize(("noise", "severity"), [(0.5, "critical"), (500, "warning")])
def test_a_sibling_reaches_page_1_only_if_the_score_rests_on_it(result_of, noise, severity):
    frame = clean(0).rename(columns={"y": "flow_mean"})
    name = "flow peak, 'raw' $x"
    frame[name] = frame.flow_mean + np.random.default_rng(1).normal(0, noise, len(frame))
    found = finding(result_of(frame, "flow_mean", ("linear",), drop=("f",)), "suspect")
    assert (found.columns, found.severity) == ((name,), severity)
    flag, names = shlex.split(found.values["drop"])
    assert (flag, split_names(names)) == ("--drop", ["f", name])
    dropped = result_of(frame, "flow_mean", ("linear",), drop=("f", name))
    assert found.values["error_without"] == pytest.approx(dropped.models["linear"].metrics.cv["rmse"], rel=0.02)


def test_a_kept_leak_is_said_to_inflate_the_score():
    frame = clean(0)
    result = analyse(frame.assign(y=frame.a + frame.b), keep=("a", "b"))
    assert "a and b add up to y. They were kept on request, so the scores here are inflated" in appendix(result)
    assert finding(result, "leak").values["skill_without"] < 0.05


@pytest.mark.parametrize(
    ("file", "response", "leaks"),
    [
        ("data/bike_day.csv", "cnt", {"casual", "registered"}),
        ("data/bike_hour.csv", "cnt", {"casual", "registered"}),
        ("data/headwater_streams.csv", "stream", {"Class", "ID"}),
        ("data/nhanes.rds", "Diabetes", {"DiabetesAge"}),
        ("data/nhanes.rds", "BPSysAve", {"BPSys1", "BPSys2", "BPSys3"}),
        ("cases/model_scale_mean_leak.csv", "scale_mean", {"q1", "q2", "q3", "q4", "q5"}),
        ("data/diamonds.rds", "price", set()),
        ("data/ames.csv", "SalePrice", set()),
        ("data/penguins.csv", "species", set()),
        ("data/gasoline.RData", "octane", set()),
        ("cases/model_separation.csv", "event", set()),
    ],
)
def test_real_tables_lose_their_leaks_and_no_more(shared, study_of, file, response, leaks):
    study = study_of(None, response, data=str(shared / file))
    assert {column.name for column in study.data.columns if column.reason == "leak"} == leaks


@pytest.mark.parametrize(("name", "asked"), [("call_length", True), ("age", False), ("previous_total", False)])
def test_the_report_asks_whether_the_one_strong_predictor_is_known_beforehand(name, asked):
    result = analyse(clean(0).rename(columns={"a": name}), ("linear",))
    assert (f"rests on {name}. Is it known before y is?" in render_text("sections/accuracy.md.j2", result)) == asked


def test_skill_that_is_spread_raises_no_question():
    frame = clean(0)
    result = analyse(frame.assign(y=frame.y + 2 * (frame.c + frame.d + frame.e)), ("linear",))
    assert "rests_on_one" not in {found.code for found in result.findings}
