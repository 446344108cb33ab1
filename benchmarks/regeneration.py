"""Start-up times, and what SIGKILL at random moments leaves behind.

    python benchmarks/regeneration.py [KILLS]

Times are the least of ten whole processes, less that of a bare Python. The refreshes that are killed are forks of a
process that has its libraries loaded, so that no kill is spent on imports. Half fall anywhere in a refresh. The switch
takes milliseconds, so the other half wait for it to begin.
"""

import io
import json
import multiprocessing
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path

from reporter.cli.commands import run
from reporter.parallel.machine import THREAD_VARIABLES

ROOT = Path(__file__).resolve().parents[1]
REPORTER = [sys.executable, "-m", "reporter"]
FOLDER = Path("out")


def seconds(command: list[str]) -> tuple[float, float]:
    """Wall and CPU time."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - start, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def least(command: list[str]) -> list[float]:
    return [min(times) for times in zip(*(seconds(command) for _ in range(10)), strict=True)]


def write_data(rows: int) -> None:
    draw = random.Random(rows)
    points = [(x := draw.gauss(), x + draw.gauss()) for _ in range(rows)]
    Path("data.csv").write_text("x,y\n" + "".join(f"{x:.3f},{y:.3f}\n" for x, y in points))


def rows_shown() -> int:
    """The count of rows, on which the three files must agree."""
    rows = json.loads((FOLDER / "result.json").read_text())["data"]["rows_read"]
    page = (FOLDER / "report.html").read_text()
    printed = subprocess.run(
        ["pdftotext", FOLDER / "report.pdf", "-"], capture_output=True, text=True, check=True
    ).stdout
    assert f"Read {rows} rows" in page and page.rstrip().endswith("</html>") and f"Read {rows} rows" in printed
    return rows


def start_refresh() -> multiprocessing.process.BaseProcess:
    process = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(run(["refresh", "--quiet", "--jobs", "1"]))
    )
    process.start()
    return process


def refresh() -> float:
    """The seconds that it took."""
    start, process = time.perf_counter(), start_refresh()
    process.join()
    assert process.exitcode == 0
    return time.perf_counter() - start


def kill_one(rows: int, whole: float, in_switch: bool) -> str:
    write_data(rows)
    process = start_refresh()
    while in_switch and process.is_alive() and not (FOLDER / ".reporter/switch").exists():
        time.sleep(0.0005)
    time.sleep(random.uniform(0, 0.001 if in_switch else whole))
    process.kill()
    process.join()
    outcome = {rows - 1: "old set", rows: "new set"}[rows_shown()]
    outcome += ", in mid-switch" * (FOLDER / ".reporter/switch").exists()
    refresh()
    assert rows_shown() == rows
    assert not any(path.is_symlink() for path in FOLDER.rglob("*"))
    return outcome


def main(kills: str = "50") -> None:
    Path("brief").mkdir()
    Path("brief/report.md.j2").write_text("# Summary\n\nRead {{ result.data.rows_read }} rows.\n")
    settings = 'data = "data.csv"\nresponse = "y"\nmodels = "linear"\nout = "out"\ntemplate = "brief"\n'
    Path("reporter.toml").write_text(f"[[report]]\n{settings}")
    write_data(100)
    # Without a PDF, since the threads that Pango starts would not survive a fork.
    with redirect_stdout(io.StringIO()):
        run(["build", "data.csv", "--response", "y", "--models", "linear", "--format", "html", "--jobs", "1"])
    import_module("weasyprint")
    refresh()
    bare = least([sys.executable, "-c", ""])
    for arguments in ("--help", "build --help", "build data.csv --folds 1", "refresh"):
        wall, cpu = (ours - python for ours, python in zip(least(REPORTER + arguments.split()), bare, strict=True))
        print(f"reporter {arguments:26} {wall:.3f} s more than Python ({cpu:.3f} s of CPU)")
    write_data(101)
    whole = refresh()
    outcomes = Counter(kill_one(102 + k, whole, in_switch=k % 2 == 1) for k in range(int(kills)))
    print(f"{kills} kills, each leaving a whole set that the next refresh brought up to date: {dict(outcomes)}")


if __name__ == "__main__":
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"), PYTHONPATH=str(ROOT))
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(*sys.argv[1:])
