"""The steps of the generated GitHub workflow, run in a shell against stand-ins."""

import json
import os
import re
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from reporter.runs.refresh import workflow

yaml = pytest.importorskip("yaml")


def steps(project):
    assert project.run("schedule", "--for", "github") == 0
    return {step.get("name"): step.get("run") for step in yaml.safe_load(project.out)["jobs"]["refresh"]["steps"]}


def shell(script, **variables):
    done = subprocess.run(["bash", "-ec", script], env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_commit_has_the_reports_and_a_moved_index_and_no_saved_model(project):
    project.configure('data = "data.csv"\nout = "reports/model"', 'data = "never.csv"')
    Path("reporter.toml").write_text('index = "site/all.html"\n' + Path("reporter.toml").read_text())
    wanted = ["reports/model/history/1/result.json", "reports/model/report.html", "site/all.html"]
    for name in [*wanted, "reports/model/model/model.zip", "reports/model/history/1/model/model.zip"]:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()
    shell("git init -q")
    assert shell(steps(project)["Commit the reports"].splitlines()[0] + "; git ls-files").split() == wanted


def test_the_reports_are_pushed_though_one_lies_outside_and_the_branch_has_moved(project, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    project.configure('data = "data.csv"', f'data = "data.csv"\nout = "{elsewhere}/report"')
    shell(f"""
        git config --file {elsewhere}/config user.name a; git config --file {elsewhere}/config user.email a@example.org
        export GIT_CONFIG_GLOBAL={elsewhere}/config
        git init -qb main; git add data.csv; git commit -qm first
        git clone -q --bare . {elsewhere}/origin; git remote add origin {elsewhere}/origin; git push -qu origin main
        mkdir -p {project.folder} {elsewhere}/report; touch {project.folder}/report.html
        git clone -q {elsewhere}/origin {elsewhere}/other; cd {elsewhere}/other
        touch theirs; git add theirs; git commit -qm second; git push -q""")
    shell(steps(project)["Commit the reports"])
    pushed = shell(f"git -C {elsewhere}/origin ls-tree -r --name-only main").split()
    assert pushed == ["data.csv", "reports/data-y/report.html", "theirs"]
    assert "report is outside the repository" in " ".join(project.err.split())


def test_no_action_runs_on_node_20(project):
    steps(project)
    first_on_node_24 = {"checkout": 5, "setup-python": 6}
    used = dict(re.findall(r"uses: actions/([\w-]+)@v(\d+)", project.out))
    assert used and all(int(version) >= first_on_node_24[name] for name, version in used.items())


def test_the_install_keeps_extras_and_subdirectory_and_can_use_a_token(project, monkeypatch):
    origin = {"url": "https://example.org/a/b.git", "vcs_info": {"vcs": "git", "commit_id": "f00"}, "subdirectory": "s"}
    record = SimpleNamespace(read_text=lambda _: json.dumps(origin))
    monkeypatch.setattr(workflow.metadata, "distributions", lambda name: [record])
    monkeypatch.setattr(workflow, "find_spec", lambda name: None)
    project.configure('data = "sqlite:///db.sqlite"\ntable = "sales"\nscheduler = "tcp://localhost:1"')
    # --get-url only rewrites the address, and contacts nothing.
    script = f'pip() {{ echo "$2"; git ls-remote --get-url {origin["url"]}; }}\n' + steps(project)["Install reporter"]
    requirement = "table-reporter[cluster,sql] @ git+https://example.org/a/b.git@f00#subdirectory=s"
    assert shell(script, TOKEN="").splitlines() == [requirement, origin["url"]]
    assert shell(script, TOKEN="t").splitlines()[1] == "https://x-access-token:t@example.org/a/b.git"
    assert workflow.TOKEN in project.err
