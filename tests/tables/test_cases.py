"""The outcomes in cases/CASES.md, and known figures of real tables."""

import numpy as np
import pytest

from reporter.analyses.first_look.overview import describe
from reporter.errors import InputError
from reporter.settings import Reading, Settings
from reporter.study.prepare import prepare
from reporter.study.roles.screening import assign_roles
from reporter.tables.read import read_table
from tests.tables.looking import cells, contents, noted


def left_out(table, response):
    return {name: note.code for name, note in assign_roles(table, Settings(), response).items()}


def slope(table, x, y):
    return np.polyfit(table.column(x).numbers(), table.column(y).numbers(), 1)[0]


def test_the_reference(case):
    table = case("csv_plain.csv")
    assert len(table) == 90
    assert [values[0] for values in contents(table).values()] == [21.69, 6.0, "Besançon"]
    assert table.column("city").levels == ("Besançon", "Málaga", "Zürich")
    assert table.notes == ()


@pytest.mark.parametrize(
    "name", ["csv_semicolon_decimal_comma.csv", "csv_title_rows.csv", "csv_bom.csv", "csv_utf16_unicode_text.txt"]
)
def test_other_ways_of_saving_the_reference(case, name):
    assert contents(case(name)) == contents(case("csv_plain.csv"))


def test_skipped_titles_are_on_record(case):
    assert noted(case("csv_title_rows.csv")) == {"title_rows": {"count": 2}}


def test_windows_1252(case):
    table = case("csv_cp1252.csv")
    assert table.column("city").levels == ("Besançon", "Málaga", "Zürich")
    assert cells(table, "plan")[0] == "Basic – €5"
    assert list(noted(table)) == ["windows_text"]


@pytest.mark.parametrize("name", ["csv_r_write_csv_rownames.csv", "csv_r_write_table_short_header.txt"])
def test_r_row_names_are_left_out(case, name):
    table = case(name)
    assert [cells(table, name)[0] for name in ("score", "hours", "city")] == [11.18, 1.5, "Besançon"]
    assert left_out(table, "score") == {"(column 1)": "row_number"}


def test_na_among_numbers(case):
    hours = case("csv_na_token.csv").column("hours")
    assert (hours.kind, hours.missing.sum()) == ("numeric", 4)


def test_none_is_a_level(case):
    pain = cells(case("csv_none_level.csv"), "pain")
    assert (len(set(pain)), pain.count("None"), pain.count(None)) == (3, 27, 0)


def test_na_beside_regions_is_a_level_unless_overridden(case):
    table = case("csv_na_is_north_america.csv")
    assert cells(table, "region").count("NA") == 36
    assert noted(table.column("region")) == {"na_is_level": {"count": 36}}
    assert cells(case("csv_na_is_north_america.csv", na=("NA",)), "region").count(None) == 36


def test_codes_thousands_and_dates(case):
    assert case("csv_leading_zero_codes.csv").column("postcode").levels == ("01067", "04109", "80331")
    assert cells(case("csv_thousands.csv"), "income")[0] == 46520
    visits = cells(case("csv_dayfirst.csv"), "visit")
    assert visits[0] == "2024-04-03"
    assert None not in visits


def test_r_missing_values_of_every_type(case):
    table = case("r_na_every_type.rds")
    assert [table.column(name).missing.sum() for name in ("count", "flag", "code", "smoker")] == [2, 2, 2, 0]
    assert table.column("count").kind == "numeric"
    assert "NA" in table.column("code").levels
    assert table.column("smoker").levels == ("no", "yes", "(NA)")
    assert table.column("dose").levels == ("low", "medium", "high")


def test_r_dates_and_long_integers(case):
    first = [values[0] for values in contents(case("r_datatable_dates_int64.rds")).values()]
    assert first[-4:] == ["2024-03-21", "2023-02-06", "2024-02-07T23:30:00", 3000443216]


def test_haven_labels(case):
    dose = case("r_haven_labelled.rds").column("dose")
    assert (dose.levels, dose.missing.sum()) == (("Low", "Medium", "High"), 3)


def test_r_matrix_list_and_geometry_columns(case):
    table = case("r_scale_matrix_columns.rds")
    assert [column.name for column in table.columns if column.kind == "numeric"] == ["y", "x", "pc.1", "pc.2"]
    assert table.column("x").values.std(ddof=1) == pytest.approx(1)
    notes = case("r_list_geometry_columns.rds").notes
    assert [(note.code, *note.columns) for note in notes] == [("nested_column", "tags"), ("nested_column", "geometry")]


