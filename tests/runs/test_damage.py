"""What users do to a report's folder costs them nothing, and never ends in a crash."""

import json
import shutil
from pathlib import Path

import pytest


def test_retain_spares_runs_that_were_renamed_or_copied(project):
    for _ in range(3):
        project.build()
    first, second = sorted((project.folder / "history").iterdir())
    theirs = {first.rename(first.with_name("sent to the board")), second.with_name(f"{second.name}-9")}
    shutil.copytree(second, second.with_name(f"{second.name}-9"))
    assert project.build("--retain", "0") == 0
    assert set((project.folder / "history").iterdir()) == theirs
    assert all((run / "report.html").exists() for run in theirs)


@pytest.mark.parametrize("with_manifest", [True, False])
def test_an_edited_file_that_a_rebuild_omits_gives_up_its_name(project, with_manifest):
    project.build("--format", "xlsx", "--predict", "data.csv")
    for name in ("report.xlsx", "predictions.csv"):
        (project.folder / name).write_text("mine")
    if not with_manifest:
        shutil.rmtree(project.folder / ".reporter")
    assert project.build() == 0
    for stem, suffix in (("report", "xlsx"), ("predictions", "csv")):
        assert not (project.folder / f"{stem}.{suffix}").exists()
        assert [path.read_text() for path in project.folder.glob(f"{stem}.edited-*.{suffix}")] == ["mine"]


@pytest.mark.parametrize(
    "change", [{"created": "soon"}, {"created": 5}, {"files": ["a"]}, {"files": {"a": 1}}, {"inputs": None}, []]
)
def test_a_manifest_that_makes_no_sense_is_no_manifest(project, change):
    project.refresh()
    path = project.folder / ".reporter/manifest.json"
    path.write_text(json.dumps(change and json.loads(path.read_text()) | change))
    assert project.refresh() == ["built"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda result: result.update(best_model="absent"),
        lambda result: result["models"].pop("baseline"),
        lambda result: result["comparison"].update(ranking=[]),
        lambda result: result["response"].update(name="absent"),
        lambda result: result.update(task="binary"),
        lambda result: result.update(schema_version=1, models=3),
    ],
)
def test_a_result_that_contradicts_itself_is_named_and_then_replaced(project, damage):
    arguments = ("build", "data.csv", "--response", "y", "--models", "linear", "--format", "xlsx", "--jobs", "1")
    project.run(*arguments)
    stored = project.result()
    damage(stored)
    Path(project.folder, "result.json").write_text(json.dumps(stored))
    assert project.run("render", str(project.folder), "--jobs", "1") == 2
    assert "result.json" in project.err and project.err.count("\n") == 1
    assert project.run(*arguments) == 0
    assert "cannot say what changed" in project.err


def test_a_saved_model_that_went_missing_is_made_again(project):
    project.configure('data = "data.csv"\nsave_model = true')
    project.refresh()
    shutil.rmtree(project.folder / "model")
    assert project.refresh() == ["built"]
    assert (project.folder / "model/model.zip").is_file()
