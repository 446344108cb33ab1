import bz2
import datetime as dt
import gzip
import io
import lzma
import pickle
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

from reporter.errors import InputError
from reporter.settings import Reading
from reporter.tables import limits
from reporter.tables.read import read_table
from tests.tables.looking import cells, contents, noted

FIXTURES = Path(__file__).parent / "fixtures"
TRUTH = {
    "y": [1.234, -2.5, None, 1e-7, 123456.789, 0.1 + 0.2],
    "n": [3, 1, 4, 1, 5, 9],
    "city": ["Bern", "None", "Bern", None, "Oslo", "Oslo"],
    "day": ["2024-03-04", "2024-12-31", "1999-01-02", "2024-02-29", "2024-01-01", "2024-01-01"],
}
FRAME = pd.DataFrame(TRUTH).assign(day=[dt.date.fromisoformat(day) for day in TRUTH["day"]])


def zipped(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def write_ods(path):
    def cell(value):
        if value is None:
            return "<table:table-cell/>"
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    rows = [list(TRUTH), *zip(*TRUTH.values(), strict=True)]
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<document-content><table:table table:name="A">{body}</table:table></document-content>',
    }
    path.write_bytes(zipped(**members))


def csv_bytes():
    return FRAME.to_csv(index=False).encode()


WRITERS = {
    "csv": lambda path: path.write_bytes(csv_bytes()),
    "tsv": lambda path: FRAME.to_csv(path, sep="\t", index=False),
    "csv.gz": lambda path: path.write_bytes(gzip.compress(csv_bytes())),
    "csv.bz2": lambda path: path.write_bytes(bz2.compress(csv_bytes())),
    "csv.xz": lambda path: path.write_bytes(lzma.compress(csv_bytes())),
    "zip": lambda path: path.write_bytes(zipped(**{"README.txt": "x", "a/t.csv": csv_bytes(), "__MACOSX/._t": "x"})),
    "xlsx": lambda path: FRAME.to_excel(path, index=False, engine="xlsxwriter"),
    "ods": write_ods,
    "parquet": lambda path: FRAME.to_parquet(path),
    "feather": lambda path: FRAME.to_feather(path),
    "json": lambda path: pd.DataFrame(TRUTH).to_json(path, orient="records", double_precision=15),
    "jsonl": lambda path: pd.DataFrame(TRUTH).to_json(path, orient="records", lines=True, double_precision=15),
    "columns.json": lambda path: pd.DataFrame(TRUTH).to_json(path, double_precision=15),
    "split.json": lambda path: pd.DataFrame(TRUTH).to_json(path, orient="split", double_precision=15),
    "sav": lambda path: pyreadstat.write_sav(FRAME, path),
    "zsav": lambda path: pyreadstat.write_sav(FRAME, path, compress=True),
    "dta": lambda path: pyreadstat.write_dta(FRAME, path),
    "xpt": lambda path: pyreadstat.write_xport(FRAME, path),
    "rds": lambda path: path.write_bytes((FIXTURES / "table.rds").read_bytes()),
}


def assert_true(table):
    assert contents(table) == TRUTH | {"y": [y and pytest.approx(y, rel=1e-14) for y in TRUTH["y"]]}
    assert [column.kind for column in table.columns] == ["numeric", "numeric", "categorical", "date"]


@pytest.mark.parametrize("suffix", WRITERS)
def test_one_table_in_each_format(tmp_path, suffix):
    WRITERS[suffix](tmp_path / f"table.{suffix}")
    unnamed = (tmp_path / f"table.{suffix}").rename(tmp_path / "no extension")
    assert_true(read_table(Reading(data=str(unnamed))))


def test_the_same_table_in_a_frame_a_database_and_an_old_workbook(tmp_path):
    before = FRAME.copy(deep=True)
    assert_true(read_table(Reading(), FRAME))
    pd.testing.assert_frame_equal(FRAME, before)
    with closing(sqlite3.connect(tmp_path / "a.db")) as connection:
        pd.DataFrame(TRUTH).to_sql("t", connection, index=False)
    assert_true(read_table(Reading(data=f"sqlite:///{tmp_path}/a.db", table="t")))
    assert_true(read_table(Reading(data=str(FIXTURES / "table.xls"))))


