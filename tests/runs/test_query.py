"""SQL over files, through the command line and on the table that it gives."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from reporter.errors import InputError
from reporter.runs.refresh.watch import _data_files
from reporter.settings import parse
from reporter.tables.read import read_table
from reporter.tables.sources.fetching import fingerprint

SHEETS = {
    "orders": [
        ["customer", "placed", "total"],
        [1, "31.01.2024", "1.200,50 €"],
        [1, "15.02.2024", "99,50 €"],
        [2, "20.02.2024", "10,00 €"],
        [3, "25.02.2024", "k.A."],
    ],
    "our customers": [["customer", "size"], [1, "small"], [2, "large"], [3, "medium"], [4, "small"]],
    "empty": [],
}


@pytest.fixture
def shop(project):
    with xlsxwriter.Workbook("shop.xlsx") as book:
        for name, rows in SHEETS.items():
            sheet = book.add_worksheet(name)
            for i, row in enumerate(rows):
                sheet.write_row(i, 0, row)


def queried(query, data="shop.xlsx", **options):
    return read_table(parse({"data": data, "query": query, **options}))


def test_sheets_are_typed_and_then_joined(shop):
    table = queried(
        """SELECT c.size AS band, sum(total) AS total, max(placed) - min(placed) AS days
        FROM "our customers" c LEFT JOIN orders USING (customer) GROUP BY band ORDER BY band"""
    )
    band, total, days = table.columns
    assert (band.kind, band.levels, list(band.values)) == ("ordered", ("small", "medium", "large"), [0, 1, 2])
    np.testing.assert_equal(total.values, [1300, np.nan, 10])
    assert list(days.values) == [15, 0, 0]


def test_a_column_that_passes_through_keeps_its_unit_and_a_computed_one_does_not(shop):
    table = queried('SELECT * FROM "our customers" c LEFT JOIN data ON c.customer = data.customer ORDER BY 1, total')
    assert table.column("total").unit == "€"
    np.testing.assert_equal(table.column("total").values, [99.5, 1200.5, 10, np.nan, np.nan])
    assert table.column("placed").missing.tolist() == [False] * 4 + [True]
    for query in ("SELECT total / 1000 AS total FROM data", "SELECT * REPLACE (total * 1 AS total) FROM data"):
        assert queried(query).column("total").unit is None


def test_labels_and_a_factors_own_order_survive_renaming(project):
    frame = pd.DataFrame({"q1": pd.Categorical(["b", "a", "c"], ["c", "a", "b"]), "ok": [True, False, True]})
    frame.to_stata("survey.dta", write_index=False, variable_labels={"q1": "First question"})
    column = queried("WITH t AS (SELECT q1 AS one FROM data WHERE ok) SELECT one AS two FROM t", "survey.dta").columns[
        0
    ]
    assert (column.name, column.label, column.levels) == ("two", "First question", ("c", "b"))


def test_an_assumed_reading_follows_into_what_is_computed_from_it(project):
    Path("sales.csv").write_text("day;sold\n01.02.2024;3\n03.01.2024;4\n02.04.2024;5\n")
    query = "WITH t AS (SELECT month(day) AS m, sold FROM data) SELECT m + 1 AS later, sum(sold) AS n FROM t GROUP BY m"
    later, n = queried(query, "sales.csv").columns
    assert later.noted("date_order") == {"order": "dmy", "assumed": True} and not n.notes


def test_a_pivot_and_a_data_frame(project):
    frame = pd.DataFrame({"g": ["a", "a", "b"], "k": ["u", "v", "u"], "n": [1, 2, 3]})
    table = read_table(parse({"query": "PIVOT data ON k USING sum(n) ORDER BY g"}), frame)
    assert table.column("u").values.tolist() == [1, 3]


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("SELECT totl FROM orders", '"totl" not found'),
        ("SELECT * FROM ordres", "ordres does not exist"),
        ("SELEC 1", "syntax error"),
        ("SELECT * FROM \"our customers\" WHERE size >= 'medium'", "by the alphabet"),
        ("SELECT * FROM \"our customers\" WHERE size BETWEEN 'small' AND 'medium'", "by the alphabet"),
        ("SELECT * FROM read_csv('data.csv')", "only the tables below"),
        ("SELECT * FROM 'data.csv'", "only the tables below"),
        ("SELECT * FROM glob('*')", "only the tables below"),
        ("COPY orders TO 'copy.csv'", "one SELECT"),
        ("SET enable_external_access = true; SELECT * FROM 'data.csv'", "one SELECT"),
    ],
)
def test_a_mistake_gets_one_message_with_the_tables(project, shop, query, reason):
    assert project.build("--query", query, data="shop.xlsx") == 2
    assert reason in project.err
    assert '  orders: customer, placed, total\n  "our customers": customer, size' in project.err
    assert not Path("copy.csv").exists()


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"query": "FROM data WHERE false"}, "gives no rows"),
        ({"query": "SELECT sum(range) FROM range(100000000000)", "timeout": 0.2}, "within 0.2 seconds"),
        ({"query": None, "with": "more=data.csv"}, "--with adds a table to a --query"),
        ({"query": "FROM data", "with": "Orders=data.csv"}, "already a table 'Orders'"),
        ({"query": "FROM data", "with": "more=absent.csv"}, r"in absent.csv \(--with\), there is no such file"),
        ({"query": "FROM data", "as": "totl=text"}, "no column 'totl'"),
    ],
)
def test_other_refusals(shop, options, reason):
    with pytest.raises(InputError, match=reason):
        queried(**options)


def test_every_file_counts_for_refresh_and_watch(project):
    project.data(key=np.arange(120) % 4)
    Path("private").mkdir()
    rates = Path("private/rates.csv").absolute()
    rates.write_text("key,rate\n0,1.5\n1,2.5\n2,4\n3,8\n")
    query = "SELECT x, rate, y FROM data JOIN rates USING (key)"
    assert project.build("--query", query, "--with", f"rates={rates}") == 0
    assert [column["name"] for column in project.result()["data"]["columns"]] == ["x", "rate", "y"]
    assert "--with rates=rates.csv" in project.result()["provenance"]["command"]
    settings = parse({"data": "data.csv", "query": query, "with": {"rates": rates}})
    assert fingerprint(settings) == project.result()["data"]["source"]["sha256"]
    assert rates in _data_files([settings])
    project.configure(f'data = "data.csv"\nquery = "{query}"\nwith.rates = "{rates}"')
    assert project.refresh() == ["fresh"]
    rates.write_text("key,rate\n0,1.5\n1,2.5\n2,4\n3,9\n")
    assert project.refresh("--check") == ["stale"]
    assert project.reports[0]["reasons"] == ["data changed"]


def test_duckdb_is_imported_only_for_a_query(project):
    code = """import sys; from reporter.settings import Reading; from reporter.tables.read import read_table
read_table(Reading(data="data.csv")); assert "duckdb" not in sys.modules"""
    subprocess.run([sys.executable, "-c", code], check=True, env={"PYTHONPATH": str(Path(__file__).parents[2])})
