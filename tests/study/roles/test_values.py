"""What the values show, under names that say nothing."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

N = 300


@pytest.fixture
def random():
    return np.random.default_rng(0)


def roles(study):
    return {name: reading.role for name, reading in study.roles.readings.items() if reading.role != "plain"}


def variables(study):
    return {variable.name: variable.levels for variable in study.sample.variables}


def test_cells_with_a_count_stand_for_their_cases(study_of, random):
    cells = pd.DataFrame(product("ab", "pq", "uvw"), columns=["y", "c1", "c2"]).assign(c3=random.integers(5, 60, 12))
    study = study_of(cells)
    assert (roles(study), len(study.sample), study.roles.of("c3").basis) == ({"c3": "weight"}, cells.c3.sum(), "values")


def test_a_flag_that_is_tied_to_a_capped_time_censors_it(study_of, random):
    time = random.exponential(40, N)
    study = study_of(pd.DataFrame({"c1": random.normal(size=N), "c2": 1 * (time > 52), "y": np.minimum(time, 52)}))
    assert roles(study) == {"c2": "event"} and (study.sample.censored == (time > 52)).all()


def test_a_part_and_its_whole_are_a_proportion_and_a_smaller_count_is_not(study_of, random):
    whole = random.integers(2, 30, N)
    frame = pd.DataFrame({"c1": whole, "c2": random.normal(size=N), "y": random.binomial(whole, 0.6)})
    assert roles(study_of(frame)) == {"c1": "trials"}
    assert not roles(study_of(frame.assign(y=np.minimum(whole, random.poisson(2, N)))))


@pytest.mark.parametrize(("steps", "part"), [(4, "quarter"), (12, "month")])
def test_decimal_years_are_a_series_with_a_season(study_of, random, steps, part):
    times = (1960 + (np.arange(120) + 1) / steps).round(3)
    study = study_of(
        pd.DataFrame({"rownames": times, "c1": times, "y": np.exp(times / 9 - 218 + random.normal(0, 0.01, 120))})
    )
    assert (roles(study), study.plan.record.related_by) == ({"c1": "time", "rownames": "identifier"}, "time")
    assert study.roles.is_cyclic(f"c1 ({part})") and study.series.calendar.unit == part
    assert (study.sample.x[:, 1] == (np.arange(120) + 1) % steps).all()
    assert (study.series.calendar.phase(study.series.period) == study.sample.x[:, 1]).all()


def test_even_steps_are_time_only_if_the_response_wanders(study_of, random):
    steps, noise = np.arange(1, 101), random.normal(size=100)
    assert roles(study_of(pd.DataFrame({"c1": steps, "y": noise.cumsum()}))) == {"c1": "time"}
    assert not roles(study_of(pd.DataFrame({"c1": steps, "y": steps / 10 + noise})))


@pytest.mark.parametrize("name", ["month", "Monat", "mois", "mes", "c2"])
def test_months_are_levels_in_any_language(study_of, random, name):
    years, months = np.divmod(np.arange(72), 12)
    study = study_of(pd.DataFrame({"c1": 2015 + years, name: months + 1, "y": random.normal(size=72)}))
    assert study.roles.is_cyclic(name) and variables(study)[name][:2] == ("January", "February")
    assert study.series.calendar.unit == "month"


@pytest.mark.parametrize("days", ["Mo Di Mi Do Fr", "lundi mardi mercredi jeudi vendredi", "lun mar mié jue vie"])
def test_named_days_are_in_calendar_order(study_of, random, days):
    study = study_of(pd.DataFrame({"c1": random.choice(days.split(), N), "y": random.normal(size=N)}))
    assert study.roles.is_cyclic("c1") and variables(study)["c1"] == tuple(days.split())


def test_repeated_measurements_have_a_unit_a_time_and_coded_arms(study_of, random):
    unit, week = np.divmod(np.arange(400), 10)
    y = week + random.normal(size=40)[unit] + random.normal(size=400)
    study = study_of(pd.DataFrame({"c1": unit + 1, "c2": week, "c3": unit // 10 + 1, "y": y}))
    assert roles(study) == {"c1": "unit", "c2": "time"}
    assert variables(study) == {"c2": (), "c3": ("1", "2", "3", "4")}


def test_codes_are_levels_where_the_response_jumps_about(study_of, random):
    code = random.choice(np.arange(1, 8), N, p=np.arange(1, 8) / 28)
    frame = pd.DataFrame({"c1": code, "y": random.normal(size=N)})
    assert variables(study_of(frame.assign(y=frame.y + 2 * (code % 2))))["c1"]
    assert not variables(study_of(frame.assign(y=frame.y + np.log(code))))["c1"]


def test_years_of_schooling_are_neither_a_cluster_nor_classes(study_of, random):
    school = random.choice(np.arange(8, 18), 900, p=np.array([8, 2, 3, 3, 40, 5, 10, 3, 20, 6]) / 100)
    frame = pd.DataFrame({"school": school, "c1": random.normal(size=900), "y": school + random.normal(0, 5, 900)})
    study = study_of(frame)
    assert (roles(study), variables(study)["school"], study.design.strata) == ({}, (), ())
    assert study_of(frame, "school").response.kind == "quantity"


def test_a_test_split_is_no_predictor(study_of, random):
    frame = pd.DataFrame(
        {"c1": random.choice(["Training", "Testing"], N), "c2": random.normal(size=N), "y": random.normal(size=N)}
    )
    assert list(variables(study_of(frame))) == ["c2"]


def test_a_measurement_that_only_one_class_has_is_an_outcome(study_of, random):
    found = random.random(N) < 0.3
    cycles = np.where(found, random.uniform(15, 50, N), 45)
    assert roles(study_of(pd.DataFrame({"c1": cycles, "c2": random.normal(size=N), "y": found}))) == {"c1": "outcome"}


def test_what_is_measured_with_a_trials_result_is_an_outcome_and_a_baseline_is_not(study_of, random):
    frame = pd.DataFrame(random.normal(size=(N, 4)), columns=["bp_week0", "bp_week4", "bp_week12", "pulse_week4"])
    study = study_of(frame.assign(arm=random.choice(["placebo", "new"], N)), "bp_week4")
    assert roles(study) == {"bp_week12": "outcome", "pulse_week4": "outcome", "arm": "treatment"}
    assert study.roles.control("arm") == "placebo"


def test_start_stop_rows_show_their_start_and_subject(study_of, random):
    first, more = random.exponential(50, (2, 100)).round(2) + 1
    rows = [
        (k * 7, *span, ended)
        for k in range(100)
        for *span, ended in ((0, first[k], 0), (first[k], first[k] + more[k], k % 2))
    ]
    study = study_of(pd.DataFrame(rows, columns=["c1", "c2", "y", "status"]).assign(c3=random.normal(size=200)))
    assert roles(study) == {"c1": "unit", "c2": "start", "status": "event"}
    assert len(np.unique(study.sample.units)) == 100


def test_of_several_endings_the_longest_lasting_is_censored_and_asked_about(study_of, random):
    time = random.exponential(9, N)
    status = np.where(time > 10, 2, random.choice([1, 1, 1, 3], N))
    study = study_of(
        pd.DataFrame(
            {"c1": random.normal(size=N), "time": np.minimum(time, random.uniform(10, 20, N)), "status": status}
        ),
        "time",
    )
    assert study.response.censoring.event == "1" and study.roles.questions[0].code == "event_level"
    assert (study.sample.competing == (status == 3)).all()


def test_a_censoring_flag_belongs_to_the_tables_own_time(study_of, random):
    frame = pd.DataFrame({"y": random.exponential(9, N), "c1": random.normal(size=N), "cnsr": random.integers(0, 2, N)})
    assert study_of(frame).response.kind == "duration"
    assert study_of(frame.assign(time=random.exponential(9, N))).response.censoring is None


def test_rows_and_units_get_their_nouns(study_of, random):
    frame = pd.DataFrame({"customerID": np.arange(N) * 3, "Chick": np.arange(N) // 10, "c1": random.normal(size=N)})
    study = study_of(frame.assign(y=random.normal(size=N), c2=random.choice(["red", "Other", "don't know"], N)))
    assert (study.data.row_noun_plural, study.roles.noun("Chick")) == ("customers", ("chick", "chicks"))
    assert study.roles.residual_levels("c2") == {"Other", "don't know"}


def test_numbered_blocks_of_the_same_years_are_a_panel_and_a_factorial_is_not(study_of, random):
    def crossed(name, count):
        frame = pd.DataFrame(product(range(1, 7), range(1, count + 1)), columns=["c1", name])
        return study_of(frame.assign(y=frame[name] - 3 * frame.c1 + random.normal(size=len(frame))))

    panel = crossed("year", 15)
    assert roles(panel) == {"c1": "unit", "year": "time"} and panel.series.keys == ("c1",)
    assert "c1" not in roles(crossed("dose", 15)) | roles(crossed("week", 4))


def test_named_units_are_in_time_order_however_the_rows_are_sorted(study_of, random):
    frame = pd.DataFrame(product([f"State {letter}land" for letter in "abcdefghijkl"], range(1970, 1987)))
    frame = frame.set_axis(["state", "year"], axis=1).assign(y=np.repeat(random.normal(0, 9, 12), 17))
    frame["y"] += random.normal(size=len(frame))
    assert [study_of(own).plan.record.related_by for own in (frame, frame.sort_values("year"))] == ["time"] * 2


def test_a_time_beside_a_flag_named_for_an_event_is_censored(study_of, random):
    flag = random.binomial(1, 0.8, N)
    study = study_of(pd.DataFrame({"time": random.exponential(30, N), "rejection": flag, "c1": flag[::-1]}), "time")
    assert roles(study) == {"rejection": "event"} and (study.sample.censored == (flag == 0)).all()


@pytest.mark.parametrize(
    ("name", "zeros", "of"),
    [
        ("lnw", 0, "w"),
        ("LnArea", 0, "Area"),
        ("lwage", 0, "wage"),
        ("LNOx", 0, None),
        ("lnox", 0, None),
        ("lnw", 50, None),
    ],
)
def test_a_logarithm_is_turned_back_only_if_name_and_values_leave_no_doubt(study_of, random, name, zeros, of):
    frame = pd.DataFrame({name: random.normal(5, 1, N) * (np.arange(N) >= zeros), "c1": random.normal(size=N)})
    assert study_of(frame, name).roles.exponential(name) == of


def test_the_responses_own_logarithm_is_a_leak_and_no_second_result(study_of, random):
    mass = random.lognormal(size=N)
    study = study_of(pd.DataFrame({"mass": mass, "log_mass": np.log(mass), "c1": random.normal(size=N)}), "mass")
    assert [column.reason for column in study.data.columns] == [None, "leak", None]
