import numpy as np
import pandas as pd
import pytest

from reporter.errors import InputError
from reporter.settings import Reading
from reporter.tables.read import read_table
from tests.tables.looking import cells, noted

MANY = [f"{i}.5" for i in range(40)]


@pytest.fixture
def typed(read):
    def typed(texts, name="v", **options):
        return read(f"row\t{name}\n" + "".join(f"{i}\t{text}\n" for i, text in enumerate(texts)), **options)

    return typed


@pytest.mark.parametrize(
    ("texts", "values", "unit"),
    [
        (["$1,200.50", "($3)", "-$4", "5"], [1200.5, -3, -4, 5], "$"),
        (["1.200,50 €", "3,00 €"], [1200.5, 3], "€"),
        (["12.5%", "7 %"], [12.5, 7], "%"),
        (["1 234,5", "1\u00a0000", "−2,5", "3-"], [1234.5, 1000, -2.5, -3], None),
        (["1'234.5", "12,34,567"], [1234.5, 1234567], None),
        (["1e-3", "+.5", "１２"], [0.001, 0.5, 12], None),
        (["1", "Inf", "-inf", "#N/A", "n.d.", "."], [1, None, None, None, None, None], None),
        (["09:30", "2:15 PM"], [9.5, 14.25], None),
        ([f"{i} kg" for i in range(12)], list(range(12)), "kg"),
    ],
)
def test_numbers(typed, texts, values, unit):
    table = typed(texts, encoding="utf-8")
    assert (cells(table, "v"), table.column("v").unit) == (values, unit)


@pytest.mark.parametrize(("stray", "shape"), [("see note", "aaa aaaa"), ("1.2 M", "9.9 a"), ("12%", "99%")])
def test_a_stray_text_among_numbers_is_missing_and_on_record(typed, stray, shape):
    column = typed([*MANY[:5], stray, *MANY[5:]]).column("v")
    assert column.missing.tolist().index(True) == 5
    assert noted(column) == {"unreadable": {"count": 1, "shape": shape}}


@pytest.mark.parametrize(
    ("texts", "kind", "levels"),
    [
        (["high", "Low", "medium"], "ordered", ("Low", "medium", "high")),
        (["Agree", "Strongly disagree", "Neutral"], "ordered", ("Strongly disagree", "Neutral", "Agree")),
        (["65+", "<18", "18-64"], "ordered", ("<18", "18-64", "65+")),
        (["0", "1", "2", "3+"], "ordered", ("0", "1", "2", "3+")),
        (["high", "low", "other"], "categorical", ("high", "low", "other")),
        (["1-5", "2-3", "4-9"], "categorical", ("1-5", "2-3", "4-9")),
        (["Mar", "Jan", "Feb"], "categorical", ("Jan", "Feb", "Mar")),
        (["s10", "S2", "Éa", "z"], "categorical", ("Éa", "S2", "s10", "z")),
        (["North", " north", "North ", "South"], "categorical", ("North", "South")),
        (["AA", "Aa", "aa"], "categorical", ("aa", "Aa", "AA")),
        (["Na", "K", "NA", "?"], "categorical", ("K", "Na")),
        (["None", "1", "2"], "categorical", ("1", "2", "None")),
        (["M", "F", "NA"], "categorical", ("F", "M")),
        (["x", ""], "categorical", ("(blank)", "x")),
        (['="007"', "'012"], "categorical", ("007", "012")),
        (["10 mg", "5 mg"], "categorical", ("5 mg", "10 mg")),
        (
            ["12345678901234567891", "12345678901234567892"],
            "categorical",
            ("12345678901234567891", "12345678901234567892"),
        ),
    ],
)
def test_levels(typed, texts, kind, levels):
    column = typed(texts * 3).column("v")
    assert (column.kind, column.levels) == (kind, levels)


@pytest.mark.parametrize(
    ("texts", "dates"),
    [
        (["03/04/2024", "04/26/2024"], ["2024-03-04", "2024-04-26"]),
        (["01.02.24", "03.02.24"], ["2024-02-01", "2024-02-03"]),
        (
            ["01/01/2023", "02/01/2023", "12/01/2023", "01/01/2024"],
            ["2023-01-01", "2023-02-01", "2023-12-01", "2024-01-01"],
        ),
        (["2024-02-29T23:30:00+01:00", "2024-03-01"], ["2024-02-29T23:30:00", "2024-03-01"]),
        (["1/13/2024 12:05 AM", "Tue, 2 Jan 2024"], ["2024-01-13T00:05:00", "2024-01-02"]),
        (["2024-03", "Apr 2024"], ["2024-03-01", "2024-04-01"]),
    ],
)
def test_dates(typed, texts, dates):
    assert cells(typed(texts), "v") == dates


