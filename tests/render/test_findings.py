"""Page 1 and the findings say what the associations hold, and change when they change."""

from collections import Counter

import pytest

from reporter.render.text.document import compose, compose_report
from reporter.render.text.plain import render_text
from reporter.render.write import write_documents
from reporter.results.associations import Association, Focus, Group, Overall
from reporter.results.base import Interval
from reporter.results.drivers import Driver
from reporter.results.findings import Finding
from reporter.results.response import Response
from reporter.results.style import Style
from tests.render import factory
from tests.render.patterns import masked, sentences
from tests.render.reading import needs, pdf_pages


def between(estimate, lower, upper):
    return Interval(estimate=estimate, lower=lower, upper=upper)


def association(**given):
    groups = (Group(level="placebo", rows=200, observed=0.31), Group(level="drug", rows=200, observed=0.18))
    fields = {"name": "a", "column": "a", "form": "levels", "clear": True, "difference": between(-0.13, -0.22, -0.05)}
    return Association(**(fields | {"groups": groups, "profile": groups} | given))


def holding(found, response=None, **overall):
    named = ("a",) if found.clear else ()
    fields = {"verdict": "clear" if named else "none", "rows": 100, "tested": 2, "adjusted": True, "measure": "share"}
    explanatory = Overall(**(fields | {"lead": "a", "named": named, "unsettled": () if named else ("a",)} | overall))
    drivers = [Driver(name=name, direction="down") for name in named]
    given = {"response": response} if response else {}
    return factory.result("binary", associations=(found,), explanatory=explanatory, drivers=drivers, **given)


def page(found, section="summary", **overall):
    return " ".join(render_text(f"sections/{section}.md.j2", holding(found, **overall)).split())


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, "The share whose y is yes is lower where a is drug: 18%, against 31% for placebo."),
        ({}, "Like for like, the gap is 13 points (5 to 22)."),
        ({"gap": "smaller", "explained_by": "b"}, "Part of that goes with b: like for like"),
        ({"difference": between(0.13, 0.05, 0.22)}, "it is 13 points higher (5 to 22)"),
        ({"clear": False}, "could be chance among so many comparisons"),
        ({"gap": "reversed", "explained_by": "b"}, "This turns round only at the same b: like for like"),
        ({"gap": "reversed", "explained_by": "b", "mediators": ("b",)}, "But b may be a result of a"),
        ({"together": ("b",)}, "could equally belong to b, which moves with a"),
        ({"together": ("b",), "nested": True}, "This stands for b too"),
        ({"clear": False, "difference": between(-0.13, -0.3, 0.04)}, "(from 30 lower to 4 higher)"),
        ({"clear": False, "units": 6, "unit_columns": ("b",)}, "only six independent units (b) the study cannot tell"),
    ],
)
def test_a_finding_is_worded_from_its_figures(given, expected):
    assert expected in page(association(**given))


def test_a_disputed_finding_quotes_no_like_for_like_size():
    for section in ("summary", "findings"):
        words = page(association(disputed=True), section)
        assert ("disagree" in words or "other way" in words) and "13 points" not in words and "−13" not in words


def test_the_two_verdicts_do_not_contradict_each_other():
    words = page(association()) + page(association(), "takeaways")
    assert "Nothing here predicts" not in words and "to be chance" not in words and "No column shows" not in words
    assert "No column shows a clear difference" in page(association(clear=False))


def test_the_focus_is_answered_in_the_first_sentence():
    assert "In short There is a clear difference by a: like for like" in page(association(), focus=Focus(name="a"))
    assert "In short There is no clear difference by a" in page(association(clear=False), focus=Focus(name="a"))


@pytest.mark.parametrize(
    ("name", "classes", "expected"),
    [
        ("Attrition", ("No", "Yes"), "The Attrition rate is"),
        ("Died", ("0", "1"), "The share that died is"),
        ("status", ("stayed", "Left"), "The share that left is"),
        ("approved", ("False", "True"), "The share approved is"),
        ("Outcome", ("0", "1"), "The share whose Outcome is yes is"),
        ("sex", ("0", "1"), "The share whose sex is 1 is"),
        ("risk", ("good", "bad"), "The share that is bad is"),
    ],
)
def test_the_event_has_a_name(name, classes, expected):
    response = Response(name=name, kind="binary", classes=classes, event=classes[1])
    assert expected in page(association(), response=response)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("overtime", "three times as high with overtime: 31%, against 10% without it."),
        ("smoker", "three times as high where smoker is yes: 31%, against 10% where it is no."),
    ],
)
def test_zero_and_one_read_as_no_and_yes(name, expected):
    groups = (Group(value=0, rows=200, observed=0.102), Group(value=1, rows=200, observed=0.31))
    found = association(name=name, column=name, form="flag", groups=groups, profile=groups)
    assert expected in page(found, lead=name, named=(name,))


def crowded(**style):
    """Seven findings of 12 long levels, and six cautions."""
    names = [f"a rather long name for column {letter}" for letter in "abcdefg"]
    level = {"rows": 30, "adjusted": between(0.3, 0.2, 0.4)}
    profile = tuple(Group(level=f"a long level, number {k}", observed=0.2 + k / 50, **level) for k in range(12))
    given = {"groups": (profile[-1], profile[0]), "profile": profile, "levels": 12, "gap": "smaller"}
    found = [association(name=name, column=name, explained_by="b", together=("a",), **given) for name in names]
    suspects = [Finding(code="suspect", severity="critical", columns=(n,), values={"kind": "binned"}) for n in names]
    result = holding(found[0], lead=names[0], named=names)
    changes = {"associations": found, "findings": suspects[: style.pop("cautions", 6)], "style": Style(**style)}
    return result.model_copy(update=changes)


@needs("pdftotext")
@pytest.mark.parametrize(
    "style",
    [
        {"cautions": 0},
        {"paper": "letter", "title": "A title that is long enough to need a second line, and nearly a third"},
        {"cautions": 1, "notes": {"summary": "A long note from the analyst. " * 25}},
    ],
)
def test_page_one_gives_up_detail_to_stay_on_one_page(style, tmp_path):
    only = {"report.md.j2": '{% from "frame.md.j2" import section %}{{ section("summary") }}'}
    write_documents(crowded(templates=only, **style), tmp_path, ["pdf"])
    (whole,) = pdf_pages(tmp_path / "report.pdf")
    assert "only an experiment" in whole


@pytest.mark.parametrize("given", [{}, {"gap": "smaller"}, {"gap": "larger"}, {"disputed": True}, {"together": ("b",)}])
def test_five_findings_alike_have_no_form_of_sentence_three_times(given):
    found = association(explained_by="b", **given)
    told = [compose("words/associations.md.j2", holding(found), macro="finding", args=(found, k)) for k in range(5)]
    assert max(Counter(masked(line) for one in told for line in sentences(one.markdown)).values()) == 2


def test_the_brief_has_a_picture_for_each_finding_and_repeats_no_sentence():
    document = compose_report(crowded(cautions=0, audience="summary"))
    assert len([key for key in document.figures if key.startswith("finding")]) == 6
    assert max(Counter(line for line in sentences(document.markdown) if "%" in line).values()) == 1
