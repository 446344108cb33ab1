"""A container or service account may have nowhere to write but the output and the temporary folder."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).parents[2]


def test_a_build_needs_no_writable_install_or_home(tmp_path):
    """Permissions do not bind root, so a plain file stands wherever a cache folder would go."""
    install = tmp_path / "install"
    for name in ("reporter", "templates"):
        shutil.copytree(ROOT / name, install / name, ignore=shutil.ignore_patterns("__pycache__"))
    for package in list(install.rglob("__init__.py")):
        package.with_name("__pycache__").touch()
    (tmp_path / "home").touch()
    x, noise = np.random.default_rng(0).normal(size=(2, 60))
    pd.DataFrame({"x": x, "y": x + noise}).to_csv(tmp_path / "d.csv", index=False)
    flags = ["--response", "y", "--models", "lasso", "--audience", "summary", "--jobs", "1", "--out", "out"]
    done = subprocess.run(
        [sys.executable, "-m", "reporter", "build", "d.csv", *flags],
        cwd=tmp_path,
        env={"PATH": os.environ["PATH"], "HOME": str(tmp_path / "home"), "PYTHONPATH": str(install)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert '"status":"failed"' not in (tmp_path / "out/result.json").read_text()
    assert (tmp_path / "out/report.html").exists()
