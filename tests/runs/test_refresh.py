import json
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from reporter.runs.refresh import freshness

ROOT = Path(__file__).parents[2]
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT)}


def test_only_what_changed_is_redone(project, monkeypatch):
    assert project.refresh("--check") == ["stale"] and project.code == 1
    assert not Path("reports").exists()
    assert project.refresh() == ["built"] and project.code == 0
    before = project.snapshot("reports")
    Path("data.csv").write_bytes(Path("data.csv").read_bytes())
    assert project.refresh() == ["fresh"]
    assert project.refresh("--check") == ["fresh"] and project.code == 0
    assert project.snapshot("reports") == before

    created = project.result()["provenance"]["created"]
    project.template("Another text")
    assert project.refresh() == ["rendered"]
    assert "Another text" in (project.folder / "report.html").read_text()
    project.configure('data = "data.csv"\ntitle = "Renamed"')
    assert project.refresh() == ["rendered"]
    assert "--title Renamed" in project.result()["provenance"]["command"]
    (project.folder / "report.html").unlink()
    assert project.refresh() == ["rendered"]
    assert project.result()["provenance"]["created"] == created
    assert not (project.folder / "history").exists()

    def rebuilt_because():
        assert project.refresh() == ["built"]
        reasons = project.reports[0]["reasons"]
        assert project.refresh() == ["fresh"]
        return reasons

    project.configure('data = "data.csv"\nseed = 5\ndictionary = "columns.csv"')
    Path("columns.csv").write_text("column,label\nx,first\n")
    assert rebuilt_because() == ["settings changed", "dictionary changed"]
    Path("columns.csv").write_text("column,label\nx,second\n")
    assert rebuilt_because() == ["dictionary changed"]
    (project.folder / "result.json").unlink()
    assert rebuilt_because() == ["result.json is missing"]
    monkeypatch.setattr(freshness, "__version__", "99")
    assert rebuilt_because() == ["version changed"]
    assert project.refresh("--force") == ["built"]
    assert len(list((project.folder / "history").iterdir())) == 5


def test_one_edited_cell_is_seen_even_with_the_same_size_and_time(project, monkeypatch):
    monkeypatch.setattr(freshness, "CLOCK_SECONDS", 0)
    project.refresh()
    data, status = Path("data.csv"), Path("data.csv").stat()
    data.write_text(data.read_text().replace("0.126", "0.127", 1))
    os.utime(data, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert data.stat().st_size == status.st_size
    assert project.refresh() == ["built"]
    assert project.reports[0]["material"] is False


def test_an_unchanged_refresh_loads_no_numerical_library(project):
    project.refresh()
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "reporter", "refresh"],
        env=ENVIRONMENT,
        capture_output=True,
        text=True,
    )
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "up to date" in done.stdout
    assert "pydantic" in loaded and not loaded & {"numpy", "pandas", "jinja2", "matplotlib", "joblib"}


def test_bad_data_keeps_the_last_report_and_does_not_stop_the_others(project):
    project.data("other.csv")
    project.configure('data = "data.csv"', 'data = "other.csv"')
    project.refresh()
    before = project.snapshot()
    Path("data.csv").write_text("x,z,y\n1,2,3\n4,5\n6,7,8,9,10\n")
    project.data("other.csv", seed=1)
    assert project.refresh() == ["failed", "built"] and project.code == 2
    assert "data.csv" in project.err
    assert project.snapshot() == before
    index = Path("reports/index.html").read_text()
    assert "The latest refresh failed" in index and 'href="other-y/report.html"' in index
    project.data()
    assert project.refresh() == ["fresh", "fresh"]
    assert "refresh failed" not in Path("reports/index.html").read_text()


def test_a_database_is_followed_and_may_go_away(project):
    pytest.importorskip("sqlalchemy")
    with closing(sqlite3.connect("db.sqlite")) as connection:
        project.data().to_sql("sales", connection, index=False)
        project.configure('data = "sqlite:///db.sqlite"\ntable = "sales"')
        assert project.refresh() == ["built"] and project.refresh() == ["fresh"]
        project.data(seed=1).to_sql("sales", connection, index=False, if_exists="append")
    assert project.refresh() == ["built"]
    Path("db.sqlite").unlink()
    assert project.refresh() == ["failed"] and project.code
    assert project.result("reports/sales-y")["data"]["rows_read"] == 240