def test_an_open_date_order_is_stated_and_can_be_settled(typed, read):
    texts = ["01/02/2024", "02/02/2024"]
    assert noted(typed(texts).column("v"))["date_order"]["assumed"]
    assert cells(typed(texts, date_order="mdy"), "v")[0] == "2024-01-02"
    assert cells(typed(texts, date_order="dmy"), "v")[0] == "2024-02-01"
    assert cells(read("a,b\n01/02/2024,01/25/2024\n02/02/2024,01/26/2024\n"), "a")[0] == "2024-01-02"


def test_mixed_date_orders_are_refused(typed):
    with pytest.raises(InputError, match="'01/25/2024' cannot"):
        typed(["13/01/2024", "14/01/2024", "15/01/2024", "01/25/2024", "01/26/2024"])


def test_an_impossible_date_is_missing(typed):
    days = [f"2023-02-{day:02}" for day in range(1, 30)]
    assert cells(typed(days), "v") == [*days[:-1], None]


def test_names_that_say_what_numbers_are(typed):
    assert cells(typed(["45428", "45429"], "Visit date"), "Visit date") == ["2024-05-16", "2024-05-17"]
    assert cells(typed(["20240131", "20240229"], "date"), "date") == ["2024-01-31", "2024-02-29"]
    assert typed(["45428", "45429"], "sales_to_date").columns[1].kind == "numeric"
    assert typed(["80331", "10115"], "zip").columns[1].levels == ("10115", "80331")
    assert typed(["3", "1", "2"] * 10, "plan_id").columns[1].kind == "categorical"


def test_as_overrides_the_kind(typed):
    assert cells(typed(["01", "02"], kinds={"V": "numeric"}), "v") == [1, 2]
    assert typed(["10", "9", "-1"], kinds={"v": "ordered"}).column("v").levels == ("-1", "9", "10")
    assert typed(["10", "9.5", "9.25"], kinds={"v": "ordered"}).column("v").levels == ("9.25", "9.5", "10")
    assert cells(typed(["20240131", "20240229"], kinds={"v": "date"}), "v") == ["2024-01-31", "2024-02-29"]
    assert cells(typed(["45428", "45429"], kinds={"v": "date"}), "v") == ["2024-05-16", "2024-05-17"]
    with pytest.raises(InputError, match="cannot be read as numeric: it holds 'a'"):
        typed(["a", "b"], kinds={"v": "numeric"})
    with pytest.raises(InputError, match=r"no column 'vv'.*Did you mean 'v'"):
        typed(["a"], kinds={"vv": "text"})


def test_a_far_code_is_missing_unless_it_is_kept(typed):
    texts = [*MANY, "-999", "-999.0"]
    assert noted(typed(texts).column("v")) == {"missing_code": {"value": "-999", "count": 2, "assumed": False}}
    assert cells(typed(texts), "v")[-2:] == [None, None]
    assert cells(typed(texts, na=("",)), "v")[-1] == cells(typed(texts, kinds={"v": "numeric"}), "v")[-1] == -999
    assert noted(typed([*map(str, range(18, 80)), *["99"] * 9]).column("v"))["suspect_code"]["assumed"]
    assert noted(typed([str(i) for i in range(-99, 100, 3)]).column("v")) == {}
    assert noted(typed([str(i) for i in range(60, 100)]).column("v")) == {}


def test_an_empty_na_keeps_words_as_levels(typed):
    assert typed(["M", "NA", "?", ""], na=("",)).column("v").levels == ("?", "M", "NA")


def test_unused_levels_go_before_the_reference_is_chosen():
    frame = pd.DataFrame({"g": pd.Categorical(["c", "b"], ["a", "c", "b"], ordered=True)})
    column = read_table(Reading(), frame).column("g")
    assert (column.kind, column.levels, column.values.tolist()) == ("ordered", ("c", "b"), [0, 1])


@pytest.mark.parametrize(
    ("text", "value"), [("<0.1", 0.1), ("≥ 90", 90), ("90+", 90), ("12.5*", 12.5), ("$1.2M", 1.2e6), ("€3k", 3000)]
)
def test_limits_footnotes_and_scaled_amounts_among_measurements(typed, text, value):
    assert typed([text, *MANY]).column("v").values[0] == value


def test_a_limit_is_on_record(typed):
    assert noted(typed([">90", ">90", *MANY]).column("v")) == {"bounds": {"count": 2}}


def test_one_stray_text_leaves_ratings_numeric(typed):
    assert typed([*"12345" * 6, "refused"]).column("v").kind == "numeric"


def test_quarters_are_dates(typed):
    assert cells(typed(["2023Q4", "2024-Q1", "Q2 2024"]), "v") == ["2023-10-01", "2024-01-01", "2024-04-01"]


def test_the_largest_floats_mean_no_data(typed):
    column = typed(["-3.4028235e+38", "1.7976931348623157e308", "9.96921e36", "5e37", *MANY]).column("v")
    assert np.flatnonzero(column.missing).tolist() == [0, 1, 2]
