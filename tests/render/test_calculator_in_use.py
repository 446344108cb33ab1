"""The calculator as a reader uses it, in a whole report that has a caution, in Chromium and in Firefox."""

import os
import shutil
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reporter
from reporter.analyses.prediction.calculator import answers
from reporter.render.text import locales
from reporter.render.text.calculator import shown
from tests.render.firefox import firefox
from tests.render.reading import chromium

PHONE = {"width": 360, "height": 480}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(50, 10, (800, 4)).round(1), columns=["size", "age", "load", "speed"])
    frame["rooms"], frame["plan"] = random.integers(1, 7, 800), random.choice(["Basic", "Plus"], 800)
    score = (frame.iloc[:, :4].sum(axis=1) - 200) / 10 + (frame.rooms - 3.5) / 2 + 2 * (frame.plan == "Plus")
    frame["left"] = np.where(score + random.logistic(size=800) > 1, "yes", "no")
    folder = tmp_path_factory.mktemp("calculator")
    options = {"models": ["linear"], "folds": 3, "jobs": 1, "locale": "de_DE@euro"}
    # An export that has lost half of its rows earns a caution.
    reporter.analyze(frame, "left", **options).save(folder)
    result = reporter.build(frame[:400], "left", out=folder, format="html", **options).result
    (folder / "other.html").write_text("<p>Elsewhere")
    return result.calculator, folder / "report.html"


@pytest.fixture(scope="module", params=["chromium", "firefox-esr"])
def browser_page(request, tmp_path_factory):
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")
    if request.param == "chromium":
        with chromium() as browser:
            yield browser.new_page()
    else:
        with firefox(tmp_path_factory.mktemp("firefox")) as page:
            yield page


class Reader:
    def __init__(self, page, calculator, path):
        self.page, self.calculator, self.path = page, calculator, path
        self.names = [own.name for own in calculator.inputs]
        page.goto("about:blank")
        page.set_viewport_size(PHONE)
        page.goto(path.as_uri())

    def field(self, name):
        return f"document.getElementById('calculator-{self.names.index(name)}')"

    def enter(self, name, text):
        self.page.evaluate(f"({self.field(name)}.focus(), {self.field(name)}.select?.())")
        self.page.keyboard.type(text)

    def entries(self):
        return [float(self.page.evaluate(f"{self.field(name)}.value")) for name in self.names]

    def sees(self, selector):
        return self.page.evaluate(f"document.querySelector('{selector}').textContent")

    def expected(self):
        with locales.using("de_DE"):
            return shown(self.calculator, answers(self.calculator, self.entries())[0])

    def box(self, element):
        return self.page.evaluate(f"{element}.getBoundingClientRect().toJSON()")


@pytest.fixture
def reader(browser_page, report):
    return Reader(browser_page, *report)


def soon(condition):
    deadline = time.monotonic() + 10
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def test_after_back_the_answer_is_that_of_the_entries(reader):
    first = reader.sees("output")
    assert first == reader.expected()
    reader.enter("size", "64")
    reader.enter("plan", "B" if reader.entries()[reader.names.index("plan")] else "P")
    entries = reader.entries()
    reader.page.goto(reader.path.with_name("other.html").as_uri())
    reader.page.go_back()
    assert soon(lambda: reader.entries() == entries)
    assert soon(lambda: reader.sees("output") == reader.expected() != first)
    assert reader.page.evaluate(f"{reader.field('size')}.nextElementSibling.value") == "64"


@pytest.mark.parametrize(
    ("entered", "reason"),
    [
        ({"age": "-5"}, "has age only from"),
        ({"rooms": "2.5"}, "whole number for rooms"),
        ({"size": "72", "age": "28", "load": "72", "speed": "28"}, "Next to none of the data"),
    ],
)
def test_a_case_that_is_impossible_or_like_no_row_gets_no_figure(reader, entered, reason):
    for name, text in entered.items():
        reader.enter(name, text)
    assert reader.sees("output") == "no figure"
    assert reason in reader.sees(".doubt")
    assert reader.page.evaluate("getComputedStyle(document.querySelector('output')).fontWeight") == "400"


def test_the_wheel_scrolls_the_page_and_changes_no_field(reader):
    reader.enter("size", "55")
    entries, box = reader.entries(), reader.box(reader.field("size"))
    reader.page.mouse.move(box["x"] + 10, box["y"] + 10)
    reader.page.mouse.wheel(0, 120)
    assert soon(lambda: reader.box(reader.field("size"))["y"] < box["y"])
    assert reader.entries() == entries


def test_on_a_phone_the_answer_is_in_view_beside_every_field(reader):
    height = reader.page.evaluate("innerHeight")
    assert reader.box("document.getElementById('calculator-form')")["height"] > height
    for name in reader.names:
        reader.page.evaluate(f"{reader.field(name)}.focus()")
        field, answer = reader.box(reader.field(name)), reader.box("document.querySelector('output')")
        assert 0 < field["top"] < field["bottom"] <= answer["top"] < answer["bottom"] <= height


def test_it_is_called_a_calculator_and_the_first_tab_skips_the_contents(reader):
    assert "calculator" in reader.sees("#calculator") and reader.sees(".front .caution")
    reader.page.keyboard.press("Tab")
    assert reader.box("document.activeElement")["top"] >= 0
    reader.page.keyboard.press("Enter")
    assert soon(lambda: reader.page.evaluate("Boolean(document.activeElement.closest('main'))"))


@pytest.mark.skipif("AXE_CORE" not in os.environ, reason="AXE_CORE does not name axe.min.js")
@pytest.mark.parametrize("browser_page", ["chromium"], indirect=True)
def test_axe_finds_no_serious_violation(reader):
    reader.enter("age", "-5")
    reader.page.evaluate(Path(os.environ["AXE_CORE"]).read_text())
    found = reader.page.evaluate("axe.run(document, {resultTypes: ['violations']})")["violations"]
    assert [(v["id"], v["nodes"][0]["html"][:200]) for v in found if v["impact"] in ("serious", "critical")] == []
