"""Whole-process times against the alternatives, side by side in one run. Prints a Markdown table.

    python -m benchmarks.speed --r-bin R/bin --mljar-python PYTHON --released CHECKOUT --autogluon PYTHON [PART ...]

R needs the packages that shared/baseline/README.md lists, with modeldata, mlbench and ISLR. `--mljar-python` has
mljar-supervised, `--autogluon` is as in accuracy.py, and `--released` is a checkout of commit 028703b.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import astuple, dataclass
from pathlib import Path

from benchmarks import shapes

ROOT = Path(__file__).resolve().parents[1]
REPORTER = [sys.executable, "-P", "-m", "reporter"]
WORKSHOP = ["--models", "workshop", "--missing", "drop", "--validation", "random", "--format", "html"]
UNUSED = "bfi_perchangeperyr,aspect_degree,site_id,bfi_pval,centroid_lon"

COMPLETE_ROWS = """
args <- commandArgs(TRUE); rows <- readRDS(args[1])
write.csv(na.omit(rows[setdiff(names(rows), strsplit(args[3], ",")[[1]])]), args[2], row.names = FALSE)
"""
SOME_ROWS = """
args <- commandArgs(TRUE); rows <- readRDS(args[1]); set.seed(1)
write.csv(rows[sample(nrow(rows), 4000), ], args[2], row.names = FALSE)
"""
EXPORT = "args <- commandArgs(TRUE); write.csv(getExportedValue(args[1], args[2]), args[3], row.names = FALSE)"
MLJAR = """
import sys, tempfile, pandas
from supervised import AutoML
rows = pandas.read_csv(sys.argv[1])
y = rows.pop(sys.argv[3])
AutoML(mode="Explain", results_path=tempfile.mkdtemp(dir=sys.argv[2])).fit(rows, y)
"""
# The same build through the Python interface, from the words that follow `reporter build`.
FROM_PYTHON = """
import sys, reporter
data, *words = sys.argv[1:]
reporter.build(data, **{flag.removeprefix("--"): value for flag, value in zip(words[::2], words[1::2])})
"""


@dataclass
class Timing:
    seconds: float
    gigabytes: float
    cpu: float

    def __str__(self):
        return f"{self.seconds:.2f} s" if self.seconds < 10 else f"{self.seconds:.1f} s"

    @property
    def in_full(self):
        return f"{self}, {self.cpu:.0f} s CPU, {self.gigabytes:.2f} GB"


class Bench:
    def __init__(self, arguments, scratch):
        self.arguments, self.scratch = arguments, scratch
        self.watersheds = arguments.shared / "data/watersheds.rds"
        self.r = str(arguments.r_bin / "Rscript")

    def once(self, command):
        path = f"{self.arguments.r_bin}{os.pathsep}" * (command[0] == self.r) + os.environ["PATH"]
        # An installed package has its bytecode, so a checkout must be able to keep its own.
        environment = os.environ | {"PATH": path, "PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": ""}
        with tempfile.TemporaryFile() as output:
            started = time.perf_counter()
            process = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
            output.seek(0)
            if os.waitstatus_to_exitcode(status) != (2 if "--no-such-flag" in command else 0):
                sys.exit(f"{command} failed:\n{output.read().decode()[-2000:]}")
        return Timing(seconds, usage.ru_maxrss * 1024 / 1e9, usage.ru_utime + usage.ru_stime)

    def race(self, *commands, runs=None):
        """The median time of each command, taking turns."""
        rounds = [[self.once(command) for command in commands] for _ in range(runs or self.arguments.runs)]
        return [
            Timing(*map(statistics.median, zip(*map(astuple, own), strict=True))) for own in zip(*rounds, strict=True)
        ]

    def build(self, data, response, *flags):
        out = self.scratch / f"report-{len(list(self.scratch.iterdir()))}"
        out.mkdir()
        return [*REPORTER, "build", str(data), "--response", response, "--out", str(out), *flags]

    def r_script(self, script, *arguments):
        self.once([self.r, "-e", script.strip().replace("\n", "; "), *map(str, arguments)])

    def complete_rows(self):
        path = self.scratch / "complete.csv"
        self.r_script(COMPLETE_ROWS, self.watersheds, path, UNUSED)
        return path

    def skewed_prices(self):
        self.r_script(SOME_ROWS, self.arguments.shared / "data/diamonds.rds", path := self.scratch / "diamonds.csv")
        return path

    def exported(self, package, name):
        self.r_script(EXPORT, package, name, path := self.scratch / f"{name}.csv")
        return path

    def simulated(self, make, *size):
        """The command that builds a report on one of the tables in shapes.py."""
        frame, response, flags = make(*size)
        frame.to_parquet(path := self.scratch / f"{make.__name__}.parquet")
        return self.build(path, response, *flags)

    def released(self, command):
        return ["env", f"PYTHONPATH={self.arguments.released.resolve()}", *elsewhere(command, "released")]


def elsewhere(command, suffix):
    """The same build, into a folder of its own."""
    out = command.index("--out") + 1
    return [*command[:out], f"{command[out]}-{suffix}", *command[out + 1 :]]


def from_python(command):
    return [sys.executable, "-P", "-c", FROM_PYTHON, *elsewhere(command, "python")[len(REPORTER) + 1 :]]


def row(work, ours, against="", theirs="", ratio=""):
    print(f"| {work} | {ours} | {against} | {theirs} | {ratio} |", flush=True)


def workshop(bench):
    tables = [
        (bench.watersheds, "bfi_mean", UNUSED),
        (bench.arguments.shared / "data/california_housing.csv", "median_house_value", ""),
    ]
    for data, response, unused in tables:
        ours = bench.build(data, response, *WORKSHOP, *(["--drop", unused] if unused else []))
        script = str(bench.arguments.shared / "baseline/run_workshop.R")
        own, other = bench.race(
            ours, [bench.r, script, str(data), response, str(bench.scratch / "r"), unused, "ranger"]
        )
        row(f"Workshop report, {data.name}", own, "R with ranger", other, f"{other.seconds / own.seconds:.1f}x as fast")


def default(bench):
    tables = [
        (bench.exported("modeldata", "concrete"), "compressive_strength"),
        (bench.complete_rows(), "bfi_mean"),
        (bench.exported("modeldata", "credit_data"), "Status"),
        (bench.skewed_prices(), "price"),
    ]
    for data, response in tables:
        mljar = [bench.arguments.mljar_python, "-c", MLJAR, str(data), str(bench.scratch), response]
        own, other = bench.race(bench.build(data, response), mljar)
        row(f"Default report, {data.name}", own, "mljar, Explain", other, f"{other.seconds / own.seconds:.1f}x as fast")


def interfaces(bench):
    data = bench.complete_rows()
    ours = bench.build(data, "bfi_mean")
    own, *others = bench.race(ours, from_python(ours), [*REPORTER, "render", ours[ours.index("--out") + 1]])
    for name, other in zip(("`reporter.build` from Python", "`render`"), others, strict=True):
        row(name, other, "`reporter build`", own, f"{other.seconds / own.seconds:.0%} of its time")


def against_release(bench, name, make):
    ours = bench.simulated(make)
    own = bench.once(ours)
    print(f"{name}: {own.in_full}. Now the release.", file=sys.stderr)
    other = bench.once(bench.released(ours))
    ratio = f"{own.seconds / other.seconds:.0%} of its time, {own.cpu / other.cpu:.0%} of its CPU"
    row(name, own.in_full, "Commit 028703b", other.in_full, ratio)


def long(bench):
    against_release(bench, "1,000,000 x 30", shapes.long)


def related(bench):
    for name, make in (("groups", shapes.long_groups), ("time", shapes.long_time), ("coordinates", shapes.long_places)):
        against_release(bench, f"1,000,000 x 30 with {name}", make)


def wide(bench):
    against_release(bench, "5,000 x 2,000", shapes.wide)


def awkward(bench):
    against_release(bench, "200 x 1,000", shapes.short_and_wide)
    against_release(bench, "2,000 rows, 20 classes, three 50-level factors", shapes.many_classes)


def kinds(bench):
    for make in (shapes.counts, shapes.ordinal, shapes.durations, shapes.survey, shapes.panel):
        for rows in (2000, 100_000):
            ours = bench.simulated(make, rows)
            own, other = bench.race(ours, from_python(ours), runs=1)
            row(f"{make.__name__.capitalize()}, {rows:,} rows", own, "`reporter.build` from Python", other)


def accuracy(bench):
    options = ["--rscript", bench.r, *(["--autogluon", bench.arguments.autogluon] if bench.arguments.autogluon else [])]
    subprocess.run([sys.executable, "-m", "benchmarks.accuracy", *options], cwd=ROOT, check=True)


def startup(bench):
    commands = [*REPORTER, "--help"], [*REPORTER, "build", "--no-such-flag"], [sys.executable, "-c", "pass"]
    *ours, python = bench.race(*commands, runs=15)
    for name, own in zip(("`--help`", "A bad argument"), ours, strict=True):
        row(name, own, "Starting Python", python, f"{own.seconds - python.seconds:.2f} s more")


PARTS = {
    part.__name__: part
    for part in (workshop, default, wide, long, related, awkward, interfaces, kinds, startup, accuracy)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--r-bin", type=Path, required=True)
    parser.add_argument("--mljar-python", default=sys.executable)
    parser.add_argument("--released", type=Path, required=True)
    parser.add_argument("--autogluon")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--warm", action="store_true", help="both checkouts have run since they last changed")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments, Path(scratch))
        # The first build on a machine compiles the numerical kernels.
        if not arguments.warm:
            warming = bench.simulated(shapes.long_binary, 300), bench.simulated(shapes.long, 300)
            bench.race(*warming, *map(bench.released, warming), runs=1)
        print("| Work | reporter | Against | Its time | Ratio |\n|---|---|---|---|---|")
        for name in arguments.parts or PARTS:
            PARTS[name](bench)


if __name__ == "__main__":
    main()
