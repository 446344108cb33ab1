"""The HTML in a real browser. .ci/browser.sh installs Chromium and axe-core."""

import os
from pathlib import Path

import pytest

from reporter.render.tables import Names, ReportColumn, ReportTable
from reporter.render.text.document import Document
from reporter.render.writers import html
from reporter.results.style import Style
from tests.render.reading import chromium, needs

pytestmark = needs("chromium")
PHONE, DESK = {"width": 360, "height": 740}, {"width": 1280, "height": 800}


@pytest.fixture(scope="module")
def visit(awkward_files):
    """The open page, with every address that it asked for and every error that it logged."""
    with chromium() as browser:
        page = browser.new_page(viewport=DESK)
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
    page.click("nav a[href='#appendix']")
    assert 0 < page.locator("#appendix").bounding_box()["y"] < 200
    assert not page.locator("nav a").first.is_visible()


def test_detail_is_folded_until_asked_for(show):
    page = show(ReportTable([ReportColumn("Model")], [("Forest",)]), "::: detail More\n\n{}\n\n:::\n")
    assert not page.locator("table").is_visible()
    page.click("main summary")
    assert page.locator("table").is_visible()


def test_a_long_table_sorts_by_value(page):
    unfold(page)
    table = page.locator(".sortable", has=page.locator("th", has_text="Estimate")).first
    position = table.locator("thead tr > *").all_text_contents().index("Estimate") + 1
    for descending in (False, True):
        table.locator(f"th:nth-child({position}) button").click()
        cells = table.locator(f"td:nth-child({position})").all_text_contents()
        values = [float(text.replace("−", "-")) for text in cells]
        assert values == sorted(values, reverse=descending) and len(set(values)) > 3


@pytest.fixture
def show(visit, tmp_path):
    """Opens a page that holds one table, on a phone."""
    page = visit[0].context.browser.new_page(viewport=PHONE)

    def open_page(table, around="{}"):
        markdown = around.format("::: table one\n\n:::\n")
        document = Document(Names(), Style(), title="A table", markdown=markdown, tables={"one": table})
        (tmp_path / "page.html").write_text(html.page(document, {}), encoding="utf-8")
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield open_page
    page.close()


def sorted_by(page, header):
    page.click(f"th:has-text('{header}') button")
    return page.evaluate(
        "[...document.querySelector('tbody').rows].map(r => [...r.cells].map(c => c.innerText.trim()))"
    )


def test_a_sorted_row_keeps_its_predictor_until_the_order_is_put_back(show):
    sizes = [5, 3, 8, 1, 9, 2, 7, 4, 6]
    rows = [("abc"[k // 3] if k % 3 == 0 else None, f"{'abc'[k // 3]}{k}", size) for k, size in enumerate(sizes)]
    page = show(ReportTable([ReportColumn("Predictor"), ReportColumn("Level"), ReportColumn("Size", "count")], rows))
    for expected in (sorted(sizes), sorted(sizes, reverse=True)):
        shown = sorted_by(page, "Size")
        assert [int(size) for *_, size in shown] == expected
        assert all(predictor == level[0] for predictor, level, _ in shown)
    assert sorted_by(page, "Size") == [[predictor or "", level, str(size)] for predictor, level, size in rows]


def test_the_winner_sorts_first_by_its_gap_and_an_empty_cell_last(show):
    gaps = ["", "ties", 0.02, "ties", 0.05, 0.1, 0.2, 0.9, 12.0]
    errors = [3.0, None, 1.00002, 1.00001, -2.0, 1e-9, 5e7, 4.0, 6.0]
    columns = [ReportColumn("Model"), ReportColumn("Gap", "percent"), ReportColumn("Error", "number")]
    page = show(ReportTable(columns, list(zip("abcdefghi", gaps, errors, strict=True))))
    orders = ["".join(row[0] for row in sorted_by(page, header)) for header in ("Error", "Error", "Gap", "Gap")]
    assert orders == ["efdcahigb", "gihacdfeb", "abcdefghi", "ihgfedcba"]


def test_a_table_that_hides_columns_says_so_and_keeps_its_names_in_view(show):
    columns = [ReportColumn("Model"), *(ReportColumn(f"Score {k}", "count") for k in range(8))]
    page = show(ReportTable(columns, [("Forest", *[1234567] * 8)]))
    page.wait_for_selector(".cue:has-text('more columns')")
    page.evaluate("document.querySelector('.scroll').scrollLeft = 5000")
    page.wait_for_selector(".cue:has-text('back')")
    assert 0 <= page.locator("td").first.bounding_box()["x"] < 30
    page.set_viewport_size(DESK)
    page.wait_for_selector(".cue", state="hidden")


def test_a_figure_enlarges_and_closes(page):
    page.set_viewport_size(PHONE)
    page.click("figure button")
    box = page.locator("dialog img").bounding_box()
    assert box["width"] > 2 * PHONE["width"] and box["x"] >= 0
    page.click("dialog button")
    page.wait_for_selector("dialog", state="detached")


@pytest.mark.parametrize(("screen", "listed"), [(PHONE, False), (DESK, True)])
def test_the_contents_are_in_their_place_before_the_page_has_loaded(page, awkward_files, tmp_path, screen, listed):
    text = (awkward_files / "report.html").read_text(encoding="utf-8")
    (tmp_path / "start.html").write_text(text[: text.index("</header>")], encoding="utf-8")
    partial = page.context.browser.new_page(viewport=screen)
    partial.goto((tmp_path / "start.html").as_uri())
    assert partial.locator("nav a").first.is_visible() == listed
    assert partial.locator("h1").bounding_box()["y"] < 120
    assert not listed or partial.locator("h1").bounding_box()["x"] > partial.locator("nav").bounding_box()["width"]