def test_a_secret_in_a_url_is_written_nowhere_even_when_the_server_goes_down(project, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler)
    monkeypatch.setattr(SimpleHTTPRequestHandler, "log_message", lambda *_: None)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    Path("reporter.toml").unlink()
    url = f"http://127.0.0.1:{server.server_port}/data.csv?token=hunter2"
    quick = ["--models", "linear", "--format", "html", "--jobs", "1", "--template", "tiny"]
    assert project.run("init", url, "--response", "y", *quick) == 0 and "REPORTER_SECRET" in project.err
    monkeypatch.setenv("REPORTER_SECRET", "hunter2")
    assert project.build("--out", "typed", data=url) == 0
    assert project.refresh() == ["built"] and project.refresh() == ["fresh"]
    server.shutdown()
    server.server_close()
    assert project.refresh() == ["failed"] and "refused" in project.err.lower()
    assert "hunter2" not in project.out + project.err
    assert not [path for path, (content, _) in project.snapshot(".").items() if b"hunter2" in content]


def test_a_moved_project_is_still_fresh(project, tmp_path):
    project.refresh()
    shutil.copytree(tmp_path, tmp_path.with_name("moved"))
    assert project.refresh(str(tmp_path.with_name("moved"))) == ["fresh"]
    assert Path.cwd() == tmp_path


def test_two_refreshes_at_once_build_once(project):
    command = [sys.executable, "-m", "reporter", "refresh", "--json"]
    runs = [subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE) for _ in range(2)]
    outcomes = [json.loads(run.communicate()[0]) for run in runs]
    assert sorted(outcome["reports"][0]["status"] for outcome in outcomes) == ["built", "fresh"]
    assert all(outcome["ok"] and not outcome["warnings"] for outcome in outcomes)


def test_on_change_runs_after_each_rebuild_and_again_if_it_failed(project):
    Path("hook.py").write_text(
        "import os, sys\n"
        "print('sending')\n"
        "if os.path.exists('broken'): sys.exit(3)\n"
        "assert os.path.exists(os.environ['REPORTER_FOLDER'] + '/report.html')\n"
        "print(sys.argv[1], os.environ['REPORTER_MATERIAL'], file=open('log', 'a'))\n"
    )
    project.configure(f'data = "data.csv"\non_change = [{json.dumps(sys.executable)}, "hook.py", "$HOME; x"]')
    assert project.refresh() == ["built"] and project.refresh() == ["fresh"]
    assert Path("log").read_text() == "$HOME; x 1\n"
    Path("broken").touch()
    assert project.refresh("--force") == ["failed"] and project.code == 1
    assert "exit code 3" in project.err
    Path("broken").unlink()
    assert project.refresh() == ["fresh"] and project.refresh() == ["fresh"]
    assert Path("log").read_text() == "$HOME; x 1\n$HOME; x 0\n"


def test_somebody_elses_index_page_is_left_alone(project):
    Path("reports").mkdir()
    Path("reports/index.html").write_text("mine")
    assert project.refresh() == ["built"] and project.code == 0
    assert Path("reports/index.html").read_text() == "mine" and "index.html" in project.err


@pytest.mark.parametrize(
    ("reports", "message"),
    [
        (['data = "data.csv"\ntest_sise = 0.1'], "report 1: There is no setting 'test_sise'. Did you mean 'test-size'"),
        (['data = "data.csv"\nfolds = 1'], "report 1: folds: 1 should be greater than or equal to 2"),
        (['data = "data.csv"\non_change = "mail me"'], "a list of arguments"),
        (["seed = 1"], "report 1 has no data"),
        (['data = "data.csv"', 'data = "./data.csv"\ndrop = "z"'], "reports 1 and 2 have the same data and response"),
        (['data = "a.csv"\nout = "o"', 'data = "b.csv"\nout = "o/"'], "have the same out"),
        (["data = data.csv"], "not valid TOML"),
        (['data = "data.csv"\n[defalts]'], "Did you mean 'defaults'"),
        ([], "[[report]]"),
    ],
)
def test_a_bad_configuration_is_one_message(project, reports, message):
    project.configure(*reports)
    assert project.run("refresh") == 2
    assert message in project.err and project.err.count("\n") == 1


