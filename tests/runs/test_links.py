"""The way from a published page to its index, its overview and its other runs, followed in a real browser."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from reporter.render.text.run_dates import run_date
from reporter.runs.folder.links import way_to_index
from reporter.runs.folder.manifest import read_manifest
from tests.render.reading import chromium, html_blocks, needs


@pytest.fixture(scope="module")
def page():
    with chromium() as browser:
        yield browser.new_page()


def links(page, path):
    """Where each link that a reader can see leads, by its text."""
    page.goto(Path(path).absolute().as_uri())
    page.evaluate("document.querySelectorAll('#links details').forEach(list => list.open = true)")
    return {link.inner_text(): link.evaluate("link => link.href") for link in page.locator("#links a:visible").all()}


def address(path):
    return Path(path).absolute().as_uri()


@needs("chromium")
def test_a_report_links_to_what_is_beside_it_and_alone_to_nothing(project, page, tmp_path):
    project.configure('data = "data.csv"\nout = "reports/Été #1"\nretain = 2')
    folder = Path("reports/Été #1")
    for _ in range(4):
        project.refresh("--force")
    assert project.refresh() == ["fresh"]
    assert tmp_path.name not in (folder / "report.html").read_text(encoding="utf-8")
    Path("reports").rename("moved")
    folder = Path("moved", folder.name)
    runs = sorted(folder.glob("history/*/report.html"), key=lambda run: read_manifest(run.parent).created, reverse=True)
    assert links(page, folder / "report.html")["All reports"] == address("moved/index.html")
    # Two runs within one second have the same text.
    shown = page.locator("#links details a:visible").evaluate_all("found => found.map(link => link.href)")
    assert shown == [address(run) for run in runs] and len(runs) == 2
    assert "old run" not in page.inner_text("body")

    assert links(page, runs[0]) == {
        "Latest report": address(folder / "report.html"),
        "All reports": address("moved/index.html"),
    }
    assert all(read_manifest(run.parent).pristine(run.parent, run.name) for run in runs)
    Path("Downloads").mkdir()
    for mailed in (folder / "report.html", runs[0]):
        assert links(page, shutil.copy(mailed, "Downloads")) == {}
        assert page.locator("#links").is_visible() == ("old run" in page.inner_text("body")) == (mailed == runs[0])


@needs("chromium")
def test_a_group_links_to_its_overview_and_its_own_earlier_runs(project, page):
    project.configure('data = "data.csv"\nby = "region (UK)"')
    for regions in (["north", "south"], ["north", "east"]):
        project.data(rows=200, **{"region (UK)": np.repeat(regions, 100)})
        assert project.refresh() == ["built"]
    folder = Path("reports/data-y-by-region-UK")
    (old,) = (folder / "history").iterdir()
    above = [address("reports/index.html"), address(folder / "index.html")]
    assert list(links(page, folder / "east/report.html").values()) == above
    assert list(links(page, folder / "north/report.html").values()) == [*above, address(old / "north/report.html")]
    assert list(links(page, old / "south/report.html").values()) == [*above[::-1], address(old / "index.html")]
    overview = " ".join(text for _, text in html_blocks(folder / "index.html"))
    assert f"data.csv · {run_date(read_manifest(folder).created, ())}" in overview
    assert "level" not in overview.lower() and "skill" not in overview.lower()


def test_the_index_has_titles_and_findings_and_its_links_go_with_it(project):
    project.configure('data = "data.csv"', 'data = "absent.csv"\ntitle = "Next year"')
    project.refresh()
    blocks = html_blocks(Path("reports/index.html"))
    assert [text for tag, text in blocks if tag == "h2"] == ["Y", "Next year"]
    assert any("where x is" in text for _, text in blocks)
    before = Path("reports/index.html").stat().st_mtime_ns, project.snapshot()
    project.refresh()
    assert (Path("reports/index.html").stat().st_mtime_ns, project.snapshot()) == before
    assert "All reports" in (project.folder / "report.html").read_text(encoding="utf-8")
    Path("reporter.toml").write_text("index = false\n" + Path("reporter.toml").read_text())
    assert project.refresh()[0] == "fresh"
    assert "All reports" not in (project.folder / "report.html").read_text(encoding="utf-8")


def test_an_old_run_that_is_rendered_again_still_says_so(project):
    project.build()
    project.build()
    (old,) = (project.folder / "history").iterdir()
    assert project.run("render", str(old), "--title", "Renamed", "--jobs", "1") == 0
    assert (old / "report.html").read_text(encoding="utf-8").count("This is an old run") == 1


def test_no_link_spells_out_folders_from_outside_the_project(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    assert way_to_index(Path("reports/a"), Path("site/all.html")) == "../../site/all.html"
    assert way_to_index(tmp_path / "share/a", tmp_path / "share/index.html") == "../index.html"
    assert way_to_index(tmp_path / "share/a", Path("reports/index.html")) == ""


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("2025-03-03T23:59:00+00:00", "4 March 2025"),
        ("2025-03-03T23:59:00-05:00", "4 March 2025, 06:00 UTC"),
        ("2025-03-04T06:00:40+00:00", "4 March 2025, 06:00:05 UTC"),
    ],
)
def test_a_run_shows_as_much_of_its_time_as_tells_it_apart(other, expected):
    own = "2025-03-04T06:00:05+00:00"
    assert run_date(own, [own, other]) == expected
