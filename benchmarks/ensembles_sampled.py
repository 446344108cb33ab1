"""Test error of the ensembles with their default sampling, beside the same models on every row.

Rscript ../shared/baseline/make_watersheds.R /tmp/large.rds 1000000
python benchmarks/ensembles_sampled.py /tmp/large.rds bfi_mean [--trees 300]
"""

import argparse
import time
from dataclasses import replace

from reporter.models.suite import refit
from reporter.parallel import tasks
from reporter.settings import Settings
from reporter.study.prepare import prepare
from reporter.tables.read import read_table


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("response")
    parser.add_argument("--trees", type=int, default=300, help="of the forest")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    settings = Settings(data=options.data, response=options.response, validation="random")
    study = prepare(read_table(settings), settings)
    # Only the final model is compared, so one fold is enough.
    training = replace(study.training, folds=study.training.folds[:1])
    metric = "log_loss" if study.sample.classes else "rmse"
    for key, limit in (("bagging", "rows"), ("forest", "rows"), ("boosting", "tuning_rows")):
        errors = []
        for unsampled in ({}, {f"{key}.{limit}": len(training.sample)}):
            chosen, start = Settings(set={"forest.trees": options.trees} | unsampled), time.process_time()
            with tasks.workers(options.jobs):
                errors.append(study.test.scores(refit(key, training, chosen).predict(study.test.x))[metric])
            seconds = time.process_time() - start
            print(f"{key:9} {'all rows' if unsampled else 'sampled':9} {errors[-1]:.5g} {seconds:5.0f} s of CPU")
        print(f"{key:9} sampled / all rows = {errors[0] / errors[1]:.4f}", flush=True)


if __name__ == "__main__":
    main()
