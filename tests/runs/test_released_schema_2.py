"""Folders and saved models that release 0.2.1 wrote, at schema 2, still load, render, refresh and predict as before.

fixtures/schema-2.tar.xz is a project on simulated data after two refreshes, so each report has one run in its history.
Each overrides sections/summary.md.j2: `house` adds to the packaged one, `own` uses only what docs/templates.md shows,
and `copied` is an edited copy of the packaged one. predicted/ has what `reporter predict` gave then. To save space,
only orders-late has kept its report.html files.
"""

import json
import shutil
import tarfile
from pathlib import Path

import pandas as pd
import pytest

import reporter
from reporter.cli.commands import run

FIXTURE = Path(__file__).parent / "fixtures" / "schema-2.tar.xz"
REPORTS = ("orders-cost", "orders-late", "orders-route", "orders-cost-by-shop", "members-months", "sales-sales")


@pytest.fixture(autouse=True)
def released(tmp_path, monkeypatch):
    with tarfile.open(FIXTURE) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("REPORTER_DEBUG", "1")


def lost(stored, loaded, path=""):
    """The paths of the stored values that did not come back. New fields may have joined them."""
    if isinstance(stored, dict) and isinstance(loaded, dict):
        return [p for key, value in stored.items() for p in lost(value, loaded.get(key, ...), f"{path}.{key}")]
    if isinstance(stored, list) and isinstance(loaded, list) and len(stored) == len(loaded):
        return [p for pair in zip(stored, loaded, strict=True) for p in lost(*pair, f"{path}[]")]
    return [] if stored == loaded else [path]


def test_every_result_loads_whole():
    paths = list(Path("reports").rglob("result.json"))
    assert len(paths) == 16
    for path in paths:
        stored, loaded = json.loads(path.read_bytes()), reporter.load(path).result.model_dump(mode="json")
        assert stored.pop("schema_version") == 2
        assert lost(stored, loaded) == []


@pytest.mark.parametrize("name", REPORTS)
def test_a_folder_renders_with_its_override(name):
    assert run(["render", f"reports/{name}", "--audience", "summary", "--jobs", "1"]) == 0
    pages = [path for path in Path("reports", name).rglob("report.html") if "history" not in path.parts]
    assert pages
    assert all("go to the logistics team" in page.read_text(encoding="utf-8") for page in pages)


def test_a_copy_of_the_old_page_one_is_kept_but_set_aside_with_a_warning(capsys):
    before = reporter.load("reports/copied").result.style.templates
    assert run(["render", "reports/copied", "--audience", "summary", "--jobs", "1"]) == 0
    assert "sections/summary.md.j2 is a copy of one from reporter 0.2" in capsys.readouterr().err
    assert reporter.load("reports/copied").result.style.templates == before


@pytest.mark.parametrize("name", REPORTS)
def test_every_section_can_be_written_from_a_stored_result(name):
    analysis = reporter.load(min(Path("reports", name).rglob("result.json")))
    assert len(analysis.tables) > 5
    assert analysis.headline


@pytest.mark.parametrize("name", REPORTS)
def test_a_saved_model_predicts_what_it_did(name):
    assert run(["predict", f"reports/{name}", f"new-{name.partition('-')[0]}.csv", "--jobs", "1"]) == 0
    before = pd.read_csv(f"predicted/{name}.csv")
    pd.testing.assert_frame_equal(pd.read_csv("predictions.csv")[list(before)], before, rtol=1e-6)


def test_a_project_refreshes_and_keeps_its_history():
    before = {path: path.read_bytes() for path in Path("reports").glob("*/history/**/*") if path.is_file()}
    Path("house/report.md.j2").write_text('{% include "sections/summary.md.j2" %}')
    assert run(["refresh", "--force"]) == 0
    assert all(path.read_bytes() == content for path, content in before.items())
    assert {len(list(Path("reports", name, "history").iterdir())) for name in REPORTS} == {2}
    for path in Path("reports").glob("**/result.json"):
        if "history" not in path.parts:
            changes = reporter.load(path).changes
            assert changes.same_data
            assert not (changes.faults or changes.shifts or changes.levels or changes.settings)
            assert len(changes.trend) == 3


@pytest.mark.parametrize("manifest", [True, False])
def test_a_saved_model_is_known_from_another_reports(manifest, capsys):
    if not manifest:
        shutil.rmtree("reports/orders-cost/.reporter")
    assert run(["predict", "reports/orders-cost", "new-orders.csv", "--jobs", "1"]) == 0
    shutil.copy("reports/orders-cost-by-shop/east/model/model.zip", "reports/orders-cost/model")
    assert run(["predict", "reports/orders-cost", "new-orders.csv", "--jobs", "1"]) == 2
    assert "another report" in capsys.readouterr().err