@pytest.mark.parametrize(
    "suffix", ["csv.gz", "csv.xz", "zip", "xlsx", "parquet", "feather", "json", "sav", "dta", "rds"]
)
def test_a_file_cut_short_is_an_input_error(tmp_path, read, suffix):
    WRITERS[suffix](path := tmp_path / f"whole.{suffix}")
    with pytest.raises(InputError, match=r"Cannot read .*table\.csv"):
        read(path.read_bytes()[: path.stat().st_size * 3 // 4])


def test_a_frames_types():
    frame = pd.DataFrame(
        {
            "nullable": pd.array([1, None], "Int64"),
            "flag": pd.array([True, None], "boolean"),
            "at": pd.to_datetime(["2024-02-07 23:30", None]).tz_localize("America/New_York"),
            "mixed": [1.5, "n/a"],
            "long": [2**60, 2**60 + 1],
            "band": pd.cut([1, 5], [0, 2, 9]),
            "lists": [[1], [2]],
            7: np.array([0.5, np.inf], np.float32),
        },
        index=pd.Index(["a", "b"], name="key"),
    )
    table = read_table(Reading(), frame)
    assert contents(table) == {
        "key": ["a", "b"],
        "nullable": [1, None],
        "flag": ["TRUE", None],
        "at": ["2024-02-07T23:30:00", None],
        "mixed": [1.5, None],
        "long": [str(2**60), str(2**60 + 1)],
        "band": ["(0, 2]", "(2, 9]"],
        "7": [0.5, None],
    }
    assert [note.columns for note in table.notes] == [("lists",)]


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_variable_and_value_labels(tmp_path, write):
    frame = pd.DataFrame({"g": [2, 1, 2]})
    write(
        frame, tmp_path / "t", column_labels=["Group"], variable_value_labels={"g": {1: "Zed", 2: "Abe", 3: "Unused"}}
    )
    column = read_table(Reading(data=str(tmp_path / "t"))).column("g")
    assert (column.label, column.levels, column.values.tolist()) == ("Group", ("Zed", "Abe"), [1, 0, 1])


def test_nested_json(read):
    table = read('{"ok": true, "result": {"rows": [{"a": {"b": 1}, "c": [1]}, {"a": {"b": 2}, "d": true}]}}')
    assert contents(table) == {"a.b": [1, 2], "d": [None, "TRUE"]}
    with pytest.raises(InputError, match="line 2, column 7"):
        read('{"a": 1}\n{"a": }\n')


def test_choosing_a_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx", engine="xlsxwriter") as book:
        FRAME.to_excel(book, sheet_name="First", index=False)
        FRAME.rename(columns={"y": "z"})[:4].to_excel(book, sheet_name="Second", index=False, startrow=2, startcol=1)
    data = str(tmp_path / "book.xlsx")
    for options in ({"response": "Z"}, {"sheet": "second"}, {"sheet": "2"}):
        assert len(read_table(Reading(data=data, **options))) == 4
    with pytest.raises(InputError, match=r"'First', 'Second'.*--sheet"):
        read_table(Reading(data=data, response="n"))


def test_merged_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        for cell, row in {"C3": ["a", "b"], "C4": [1, 5], "C5": [2, 7], "B6": ["South", 4, 6]}.items():
            sheet.write_row(cell, row)
        for area, text in {"B2:B3": "site", "C2:D2": "Yield", "B4:B5": "North"}.items():
            sheet.merge_range(area, text)
    table = read_table(Reading(data=str(tmp_path / "book.xlsx")))
    assert contents(table) == {"site": ["North", "North", "South"], "a": [1, 2, 4], "b": [5, 7, 6]}


def test_choosing_a_file_in_an_archive(read):
    content = zipped(**{"a.csv": "x\n1\n", "b.csv": "x\n2\n"})
    assert cells(read(content, object="b.csv"), "x") == [2]
    with pytest.raises(InputError, match="--object"):
        read(content)


@pytest.mark.parametrize("name", ["ascii.rds", "native.rds", "workspace.RData"])
def test_r_serialisations(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = read_table(Reading(data=str(FIXTURES / name), response="x"))
    assert contents(table) == {"x": [1.5, None, 3], "n": [1, 2, 3], "s": ["é", None, "b"], "f": ["lo", "hi", "lo"]}
    assert (table.column("f").kind, table.column("f").levels) == ("ordered", ("lo", "hi"))
    assert not list(tmp_path.iterdir()), "the workspace's function or promise ran"


def test_rarer_r_columns():
    table = read_table(Reading(data=str(FIXTURES / "odd.rds")))
    assert contents(table) == {
        "code": ["1", "2", "3"],
        "sorted": [1, 2, 3],
        "wait": [5, 10, 15],
        "lt": ["2024-02-29T13:45:10", None, "1969-12-31T23:00:00"],
        "inner.a": [7, 8, 9],
        "inner.b": ["TRUE", None, "FALSE"],
    }
    assert (table.column("sorted").label, table.column("wait").unit) == ("Sorted values", "minutes")
    assert "nested_column" in noted(table)


def test_what_is_no_table_is_named(read, tmp_path):
    for content, message in ((pickle.dumps(FRAME), "pickle"), (b"%PDF-1.7", "PDF"), (b"<!DOCTYPE html>", "web page")):
        with pytest.raises(InputError, match=message):
            read(content)
    for path, message in ((tmp_path / "absent.csv", "no such file"), (tmp_path, "directory")):
        with pytest.raises(InputError, match=message):
            read_table(Reading(data=str(path)))


@pytest.mark.parametrize(
    ("limit", "content", "message"),
    [
        ("MAX_BYTES", b"a\n" + b"1\n" * 600, "it is over the limit"),
        ("MAX_BYTES", gzip.compress(b"a\n" + b"1\n" * 600), "unpacked, it is over"),
        ("MAX_BYTES", zipped(a="a\n" + "1\n" * 600), "unpacked, it is over"),
        ("MAX_ROWS", b"a\n" + b"1\n" * 1001, "1,001 rows"),
        ("MAX_COLUMNS", b"a," * 1000 + b"a\n" + b"1," * 1000 + b"1\n", "1,001 columns"),
        ("MAX_CELLS", b"a,b\n" + b"1,2\n" * 501, "1,002 cells"),
    ],
    ids=["bytes", "gzip", "zip", "rows", "columns", "cells"],
)
def test_limits(read, monkeypatch, limit, content, message):
    read(content)
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_stray_far_cell_is_refused_before_the_sheet_is_loaded(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx", engine="xlsxwriter") as book:
        FRAME.to_excel(book, index=False)
        book.sheets["Sheet1"].write(1_000_000, 16_000, "stray")
    with pytest.raises(InputError, match="cells, over the limit"):
        read_table(Reading(data=str(tmp_path / "book.xlsx")))


def test_csv_is_read_without_pandas():
    script = """
import sys
from reporter.tables.sources import fetching
assert "numpy" not in sys.modules
from reporter.settings import Reading
from reporter.tables.read import read_table
read_table(Reading(data="tests/tables/cases/csv_na_token.csv"))
assert "pandas" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])


def test_statas_weeks_start_where_stata_says(read, tmp_path):
    # Stata's dofw(): week 1 starts on 1 January, and a year has 52.
    weeks = {(2020, 1): "2020-01-01", (2020, 30): "2020-07-22", (2021, 52): "2021-12-24", (1959, 2): "1959-01-08"}
    frame = pd.DataFrame({"week": [52.0 * (year - 1960) + week - 1 for year, week in weeks]})
    pyreadstat.write_dta(frame, tmp_path / "weeks.dta", variable_format={"week": "%tw"})
    found = read((tmp_path / "weeks.dta").read_bytes()).column("week").values
    assert found.astype("datetime64[D]").astype(str).tolist() == list(weeks.values())
