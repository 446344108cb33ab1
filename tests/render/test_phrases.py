"""Names, measures and groups as page 1 words them."""

import re

import pytest

from reporter.analyses.page.slots import column as named
from reporter.analyses.page.slots import message
from reporter.render.text.catalogue import SLOT, messages
from reporter.render.text.names import Names
from reporter.render.text.phrases import Phrases
from reporter.results.associations import Group
from reporter.results.page import Measured, Period, Place, Quoted
from reporter.results.response import Response
from tests.render import factory
from tests.render.factory import column, make


def phrases(*columns, task="regression", **given):
    return Phrases(Names(factory.result(task, columns, **given)))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("InternetService", "internet service"),
        ("hours_to_resolve", "hours to resolve"),
        ("RealGNP", "real GNP"),
        ("pH", "pH"),
        ("Room.Board", "room board"),
        ("PM2.5", "PM2.5"),
        ("Time on site", "time on site"),
        ("How likely are you to recommend us to a friend or colleague?", "“how likely are you to recommend us…”"),
    ],
)
def test_a_name_reads_as_words(name, expected):
    assert phrases(column(name)).text(named(name)) == expected


def test_names_that_would_read_alike_stay_as_they_are():
    assert phrases(column("TotalCost"), column("total_cost")).text(named("TotalCost")) == "TotalCost"


@pytest.mark.parametrize(
    ("name", "classes", "expected"),
    [
        ("churn", ("no", "yes"), "the churn rate"),
        ("died", ("0", "1"), "the share that died"),
        ("status", ("good", "bad"), "the share with status “bad”"),
    ],
)
def test_the_event_has_a_name(name, classes, expected):
    response = make(Response, name=name, kind="binary", classes=classes, counts=(60, 40), event=classes[1])
    assert phrases(task="binary", response=response).text(Measured()) == expected


@pytest.mark.parametrize(("name", "verb"), [("earnings", "rise"), ("status", "rises"), ("hours_to_fix", "rise")])
def test_the_verb_agrees_with_the_response(name, verb):
    words = phrases(column("a"), response=make(Response, name=name))
    assert f" {verb} with a" in words.text(message("title.rises", topic=Measured(style="topic"), column=named("a")))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("online_security", ("with online security", "without")),
        ("smoker", ("for smoker", "for the rest")),
        ("badh", ("where badh is yes", "where it is no")),
    ],
)
def test_zero_and_one_read_as_no_and_yes(name, expected):
    places = (
        Place(name=name, form="flag", group=Group(value=value, rows=9, observed=0), style=style)
        for value, style in ((1, "first"), (0, "again"))
    )
    assert tuple(map(phrases(column(name)).text, places)) == expected


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"start": 1960, "end": 1962.75, "unit": "year"}, "in 1960–1962"),
        ({"start": 1993.75, "end": 1993.917, "unit": "month"}, "in October–December 1993"),
        ({"start": 20454, "end": 20454, "unit": "day", "is_date": True}, "on 1 January 2026"),
        ({"start": 21, "end": 21, "unit": "step"}, "at week 21"),
    ],
)
def test_a_period_is_named_as_people_name_it(given, expected):
    assert phrases(column("week")).text(Period(column="week", phrase=True, **({"is_date": False} | given))) == expected


def test_a_level_stays_text():
    sentence = phrases().sentence(message("key.class", response=named("y"), level=Quoted(text="**<b>{rows}")))
    assert r"\*\*\<b\>\{rows\}" in sentence


def test_every_message_is_short_and_its_forms_have_the_same_slots():
    for code, forms in messages().items():
        assert len({frozenset(SLOT.findall(form)) - {"row", "rows", "others", "count"} for form in forms}) == 1, code
        assert max(len(part.split()) for form in forms for part in re.split(r"[.:] ", form)) <= 22, code
