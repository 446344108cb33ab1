"""Some of a file's rows, and the rows of several files."""

import pytest

from reporter.errors import InputError
from reporter.settings import Reading
from reporter.tables.read import read_like, read_table
from reporter.tables.sources import fetching, source
from tests.tables.looking import cells, contents, noted

TEXT = """region,year,day,age,a>b
North,2019,2019-12-31 18:00,<18,1
South,2020,2020-01-01 09:00,18-64,2
North,2021,2020-02-29 23:00,65+,3
"East, far",,,18-64,4
"""


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        (["region=north"], [1, 3]),
        (["region = North,South", "year>=2020"], [2, 3]),
        (["region=East, far"], [4]),
        (["year!=2020"], [1, 3]),
        (["day<=2019-12-31"], [1]),
        (["day=2020"], [2, 3]),
        (["day>2020-01"], [3]),
        (["age>=18-64"], [2, 3, 4]),
        (["age=<18"], [1]),
        (["a>b<2"], [1]),
    ],
)
def test_conditions(read, where, rows):
    table = read(TEXT, where=where)
    assert table.row_numbers.tolist() == cells(table, "a>b") == rows
    assert table.column("region").counts().all()
    assert noted(table)["where"]["kept"] == len(rows)


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("region", "give a column"),
        ("regoin=North", "Did you mean 'region'"),
        ("region=Nroth", "Did you mean 'North'"),
        ("region>North", "has no order"),
        ("year>soon", "holds numbers"),
        ("day>1/2/2020", "Write one as"),
        ("year>2030", "leaves no rows"),
    ],
)
def test_bad_conditions(read, where, message):
    with pytest.raises(InputError, match=message):
        read(TEXT, where=[where])


def test_new_rows_are_not_selected(read, tmp_path):
    table = read(TEXT, where=["region=North"])
    assert len(read_like(str(tmp_path / "table.csv"), table, Reading(where=["region=North"]))) == 4


@pytest.fixture
def exports(tmp_path):
    folder = tmp_path / "exports [1]"
    folder.mkdir()
    (folder / "01.csv").write_text("day,zip,y\n01/02/2024,80331,1.5\n02/02/2024,80331,2.5\n")
    (folder / "02.csv").write_text("y;Day;zip\n3,5;13/03/2024;01067\n")
    (folder / "03.csv").write_text("day,zip,y\n")
    return folder


def test_files_are_stacked_and_typed_together(exports):
    reading = Reading(data=f"{exports}/*.csv")
    table = read_table(reading)
    assert contents(table) == {
        "day": ["2024-02-01", "2024-02-02", "2024-03-13"],
        "zip": ["80331", "80331", "01067"],
        "y": [1.5, 2.5, 3.5],
    }
    assert (noted(table)["several_files"], source.stem(reading)) == ({"count": 2}, "exports [1]")
    assert table.source.sha256 == fetching.fingerprint(reading)
    (exports / "04.csv").write_text("day,zip,y\n14/03/2024,1,1\n")
    assert table.source.sha256 != fetching.fingerprint(reading)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("day,y\n14/03/2024,1\n", "01.csv has a column 'zip' and 04.csv does not"),
        ("y;Day;zip\n3,5;13/03/2024;01067\n", "04.csv is a copy of 02.csv"),
        ("%PDF", "in 04.csv, it is a PDF"),
    ],
)
def test_a_file_that_does_not_belong_is_named(exports, text, message):
    (exports / "04.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_table(Reading(data=f"{exports}/*.csv"))


def test_a_pattern_that_matches_nothing(exports):
    with pytest.raises(InputError, match="no file matches"):
        read_table(Reading(data=f"{exports}/*.xlsx"))
