import csv
import io

import numpy as np
import pandas as pd
import pytest

from reporter.errors import InputError
from reporter.settings import Reading
from reporter.tables.dictionary import starter_dictionary
from reporter.tables.read import read_like, read_table
from tests.tables.looking import cells, contents, noted

DATA = "temp,soil,size\n1.5,1,s\n2.5,2,b\n3.5,3,s\n"
CSV = """column,label,unit,description,levels,reference,theme
(row),study,,,,,
Temp,mean temperature,°C,"Air, at 2 m",,,climate
soil,,,,1=sand; 2=clay; 3=peat,clay,
size,,,,s=small; b=big,,
"""
TOML = """row = "study"
[columns.temp]
label = "mean temperature"
unit = "°C"
description = "Air, at 2 m"
theme = "climate"
[columns.soil]
levels = { 1 = "sand", 2 = "clay", 3 = "peat" }
reference = 2
[size]
levels = { s = "small", b = "big" }
"""


@pytest.fixture
def described(read, tmp_path):
    def described(text, name="words.csv", data=DATA):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read(data, dictionary=tmp_path / name)

    return described


@pytest.mark.parametrize(("text", "name"), [(CSV, "words.csv"), (TOML, "words.toml")], ids=["csv", "toml"])
def test_both_forms(described, text, name):
    table = described(text, name)
    temp = table.column("temp")
    assert (temp.label, temp.unit, temp.description, temp.theme) == ("mean temperature", "°C", "Air, at 2 m", "climate")
    assert (table.row_noun, table.row_noun_plural) == ("study", "studies")
    assert cells(table, "soil") == ["sand", "clay", "peat"]
    assert [table.column(name).levels for name in ("soil", "size")] == [("clay", "sand", "peat"), ("small", "big")]


def test_partial_labels_and_absent_columns_are_noted(described):
    table = described("column,levels\nsoil,1=low\nrain,\n")
    assert (table.column("soil").kind, list(noted(table.column("soil")))) == ("numeric", ["partly_labelled"])
    assert [note.columns for note in table.notes] == [("rain",)]


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("column,reference\nsize,huge\n", "w.csv", "'huge', which no row has"),
        ("column,lable,unit\ntemp,a,b\n", "w.csv", "Did you mean 'label'"),
        ("column,label\ntemp,a,b\n", "w.csv", "line 2 has more fields"),
        ("column,label\ntmep,a\n", "w.csv", "names no column"),
        ("a,b\n1,2\n", "w.csv", "needs the heading 'column'"),
        ("[temp]\nunits = 'm'\n", "w.toml", "Did you mean 'unit'"),
        ("[temp\n", "w.toml", "not valid TOML"),
    ],
)
def test_mistakes_are_named(described, text, name, message):
    with pytest.raises(InputError, match=message):
        described(text, name)


def test_the_starter_holds_no_formula_and_changes_nothing(read, described):
    data = '=1+1,@g,dose,ok\n1.5,=a;b,low,FALSE\n2.5,"-c\\d",high,TRUE\n3.5,=a;b,medium,TRUE\n'
    table = read(data)
    starter = starter_dictionary(table)
    assert not [cell for row in csv.reader(io.StringIO(starter)) for cell in row if cell.startswith(tuple("=+-@"))]
    again = described(starter, data=data)
    assert [(c.name, c.kind, c.levels) for c in again.columns] == [(c.name, c.kind, c.levels) for c in table.columns]
    assert (contents(again), again.notes) == (contents(table), ())


@pytest.fixture
def like(tmp_path):
    def like(text, training):
        (tmp_path / "new.csv").write_text(text, encoding="utf-8")
        return read_like(str(tmp_path / "new.csv"), training, Reading())

    return like


def test_one_new_row_is_typed_as_the_training_table_was(read, like):
    training = read("code,day,region,n\n01067,04/26/2024,EU,1\n80331,01/02/2024,NA,2\n01067,01/03/2024,EU,3\n")
    new = like("N ,region,day,code,ref\n,NA,03/04/2024,1067,007\n", training)
    assert contents(new) == {"n": [None], "region": ["NA"], "day": ["2024-03-04"], "code": ["01067"], "ref": ["007"]}
    assert [column.kind for column in new.columns] == ["numeric", "categorical", "date", "categorical", "text"]


def test_new_rows_may_hold_codes_labels_or_unseen_levels(described, like):
    training = described(CSV)
    new = like("soil,size\n1,BIG\n,\npeat,s\n2.0,tiny\n", training)
    assert contents(new) == {"soil": ["sand", None, "peat", "clay"], "size": ["big", None, "small", "tiny"]}
    assert new.column("size").levels == ("small", "big", "tiny")


def test_the_training_table_settles_a_new_rows_decimal_mark(read, like):
    assert cells(like("a;b\n1.234;1\n", read("a;b\n0,5;1\n1.500,5;2\n")), "a") == [1234]
    assert cells(like("a;b\n1,234;1\n", read("a;b\n0.5;1\n1,500.5;2\n")), "a") == [1234]


def test_new_logicals_match_however_they_are_spelled(like):
    training = read_table(Reading(), pd.DataFrame({"ok": [True, False], "x": np.ones(2)}))
    assert cells(like("ok,x\ntrue,1\n0,1\n", training), "ok") == ["TRUE", "FALSE"]


def test_new_text_where_numbers_are_needed_is_refused(read, like):
    with pytest.raises(InputError, match="'temp' cannot be read as numeric: it holds 'warm'"):
        like("temp,soil\nwarm,1\n", read(DATA))
