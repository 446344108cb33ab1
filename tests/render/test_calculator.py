"""The calculator against the truth, and its script against Python in a real browser."""

import json
import shutil

import numpy as np
import pytest

import reporter
from benchmarks.calculator import rates
from benchmarks.scoring import KINDS, table
from reporter.analyses.prediction.calculator import answers, is_supported
from reporter.render.text import locales
from reporter.render.text.calculator import shown
from reporter.render.text.document import compose
from reporter.render.text.plain import render_text
from reporter.render.writers import html
from reporter.results.style import Style
from tests.render.reading import needs

HOSTILE = "</script><b>{second}"


@pytest.fixture(scope="module")
def results():
    def analysed(kind):
        frame = table(kind, 900, 0).replace({"plan": {"Trial": HOSTILE}})
        # No young customer is on the yearly plan.
        frame = frame[(frame.plan != "Yearly") | (frame.age > 35)]
        return reporter.analyze(frame, "y", models=["linear"], folds=3, jobs=1, **KINDS[kind]).result

    return {kind: analysed(kind) for kind in ("quantity", "binary", "multiclass", "count")}


def test_its_stated_accuracy_and_range_hold_for_new_rows(results):
    calculator, new = results["quantity"].calculator, table("quantity", 1500, 1).replace({"plan": {"Trial": HOSTILE}})
    assert {own.name for own in calculator.inputs} == {"size", "age", "plan"}
    values = [new[own.name].map(own.levels.index) if own.levels else new[own.name] for own in calculator.inputs]
    found = [answers(calculator, row)[0] for row in zip(*values, strict=True)]
    assert np.abs(new.y - [own.value for own in found]).mean() == pytest.approx(calculator.error, rel=0.1)
    assert 0.86 < new.y.between([own.lower for own in found], [own.upper for own in found]).mean() < 0.94


def test_print_has_three_worked_cases_and_no_form(results):
    result = results["quantity"]
    assert np.all(np.diff([case.answers[0].value for case in result.calculator.cases]) > 0)
    assert "Case 1 | Case 2 | Case 3" in render_text("sections/calculator.md.j2", result)
    assert "<form" not in html.page(compose("sections/calculator.md.j2", result), {}, printed=True)


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def opened(browser, result, folder):
    (folder / "page.html").write_text(html.page(compose("sections/calculator.md.j2", result), {}), encoding="utf-8")
    page = browser.new_page(viewport={"width": 360, "height": 740}, offline=True)
    page.goto((folder / "page.html").as_uri())
    return page


def enter(page, calculator, values):
    for k, (own, value) in enumerate(zip(calculator.inputs, values, strict=True)):
        field = page.locator(f"#calculator-{k}")
        field.select_option(str(int(value))) if own.levels else field.fill(str(value))


@needs("chromium")
@pytest.mark.parametrize("kind", ["quantity", "binary", "multiclass", "count"])
def test_the_page_computes_what_python_does(browser, results, kind, tmp_path):
    calculator, random = results[kind].calculator, np.random.default_rng(0)
    page = opened(browser, results[kind], tmp_path)
    assert page.locator("output").all_inner_texts() == [shown(calculator, own) for own in calculator.cases[1].answers]
    for _ in range(8):
        values = [
            random.integers(len(own.levels)) if own.levels else random.uniform(own.grid[0], own.grid[-1])
            for own in calculator.inputs
        ]
        enter(page, calculator, values)
        found = [json.loads(output.get_attribute("data-exact")) for output in page.locator("output").all()]
        if is_supported(calculator, values):
            np.testing.assert_allclose(found, [(a.value, a.lower, a.upper) for a in answers(calculator, values)], 1e-9)
        else:
            assert not any(found)


@needs("chromium")
@pytest.mark.parametrize("kind", ["quantity", "binary"])
def test_the_page_follows_the_locale(browser, results, kind, tmp_path):
    calculator = results[kind].calculator
    page = opened(browser, results[kind].model_copy(update={"style": Style(locale="de_DE")}), tmp_path)
    with locales.using("de_DE"):
        expected = [shown(calculator, own) for own in calculator.cases[1].answers]
    assert page.locator("output").all_inner_texts() == expected != [shown(calculator, calculator.cases[1].answers[0])]


@needs("chromium")
def test_it_warns_works_by_keyboard_and_fits_a_phone(browser, results, tmp_path):
    page = opened(browser, results["quantity"], tmp_path)
    doubt, output = page.locator(".doubt"), page.locator("output")
    assert doubt.inner_text() == ""
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_label("size", exact=True).focus()
    before = output.inner_text()
    for key in ("Tab", "End", "Enter"):
        page.keyboard.press(key)
    assert output.inner_text() != before

    page.get_by_label("plan").select_option(label=HOSTILE)
    page.get_by_label("size", exact=True).fill("500")
    assert "has size only from" in doubt.inner_text()
    page.get_by_label("size", exact=True).fill("")
    assert (doubt.inner_text(), output.inner_text()) == ("Enter a number for size.", "no figure")
    page.get_by_label("size", exact=True).fill("50")
    page.get_by_label("plan").select_option(label="Yearly")
    page.get_by_label("age", exact=True).fill("20")
    assert "Next to none of the data combines" in doubt.inner_text()


@pytest.mark.parametrize("shape", ["correlated", "product", "curved", "clusters"])
def test_cases_far_from_every_row_are_refused_and_new_rows_are_not(shape):
    new, far = rates(shape, 1000, 0)
    assert new < 0.03 and far > 0.9
