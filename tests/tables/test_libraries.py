"""Where a format, or the library that reads it, would lose or change values."""

import io
import json
import shutil
import subprocess
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from reporter.errors import InputError
from reporter.settings import Reading
from reporter.tables.read import read_table
from tests.tables.looking import cells, contents, noted
from tests.tables.test_exports import FOLDER

DAYS = ["2024-01-01", "2024-01-02", "2024-01-03"]


def workbook(fill):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["y", "x"])
        sheet.write_column(1, 0, [1.5, 2.5, 3.5, 4.5, 6.5, 9.5])
        fill(book, sheet)
    return file.getvalue()


def test_hidden_rows_and_columns_are_on_record(read):
    def fill(_, sheet):
        sheet.write_column(1, 1, range(6))
        sheet.set_row(2, options={"hidden": True})
        sheet.set_column(1, 1, options={"hidden": True})

    table = read(workbook(fill))
    assert len(table) == 6
    assert [(note.code, note.columns, note.values) for note in table.notes] == [
        ("hidden_rows", (), {"count": 1}),
        ("hidden_columns", ("x",), {}),
    ]


@pytest.mark.parametrize("saved", ["", 0])
def test_formulas_with_no_saved_value(read, saved):
    content = workbook(lambda _, sheet: [sheet.write_formula(i, 1, f"=A{i + 1}*2", None, saved) for i in range(1, 7)])
    assert "unsaved_formulas" in noted(read(content))
    with pytest.raises(InputError, match="formulas in 'x' have no saved values"):
        read(content, response="x")


def test_dates_before_1900(read):
    def fill(book, sheet):
        sheet.write_column(1, 1, [-365, -5000, 100, 200, 300, 400], book.add_format({"num_format": "yyyy-mm-dd"}))

    assert cells(read(workbook(fill)), "x")[:3] == ["1898-12-30", "1886-04-22", "1900-04-09"]


def test_a_cut_transport_file_is_refused(read):
    content = (FOLDER / "x_MONYY7.xpt").read_bytes()
    with pytest.raises(InputError, match="cut short"):
        read(content[:-200])


def test_indexes_are_columns(read):
    dated = pd.DataFrame({"y": [1.5, 2.5, 4.5], "x": [3, 1, 2]}, pd.to_datetime(DAYS))
    assert cells(read(dated.to_parquet()), "date") == DAYS
    assert cells(read(dated.to_period("D").rename_axis("day").to_parquet()), "day") == DAYS
    assert cells(read(dated.set_axis(pd.RangeIndex(2000, 2003, name="year")).to_parquet()), "year") == [
        2000,
        2001,
        2002,
    ]
    for orient in ("columns", "index", "split"):
        assert contents(read(dated.to_json(orient=orient, date_format="iso"))) == {
            "date": DAYS,
            **dated.to_dict("list"),
        }
    stamps = [str(1704067200000 + 86400000 * k) for k in range(3)]
    by_time = {stamp: {"y": k + 0.5, "x": 1, "z": 2, "w": 3} for k, stamp in enumerate(stamps)}
    assert cells(read(json.dumps(by_time)), "date") == DAYS


def test_long_identifiers_stay_apart(read):
    keys = [Decimal(2**53 + k) for k in range(3)]
    file = io.BytesIO()
    pq.write_table(pa.table({"key": pa.array(keys, pa.decimal128(38, 2))}), file)
    for table in (read(file.getvalue()), read("key\n" + "\n".join(map(str, keys)))):
        assert cells(table, "key") == list(map(str, keys))


def test_a_zone_that_is_an_offset():
    frame = pd.DataFrame({"at": pd.to_datetime(["2024-01-01 09:00+05:30"])})
    assert cells(read_table(Reading(), frame), "at") == ["2024-01-01T09:00:00"]


def test_records_that_share_no_keys_are_refused_before_they_fill_the_memory(read):
    with pytest.raises(InputError, match="19,000 different keys"):
        read(json.dumps([{f"k{i}": i} for i in range(19_000)]))


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_objects_from_r(tmp_path):
    script = """
    d <- data.frame(y = c(1.5, 2.5, 4.5))
    account <- setRefClass("Account", fields = list(n = "numeric"), methods = list(add = function(k) n <<- n + k))$new()
    f <- compiler::cmpfun(function(x) lm(y ~ x, d))
    save(d, account, f, file = "w.RData")
    index <- structure(1704067200 + 86400 * 0:2, tzone = "UTC", tclass = "Date")
    saveRDS(structure(as.matrix(d), index = index, class = c("xts", "zoo")), "xts.rds")
    saveRDS(ts(cbind(y = d$y, x = 1:3), start = 2000, frequency = 4), "ts.rds")
    """
    subprocess.run(["Rscript", "-"], input=script, text=True, cwd=tmp_path, check=True)
    workspace, xts, ts = (read_table(Reading(data=str(tmp_path / name))) for name in ("w.RData", "xts.rds", "ts.rds"))
    assert contents(workspace) == {"y": [1.5, 2.5, 4.5]}
    assert (cells(xts, "index"), cells(ts, "time")) == (DAYS, [2000, 2000.25, 2000.5])
