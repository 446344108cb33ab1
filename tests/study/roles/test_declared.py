"""Roles from flags, the dictionary and the last run, and how they are shown."""

import json
import tomllib

import numpy as np
import pandas as pd
import pytest

from reporter.cli.commands import run
from reporter.errors import InputError
from reporter.results.data import Reading
from reporter.settings import Settings, parse
from reporter.study.prepare import as_settings, prepare, screen
from reporter.tables.read import read_table

N = 200


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    dose = random.uniform(5, 60, N)
    columns = {"exposure": dose, "a": random.integers(20, 40, N), "b": random.normal(size=N)}
    return pd.DataFrame(columns | {"site": np.arange(N) // 10, "attacks": random.poisson(dose / 10)})


@pytest.mark.parametrize(
    ("role", "kind", "reason"),
    [
        ("outcome", "count", "outcome"),
        ("identifier", "count", "identifier"),
        ("treatment", "count", None),
        ("weight", "count", "weights"),
        ("exposure", "count", "exposure"),
        ("trials", "proportion", "exposure"),
        ("failures", "proportion", "part_of_trials"),
        ("unit", "count", "group"),
    ],
)
def test_a_role_is_followed(study_of, frame, role, kind, reason):
    study = study_of(frame.drop(columns="site"), "attacks", roles={"A": role})
    record = next(column for column in study.data.columns if column.name == "a")
    assert (study.response.kind, record.reason, record.reading) == (kind, reason, Reading(role=role, basis="flag"))


def test_each_answer_to_a_question_settles_it(study_of, frame):
    (question,) = study_of(frame, "attacks").roles.questions
    assert question.flags == ("--role exposure=plain", "--role exposure=exposure")
    for flag, exposed in zip(question.flags, (False, True), strict=True):
        study = study_of(frame, "attacks", roles=flag.removeprefix("--role "))
        assert (study.roles.questions, study.sample.exposure is not None) == ((), exposed)


def test_a_flag_overrules_the_dictionary_and_both_a_guess(study_of, frame, tmp_path):
    (path := tmp_path / "columns.csv").write_text("column,role\nsite,plain\nb,outcome\nattacks,unit\n")
    study = study_of(frame, "attacks", dictionary=path, roles="b=plain")
    assert [study.roles.of(name) for name in ("site", "b")] == [Reading(basis="dictionary"), Reading(basis="flag")]
    assert study.plan.record.related_by == "random"
    path.write_text("column,role\nsite,units\n")
    with pytest.raises(InputError, match="Did you mean 'unit'"):
        study_of(frame, "attacks", dictionary=path)


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        (["attacks=unit"], "is the response"),
        (["b=weight"], "numbers of 0 or more"),
        (["a=trials", "exposure=exposure"], "Only one column"),
        (["sight=unit"], "Did you mean 'site'"),
    ],
)
def test_a_role_that_cannot_hold_is_refused(study_of, frame, roles, message):
    with pytest.raises(InputError, match=message):
        study_of(frame, "attacks", roles=roles)


def test_a_later_run_keeps_the_reading_unless_the_values_contradict_it(result_of):
    random = np.random.default_rng(1)
    whole = random.integers(2, 30, N)
    first = pd.DataFrame({"c": whole, "b": random.normal(size=N), "y": random.binomial(whole, 0.6)})
    previous, settings = result_of(first, models=("baseline",)), Settings(response="y", models=("baseline",))

    def role(frame, previous):
        return prepare(read_table(settings, frame), settings, previous).roles.of("c").role

    rarer = first.assign(y=random.binomial(whole, 0.05))
    assert (role(rarer, None), role(rarer, previous)) == ("plain", "trials")
    again = prepare(read_table(settings, first), settings, previous)
    assert not again.roles.questions and again.roles.of("c") == previous.data.columns[0].reading
    assert prepare(read_table(settings, rarer), settings, previous).roles.questions[0].columns == ("c",)
    assert role(first, result_of(rarer, models=("baseline",))) == "plain"
    assert role(first.assign(y=whole + random.integers(-1, 9, N)), previous) == "plain"


def test_a_later_run_does_not_refuse_over_the_event(result_of):
    random = np.random.default_rng(1)
    time = random.exponential(9, N)
    first = pd.DataFrame({"b": random.normal(size=N), "time": np.minimum(time, 15), "cens": 1 * (time > 15)})
    second = first.assign(time=time, cens=random.integers(0, 2, N))
    previous, settings = result_of(first, "time", ("baseline",)), Settings(response="time", models=("baseline",))
    with pytest.raises(InputError, match="--event cens=LEVEL"):
        prepare(read_table(settings, second), settings)
    assert prepare(read_table(settings, second), settings, previous).response.censoring.event == "0"


def test_each_level_keeps_the_whole_tables_failures(study_of, frame):
    frame, settings = frame.rename(columns={"a": "no_attacks"}), Settings(response="attacks")
    shared = as_settings(screen(read_table(settings, frame), settings))
    assert study_of(frame[:50], "attacks", **shared).response.exposure.column == "attacks + no_attacks"


def test_inspect_shows_the_roles_and_init_writes_them(frame, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    frame.to_csv("data.csv", index=False)
    assert run(["inspect", "data.csv", "--response", "attacks"]) == 0
    shown = " ".join(capsys.readouterr().out.split())
    assert "unit (by name and values)" in shown and "otherwise give --role exposure=exposure." in shown
    assert run(["inspect", "data.csv", "--response", "attacks", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["questions"][0]["columns"] == ["exposure"] and found["data"]["columns"][0]["reading"]["doubtful"]

    assert run(["init", "data.csv", "--response", "attacks", "--role", "b=outcome"]) == 0
    text = (tmp_path / "reporter.toml").read_text()
    written = {"b": "outcome", "site": "unit"}
    assert parse(tomllib.loads(text)["report"][0]).roles == written
    accepted = tomllib.loads(text.replace('# "exposure"', '"exposure"'))
    assert accepted["report"][0]["role"] == written | {"exposure": "exposure"}
