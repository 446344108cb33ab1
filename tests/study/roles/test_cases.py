"""Tables laid out as people keep them, and names that mislead. Hazard ratios are those of lifelines and R."""

import pytest

from reporter.analyses.associations.analysis import associate
from reporter.settings import Settings
from reporter.study.prepare import prepare
from reporter.tables.read import read_table


@pytest.fixture
def case(shared):
    def read(name, response):
        settings = Settings(data=str(shared / "cases" / f"{name}.csv"), response=response)
        study = prepare(read_table(settings), settings)
        found = associate(study, settings)
        return study, {association.name: association for association in found.associations}, found.overall

    return read


def left_out(study):
    return {column.name: column.reading.role for column in study.data.columns if column.reason}


def rising(association):
    """The ratio of the level that sorts last to the other."""
    first, second = (group.level for group in association.groups)
    return association.ratio.estimate ** (1 if first < second else -1)


@pytest.mark.parametrize(
    ("name", "response", "rows", "censored", "ratio", "roles"),
    [
        ("negative_durations", "time", 397, None, 0.52, {"status": "event"}),
        ("adtte", "AVAL", 400, 124, 0.54, {"CNSR": "event"}),
        (
            "second_endpoint",
            "OS_MONTHS",
            500,
            None,
            0.40,
            {"OS_STATUS": "event", "PFS_MONTHS": "outcome", "PFS_STATUS": "outcome"},
        ),
        ("event_1yes_2no", "survival_days", 400, 124, 0.56, {"died": "event"}),
        (
            "death_and_followup_columns",
            "days_to_death",
            400,
            127,
            0.62,
            {"vital_status": "event", "days_to_last_followup": "end"},
        ),
    ],
)
def test_a_trial_in_any_layout_gives_its_hazard_ratio(case, name, response, rows, censored, ratio, roles):
    study, found, _ = case(f"layouts/{name}", response)
    arm = found.get("arm") or found["ARM"]
    assert (study.response.kind, study.data.rows_used, left_out(study)) == ("duration", rows, roles)
    assert censored in (None, study.response.censoring.rows)
    assert arm.clear and rising(arm) == pytest.approx(ratio, abs=0.05)


def test_an_answer_coded_1_and_2_is_cautioned(shared, result_of):
    result = result_of(None, "survival_days", ("baseline",), data=str(shared / "cases/layouts/event_1yes_2no.csv"))
    assert result.questions[0].flags == ("--event died=1", "--event died=2")
    (caution,) = (result.findings[caution.finding] for caution in result.page.cautions)
    assert (caution.code, caution.columns[0]) == ("assumed_reading", "died")


def test_two_dates_give_a_duration_and_the_start_explains_no_leaving(case):
    study, found, _ = case("layouts/start_and_end_dates", "cancel_date")
    assert study.response.kind == "duration" and rising(found["plan"]) == pytest.approx(0.5, abs=0.1)
    study, _, overall = case("layouts/start_and_end_dates", "churned")
    assert (overall.lead, left_out(study)["signup_date"]) == ("plan", "start")


def test_start_stop_rows_and_late_entry_are_at_risk_from_their_start(case):
    study, found, _ = case("traps/start_stop", "tstop")
    assert rising(found["treated"]) == pytest.approx(1.02, abs=0.02) and not found["treated"].clear
    assert study.plan.record.columns == ("id",)
    study, found, _ = case("traps/delayed_entry", "exit_age")
    assert (study.sample.entry == study.table.column("entry_age").values).all() and "entry_age" not in found


@pytest.mark.parametrize(
    ("name", "response", "column", "trials"),
    [
        ("successes_failures", "germinated", "treatment", "germinated + not_germinated"),
        ("conversions_of_visitors", "signups", "campaign", "sessions"),
    ],
)
def test_successes_are_a_share_of_their_trials(case, name, response, column, trials):
    study, found, _ = case(f"layouts/{name}", response)
    assert (study.response.kind, study.response.exposure.column) == ("proportion", trials)
    assert sorted(group.observed for group in found[column].groups) == pytest.approx([0.296, 0.604], abs=0.001)


def test_a_numbered_series_key_is_levels(case):
    study, found, _ = case("layouts/numbered_series_key", "Umsatz")
    assert (found["Warengruppe"].form, found["Warengruppe"].clear) == ("levels", True)
    assert study.roles.is_flow("Umsatz")


def test_a_last_activity_is_left_out_and_the_real_driver_stays(case):
    study, found, _ = case("layouts/last_activity_date", "left")
    assert found["source"].clear
    assert sorted(group.observed for group in found["source"].groups) == pytest.approx([0.13, 0.57], abs=0.01)
    assert [finding.columns for finding in study.findings] == [("last_review_date",)]


def test_a_year_and_month_in_german_are_one_series(case):
    study, _, _ = case("layouts/year_month_other_language", "Besucher")
    assert (study.series.count, study.series.calendar.unit, study.roles.is_cyclic("Monat")) == (1, "month", True)


@pytest.mark.parametrize(
    ("name", "response", "lead"),
    [
        ("hours_status", "hours", "status"),
        ("travel_event", "travel_time", "event"),
        ("product_name", "sales", "name"),
        ("paid_by", "amount", "paid_by"),
        ("design_weight", "cost", "design_weight"),
        ("rent_population", "rent", "population"),
        ("exposure_dose", "attacks", "exposure"),
        ("items_total", "items", "total"),
        ("cars_size", "cars", "size"),
    ],
)
def test_a_misleading_name_stays_a_predictor(case, name, response, lead):
    study, found, _ = case(f"traps/{name}", response)
    assert not left_out(study) and study.roles.of(lead).role == "plain"
    assert found[lead].clear == (name != "hours_status")
    assert (study.response.censoring, study.response.exposure, study.response.weights) == (None, None, None)
