import numpy as np
import pandas as pd
import pytest

from benchmarks.updates import FAULTS, examine, faults, simulate
from reporter.analyses.drift.changes import with_changes
from reporter.render.text.names import Names
from reporter.render.text.phrases import Phrases
from reporter.results.changes import Changes, Fault, ProfilePeriod
from reporter.runs.migration.changes import reshape
from reporter.settings import Settings
from reporter.tables.read import read_table
from tests.render.factory import make, result


def shops(months=37):
    """Twelve shops up to December 2025, whose sales double every December."""
    rng = np.random.default_rng(0)
    dates = pd.date_range(end="2025-12-01", periods=months, freq="MS").repeat(12)
    shop, level = np.tile(np.arange(12), months), np.where(dates.month == 12, 2, 1) * rng.lognormal(0, 0.05, len(dates))
    visits, promotion = (1000 + 100 * shop) * level, rng.lognormal(6, 0.2, len(dates))
    frame = {"date": dates, "shop": [f"Shop {k:02}" for k in shop], "format": np.where(shop % 2, "Mall", "Street")}
    revenue = (9 * visits + 4 * promotion) * rng.lognormal(0, 0.05, len(dates))
    return pd.DataFrame(frame | {"visits": visits.round(), "promotion": promotion.round(), "revenue": revenue.round()})


FULL = shops()
NEW = FULL.date == "2025-12-01"


def changed(rows=NEW, **values):
    return FULL.assign(**{name: FULL[name].mask(rows, value) for name, value in values.items()})


def words(found):
    shown = result(changes=make(Changes, faults=found))
    return " ".join(map(Phrases(Names(shown)).text, shown.page.news.faults)).replace("\u00a0", " ")


@pytest.fixture(scope="module")
def before():
    return examine(FULL[~NEW])[0]


def test_few_sound_updates_are_suspect_and_most_broken_ones_are():
    runs = [simulate(seed) for seed in range(2 * len(FAULTS))]
    assert sum(bool(sound) for _, _, sound, _ in runs) <= 1
    assert sum(not broken for _, _, _, broken in runs) <= 1


@pytest.mark.parametrize("months", [13, 16, 37])
def test_a_peak_that_the_same_season_had_is_sound(months):
    frame = shops(months)
    assert not faults(examine(frame[:-12])[0], frame)


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (changed(revenue=FULL.revenue / 1000), "For December 2025, revenue is about a thousandth of the usual"),
        (changed(revenue=-FULL.revenue), "For December 2025, the signs of revenue seem to have been flipped"),
        (changed(NEW | ~NEW, promotion=FULL.promotion * 2.2), "Throughout, promotion is about 2.2 times what it was"),
        (
            changed(format=FULL.format.replace("Mall", "Centre")),
            "For December 2025, Mall in format seems to have become",
        ),
        (FULL.replace("Mall", "Centre"), "Throughout, Mall in format seems to have become Centre"),
        (changed(promotion=0), "For December 2025, promotion is zero in 100% of rows"),
        (changed(promotion=np.nan), "For December 2025, promotion is empty"),
        (changed(date=pd.Timestamp("2026-01-01")), "There are no rows for December 2025"),
        (FULL[:-5], "December 2025 has 7 rows where about 12 were expected"),
        (FULL[:300], "cut short: it ends with December 2024, and has 300 rows where the last one had 432"),
        (FULL[FULL.date != "2024-05-01"], "12 rows that the last report had for 1 May to 31 May 2024 are gone"),
        (pd.concat([FULL, FULL[NEW]]), "12 rows for December 2025 are exact repeats"),
        (pd.concat([FULL[~NEW], FULL[-36:-24].assign(date=FULL.date.max())]), "for December 2025 are copies"),
        (FULL.drop(columns="visits"), "visits, which the last report used, is gone"),
        (FULL.rename(columns={"visits": "footfall"}), "visits was renamed footfall"),
    ],
)
def test_a_fault_is_named_with_its_period_and_column(before, frame, expected):
    found = faults(before, frame)
    assert expected in " ".join(words([fault]) for fault in found)


def test_a_move_without_an_export_s_signature_is_not_suspect(before):
    assert not faults(before, changed(visits=FULL.visits / 2, revenue=FULL.revenue / 2))
    assert not faults(before, changed(promotion=FULL.promotion * 2.6))


def test_other_units_are_found_on_an_uneven_calendar():
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.random.default_rng(0).integers(4, 15, 37).cumsum(), "D")
    frame = FULL.assign(date=days.repeat(12))
    earlier = examine(frame[~NEW])[0]
    assert [f.kind for f in faults(earlier, frame.assign(revenue=frame.revenue.mask(NEW, frame.revenue / 1000)))] == [
        "units"
    ]
    assert not faults(earlier, frame)


def test_a_profile_of_schema_1_still_shows_the_new_period(before):
    stored = {"profile": before.profile.model_dump(include={"rows", "columns"}) | {"sketch": [1, 2]}}
    reshape(stored)
    old = before.model_copy(update={"profile": type(before.profile).model_validate(stored["profile"])})
    assert not faults(old, FULL)
    assert "For December 2025, revenue" in words(faults(old, changed(revenue=FULL.revenue / 1000)))


@pytest.mark.parametrize(("unit", "expected"), [("year", "2025"), ("week", "the week of 1 December 2025")])
def test_a_period_is_named_in_its_own_unit(unit, expected):
    fault = Fault(kind="period_missing", period=ProfilePeriod(start=20423, end=20423, unit=unit))
    assert f"no rows for {expected}." in words([fault])


@pytest.fixture
def refresh(result_of):
    def run(frame, previous=None, **options):
        found = result_of(frame, "revenue", ("linear",), **options)
        return with_changes(found, previous, read_table(Settings(**options), frame))

    return run


def test_a_rename_comes_first_and_changes_no_driver(refresh):
    frame = FULL.drop(columns=["date", "shop"])
    after = refresh(frame.rename(columns={"visits": "footfall"}), refresh(frame))
    first = after.findings[0]
    assert (first.code, first.severity, first.columns) == ("suspect_update", "critical", ("footfall",))
    assert not after.changes.columns and not after.changes.drivers


def test_slow_loss_adds_up_but_rows_left_out_on_purpose_do_not(refresh):
    def fresh(rows):
        x, noise = np.random.default_rng(rows).normal(size=(2, rows))
        return pd.DataFrame({"x": x, "revenue": x + noise})

    runs = [refresh(fresh(400))]
    for rows in (312, 243, 190):
        runs.append(refresh(fresh(rows), runs[-1]))
    assert [run.changes.rows_lost for run in runs[1:]] == [False, True, True]
    assert "shrunk from 400 to 190 rows" in words(runs[-1].changes.faults)
    assert not refresh(fresh(400), runs[0], where=("x>0.5",)).changes.faults


def test_the_profile_holds_no_rare_level_and_no_left_out_column():
    frame = changed(FULL.index == 3, format="Kiosk").assign(clerk=[f"Clerk {k}" for k in FULL.index])
    stored = examine(frame)[0].profile.model_dump_json()
    assert "Mall" in stored and "Kiosk" not in stored and "lerk" not in stored
