"""Whole-process times against the alternatives, side by side in one run. Prints a Markdown table.

    python benchmarks/speed.py --shared ../shared --r-bin ~/r-env/bin --mljar-python ~/mljar/bin/python [PART ...]

R needs the packages that shared/baseline/README.md lists, and `--mljar-python` an environment with mljar-supervised.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

REPORTER = [sys.executable, "-m", "reporter"]
WORKSHOP = ["--models", "workshop", "--missing", "drop", "--validation", "random", "--format", "html"]
UNUSED = "bfi_perchangeperyr,aspect_degree,site_id,bfi_pval,centroid_lon"

COMPLETE_ROWS = """
args <- commandArgs(TRUE); rows <- readRDS(args[1])
write.csv(na.omit(rows[setdiff(names(rows), strsplit(args[3], ",")[[1]])]), args[2], row.names = FALSE)
"""
AS_BINARY = """
args <- commandArgs(TRUE); rows <- readRDS(args[1])
rows$bfi_mean <- factor(ifelse(rows$bfi_mean > median(rows$bfi_mean), "yes", "no")); saveRDS(rows, args[2])
"""
MLJAR = """
import sys, tempfile, pandas
from supervised import AutoML
rows = pandas.read_csv(sys.argv[1])
AutoML(mode="Explain", results_path=tempfile.mkdtemp(dir=sys.argv[2])).fit(rows.drop(columns="bfi_mean"), rows.bfi_mean)
"""


@dataclass
class Timing:
    seconds: float
    gigabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s" if self.seconds < 10 else f"{self.seconds:.1f} s"


class Bench:
    def __init__(self, arguments, scratch):
        self.arguments, self.scratch = arguments, scratch
        self.watersheds = arguments.shared / "data/watersheds.rds"
        self.r = str(arguments.r_bin / "Rscript")

    def once(self, command):
        path = f"{self.arguments.r_bin}{os.pathsep}" * (command[0] == self.r) + os.environ["PATH"]
        with tempfile.TemporaryFile() as output:
            started = time.perf_counter()
            process = subprocess.Popen(command, env=os.environ | {"PATH": path}, stdout=output, stderr=output)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
            output.seek(0)
            if os.waitstatus_to_exitcode(status) != (2 if "--no-such-flag" in command else 0):
                sys.exit(f"{command} failed:\n{output.read().decode()[-2000:]}")
        return Timing(seconds, usage.ru_maxrss / 1e6)

    def race(self, *commands, runs=None):
        """The median time of each command, taking turns."""
        rounds = [[self.once(command) for command in commands] for _ in range(runs or self.arguments.runs)]
        return [
            Timing(statistics.median(t.seconds for t in own), max(t.gigabytes for t in own))
            for own in zip(*rounds, strict=True)
        ]

    def build(self, data, response, *flags):
        out = self.scratch / f"report-{len(list(self.scratch.iterdir()))}"
        out.mkdir()
        return [*REPORTER, "build", str(data), "--response", response, "--out", str(out), *flags]

    def r_script(self, script, *arguments):
        self.once([self.r, *script, *map(str, arguments)])

    def complete_rows(self):
        path = self.scratch / "complete.csv"
        self.r_script(["-e", COMPLETE_ROWS.strip().replace("\n", "; ")], self.watersheds, path, UNUSED)
        return path

    def simulated(self, rows, binary):
        path = self.scratch / f"watersheds-{rows}.rds"
        if not path.exists():
            self.r_script([str(self.arguments.shared / "baseline/make_watersheds.R")], path, rows)
        if binary:
            self.r_script(["-e", AS_BINARY.strip().replace("\n", "; ")], path, path := path.with_suffix(".binary.rds"))
        return path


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
        forests = ("ranger", "randomForest")
        rivals = [[bench.r, script, str(data), response, str(bench.scratch / "r"), unused, name] for name in forests]
        own, *others = bench.race(ours, *rivals)
        for name, other in zip(forests, others, strict=True):
            row(
                f"Workshop report, {data.name}",
                own,
                f"R with {name}",
                other,
                f"{other.seconds / own.seconds:.2f}x faster",
            )


def default(bench):
    data = bench.complete_rows()
    ours = bench.build(data, "bfi_mean")
    own, other = bench.race(ours, [bench.arguments.mljar_python, "-c", MLJAR, str(data), str(bench.scratch)])
    ratio = f"{other.seconds / own.seconds:.2f}x faster"
    row("Default report, complete watershed rows", own, "mljar-supervised, Explain", other, ratio)
    (again,) = bench.race([*REPORTER, "render", ours[ours.index("--out") + 1]])
    row("`render` to HTML and PDF", again, "That build", own, f"{again.seconds / own.seconds:.0%} of its time")


def binary(bench):
    classes, numbers = bench.race(*(bench.build(bench.simulated(10_000, kind), "bfi_mean") for kind in (True, False)))
    row(
        "Default report, binary, 10,000 rows",
        classes,
        "Regression",
        numbers,
        f"{classes.seconds / numbers.seconds:.2f}x the time",
    )


def scale(bench):
    for name, classes in (("regression", False), ("binary", True)):
        builds = [bench.build(bench.simulated(rows, classes), "bfi_mean", "--drop", UNUSED) for rows in (10**6, 10**5)]
        large, small = bench.race(*builds, runs=1)
        ratio = f"{large.seconds / small.seconds:.1f}x the time"
        row(
            f"Default report, 1,000,000 x 30, {name}",
            f"{large}, {large.gigabytes:.1f} GB",
            "100,000 rows",
            small,
            ratio,
        )


def shapes(bench):
    random = np.random.default_rng(0)
    wide = pd.DataFrame(random.normal(size=(5000, 2000)).round(3)).add_prefix("x")
    narrow = pd.DataFrame(random.normal(size=(50_000, 20)).round(3)).add_prefix("x")
    signal = narrow["x0"] + narrow["x1"].abs() + random.normal(size=len(narrow)) / 2
    shops = random.integers(0, 5000, len(narrow))
    tables = {
        "5,000 x 2,000": wide.assign(y=wide["x0"] + wide["x1"].abs() + random.normal(size=len(wide))),
        "20 classes, 10,000 x 20": narrow.assign(y=pd.qcut(signal, 20, labels=list("abcdefghijklmnopqrst")))[:10_000],
        "A factor of 5,000 levels, 50,000 x 21": narrow.assign(
            product=[f"item {shop}" for shop in shops], y=signal + random.normal(size=5000)[shops]
        ),
    }
    for name, frame in tables.items():
        frame.to_csv(path := bench.scratch / "shape.csv", index=False)
        (own,) = bench.race(bench.build(path, "y"), runs=1)
        row(f"Default report, {name}", f"{own}, {own.gigabytes:.1f} GB")


def startup(bench):
    commands = [*REPORTER, "--help"], [*REPORTER, "build", "--no-such-flag"], [sys.executable, "-c", "pass"]
    *ours, python = bench.race(*commands, runs=15)
    for name, own in zip(("`--help`", "A bad argument"), ours, strict=True):
        row(name, own, "Starting Python", python, f"{own.seconds - python.seconds:.2f} s more")


PARTS = {part.__name__: part for part in (workshop, default, binary, scale, shapes, startup)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--r-bin", type=Path, required=True)
    parser.add_argument("--mljar-python", default=sys.executable)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments, Path(scratch))
        # The first build on a machine compiles the numerical kernels.
        bench.once(bench.build(bench.watersheds, "bfi_mean"))
        print("| Work | reporter | Against | Its time | Ratio |\n|---|---|---|---|---|")
        for name in arguments.parts or PARTS:
            PARTS[name](bench)


if __name__ == "__main__":
    main()
