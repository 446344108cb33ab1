"""Printing in other processes."""

import os
import re
import subprocess
import sys
from concurrent.futures import BrokenExecutor
from functools import partial

import psutil
import pytest

from reporter.errors import InputError
from reporter.parallel import tasks
from reporter.render.write import warmed_up, write_documents
from reporter.render.writers import formats, pictures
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


def test_each_pdf_gets_its_own_figures_when_several_are_printed_at_once(awkward, tmp_path):
    def images(folder):
        return re.findall(rb"/Subtype /Image.*?endstream", (folder / "report.pdf").read_bytes(), re.DOTALL)

    briefs = {}
    for accent in ("#aa0000", "#00aa00", "#0000aa"):
        (tmp_path / accent).mkdir()
        briefs[tmp_path / accent] = awkward.model_copy(update={"style": Style(audience="summary", accent=accent)})
    calls = [partial(write_documents, brief, folder, ["pdf"]) for folder, brief in briefs.items()]
    broken = '{{ figure("f", "first_look.pairs", alt="") }}'
    with warmed_up(["pdf"], 2), tasks.workers(3):
        with pytest.raises(TypeError, match="pairs"):
            write_documents(factory.result(style=Style(templates={"report.md.j2": broken})), tmp_path, ["pdf"])
        tasks.run(calls)
    together = [images(folder) for folder in briefs]
    tasks.run(calls)
    assert all(together) and together[0] != together[1] and together == [images(folder) for folder in briefs]


def test_a_figure_is_measured_without_being_drawn(awkward):
    document = formats.compose_report(awkward)
    keys = list(document.figures)[::3]
    for key, png in pictures.draw(document, keys).items():
        assert pictures.measure(document, key) == pytest.approx(pictures.inches(png), abs=0.01)
    assert keys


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
