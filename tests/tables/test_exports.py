"""The outcomes in exports/CASES.md."""

import json
from pathlib import Path

import numpy as np
import pytest

from reporter.settings import Reading
from reporter.tables.read import read_table
from tests.tables.looking import cells, noted

FOLDER = Path(__file__).parent / "exports"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


def export(name, **options):
    return read_table(Reading(data=str(FOLDER / name), **options))


def summary(table, name):
    present = [value for value in cells(table, name) if value is not None]
    ends = (value[:10] if isinstance(value, str) else round(value, 3) for value in (min(present), max(present)))
    return len(table) - len(present), *ends


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("case", EXPECTED, ids=lambda case: case["file"])
def test_rows_kinds_and_ranges(case, named):
    table = export(case["file"], response=case["response"] if named else None)
    assert len(table) == case["rows"]
    assert {name: table.column(name).kind for name in case["kinds"]} == case["kinds"]
    assert not any("unreadable" in noted(column) for column in table.columns)
    for name, stated in case["values"].items():
        missing, low, high = summary(table, name)
        assert missing == stated["missing"]
        if name == "lon":  # Its figures are bounds.
            assert stated["min"] <= low < high <= stated["max"]
        elif "min" in stated:
            assert (low, high) == pytest.approx((stated["min"], stated["max"]), abs=0.005)


@pytest.mark.parametrize(
    ("file", "name", "expected"),
    [
        ("s_duration.sav", "stay", (0, 5, 122)),
        ("xtime_over.xlsx", "x", (0, 7.2, 35.28)),
        ("d_named.dta", "visit_date", (0, "2024-01-01", "2024-02-09")),
        ("x_MONYY7.xpt", "visit_date", (0, "2024-01-01", "2024-02-09")),
        ("period_date.parquet", "date", (0, "2024-01-01", "2024-02-09")),
        ("int96.parquet", "x", (1, "2024-01-02", "2024-02-09")),
        ("s_datemiss.sav", "visit", (4, "2023-04-04", "2023-05-13")),
        ("open_end_date.csv", "end_date", (14, "2023-01-11", "2024-01-27")),
        ("placeholder_dates.csv", "when", (2, "2020-01-01", "2020-01-28")),
    ],
)
def test_dates_and_durations(file, name, expected):
    assert summary(export(file), name) == expected


def test_a_posix_zone_counts_westwards():
    assert cells(export("tz_UTC_2.rds"), "x")[0] == "2024-01-15T07:00:00"


@pytest.mark.parametrize(
    ("file", "x", "y"),
    [
        ("thousands_dots.csv", "alter", "miete"),
        ("code_in_response.csv", "age", "cost"),
        ("code_in_predictor.csv", "age", "cost"),
    ],
)
def test_straight_lines_come_back(file, x, y):
    table = export(file)
    rows = ~(table.column(x).missing | table.column(y).missing)
    assert rows.mean() > 0.85
    assert np.corrcoef(table.column(x).values[rows], table.column(y).values[rows])[0, 1] > 0.85
    assert not any(note.values.get("assumed") for column in table.columns for note in column.notes)


def test_non_detects_are_low_and_marked():
    lead = export("non_detects.csv").column("lead")
    assert lead.below_limit.sum() == 30 and set(lead.values[lead.below_limit]) == {0.07}
    assert export("non_detects.csv", na=("ND",)).column("lead").missing.sum() == 30
    zinc = export("fullwidth_limit.csv").column("zinc")
    assert zinc.take(np.array([1, 0])).below_limit.tolist() == [False, True]


def test_signs_and_flags():
    assert cells(export("credit_debit.csv"), "Balance")[:2] == [3027.72, -1996.3]
    assert cells(export("accounting_dash.csv"), "Discount")[:3] == [0, 491.81, -425.02]
    flagged = export("flags_beside_numbers.tsv").column("2019")
    assert flagged.missing.sum() == 21 and flagged.values[0] == 75.6 and noted(flagged)["flags"]["count"] > 5


def test_each_choice_is_a_yes_or_no():
    listed = export("multiselect_codes.csv")
    assert [cells(listed, f"Q4: {choice}")[3] for choice in "12345"] == ["no", "yes", "no", "yes", "no"]
    assert cells(export("surveymonkey_ticks.csv"), "How do you travel? Car")[:2] == ["(blank)", "Car"]


def test_further_header_rows_are_labels_or_units():
    assert export("qualtrics_text.csv").column("Q2").label == "Hours of study"
    assert [column.unit for column in export("toa5_narrow.dat").columns[2:]] == ["Deg C", "%", "mm"]
    assert {column.unit for column in export("rdb_72_comments.txt").columns} == {None}


def test_a_pivot_table_keeps_its_groups():
    assert cells(export("pivot_compact.xlsx"), "Row Labels (group)")[8:10] == ["Area A", "Area B"]


@pytest.mark.parametrize("file", ["w_ggplot.RData", "xothersheet.xlsx"])
def test_sound_files_are_read(file):
    assert export(file, response="y").column("y").kind == "numeric"


def test_rows_that_come_in_equal_pairs_are_no_pivot_table(tmp_path):
    rows = [f"Place {k},Member {k}{own},{55 + k % 17},{(k + len(own)) % 2}" for k in range(50) for own in ("a", "bb")]
    rows[::6] = [row[:-1] + "0" for row in rows[::6]]
    (tmp_path / "votes.csv").write_text("\n".join(["place,member,opinion,vote", *rows]), encoding="utf-8")
    assert len(read_table(Reading(data=str(tmp_path / "votes.csv"))).column("vote").values) == 100
