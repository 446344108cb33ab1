"""Printing in other processes."""

import contextlib
import os
import pickle
import subprocess
import sys
import time

import psutil
import pytest

from reporter.errors import InputError
from reporter.render.write import warmed_up, write_documents
from reporter.render.writers import workers
from reporter.results.style import Style
from tests.render import factory

SMALL = factory.result(style=Style(templates={"report.md.j2": "Text"}))


def test_a_printer_writes_the_same_page_and_is_gone_afterwards(awkward, awkward_files, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_print", None)
    faulty = factory.result(style=Style(templates={"report.md.j2": "{{ nope }}"}))
    with warmed_up(["html"], 2):
        with pytest.raises(InputError, match="nope"):
            write_documents(faulty, tmp_path, ["html"])
        write_documents(awkward, tmp_path, ["html"])
        [process] = workers._printers.get().started
    assert process.poll() is not None
    assert (tmp_path / "report.html").read_bytes() == (awkward_files / "report.html").read_bytes()


def test_the_report_is_written_even_if_the_printer_is_killed(tmp_path):
    with warmed_up(["html"], 2):
        workers._printers.get().started[0].kill()
        write_documents(SMALL, tmp_path, ["html"])
    assert "<p>Text</p>" in (tmp_path / "report.html").read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="forks only on Linux")
def test_forks_share_the_calls_and_pass_on_their_errors():
    script = """
import os, time, pytest
from reporter.render.writers.forking import begin
parent = os.getpid()
def where(k):
    time.sleep(0.05)
    return k, os.getpid()
done = begin([lambda k=k: where(k) for k in range(20)], 2)()
assert [k for k, _ in done] == list(range(20)) and len({pid for _, pid in done}) == 2
with pytest.raises(ZeroDivisionError):
    begin([lambda: where(1)[0] / (os.getpid() == parent)] * 6, 2)()
"""
    subprocess.run(
        [sys.executable, "-c", script], check=True, env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    )


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_busy_printer_ends_when_its_parent_is_killed():
    script = """
import pickle, sys
from reporter.render import printers
from tests.render.test_printers import SMALL, Style
endless = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"
with printers.warmed_up(["html"], 2):
    [process] = printers._printers.get().started
    printers.print_report(SMALL, ("html",))
    result = SMALL.model_copy(update={"style": Style(templates={"report.md.j2": endless})})
    pickle.dump((result, ["html"]), process.stdin)
    process.stdin.flush()
    print(process.pid, flush=True)
    sys.stdin.read()
"""
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env
    ) as parent:
        printer = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    with contextlib.suppress(psutil.NoSuchProcess):
        for _ in range(300):
            if printer.status() == psutil.STATUS_ZOMBIE:
                return
            time.sleep(0.1)
        printer.kill()
        pytest.fail("The printer outlived its parent.")


def test_an_answer_that_waits_to_be_read_arrives_whole(monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    with workers.warmed_up(["html"], 2):
        [process] = workers._printers.get().started
        pickle.dump((SMALL, ("html",)), process.stdin)
        process.stdin.close()
        process.stdout.peek()
        # The pipe is now full, and the printer's timer interrupts its write meanwhile.
        time.sleep(0.5)
        files, _ = pickle.load(process.stdout)
    assert files["report.html"].rstrip().endswith(b"</html>")
