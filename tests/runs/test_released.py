"""Folders that release 0.1.0 wrote, at schema 1, still load, render and refresh.

fixtures/schema-1.tar.xz is a project on simulated orders after two refreshes: three reports (a quantity with places and
new rows, two classes in time, and three classes by shop), each with one run in its history and a template override.
"""

import json
import tarfile
from pathlib import Path

import pytest

import reporter
from reporter.cli.commands import run

FIXTURE = Path(__file__).parent / "fixtures" / "schema-1.tar.xz"
REPORTS = ("orders-cost", "orders-late", "orders-route-by-shop")


@pytest.fixture(autouse=True)
def released(tmp_path, monkeypatch):
    with tarfile.open(FIXTURE) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("REPORTER_DEBUG", "1")


def test_every_result_loads_with_the_numbers_that_it_stored():
    paths = list(Path("reports").rglob("result.json"))
    assert len(paths) == 8
    for path in paths:
        stored, result = json.loads(path.read_bytes()), reporter.load(path).result
        assert (stored["schema_version"], result.schema_version) == (1, 2)
        assert result.best_model == stored["best_model"]
        assert [driver.name for driver in result.drivers] == [driver["name"] for driver in stored["drivers"]]
        for key, model in stored["models"].items():
            assert result.models[key].metrics.model_dump() == model["metrics"]
        terms = [term["term"] for term in stored["models"]["linear"]["coefficients"]]
        assert [term.term for term in result.models["linear"].coefficients] == terms
        assert result.overview.preview.model_dump(mode="json") == stored["overview"]["preview"]
        assert [column.maximum for column in result.data.columns] == [c["maximum"] for c in stored["data"]["columns"]]
        assert type(result).model_validate_json(result.model_dump_json()) == result


@pytest.mark.parametrize("name", REPORTS)
def test_a_folder_renders_with_its_override(name):
    assert run(["render", f"reports/{name}", "--audience", "full", "--jobs", "1"]) == 0
    pages = [path for path in Path("reports", name).rglob("report.html") if "history" not in path.parts]
    assert pages
    assert all("go to the logistics team" in page.read_text(encoding="utf-8") for page in pages)


def test_what_is_written_again_has_no_rows_and_the_original_is_kept():
    folder = Path("reports/orders-late")
    original = (folder / "result.json").read_bytes()
    reporter.load(folder).save("copy")
    assert run(["render", str(folder), "--title", "Late orders", "--jobs", "1"]) == 0
    assert [reporter.load(place).result.overview.preview for place in ("copy", folder)] == [None, None]
    assert original in [path.read_bytes() for path in folder.glob("history/*/result.json")]


def test_a_project_refreshes_and_keeps_its_history():
    before = {path: path.read_bytes() for path in Path("reports").glob("*/history/**/*") if path.is_file()}
    assert run(["refresh"]) == 0
    assert all(path.read_bytes() == content for path, content in before.items())
    assert [len(list(Path("reports", name, "history").iterdir())) for name in REPORTS] == [2, 2, 2]
    changes = reporter.load("reports/orders-late").changes
    assert changes.same_data
    assert len(changes.trend) == 3


def test_a_loaded_result_shows_no_more_than_its_documents():
    analysis = reporter.load("reports/orders-late")
    saved = reporter.load(analysis.save("copy").folder)
    assert analysis.result.overview.preview and "preview" not in analysis.tables
    assert {key: table.to_csv() for key, table in analysis.tables.items()} == {
        key: table.to_csv() for key, table in saved.tables.items()
    }
