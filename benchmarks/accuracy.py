"""Test error of the default report's best model beside AutoGluon's medium preset, on the same rows.

    python benchmarks/accuracy.py --autogluon PATH/TO/ITS/python [--work FOLDER] [TABLE ...]

AutoGluon needs an environment of its own: `pip install "autogluon.tabular[lightgbm,catboost,xgboost,fastai]"`.
Its scores are kept in the work folder and reused. Tables come from ../shared/data.
"""

import argparse
import json
import subprocess
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

DATA = Path(__file__).parents[2] / "shared" / "data"
MOST_TRAINING_ROWS = 3000
MOST_TEST_ROWS = 5000

# File, response, whether it holds classes, and the identifiers and leaks that both tools go without.
TABLES = {
    "watersheds": ("watersheds.rds", "bfi_mean", False, "site_id bfi_pval bfi_perchangeperyr"),
    "california": ("california_housing.csv", "median_house_value", False, ""),
    "diamonds": ("diamonds.rds", "price", False, ""),
    "ames": ("ames.csv", "SalePrice", False, "Order PID"),
    "bike_hour": ("bike_hour.csv", "cnt", False, "instant dteday casual registered"),
    "bart": ("bart.csv", "BART", False, ""),
    "bank": ("bank_additional.csv", "y", True, ""),
    "telco": ("telco_churn.csv", "Churn", True, "customerID"),
    "titanic": ("titanic.csv", "Survived", True, "PassengerId Name Ticket Cabin"),
    "diabetes": ("diabetes2.csv", "Outcome", True, ""),
    "glass": ("glass.csv", "Type", True, ""),
    # The models were designed while looking at the tables above, and not at these.
    "streams": ("headwater_streams.csv", "stream", True, "ID Class spatial_cluster80 spatial_cluster40 sb_med"),
    "bmd": ("bmd.csv", "bmd", False, "id"),
    "penguins": ("penguins.csv", "body_mass_g", False, ""),
    "bike_day": ("bike_day.csv", "cnt", False, "instant dteday casual registered"),
    "ticks": ("grouseticks.rds", "TICKS", False, "INDEX cHEIGHT"),
}


def write_table(name, path):
    """A random 70% of the rows, up to MOST_TRAINING_ROWS, train; the others test."""
    file, response, _, unused = TABLES[name]
    if file.endswith(".rds"):
        import rdata

        with warnings.catch_warnings(action="ignore"):
            frame = rdata.read_rds(DATA / file)
    else:
        frame = pd.read_csv(DATA / file, sep=None, engine="python", na_values=[" "])
    frame = (
        frame.filter(regex="^(?!Unnamed)")
        .drop(columns=unused.split())
        .dropna(subset=response)
        .sample(frac=1, random_state=1)
    )
    training = min(MOST_TRAINING_ROWS, round(0.7 * len(frame)))
    frame = frame.head(training + MOST_TEST_ROWS)
    frame.assign(is_test=np.arange(len(frame)) >= training).to_csv(path, index=False)


def autogluon_error(name, path):
    """Runs in AutoGluon's environment."""
    from autogluon.tabular import TabularPredictor

    _, response, classes, _ = TABLES[name]
    frame = pd.read_csv(path)
    is_test = frame.pop("is_test")
    kind = "regression" if not classes else "binary" if frame[response].nunique() == 2 else "multiclass"
    metric = "log_loss" if classes else "root_mean_squared_error"
    folder = path.with_suffix(".models")
    predictor = TabularPredictor(
        response, kind, metric, path=str(folder), verbosity=0, learner_kwargs={"label_count_threshold": 2}
    )
    predictor.fit(frame[~is_test], presets="medium_quality", num_cpus=1)
    return {"error": -predictor.evaluate(frame[is_test])[metric], "models": predictor.model_names()}


def our_error(name, path):
    import reporter

    _, response, classes, _ = TABLES[name]
    task = "classification" if classes else "regression"
    result = reporter.analyze(path, response=response, task=task, test_column="is_test", validation="random").result
    return result.best_model, result.models[result.best_model].metrics.test["log_loss" if classes else "rmse"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", default=list(TABLES))
    parser.add_argument("--autogluon", help="the Python of AutoGluon's environment")
    parser.add_argument("--work", type=Path, default=Path("reports/accuracy"))
    parser.add_argument("--as-autogluon", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    ratios = []
    for name in options.tables:
        path, scores = options.work / f"{name}.csv", options.work / f"{name}.json"
        if options.as_autogluon:
            scores.write_text(json.dumps(autogluon_error(name, path)))
            continue
        write_table(name, path)
        if not scores.exists():
            if not options.autogluon:
                parser.error(f"there is no AutoGluon score for {name} yet, so --autogluon is needed")
            subprocess.run([options.autogluon, __file__, name, "--as-autogluon", "--work", options.work], check=True)
        theirs, start = json.loads(scores.read_text())["error"], time.process_time()
        best, ours = our_error(name, path)
        ratios.append(ours / theirs)
        seconds = time.process_time() - start
        print(f"{name:11} {best:11} {ours:10.5g} against {theirs:10.5g}  {ratios[-1]:.3f}  {seconds:.0f} s", flush=True)
    if ratios:
        print(f"Geometric mean of the ratios: {np.exp(np.log(ratios).mean()):.3f}; worst: {max(ratios):.3f}")


if __name__ == "__main__":
    main()
