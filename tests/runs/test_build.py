import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reporter.parallel import machine
from reporter.runs import editions, loading, store

ROOT = Path(__file__).parents[2]


def test_build_ends_with_the_headline_and_the_paths_and_its_command_reproduces_it(project):
    project.data(**{"a, b": np.arange(120) % 7, "c,d": np.arange(120) % 5})
    assert project.build("--drop", 'a, b,"c,d"', "--seed", "-4", "--no-preview") == 0
    assert "y rises with x." in project.out and project.err == ""
    assert project.out.split()[-2:] == [str(project.folder / name) for name in ("report.html", "result.json")]
    first = project.result()
    assert [c["name"] for c in first["data"]["columns"] if c["role"] == "excluded"] == ["a, b", "c,d"]
    assert project.run(*shlex.split(first["provenance"]["command"])[1:], "--jobs", "1") == 0
    assert project.result()["models"] == first["models"]
    assert "Nothing material changed" in project.out


def test_bad_input_leaves_an_earlier_report_intact_and_no_new_folder(project):
    project.build()
    before = project.snapshot("reports")
    for arguments in (["--drop", "nope"], ["--response", "yy"], ["--set", "linear.nope=1"], ["--logo", "none.png"]):
        assert project.build(*arguments) == 2
        assert project.err.startswith("Error: ") and project.err.count("\n") == 1
    assert project.build(data="absent.csv") == 2
    assert project.snapshot("reports") == before
    assert list(Path("reports").iterdir()) == [project.folder]


def test_what_cannot_be_written_or_held_is_refused_before_fitting(project, monkeypatch):
    monkeypatch.setattr(editions, "analyse", lambda *_: pytest.fail("fitted"))
    assert project.build("--out", "data.csv/report") == 2 and "Cannot write to" in project.err
    Path("report.html").write_text("mine")
    assert project.build("--out", ".") == 2 and "not written by reporter" in project.err
    assert project.build("--on-change", "./absent.sh") == 2 and "absent.sh" in project.err
    for allowed, message in ((5000, "Reading data.csv needs"), (18_000, "a random sample of up to 30 rows")):
        monkeypatch.setattr(machine, "memory", lambda allowed=allowed: allowed)
        assert project.build() == 2 and message in project.err


def test_a_fault_of_ours_is_exit_code_1_without_a_traceback(project, monkeypatch):
    monkeypatch.setattr(editions, "analyse", lambda *_: 1 / 0)
    assert project.build() == 1
    assert "ZeroDivisionError" in project.err and "Traceback" not in project.err


def test_different_analyses_never_share_a_default_folder(project):
    project.data("other/data.csv", rows=90)
    for data in ("data.csv", "other/data.csv", "other/../other/data.csv"):
        assert project.build(data=data) == 0
    plain, other = sorted(Path("reports").iterdir())
    assert [project.result(folder)["data"]["rows_read"] for folder in (plain, other)] == [120, 90]
    assert project.result(plain)["changes"] is None and project.result(other)["changes"]["same_data"]


def test_saving_a_result_back_keeps_the_folder_for_its_analysis(project):
    project.build()
    store.save(loading.load_result(project.folder), None, project.folder, ["html"])
    assert not (project.folder / "history").exists()
    project.build()
    assert list(Path("reports").iterdir()) == [project.folder]


def test_render_needs_only_the_result_and_keeps_what_it_is_not_told_to_change(project):
    project.build("--author", "Finance")
    Path("copy").mkdir()
    shutil.copy(project.folder / "result.json", "copy")
    shutil.rmtree("tiny")
    Path("data.csv").unlink()
    assert project.run("render", "copy", "--jobs", "1") == 0
    assert Path("copy/report.html").read_bytes() == (project.folder / "report.html").read_bytes()
    assert project.run("render", "copy", "--title", "Renamed", "--jobs", "1") == 0
    assert all(text in Path("copy/report.html").read_text() for text in ("Renamed", "Finance", "120 rows"))
    assert project.run("render", "copy", "--format", "qmd", "--jobs", "1") == 0
    assert {"report.html", "report.qmd", "result.json"} <= {path.name for path in Path("copy").iterdir()}
    assert not list(Path("copy").glob("*edited*"))


def test_a_result_from_a_newer_version_or_a_damaged_one_gets_a_clear_message(project):
    project.build()
    result, path = project.result(), project.folder / "result.json"
    newer = result | {"novelty": 1, "provenance": result["provenance"] | {"versions": {"reporter": "99.0"}}}
    for text, message in (
        (json.dumps(result | {"schema_version": 3}), "newer version of reporter (schema version 3)"),
        (json.dumps(newer), "newer version of reporter (version 99.0)"),
        ("{", "not a result that reporter can read"),
    ):
        path.write_text(text)
        assert project.run("render", str(project.folder), "--jobs", "1") == 2 and message in project.err
    path.write_text(json.dumps(newer))
    assert project.build() == 0 and "newer version" in project.err
    assert project.run("render", "nowhere") == 2 and not Path("nowhere").exists()


def test_the_published_schema_is_current():
    published = json.loads((ROOT / "docs/result.schema.json").read_text(encoding="utf-8"))
    assert published == json.loads(loading.schema()), "Run: reporter schema > docs/result.schema.json"


def test_results_follow_the_schema(project):
    jsonschema = pytest.importorskip("jsonschema")
    project.build()
    project.build()
    validator = jsonschema.Draft202012Validator(json.loads(loading.schema()))
    validator.validate(project.result())
    assert not validator.is_valid(project.result() | {"task": "guessing"})


def test_by_makes_a_report_for_each_level_and_an_overview(project):
    region = np.repeat(["north", "../South", "tiny", ""], [100, 100, 5, 40])
    project.data(rows=245, slope=np.where(region == "north", 2, -2), region=region)
    assert project.build("--by", "region") == 0
    assert "No report for tiny" in project.err
    folder = Path("reports/data-y-by-region")
    levels = {level["name"]: level for level in json.loads((folder / "overview.json").read_text())["levels"]}
    assert levels["tiny"]["folder"] is None
    for name, rows in (("north", 100), ("../South", 100), (None, 40)):
        assert project.result(folder / levels[name]["folder"])["data"]["rows_read"] == rows
    page = (folder / "index.html").read_text()
    assert "is positive for <em>north</em> but negative for" in " ".join(page.split())
    assert 'href="north/report.html"' in page

    assert project.run("render", str(folder / "north"), "--author", "Finance", "--jobs", "1") == 0
    assert project.result(folder / levels["../South"]["folder"])["style"]["author"] == "Finance"
    project.data(rows=200, slope=-2, region=np.repeat(["north", "east"], 100))
    assert project.build("--by", "region") == 0
    assert project.result(folder / "north")["changes"]["drivers"][0]["change"] == "reversed"
    assert {path.name for path in folder.iterdir() if path.is_dir()} == {".reporter", "history", "north", "east"}
    assert project.build("--by", "x") == 2 and "different values" in project.err


@given(st.lists(st.none() | st.sampled_from(["a", "A", "a.", "history", "nul", "missing"]) | st.text(), unique=True))
def test_levels_get_distinct_plain_folder_names(levels):
    names = editions.level_folders(levels).values()
    assert len({name.casefold() for name in names}) == len(levels)
    for name in names:
        assert 0 < len(name.encode()) < 150 and not set(name) & set('/\\:*?"<>|. \0') and name not in ("history", "nul")
