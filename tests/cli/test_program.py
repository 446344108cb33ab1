import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

from reporter.cli.display import say

ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}


def python(*arguments, **variables):
    return subprocess.run([sys.executable, *arguments], env=ENVIRONMENT | variables, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("arguments", "code"), [("--help", 0), ("build --help", 0), ("build d --folds 1", 2), ("build d --fold", 2)]
)
def test_help_and_bad_arguments_load_no_heavy_library(arguments, code):
    done = python("-X", "importtime", "-m", "reporter", *arguments.split())
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert done.returncode == code and "Traceback" not in done.stderr
    assert "click" in loaded and not loaded & {"numpy", "pandas", "jinja2", "joblib"}


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("ref", "refresh"), ("build d --resp", "--response"), ("build d --format html,pd", "html,pdf")],
)
def test_completion(typed, offered):
    words = {"COMP_WORDS": f"reporter {typed}", "COMP_CWORD": str(len(typed.split()))}
    assert python("-m", "reporter", _REPORTER_COMPLETE="bash_complete", **words).stdout.split() == [f"plain,{offered}"]


def test_the_completion_script_is_printed():
    assert "_REPORTER_COMPLETE=zsh_complete" in python("-m", "reporter", "completion", "zsh").stdout


def test_control_characters_in_the_data_do_not_reach_the_terminal(capsys):
    say("a\x07b\rc\nd")
    assert capsys.readouterr().out == "a?b?c\nd\n"


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_ctrl_c_during_fitting_leaves_no_process_and_no_report(tmp_path):
    np.savetxt(
        tmp_path / "d.csv", np.random.default_rng(0).random((20_000, 3)), "%.4f", ",", header="a,b,y", comments=""
    )
    ours, terminal = os.openpty()
    run = psutil.Popen(
        [sys.executable, "-m", "reporter", "build", "d.csv", "--response", "y", "--jobs", "2"],
        cwd=tmp_path,
        env=ENVIRONMENT | {"TERM": "xterm"},
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(terminal)
    shown = b""
    while b"Fitting" not in shown:
        shown += os.read(ours, 1000)
    assert shown.rfind(b"\x1b[?25h") > shown.rfind(b"\x1b[?25l"), "the cursor is hidden"
    children = run.children(recursive=True)
    run.send_signal(signal.SIGINT)
    assert run.wait(30) == -signal.SIGINT
    os.close(ours)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in psutil.wait_procs(children, timeout=5)[1])
    assert not list(tmp_path.rglob("result.json"))
