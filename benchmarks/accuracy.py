"""Test error of the default report's best model, as a ratio to that of AutoGluon's best preset on the same rows.

    python benchmarks/accuracy.py --autogluon ITS/python [--rscript Rscript] [--only-autogluon] [TABLE ...]

The default tables played no part in designing the models; `--design` takes those that did. R needs the packages
modeldata, mlbench and ISLR. AutoGluon needs an environment of its own:
`pip install "autogluon.tabular[lightgbm,catboost,xgboost]"`. It gets one core for each table and no neural networks.
Tables and AutoGluon's scores are kept in the work folder and reused.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

DATA = Path(__file__).parents[2] / "shared" / "data"
MOST_TRAINING_ROWS = 3000
MOST_TEST_ROWS = 5000
TABLES_AT_ONCE = 2


class Table(NamedTuple):
    """`source` is R's package::table, or a file in DATA. Both tools go without the identifiers and leaks `unused`."""

    source: str
    response: str
    classes: bool
    unused: str = ""


HELD_OUT = {
    "concrete": Table("modeldata::concrete", "compressive_strength", False),
    "credit": Table("modeldata::credit_data", "Status", True),
    "sacramento": Table("modeldata::Sacramento", "price", False),
    "cells": Table("modeldata::cells", "class", True, "case"),
    "hpc": Table("modeldata::hpc_data", "class", True),
    "vehicle": Table("mlbench::Vehicle", "Class", True),
    "college": Table("ISLR::College", "Outstate", False),
    "oj": Table("ISLR::OJ", "Purchase", True),
}
DESIGN = {
    "churn": Table("modeldata::mlc_churn", "churn", True),
    "attrition": Table("modeldata::attrition", "Attrition", True),
    "meats": Table("modeldata::meats", "fat", False, "water protein"),
    "carseats": Table("ISLR::Carseats", "Sales", False),
    "wage": Table("ISLR::Wage", "wage", False, "logwage"),
    "boston": Table("mlbench::BostonHousing", "medv", False),
    "cars": Table("modeldata::car_prices", "Price", False),
    "auto": Table("ISLR::Auto", "mpg", False, "name"),
    "deliveries": Table("modeldata::deliveries", "time_to_delivery", False),
    "satellite": Table("mlbench::Satellite", "classes", True),
    "ionosphere": Table("mlbench::Ionosphere", "Class", True),
    "remote": Table("modeldata::stackoverflow", "Remote", True),
    "taxi": Table("modeldata::taxi", "tip", True),
    "watersheds": Table("watersheds.rds", "bfi_mean", False, "site_id bfi_pval bfi_perchangeperyr"),
    "california": Table("california_housing.csv", "median_house_value", False),
    "diamonds": Table("diamonds.rds", "price", False),
    "ames": Table("ames.csv", "SalePrice", False, "Order PID"),
    "bike_hour": Table("bike_hour.csv", "cnt", False, "instant dteday casual registered"),
    "bart": Table("bart.csv", "BART", False),
    "bmd": Table("bmd.csv", "bmd", False, "id"),
    "bank": Table("bank_additional.csv", "y", True),
    "telco": Table("telco_churn.csv", "Churn", True, "customerID"),
    "titanic": Table("titanic.csv", "Survived", True, "PassengerId Name Ticket Cabin"),
    "diabetes": Table("diabetes2.csv", "Outcome", True),
    "glass": Table("glass.csv", "Type", True),
}
TABLES = HELD_OUT | DESIGN


