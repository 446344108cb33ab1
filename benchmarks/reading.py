"""Reading 200,000 x 30 with five text columns, beside R's readRDS and pandas.read_csv.

    python benchmarks/reading.py [--rows N] [--runs K]

Needs Rscript on PATH, which writes the files. Each figure is the median of K reads in one process after imports, in
CPU seconds and in wall seconds. Ours includes hashing the file and typing its columns.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from reporter.settings import Reading
from reporter.tables.read import read_table

TARGETS = {"rds": 3, "csv": 2}
R_SCRIPT = """
arguments <- commandArgs(TRUE); n <- as.integer(arguments[1]); set.seed(1)
d <- as.data.frame(matrix(round(rnorm(n * 20), 4), n))
for (j in 1:5) d[[paste0("count", j)]] <- rpois(n, 10^(j - 1))
for (k in c(3, 12, 200, 5000)) d[[paste0("text", k)]] <- sample(paste("level", seq_len(k)), n, TRUE)
d$id <- sprintf("P%07d", sample(n))
d$V1[sample(n, n / 10)] <- NA
saveRDS(d, "table.rds"); write.csv(d, "table.csv", row.names = FALSE); rm(d)
times <- replicate(as.integer(arguments[2]), system.time(readRDS("table.rds")))
cat(median(times[1, ] + times[2, ]), median(times[3, ]))
"""


def timed(read: Callable[[], object], runs: int) -> tuple[float, float]:
    read()
    cpu, wall = [], []
    for _ in range(runs):
        started = time.process_time(), time.perf_counter()
        read()
        cpu.append(time.process_time() - started[0])
        wall.append(time.perf_counter() - started[1])
    return statistics.median(cpu), statistics.median(wall)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "make.R").write_text(R_SCRIPT)
        command = ["Rscript", "make.R", str(options.rows), str(options.runs)]
        in_r = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
        others = {
            "rds": ("readRDS", tuple(map(float, in_r.split()))),
            "csv": ("pandas.read_csv", timed(partial(pd.read_csv, folder / "table.csv"), options.runs)),
        }
        print("| File | Against | Theirs, CPU / wall | Ours, CPU / wall | Ratio, CPU / wall | Target |")
        print("|---|---|---|---|---|---|")
        for format, (name, theirs) in others.items():
            ours = timed(partial(read_table, Reading(data=str(folder / f"table.{format}"))), options.runs)
            ratios = ours[0] / theirs[0], ours[1] / theirs[1]
            cells = " | ".join(f"{cpu:.2f} / {wall:.2f}" for cpu, wall in (theirs, ours, ratios))
            print(f"| .{format} | {name} | {cells} | at most {TARGETS[format]} |")


if __name__ == "__main__":
    main()
