"""The linear models against R on hard tables, through the whole pipeline. Needs R with glmnet, rpart and jsonlite.

python -m benchmarks.linear_parity ../shared/baseline/oracle.R [../shared/data/diamonds.rds]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from reporter import pipeline
from reporter.parallel import tasks
from reporter.settings import Settings
from reporter.tables.read import read_table

TABLES = """
args <- commandArgs(TRUE)
set.seed(5)
keep <- function(name, d) {
  d$is_test <- runif(nrow(d)) < 0.2
  d$fold <- sample(5, nrow(d), TRUE)
  saveRDS(d, file.path(args[1], paste0(name, ".rds")))
  x <- model.matrix(y ~ . - is_test - fold, droplevels(d[!d$is_test, ]))
  writeLines(jsonlite::toJSON(apply(x, 2, sd), digits = NA), file.path(args[1], paste0(name, ".json")))
}
chain <- function(n, p, r) matrix(rnorm(n * p), n) %*% chol(r^abs(outer(1:p, 1:p, "-")))
x <- chain(600, 25, 0.99)
d <- data.frame(x, f = factor(sample(letters[1:8], 600, TRUE)), o = ordered(sample(9, 600, TRUE)))
signal <- 2 * x[, 1] - 1.5 * x[, 6] + x[, 20] + (d$f == "c") + 0.2 * as.integer(d$o)
keep("correlated", cbind(d, y = 1000 * (signal + rnorm(600))))
keep("correlated, binary", cbind(d, y = factor(ifelse(signal + rlogis(600) > 3, "yes", "no"))))
x <- chain(80, 300, 0.7)
keep("more terms than rows", data.frame(x, y = 2 * x[, 1] - x[, 50] + rnorm(80)))
keep("more terms than rows, binary", data.frame(x, y = factor(ifelse(3 * x[, 1] + rlogis(80) > 0, "yes", "no"))))
if (length(args) > 1) {
  d <- as.data.frame(readRDS(args[2]))
  d <- d[sample(nrow(d), 4000), ]
  names(d)[match(c("y", "price"), names(d))] <- c("width", "y")
  keep("diamonds", d)
  keep("diamonds, binary", transform(d, y = factor(ifelse(y * exp(rnorm(4000, sd = 0.5)) > 3000, "yes", "no"))))
}
"""
PENALISED = ("lasso", "elastic_net")


def run_r(*arguments: object) -> str:
    return subprocess.run(["Rscript", *map(str, arguments)], capture_output=True, text=True, check=True).stdout


def ours(path: Path) -> dict:
    models = ("linear", *PENALISED)
    settings = Settings(data=str(path), response="y", test_column="is_test", fold_column="fold", models=models)
    with tasks.workers(1):
        return pipeline.analyse(read_table(settings), settings).result.models


def column(rows: list, field: str) -> np.ndarray:
    return np.array([row[field] if isinstance(row, dict) else getattr(row, field) for row in rows])


def compare(oracle: Path, path: Path) -> list[str]:
    """The worst relative error in the linear table; then for each penalty, grid steps and the worst coefficient."""
    models = ours(path)
    r = json.loads(run_r(oracle, path, "y", *(models[key].lambda_min for key in PENALISED)))
    spreads = np.array(json.loads(path.with_suffix(".json").read_text()))
    cells = ["skipped"]
    if models["linear"].status == "fitted":
        tables = models["linear"].coefficients, r["linear"]["coefficients"]
        pairs = [[column(rows, field) for rows in tables] for field in ("estimate", "std_error", "p_value")]
        cells = [f"{max(np.max(np.abs(a - b) / np.maximum(np.abs(b), 1e-300)) for a, b in pairs):.0e}"]
    for key in PENALISED:
        lambdas = models[key].path.lambdas
        steps = np.log(models[key].lambda_min / r[key]["lambda_min"]) / np.log(lambdas[0] / lambdas[1])
        found, expected = (
            column(rows, "estimate") * spreads for rows in (models[key].coefficients, r[key]["coefficients"])
        )
        cells += [f"{abs(steps):.0f}", f"{np.abs(found - expected).max() / np.abs(expected).max():.0e}"]
    return cells


def main(oracle: str, *diamonds: str) -> None:
    print("| Table | Linear | LASSO steps | LASSO | Elastic net steps | Elastic net |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "tables.R"
        script.write_text(TABLES)
        run_r(script, folder, *diamonds)
        for path in sorted(Path(folder).glob("*.rds"), key=lambda path: path.stem):
            print("|", " | ".join([path.stem, *compare(Path(oracle), path)]), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
