"""A publication is stopped before each of its file operations in turn, by death or by a full disk."""

import errno
import os
import shutil
from itertools import count
from pathlib import Path

import pytest

from reporter.errors import InputError, ReporterError
from reporter.runs.folder import history
from reporter.runs.folder.manifest import Manifest, read_manifest
from reporter.runs.folder.publishing import locked, publish, safe_name, staging, writing
from reporter.runs.folder.switch import unfinished

OLD = {"report.html": "old", "report.pdf": "old", "result.json": "old", "gone/report.html": "old"}
NEW = {"report.html": "new", "report.pdf": "new", "result.json": "new", "added/report.html": "new"}
OPERATIONS = ("rename", "replace", "link", "symlink", "unlink", "mkdir", "rmdir", "fsync")


def put(folder, files, day):
    with locked(folder), writing(folder):
        staged = staging(folder)
        for name, text in files.items():
            (staged / name).parent.mkdir(exist_ok=True)
            (staged / name).write_text(text)
        return publish(folder, staged, Manifest(created=f"2025-01-{day:02}T00:00:00+00:00"))[1]


def visible(folder):
    return {name: (folder / name).read_text() for name in OLD | NEW if (folder / name).exists()}


def stop_at(monkeypatch, step, stop, operations=OPERATIONS):
    steps = count()

    def guarded(operation):
        return lambda *args, **options: stop() if next(steps) == step else operation(*args, **options)

    for name in operations:
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))


def refuse(number):
    def fail(*args, **options):
        raise OSError(number, os.strerror(number))

    return fail


@pytest.fixture(params=["links", "no links"])
def links(request, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    if request.param == "no links":
        monkeypatch.setattr(Path, "symlink_to", refuse(errno.EPERM))
        monkeypatch.setattr(Path, "hardlink_to", refuse(errno.EPERM))
    return request.param == "links" and os.name != "nt"


def assert_recovers(folder):
    assert unfinished(folder) or not any(path.is_symlink() for path in folder.rglob("*"))
    with locked(folder):
        files = visible(folder)
    assert files in (OLD, NEW)
    assert all(read_manifest(folder).pristine(folder, name) for name in files)
    assert put(folder, NEW, 3) == []
    assert visible(folder) == NEW
    assert not any(path.is_symlink() for path in folder.rglob("*"))
    assert sorted(path.name for path in (folder / ".reporter").iterdir()) == ["lock", "manifest.json"]
    assert visible(history.earlier_runs(folder)[0][0]) == OLD
    assert (folder / "mine.txt").read_text() == "mine"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_death_at_any_step_leaves_one_whole_set(tmp_path, monkeypatch, links):
    seen = set()
    for step in count():
        folder = tmp_path / str(step)
        put(folder, OLD, 1)
        (folder / "mine.txt").write_text("mine")
        if not (child := os.fork()):
            try:
                stop_at(monkeypatch, step, lambda: os._exit(9))
                put(folder, NEW, 2)
                os._exit(0)
            finally:
                os._exit(1)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert code in (0, 9)
        if links:
            assert visible(folder) in (OLD, NEW)
        seen.add(visible(folder)["result.json"] if code else None)
        assert_recovers(folder)
        if code == 0:
            break
    assert seen == {"old", "new", None}


def test_a_disk_that_fills_at_any_step_leaves_one_whole_set(tmp_path, monkeypatch, links):
    failures = 0
    for step in range(90):
        folder = tmp_path / str(step)
        put(folder, OLD, 1)
        (folder / "mine.txt").write_text("mine")
        with monkeypatch.context() as patch:
            stop_at(patch, step, refuse(errno.ENOSPC), ("rename", "replace", "symlink", "mkdir", "fsync"))
            try:
                put(folder, NEW, 2)
            except ReporterError as error:
                failures += 1
                assert "No space left" in str(error)
        assert visible(folder) in (OLD, NEW)
        assert_recovers(folder)
    assert 20 < failures < 90


def test_a_file_that_we_did_not_write_is_never_replaced(tmp_path):
    (tmp_path / "report.pdf").write_text("mine")
    with pytest.raises(InputError, match=r"report\.pdf was not written by reporter"):
        put(tmp_path, OLD, 1)
    assert [path.name for path in tmp_path.iterdir()] == ["report.pdf"]
    assert (tmp_path / "report.pdf").read_text() == "mine"


def test_an_edited_document_is_kept_and_never_left_under_the_current_name(tmp_path):
    put(tmp_path, OLD, 1)
    (tmp_path / "report.pdf").write_text("annotated")
    (tmp_path / "gone/report.html").write_text("edited")
    warnings = put(tmp_path, NEW, 2)
    kept = sorted(tmp_path.rglob("report.edited-*"))
    assert [path.read_text() for path in kept] == ["edited", "annotated"]
    assert all(path.name in warning for path, warning in zip(kept, warnings, strict=True))
    assert visible(tmp_path) == NEW


def test_an_edited_quarto_project_stays_whole_and_in_place(tmp_path):
    def project(text):
        return {"result.json": text, "report.qmd": text, "report_assets/figure.png": text}

    put(tmp_path, project("first"), 1)
    put(tmp_path, project("second"), 2)
    (tmp_path / "report.qmd").write_text("edited")
    for day, text in ((3, "third"), (4, "fourth")):
        assert "latest" in put(tmp_path, project(text), day)[0]
        assert (tmp_path / "report.qmd").read_text() == "edited"
        assert (tmp_path / "report_assets/figure.png").read_text() == "second"
        assert (tmp_path / "latest/report_assets/figure.png").read_text() == text
    (tmp_path / "latest/report.qmd").write_text("edited too")
    put(tmp_path, project("fifth"), 5)
    assert (tmp_path / "latest/report.qmd").read_text() == "edited too"
    assert (tmp_path / "latest-2/report.qmd").read_text() == "fifth"


def test_retention_removes_only_the_oldest_runs_and_only_our_files(tmp_path):
    for day in range(1, 6):
        put(tmp_path, {"result.json": str(day), "report.html": str(day)}, day)
    runs = [path for path, _ in history.earlier_runs(tmp_path)]
    assert [path.name for path in runs] == [f"2025-01-0{day}_000000Z" for day in range(1, 5)]
    (runs[0] / "notes.txt").write_text("mine")
    history.retain(tmp_path, 2)
    assert [path for path, _ in history.earlier_runs(tmp_path)] == runs[2:]
    assert [path.name for path in runs[0].iterdir()] == ["notes.txt"]
    assert not runs[1].exists()


def test_a_copied_folder_is_as_good_as_the_original(tmp_path):
    put(tmp_path / "a", OLD, 1)
    shutil.copytree(tmp_path / "a", tmp_path / "b", symlinks=True)
    assert put(tmp_path / "b", NEW, 2) == []
    assert (visible(tmp_path / "a"), visible(tmp_path / "b")) == (OLD, NEW)


@pytest.mark.parametrize(
    ("text", "name"),
    [("bfi_mean", "bfi_mean"), ("dist.m", "dist.m"), ("../a b", "a-b"), ("CON", "_CON"), ("?", "_"), ("温度", "温度")],
)
def test_safe_names(text, name):
    assert safe_name(text) == name
