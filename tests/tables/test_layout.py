"""Titles, subtotals and second tables around and among the rows."""

import numpy as np
import pandas as pd
import pytest

from reporter.errors import InputError
from tests.tables.looking import contents, noted

RANDOM = np.random.default_rng(0)
FARMS = pd.DataFrame(
    {
        "region": np.repeat(["east", "north", "south"], 20),
        "area": RANDOM.normal(10, 2, 60).round(2),
        "crop": RANDOM.integers(10, 90, 60),
    }
)
PLAIN = FARMS.to_csv(index=False)


def summary(label, rows, how="sum"):
    return pd.DataFrame([{"region": label, **rows[["area", "crop"]].agg(how).round(2)}])


@pytest.mark.parametrize("response", [None, "crop"])
@pytest.mark.parametrize(
    "title",
    ["Farm survey, Kent, 2024", "Farm survey, Kent, spring", "Site:,Kent,UK\nYear:,2024,spring", "place,size,size"],
)
def test_a_title_as_wide_as_the_header(read, title, response):
    assert contents(read(f"{title}\n{PLAIN}", response=response)) == contents(read(PLAIN))


def test_the_response_shows_which_row_is_the_header(read):
    assert contents(read(f"Farms,Kent,spring\n{PLAIN}", response="crop")) == contents(read(PLAIN))


def test_a_level_given_as_the_response_does_not_move_the_header(read):
    text = PLAIN.replace("east", "west", 1)
    assert contents(read(text, response="west")) == contents(read(text))


@pytest.mark.parametrize(
    ("label", "how"), [("{} Total", "sum"), ("Subtotal", "sum"), ("", "sum"), ("Average of {}", "mean")]
)
@pytest.mark.parametrize("step", [1, -1])
def test_subtotals_below_or_above_their_rows_are_skipped(read, label, how, step):
    parts = [
        part
        for name, rows in FARMS.groupby("region")
        for part in (rows, summary(label.format(name), rows, how))[::step]
    ]
    table = read(pd.concat([*parts, summary("Grand Total", FARMS)]).to_csv(index=False))
    assert contents(table) == contents(read(PLAIN))
    assert noted(table)["summary_rows"]["count"] >= 2


@pytest.mark.parametrize("label", ["All", "Total for all regions"])
def test_a_total_in_the_first_row_is_skipped(read, label):
    assert contents(read(pd.concat([summary(label, FARMS), FARMS]).to_csv(index=False))) == contents(read(PLAIN))


@pytest.mark.parametrize("label", ["Total", "Average", "All Saints", ""])
@pytest.mark.parametrize("every", [3, 7, 59])
def test_a_level_named_like_a_total_stays(read, label, every):
    frame = FARMS.assign(region=FARMS.region.where(FARMS.index % every != 2, label))
    assert len(read(frame.to_csv(index=False))) == 60


@pytest.mark.parametrize("gap", ["\n", ",,\n"])
def test_a_summary_table_below_is_skipped(read, gap):
    table = read(PLAIN + gap + "Summary,,\nregion,mean area,mean crop\neast,10.1,51\nnorth,9.8,48\n")
    assert contents(table) == contents(read(PLAIN))
    assert noted(table)["second_table"] == {"count": 4}


def test_two_large_tables_are_refused(read):
    with pytest.raises(InputError, match="second table begins at 'shop'"):
        read(PLAIN + ",,\n" + PLAIN.replace("region,area,crop", "shop,price,sold"))


def test_a_table_that_goes_on_under_its_own_header_is_one(read):
    assert len(read(PLAIN + ",,\n" + PLAIN)) == 120


def test_long_notes_under_the_table_are_no_second_table(read):
    notes = "".join(f"{word},Source of {word},See the office's page\n" for word in ("area", "crop") * 20)
    table = read(f"{PLAIN}\nNotes,,\n{notes}")
    assert contents(table) == contents(read(PLAIN))


def test_real_names_under_a_programs_own(read):
    assert contents(read(f"V1,V2,V3\n{PLAIN}")) == contents(read(PLAIN))
    answers = "yes,north\nno,south\nno,north\n" * 10
    assert [column.name for column in read(f"V1,V2\nanswer,region\n{answers}").columns] == ["answer", "region"]
    assert read(f"V1,V2\nanswer,region\n{answers}", response="V1").column("V1").label == "answer"
    assert len(read(f"V1,V2\n{answers}")) == 30


def test_undecided_is_no_answer_beside_bands(read):
    column = read("age,y\n" + "18-23,1\n69+,2\nUndecided,3\n24-28,4\n29-33,5\n" * 5).column("age")
    assert (column.kind, column.levels) == ("ordered", ("18-23", "24-28", "29-33", "69+"))
