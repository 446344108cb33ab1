"""The commands and Python shown in the docs run as written, and their links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def run_beside_the_example(command, folder):
    shutil.copy(ROOT / "reports/watersheds.rds", folder)
    done = subprocess.run(
        command, cwd=folder, env=os.environ | {"PYTHONPATH": str(ROOT)}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
def test_commands_run(page, tmp_path):
    script = f'set -e; python() {{ "{sys.executable}" "$@"; }}; reporter() {{ python -m reporter "$@"; }}\n'
    script += "".join(blocks(page, "sh"))
    run_beside_the_example(["bash", "-c", script], tmp_path)


def test_the_python_page_runs_as_a_script_with_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text("".join(blocks(ROOT / "docs/python.md", "python")), encoding="utf-8")
    run_beside_the_example([sys.executable, "script.py"], tmp_path)
    assert (tmp_path / "base-flow/report.html").is_file()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    text = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", text)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_ci_runs_the_commands_that_the_readme_gives():
    ci = (ROOT / ".ci/run").read_text()
    for command in blocks(ROOT / "README.md", "bash"):
        assert command in ci
