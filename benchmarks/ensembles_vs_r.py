"""Test RMSE of the workshop's bagging, forest and boosting as a ratio to R's, on the same complete rows and split.

python benchmarks/ensembles_vs_r.py [--rscript PATH] [--seeds 3]
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from accuracy import TABLES, write_table

from reporter.models.suite import refit
from reporter.settings import Settings
from reporter.study.prepare import prepare
from reporter.tables.read import read_table

MODELS = ("bagging", "forest", "boosting")


def our_errors(path, response, seed):
    given = {"test_column": "is_test", "validation": "random", "models": ("workshop",), "folds": 2, "seed": seed}
    settings = Settings(data=str(path), response=response, **given)
    study = prepare(read_table(settings), settings)
    return [study.test.scores(refit(key, study.training, settings).predict(study.test.x))["rmse"] for key in MODELS]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    print(f"{'':11}", *(f"{key:>9}" for key in MODELS))
    for name in ("watersheds", "california", "diamonds", "bike_hour", "bart", "bmd"):
        with tempfile.TemporaryDirectory() as folder:
            path, response = Path(folder) / "table.csv", TABLES[name].response
            write_table(TABLES[name], path, options.rscript)
            pd.read_csv(path).dropna().to_csv(path, index=False)
            command = [options.rscript, Path(__file__).with_suffix(".R"), path, response, str(options.seeds)]
            theirs = np.array(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split(), float)
            ours = np.mean([our_errors(path, response, seed) for seed in range(options.seeds)], axis=0)
        print(f"{name:11}", *(f"{ratio:9.3f}" for ratio in ours / theirs), flush=True)


if __name__ == "__main__":
    main()
