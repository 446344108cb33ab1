import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reporter.cli.commands import run


class Project:
    """A folder with data and a reporter.toml. Its template keeps reports to a few lines, so that builds are quick."""

    def __init__(self, capfd):
        self.capfd = capfd
        self.folder = Path("reports/data-y")
        Path("tiny").mkdir()
        self.template("{{ result.data.rows_read }} rows")
        self.data()
        self.configure('data = "data.csv"')

    def template(self, text):
        Path("tiny/report.md.j2").write_text(f"# Summary\n\n{text}\n")

    def data(self, name="data.csv", rows=120, seed=0, slope=2, **more):
        random = np.random.default_rng(seed)
        x, z = random.normal(size=(2, rows))
        frame = pd.DataFrame({"x": x, "z": z, "y": slope * x + random.normal(size=rows), **more}).round(3)
        Path(name).parent.mkdir(exist_ok=True)
        frame.to_csv(name, index=False)
        return frame

    def configure(self, *reports):
        defaults = '[defaults]\nresponse = "y"\nmodels = "linear"\nformat = "html"\njobs = 1\ntemplate = "tiny"\n'
        Path("reporter.toml").write_text(defaults + "".join(f"[[report]]\n{report}\n" for report in reports))

    def run(self, *arguments):
        self.capfd.readouterr()
        code = run(arguments)
        self.out, self.err = self.capfd.readouterr()
        return code

    def build(self, *arguments, data="data.csv"):
        quick = ["--models", "linear", "--format", "html", "--jobs", "1", "--template", "tiny"]
        return self.run("build", data, "--response", "y", *quick, *arguments)

    def refresh(self, *arguments):
        """The status of each report. The exit code and the rest stay in `code` and `reports`."""
        self.code = self.run("refresh", "--json", *arguments)
        self.reports = json.loads(self.out)["reports"]
        return [report["status"] for report in self.reports]

    def result(self, folder=None):
        return json.loads((Path(folder or self.folder) / "result.json").read_text())

    def snapshot(self, folder=None):
        files = (path for path in Path(folder or self.folder).rglob("*") if path.is_file() and path.name != "lock")
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


@pytest.fixture
def project(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("REPORTER_DEBUG", raising=False)
    return Project(capfd)