def read_table(source, rscript):
    if source.endswith(".csv"):
        return pd.read_csv(DATA / source, sep=None, engine="python", na_values=[" "])
    package, _, name = source.partition("::")
    table = f"get(data({name}, package = '{package}'))" if name else f"readRDS({json.dumps(str(DATA / source))})"
    command = [rscript, "-e", f"write.csv({table}, row.names = FALSE)"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as export:
        return pd.read_csv(export.stdout)


def write_table(table, path, rscript):
    """A random 70% of the rows, up to MOST_TRAINING_ROWS, train; the others test."""
    frame = (
        read_table(table.source, rscript)
        .drop(columns=table.unused.split())
        .dropna(subset=table.response)
        .sample(frac=1, random_state=1)
    )
    training = min(MOST_TRAINING_ROWS, round(0.7 * len(frame)))
    frame = frame.head(training + MOST_TEST_ROWS)
    frame.assign(is_test=np.arange(len(frame)) >= training).to_csv(path, index=False)


def autogluon_error(table, path, seconds):
    """Runs in AutoGluon's environment."""
    from autogluon.tabular import TabularPredictor

    frame = pd.read_csv(path)
    is_test = frame.pop("is_test")
    kind = "regression" if not table.classes else "binary" if frame[table.response].nunique() == 2 else "multiclass"
    metric = "log_loss" if table.classes else "root_mean_squared_error"
    with tempfile.TemporaryDirectory() as folder:
        predictor = TabularPredictor(
            table.response, kind, metric, path=folder, verbosity=0, learner_kwargs={"label_count_threshold": 2}
        )
        predictor.fit(
            frame[~is_test],
            presets="best_quality",
            time_limit=seconds,
            excluded_model_types=["NN_TORCH", "FASTAI"],
            num_cpus=1,
            ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
            ds_args={"memory_safe_fits": False},
        )
        return {"error": -predictor.evaluate(frame[is_test])[metric], "models": predictor.model_names()}


def our_error(table, path):
    """Only classes that are coded as numbers need a setting."""
    import reporter

    coded = table.classes and pd.api.types.is_numeric_dtype(pd.read_csv(path)[table.response])
    settings = {"task": "classification"} if coded else {}
    result = reporter.analyze(path, response=table.response, test_column="is_test", **settings).result
    return result.best_model, result.models[result.best_model].metrics.test["log_loss" if table.classes else "rmse"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(TABLES))
    parser.add_argument("--design", action="store_true", help="the tables on which the models were designed")
    parser.add_argument("--autogluon", help="the Python of AutoGluon's environment")
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--seconds", type=int, default=120, help="AutoGluon's time limit for each table")
    parser.add_argument("--only-autogluon", action="store_true", help="store its scores, and stop")
    parser.add_argument("--work", type=Path, default=Path("reports/accuracy"))
    parser.add_argument("--as-autogluon", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    names = options.tables or list(DESIGN if options.design else HELD_OUT)
    if unknown := set(names) - set(TABLES):
        parser.error(f"there is no table {min(unknown)}")
    options.work.mkdir(parents=True, exist_ok=True)
    paths = {name: options.work / f"{name}.csv" for name in names}
    scores = {name: options.work / f"{name}-{options.seconds}s.json" for name in names}
    if options.as_autogluon:
        for name in names:
            scores[name].write_text(json.dumps(autogluon_error(TABLES[name], paths[name], options.seconds)))
        return

    missing = [name for name in names if not scores[name].exists()]
    if missing and not options.autogluon:
        parser.error(f"there is no AutoGluon score for {missing[0]} yet, so --autogluon is needed")
    for name in names:
        if not paths[name].exists():
            write_table(TABLES[name], paths[name], options.rscript)

    def run_autogluon(name):
        command = [options.autogluon, __file__, name, "--as-autogluon", "--work", options.work]
        one_core = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        subprocess.run([*command, "--seconds", str(options.seconds)], check=True, env=one_core)

    with ThreadPoolExecutor(TABLES_AT_ONCE) as pool:
        list(pool.map(run_autogluon, missing))
    if options.only_autogluon:
        return

    ratios = []
    for name in names:
        theirs, start = json.loads(scores[name].read_text())["error"], time.process_time()
        best, ours = our_error(TABLES[name], paths[name])
        ratios.append(ours / theirs)
        seconds = time.process_time() - start
        print(f"{name:11} {best:11} {ours:10.5g} against {theirs:10.5g}  {ratios[-1]:.3f}  {seconds:.0f} s", flush=True)
    print(f"Geometric mean of the ratios: {np.exp(np.log(ratios).mean()):.3f}; worst: {max(ratios):.3f}")


if __name__ == "__main__":
    main()
