"""The HTML in a real browser. .ci/browser.sh installs Chromium and axe-core."""

import os
import shutil
from pathlib import Path

import pytest

from tests.render.reading import needs

pytestmark = needs("chromium")
PHONE, DESK = {"width": 360, "height": 740}, {"width": 1280, "height": 800}


@pytest.fixture(scope="module")
def visit(awkward_files):
    """The open page, with every address that it asked for and every error that it logged."""
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(viewport=DESK)
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", errors.append)
        page.on("console", lambda message: errors.append(message.text))
        page.goto((awkward_files / "report.html").as_uri(), wait_until="networkidle")
        yield page, list(requests), list(errors)


@pytest.fixture
def page(visit):
    visit[0].set_viewport_size(DESK)
    visit[0].reload()
    return visit[0]


def unfold(page):
    page.evaluate("document.querySelectorAll('main details').forEach(detail => detail.open = true)")


def test_the_page_asks_for_nothing_but_itself(visit):
    page, requests, errors = visit
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert errors == []
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0 && image.alt)")
    assert page.evaluate("[...document.fonts].some(font => font.status == 'loaded')")


@pytest.mark.skipif("AXE_CORE" not in os.environ, reason="AXE_CORE does not name axe.min.js")
@pytest.mark.parametrize("screen", [DESK, PHONE])
def test_axe_finds_no_serious_violation(page, screen):
    page.set_viewport_size(screen)
    unfold(page)
    page.evaluate(Path(os.environ["AXE_CORE"]).read_text())
    found = page.evaluate("axe.run(document, {resultTypes: ['violations']})")["violations"]
    assert [(v["id"], v["nodes"][0]["html"][:200]) for v in found if v["impact"] in ("serious", "critical")] == []


def test_on_a_phone_nothing_scrolls_sideways_and_the_contents_fold_away(page):
    page.set_viewport_size(PHONE)
    unfold(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.wait_for_selector("nav a", state="hidden")
    page.click("nav summary")
    page.click("nav a[href='#takeaways']")
    assert 0 < page.locator("#takeaways").bounding_box()["y"] < 200
    assert not page.locator("nav a").first.is_visible()


def test_detail_is_folded_until_asked_for(page):
    assert not page.locator("#table-scores").is_visible()
    page.click("details:has(#table-scores) summary")
    assert page.locator("#table-scores").is_visible()


def test_a_long_table_sorts_by_value(page):
    unfold(page)
    headers = page.locator("#table-scores th")
    position = headers.all_text_contents().index("R²")
    cells = page.locator(f"#table-scores td:nth-child({position + 1})")
    for descending in (False, True):
        headers.nth(position).locator("button").click()
        values = [float(text.replace("−", "-")) for text in cells.all_text_contents()]
        assert values == sorted(values, reverse=descending) and len(set(values)) > 3
