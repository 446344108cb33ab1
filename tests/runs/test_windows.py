"""What Windows does differently, imitated: the tests themselves run on Linux."""

import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import filelock
import pytest

from reporter import settings
from reporter.errors import ReporterError
from reporter.render.writers import quarto
from reporter.runs.folder.publishing import locked
from reporter.runs.refresh import on_change


def test_a_hook_is_started_by_the_path_that_was_found(tmp_path, monkeypatch):
    hook = tmp_path / "send.cmd"
    hook.write_text('#!/bin/sh\necho "$1" > "$REPORTER_FOLDER/sent"')
    hook.chmod(0o755)
    monkeypatch.setattr(on_change.shutil, "which", lambda name: str(tmp_path / f"{name}.cmd"))
    on_change._run(("send", "team"), tmp_path, "built")
    assert (tmp_path / "sent").read_text() == "team\n"


def test_a_failed_first_run_leaves_no_folder_where_open_files_cannot_be_deleted(tmp_path, monkeypatch):
    unlink = Path.unlink

    def strict(path, missing_ok=False):
        if path.name == "lock":
            try:
                with filelock.FileLock(path, blocking=False):
                    pass
            except filelock.Timeout:
                raise PermissionError from None
        unlink(path, missing_ok)

    monkeypatch.setattr(Path, "unlink", strict)
    with locked(tmp_path / "reports/new"):
        pass
    assert not list(tmp_path.iterdir())


def test_quartos_messages_are_read_as_utf_8(tmp_path, monkeypatch):
    program = tmp_path / "quarto"
    program.write_text("#!/bin/sh\necho 'no style “Título”' >&2; exit 1", encoding="utf-8")
    program.chmod(0o755)
    monkeypatch.setattr(quarto, "program", lambda: program)
    monkeypatch.setattr(subprocess, "_text_encoding", lambda: "cp1252")
    with pytest.raises(ReporterError, match="“Título”"):
        quarto._run(["render"], {}, "report.docx")


def test_the_command_is_quoted_for_cmd(monkeypatch):
    values = {"data": "my data.csv", "response": "y", "where": ["year>=2020"], "drop": ["a", "b, c"]}
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        found = settings.command(values)
    assert found == 'reporter build "my data.csv" --response y --where "year>=2020" --drop "a,""b, c"""'


@pytest.mark.parametrize(
    ("every", "mark"), [("hour", "Repetition"), ("day", "ScheduleByDay"), ("week", "Monday"), ("month", "December")]
)
def test_a_scheduled_task(project, every, mark):
    config = Path("R&D été.toml").absolute()
    Path("reporter.toml").rename(config)
    assert project.run("schedule", str(config), "--for", "windows", "--every", every, "--at", "07:30") == 0
    task = ElementTree.fromstring(project.out.encode("ascii"))
    assert task.find(f".//{{*}}{mark}") is not None
    assert task.findtext(".//{*}StartBoundary").endswith("T07:30:00")
    assert task.findtext(".//{*}Command") == sys.executable
    assert f'refresh "{config}" --quiet' in task.findtext(".//{*}Arguments")
    assert "schtasks /Create" in project.err