def test_r_unmarked_latin1(case):
    assert {"Zürich", "Málaga", "Köln"} == set(case("r_v2_unmarked_latin1.rds").columns[-1].levels)


def test_equal_names_stay_apart(case):
    table = case("r_duplicate_names.rds")
    assert len(table.columns) == 4
    assert slope(table, "x", "y") == pytest.approx(2, abs=0.3)
    assert slope(table, "x (2)", "y") == pytest.approx(0, abs=0.5)


def test_r_na_omit(case):
    table = case("r_na_omit_xz.rds")
    assert (len(table), left_out(table, "y")) == (118, {"id": "identifier"})


@pytest.mark.parametrize("name", ["r_zstd.rds", "r_matrix.rds", "r_workspace_glm.RData"])
def test_other_r_containers(case, name):
    table = case(name, response="y")
    assert len(table) == 120
    assert slope(table, "x", "y") == pytest.approx(2, abs=0.3)


def test_a_list_of_frames_asks(case):
    with pytest.raises(InputError, match=r"'train', 'test'.*--object"):
        case("r_list_of_frames.rds", response="y")
    assert len(case("r_list_of_frames.rds", object="test")) == 60


def test_names_are_kept_as_typed(case):
    table = case("names_symbols.csv")
    names = {column.name for column in table.columns}
    assert names >= {"Dose [mg/L]", 'Parent\'s "view"', "Rating\n(1-5)", "a|b *c* `d`", "_batch", "2024 sales"}
    assert table.column("Income band").levels == ("<$25k", "$25k-$50k", ">$50k")
    assert "$$" in table.column("Price").levels
    assert left_out(table, "Total score (%)") == {}
    assert [column.name for column in case("names_cjk.csv").columns] == ["満足度", "年齢", "地域", "Доход", "β (µg/m³)"]


def test_identifier_constant_and_empty_columns(case):
    found = left_out(case("model_scale_mean_leak.csv"), "scale_mean")
    assert found == {"id": "identifier", "wave": "constant", "empty": "empty"}
    assert left_out(case("model_repeated_sites.csv"), "bfi") == {}


def test_a_workbook_with_notes_title_and_footer(case):
    table = case("xlsx_second_sheet_title_footer.xlsx", response="yield")
    assert (len(table), table.column("2023").kind, table.column("sown").kind) == (120, "numeric", "date")
    assert (table.column("water").kind, table.column("water").missing.sum()) == ("numeric", 2)
    assert "None" in table.column("pest").levels
    assert noted(table)["total_row"] == {"count": 1}


def test_spss_labels_and_declared_missing(case):
    age, edu, trust = map(case("sav_labels_user_missing.sav").column, ("age", "edu", "trust"))
    assert (age.kind, age.missing.sum()) == ("numeric", 3)
    assert (edu.levels, edu.missing.sum()) == (("Primary", "Secondary", "Degree"), 2)
    assert (trust.kind, set(trust.values)) == ("numeric", {1, 2, 3, 4, 5})


def test_the_rainfall_table(shared):
    settings = Settings(data=str(shared / "data/DWD.csv"), response="mean annual rainfall ", missing="drop")
    study = prepare(read_table(settings), settings)
    altitude = next(item for item in describe(study, settings).relationships if item.name == "ALTITUDE")
    assert study.data.rows_used == 204
    assert altitude.correlation == pytest.approx(0.7585322, abs=1e-7)


def test_the_damaged_table(shared):
    with pytest.raises(InputError, match="line 782 has 20 fields"):
        read_table(Reading(data=str(shared / "data/bank_additional_damaged.csv")))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ames.csv", {"Order", "PID", "Pool QC"}),
        ("bike_day.csv", {"instant"}),
        ("bmd.csv", {"id"}),
        ("california_housing.csv", set()),
        ("gasoline.RData", set()),
        ("grouseticks.rds", {"INDEX"}),
        ("penguins.csv", {"(column 1)"}),
        ("telco_churn.csv", {"customerID"}),
        ("titanic.csv", {"PassengerId", "Name", "Ticket", "Cabin"}),
    ],
)
def test_roles_in_real_tables(shared, name, expected):
    assert set(left_out(read_table(Reading(data=str(shared / "data" / name))), None)) == expected
