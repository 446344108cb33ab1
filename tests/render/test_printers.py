"""Printing in other processes."""

import os
import subprocess
import sys
from concurrent.futures import BrokenExecutor

import psutil
import pytest

from reporter.errors import InputError
from reporter.render.write import warmed_up, write_documents
from reporter.render.writers import formats
from reporter.results.style import Style
from tests.render import factory

SMALL = factory.result(style=Style(templates={"report.md.j2": "Text"}))


def printers():
    return [child for child in psutil.Process().children() if "popen_loky" in " ".join(child.cmdline())]


def test_printers_write_the_same_page_and_are_gone_afterwards(awkward, awkward_files, tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "compose_report", None)
    faulty = factory.result(style=Style(templates={"report.md.j2": "{{ nope }}"}))
    with warmed_up(["html"], 2):
        with pytest.raises(InputError, match="nope"):
            write_documents(faulty, tmp_path, ["html"])
        write_documents(awkward, tmp_path, ["html"])
        started = printers()
    assert len(started) == 2 and not any(process.is_running() for process in started)
    assert (tmp_path / "report.html").read_bytes() == (awkward_files / "report.html").read_bytes()


@pytest.mark.filterwarnings("ignore")
def test_the_death_of_a_printer_is_not_hidden(tmp_path):
    with warmed_up(["html"], 2), pytest.raises(BrokenExecutor):
        printers()[0].kill()
        write_documents(SMALL, tmp_path, ["html"])


def test_an_unguarded_script_prints_with_a_cold_cache_and_its_printers_end_when_it_is_killed(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("""
import sys
from pathlib import Path
from tests.render.test_printers import SMALL, warmed_up, write_documents
with warmed_up(["html"], 2):
    write_documents(SMALL, Path(__file__).parent, ["html"])
    print("written", flush=True)
    sys.stdin.read()
""")
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env) as parent:
        assert parent.stdout.readline() == b"written\n"
        parent.kill()
        # Every child holds this pipe, so it ends only when they all have.
        assert parent.communicate(timeout=60)[0] == b""
    assert "<p>Text</p>" in (tmp_path / "report.html").read_text()
