import datetime as dt
import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reporter.render.text import numbers
from reporter.render.text.names import Names
from tests.render import factory


@pytest.mark.parametrize(
    ("style", "value", "text"),
    [
        ("number", 0.07984, "0.0798"),
        ("number", -4.8, "−4.80"),
        ("number", 3932.8, "3,930"),
        ("number", 0.99996, "1.00"),
        ("number", 1994, "1,994"),
        ("number", 1e-5, "0.0000100"),
        ("number", -1.234e-8, "−1.23 × 10⁻⁸"),
        ("number", -0.0, "0"),
        ("number", None, "not defined"),
        ("number", math.nan, "not defined"),
        ("rough", 0.2713, "0.27"),
        ("exact", 1995.5, "1995.5"),
        ("exact", 145.0, "145"),
        ("exact", 12345678.0, "12,345,678"),
        ("fixed", -0.001, "0.00"),
        ("signed", 0.25, "+0.250"),
        ("percent", 0.523, "52%"),
        ("percent", 0.0342, "3.4%"),
        ("percent", 0.0001, "< 0.1%"),
        ("percent", 0.9999, "> 99.9%"),
        ("percent", 1.0, "100%"),
        ("date", 0.0, "1 January 1970"),
        ("date", dt.date(2025, 3, 4), "4 March 2025"),
    ],
)
def test_formats(style, value, text):
    assert numbers.FORMATS[style](value).replace("\u00a0", " ") == text


def test_p_values():
    assert [numbers.p_value(p).replace("\u00a0", " ") for p in (0.0321, 0.00099)] == ["p = 0.032", "p < 0.001"]


def test_close_numbers_print_differently():
    assert numbers.span((1000.2, 1000.4)) == "1,000.2 to 1,000.4"
    assert numbers.apart(0.5, 0.5) == ("0.500", "0.500")


@given(st.floats(), st.sampled_from(sorted(numbers.FORMATS.keys() - {"date"})))
def test_no_number_prints_as_a_programmer_would_see_it(value, style):
    text = numbers.FORMATS[style](value)
    assert not re.search(r"nan|inf|\de|-|^−0\.?0*%?$", text)


@given(st.floats(1e-6, 1e11))
def test_three_digits_are_within_half_a_percent(value):
    assert float(numbers.number(value).replace(",", "")) == pytest.approx(value, rel=0.005)


def test_amounts_take_the_unit_of_their_column():
    names = Names(
        factory.result(columns=[factory.column("t", unit="°C"), factory.column("day", "date", label="visit")])
    )
    assert names.amount(4.8, "t") == "4.80\u00a0°C"
    assert names.amount(31.0, "day") == "1 February 1970"
    assert names.label("day (month)") == "visit (month)"
    assert names.along(1995.3, "year", [1950, 2010]) == "1995"