def test_init_writes_a_configuration_whose_examples_are_valid(project):
    Path("reporter.toml").unlink()
    flags = [
        "--models",
        "linear",
        "--format",
        "html",
        "--template",
        "tiny",
        "--dictionary",
        "columns.csv",
        "--jobs",
        "1",
    ]
    assert project.run("init", "data.csv", "--response", "nope", *flags) == 2
    assert not Path("reporter.toml").exists()
    assert project.run("init", "data.csv", "--response", "y", *flags) == 0
    assert "x" in Path("columns.csv").read_text(encoding="utf-8-sig")
    assert project.refresh() == ["built"]
    text = Path("reporter.toml").read_text()
    assert project.run("init", "data.csv", "--response", "x") == 2
    assert Path("reporter.toml").read_text() == text
    Path("reporter.toml").write_text(
        "\n".join(line.removeprefix("# ") if " = " in line else line for line in text.split("\n"))
    )
    assert project.refresh("--check") == ["stale"]


@pytest.mark.skipif(os.name == "nt", reason="needs sh")
def test_the_cron_line_works_from_elsewhere_with_an_empty_environment(project, tmp_path):
    pytest.importorskip("sqlalchemy")
    home = Path("it's 100% here")
    home.mkdir()
    with closing(sqlite3.connect(home / "db.sqlite")) as connection:
        project.data().to_sql("sales", connection, index=False)
    project.configure('data = "${DATABASE}"\ntable = "sales"')
    for name in ("reporter.toml", "tiny"):
        Path(name).rename(home / name)
    (home / "reporter.env").write_text("DATABASE='sqlite:///db.sqlite'\n")
    assert project.run("schedule", str(home), "--every", "month", "--at", "7:30") == 0
    *when, command = project.out.strip().split(" ", 5)
    assert when == ["30", "7", "1", "*", "*"] and command.count("%") == command.count("\\%")
    done = subprocess.run(
        ["/bin/sh", "-c", command.replace("\\%", "%")], env={}, cwd=tmp_path.parent, capture_output=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert (home / "reports/sales-y/report.html").exists()


def test_the_workflow_and_timer_carry_the_schedule_and_name_the_secrets(project):
    yaml = pytest.importorskip("yaml")
    project.configure('data = "postgresql://me:${PASSWORD}@localhost/db"\ntable = "sales"')
    project.run("schedule", "--for", "github", "--every", "week")
    workflow = yaml.safe_load(project.out)
    minute, *rest = workflow[True]["schedule"][0]["cron"].split()
    assert int(minute) > 0 and rest == ["6", "*", "*", "1"]
    assert workflow["jobs"]["refresh"]["env"] == {"PASSWORD": "${{ secrets.PASSWORD }}"}
    project.run("schedule", "--for", "systemd", "--every", "hour", "--at", "0:15")
    assert "OnCalendar=*-*-* *:15:00" in project.out and "EnvironmentFile=" in project.out and "PASSWORD" in project.err


def test_two_configurations_in_one_folder_get_two_timers(project):
    Path("other.toml").write_text(Path("reporter.toml").read_text())
    units = set()
    for name in ("reporter.toml", "other.toml"):
        project.run("schedule", name, "--for", "systemd")
        units.add(project.out.splitlines()[0])
    assert len(units) == 2


def test_a_new_file_that_matches_the_pattern_rebuilds_the_report(project):
    project.data("exports/1.csv")
    project.configure('data = "exports/*.csv"\nout = "out"')
    assert project.refresh() == ["built"] and project.refresh() == ["fresh"]
    project.data("exports/2.csv", seed=1)
    assert project.run("refresh") == 0
    assert project.result("out")["data"]["rows_read"] == 240
    assert "240" in project.out or "120" in project.out
