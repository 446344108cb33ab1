"""What moved in the newest period, from simulated tables to page 1."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import moves as simulated
from reporter.analyses.drift.changes import with_changes
from reporter.analyses.drift.moves import find_moves
from reporter.analyses.drift.profile import profile
from reporter.analyses.page.plan import with_page
from reporter.render.text.plain import render_text
from reporter.runs import news
from reporter.settings import Settings
from reporter.tables.read import read_table


def tickets(delta=(), low=0.5, months=None):
    """300 a month from January 2025. After twelve months team Delta takes `delta` hours more, a month for each."""
    frames = []
    for k, shift in enumerate([0] * 12 + list(delta)):
        rng = np.random.default_rng(k)
        team, slow = rng.choice(["Alpha", "Bravo", "Delta", "Echo"], 300), rng.random(300) < (low if k > 11 else 0.5)
        hours = 20 + 10 * slow + shift * (team == "Delta") + rng.normal(0, 5, 300)
        start = pd.Timestamp("2025-01-01") + pd.DateOffset(months=k)
        opened = start + pd.to_timedelta(np.sort(rng.integers(start.days_in_month, size=300)), "D")
        frames.append(
            pd.DataFrame({"opened": opened, "team": team, "priority": np.where(slow, "Low", "High"), "hours": hours})
        )
    return pd.concat(frames[:months], ignore_index=True)


@pytest.fixture(scope="module")
def refresh(planned, study_of):
    def run(frame, previous=None, response="hours"):
        table, study, found = read_table(Settings(), frame), study_of(frame, response), planned(frame, response)
        found = found.model_copy(update={"profile": profile(table, study)})
        return with_page(with_changes(found, previous, table, study))

    return run


@pytest.fixture(scope="module")
def first(refresh):
    return refresh(tickets())


def page(result):
    return render_text("words/headline.md.j2", result) + " ".join(news.changes(result))


def test_a_move_is_told_while_it_lasts_and_is_material_when_it_starts_grows_or_ends(refresh, first):
    shifts, runs = [8, 8, 18, 0, 0], [first]
    for months in range(13, 18):
        runs.append(refresh(tickets(shifts, months=months), runs[-1]))
    told = [[(m.level, m.status) for m in (*run.changes.moved, *run.changes.ended)] for run in runs[1:]]
    assert told == [[("Delta", status)] for status in ("started", "lasting", "grown", "ended")] + [[]]
    assert [run.changes.material for run in runs[1:]] == [True, False, True, True, False]
    started, lasting, _, ended = runs[1:5]
    move = started.changes.moved[0]
    assert (move.column, move.before, move.now) == ("team", pytest.approx(25, abs=1), pytest.approx(33, abs=2))
    assert page(started).startswith("Hours rose in January 2026, for Delta.") and not started.changes.faults
    assert sum(line.strong for line in started.page.points[0].chart.lines) == 1
    assert page(lasting).startswith("Hours are still high in February 2026, for Delta.")
    assert "Nothing material" not in page(lasting) and "Accuracy held" not in page(lasting)
    assert page(ended).startswith("Hours are back to normal in April 2026, for Delta.")


def test_a_team_that_stays_slow_is_told_in_both_months(refresh, shared):
    runs = [None]
    for month in (1, 2, 3):
        runs.append(refresh(pd.read_csv(shared / f"cases/jobs/tickets_m{month}.csv"), runs[-1], "hours_to_resolve"))
    for run, status, hours in ((runs[2], "started", 38), (runs[3], "lasting", 37)):
        (move,) = (move for move in run.changes.moved if move.level)
        assert (move.level, move.status) == ("Delta", status)
        assert (move.before, move.now) == pytest.approx((25, hours), abs=1.5)
        assert "Delta" in page(run).splitlines()[0] and "Nothing material" not in page(run)


def test_a_file_that_holds_only_the_newest_month_is_compared_with_the_last_report(refresh):
    frame, runs = tickets([0, 8, 8, 0]), [None]
    for month in range(11, 16):
        runs.append(refresh(frame[300 * month :][:300].reset_index(drop=True), runs[-1]))
    told = [[(m.level, m.status) for m in (*run.changes.moved, *run.changes.ended) if m.column] for run in runs[2:]]
    assert told == [[], [("Delta", "started")], [("Delta", "lasting")], [("Delta", "ended")]]
    assert page(runs[3]).startswith("Hours rose in the newest rows, for Delta.")


def test_the_same_data_again_keeps_its_move_but_is_not_material(refresh, first):
    again = refresh(tickets([8]), refresh(tickets([8]), first)).changes
    assert [(move.level, move.status) for move in again.moved] == [("Delta", "lasting")] and not again.material


def test_a_change_of_mix_is_laid_at_no_team_s_door(refresh, first):
    found = refresh(tickets([0], low=0.9), first)
    assert [(move.column, move.mix.column) for move in found.changes.moved] == [(None, "priority")]
    assert "a change of mix" in page(found)


def test_a_month_that_stops_early_may_be_unfinished(refresh, first):
    found = refresh(tickets([0, 0]).query("opened < '2026-02-10'"), first)
    assert not found.changes.moved and "The figures for February 2026 may be unfinished." in page(found)


def test_a_halved_week_of_a_small_panel_is_news_where_the_predictors_make_it_plain(refresh):
    rng = np.random.default_rng(0)
    visits = rng.lognormal(6, 0.4, 30).repeat(3) * rng.lognormal(0, 0.1, 90)
    frame = pd.DataFrame(
        {
            "week": pd.date_range("2025-01-06", periods=30, freq="7D").repeat(3),
            "shop": ["A1", "B1", "C1"] * 30,
            "visits": visits,
        }
    )
    frame["sales"] = 9 * visits * rng.lognormal(0, 0.03, 90) * np.where(frame.index < 87, 1, 0.5)
    changes = refresh(frame, refresh(frame[:87], response="sales"), "sales").changes
    assert not changes.faults and changes.material
    assert [(m.column, m.now / m.before) for m in changes.moved] == [(None, pytest.approx(0.5, abs=0.05))]


def test_no_figure_rests_on_one_row():
    watch = simulated.panel(0)
    watch.y[watch.periods.of_row.argmax()] *= 3
    assert [(move.level, move.now) for move in find_moves(watch)] == [("A", None)]


def test_planted_moves_are_named_and_still_tables_are_quiet():
    assert all(simulated.names("D")(find_moves(simulated.tickets(seed, [1]))) for seed in range(8))
    assert sum(bool(find_moves(simulated.tickets(seed))) for seed in range(20)) <= 2
    assert simulated.names("D")(find_moves(simulated.tickets(0, 0.15 * np.arange(1, 8), 20)))
