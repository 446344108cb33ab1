"""The cautions that page 1 words from a finding's own values."""

import pytest

from reporter.render.text.catalogue import speaking
from reporter.render.text.markup import unescape
from reporter.render.text.names import Names
from reporter.render.text.phrases import Phrases
from reporter.render.text.remarks import Remarks
from reporter.results.findings import Finding
from reporter.results.page import Caution, Message
from tests.render import factory

SUBGROUP = {"variable": "age", "ratio": 2.5, "share": 0.1}


@pytest.mark.parametrize(
    ("code", "values", "expected"),
    [
        ("assumed_reading", {"note": "decimal_assumed", "decimal": "."}, "Give `--decimal ,` if"),
        ("assumed_reading", {"note": "date_order", "order": "dmy"}, "day first. No date settles this"),
        ("assumed_reading", {"note": "date_order", "day_first": False}, "give `--date-order dmy`"),
        ("assumed_reading", {"note": "century", "latest": 2030}, "read as 1931 to 2030"),
        ("assumed_reading", {"note": "suspect_code", "value": "-99"}, "give `--na=-99`"),
        ("assumed_reading", {"note": "missing_code", "value": "999"}, "In age, 999 lies apart"),
        ("assumed_reading", {"note": "event_level", "event": "2"}, "“2” was taken to mean"),
        ("assumed_reading", {"note": "unheard_of"}, "does not settle how to read age"),
        ("leak", {"kept": ["age"]}, "Age gives"),
        ("near_perfect", {}, "worked out from age"),
        ("test_gap", {"ratio": 0.6}, "40% smaller"),
        ("test_gap", {"ratio": 3.04}, "3.0 times as large"),
        ("capped", {"end": "top", "value": 500, "share": 0.2}, "20% of rows have exactly the highest"),
        ("capped", {"end": "bottom", "value": 0, "share": 0.2}, "seldom be zero"),
        ("subgroup", SUBGROUP | {"start": None, "stop": 30}, "where age is under 30 (10% of all)"),
        ("subgroup", SUBGROUP | {"above": 30, "high": None}, "where age is above 30"),
        ("subgroup", SUBGROUP | {"present": False}, "where age is missing"),
    ],
)
def test_a_caution_gives_its_figures_and_in_any_language_its_column(code, values, expected):
    finding = Finding(code=code, severity="critical", columns=("age",), values=values)
    remarks = Remarks(Phrases(Names(factory.result(columns=[factory.column("age")], findings=(finding,)))))
    caution = Caution(title=Message(code="caution.reading"), finding=0)
    assert expected in (english := unescape(remarks.caution(caution)))
    with speaking("de"):
        assert ("„age“" in remarks.caution(caution)) == ("age" in english.lower().replace("averages", ""))
