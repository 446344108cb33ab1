"""Page 1 and the findings say what the associations hold, and change when they change."""

import pytest

from reporter.render.text.plain import render_text
from reporter.results.associations import Association, Focus, Group, Overall
from reporter.results.base import Interval
from reporter.results.drivers import Driver
from tests.render import factory


def between(estimate, lower, upper):
    return Interval(estimate=estimate, lower=lower, upper=upper)


def association(**given):
    groups = (Group(level="placebo", rows=200, observed=0.31), Group(level="drug", rows=200, observed=0.18))
    fields = {"name": "a", "column": "a", "form": "levels", "clear": True, "difference": between(-0.13, -0.22, -0.05)}
    return Association(**(fields | {"groups": groups, "profile": groups} | given))


def page(found, section="summary", **overall):
    named = ("a",) if found.clear else ()
    fields = {"verdict": "clear" if named else "none", "rows": 100, "tested": 2, "adjusted": True, "measure": "share"}
    explanatory = Overall(**(fields | {"lead": "a", "named": named, "unsettled": () if named else ("a",)} | overall))
    drivers = [Driver(name=name, direction="down") for name in named]
    result = factory.result("binary", associations=(found,), explanatory=explanatory, drivers=drivers)
    return " ".join(render_text(f"sections/{section}.md.j2", result).split())


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (
            {},
            "The y rate is 18% where a is drug, against 31% for placebo.",
        ),
        (
            {},
            "Like for like it is 13 points lower (5.0 to 22).",
        ),
        ({"gap": "smaller", "explained_by": "b"}, "much of the rest goes with b."),
        ({"gap": "reversed", "explained_by": "b"}, "This turns round only at the same b: like for like"),
        ({"gap": "reversed", "explained_by": "b", "mediators": ("b",)}, "But b may be a result of a"),
        ({"together": ("b",)}, "It moves with b, and the data cannot tell which"),
        ({"together": ("b",), "nested": True}, "This stands for b too"),
        ({"clear": False, "difference": between(-0.13, -0.3, 0.04)}, "(from 30 lower to 4.0 higher)"),
        ({"clear": False, "units": 6, "unit_columns": ("b",)}, "only six independent units (b) the study cannot tell"),
    ],
)
def test_a_finding_is_worded_from_its_figures(given, expected):
    assert expected in page(association(**given))


def test_a_disputed_finding_quotes_no_like_for_like_size():
    for section in ("summary", "findings"):
        words = page(association(disputed=True), section)
        assert "point the other way" in words and "13 points" not in words and "−13" not in words


def test_the_two_verdicts_do_not_contradict_each_other():
    words = page(association()) + page(association(), "takeaways")
    assert "Nothing here predicts" not in words and "to be chance" not in words and "No column shows" not in words
    assert "No column shows a clear difference" in page(association(clear=False))


def test_the_focus_is_answered_in_the_first_sentence():
    assert "In short Like for like, the y rate is 13 points lower" in page(association(), focus=Focus(name="a"))
    assert "In short There is no clear difference by a" in page(association(clear=False), focus=Focus(name="a"))
