"""Forward selection on the headwater streams, beside the same search with caret and gbm in R, in CPU time.

    python -m benchmarks.forward_selection ../shared/data/headwater_streams.csv [--predictors 6]

Both use the same training rows, spatial folds, stopping rule, number of trees, shrinkage and leaves a tree, on one
core. gbm keeps its default of half the rows for each tree, which halves its work. Rscript must be on PATH.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd
import xgboost  # noqa: F401  R loads its packages before its clock starts, too.

from reporter.analyses.selection.forward import SMALLEST_GAIN, forward
from reporter.analyses.structure.proxy import BOOSTING_DEPTH, BOOSTING_ETA, BOOSTING_ROUNDS, ProxyModel
from reporter.analyses.structure.refitting import fold_numbers
from reporter.parallel import tasks
from reporter.settings import Settings
from reporter.study.prepare import prepare
from reporter.study.study import Study
from reporter.tables.read import read_table


def load(data: str, count: int, seed: int) -> Study:
    measured = list(pd.read_csv(data, nrows=0).loc[:, "twi30agg":"cpg30precip"])[:count]
    settings = Settings(data=data, response="stream", predictors=measured, coords=("utm1", "utm2"), seed=seed)
    return prepare(read_table(settings), settings)


def ours(study: Study, seed: int) -> dict:
    with tasks.workers(1):
        started = time.process_time()
        search = forward(ProxyModel("boosting", study.training, seed))
        seconds = time.process_time() - started
    error = [step.error for step in search.path if step.kept][-1]
    return {"seconds": seconds, "tried": search.tried, "error": error, "selected": list(search.selected)}


def in_r(study: Study) -> dict:
    sample = study.training.sample
    frame = pd.DataFrame(sample.x, columns=[variable.name for variable in sample.variables])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        frame.assign(y=sample.y, fold=fold_numbers(study)[study.plan.train]).to_csv(path, index=False)
        settings = (BOOSTING_ROUNDS, 2**BOOSTING_DEPTH - 1, BOOSTING_ETA, SMALLEST_GAIN)
        command = ["Rscript", Path(__file__).with_suffix(".R"), path, *map(str, settings)]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--predictors", type=int, default=14, help="search among the first so many")
    parser.add_argument("--seed", type=int, default=123)
    parser.add_argument("--without-r", action="store_true")
    options = parser.parse_args()
    study = load(options.data, options.predictors, options.seed)
    found = {"reporter": ours(study, options.seed)} | ({} if options.without_r else {"caret and gbm": in_r(study)})
    for name, run in found.items():
        print(f"{name}: {run['seconds']:.1f} s, {run['tried']} sets, log loss {run['error']:.3f}, {run['selected']}")
    if len(found) == 2:
        fast, slow = found.values()
        ratio = slow["seconds"] / fast["seconds"]
        print(f"{ratio:.1f} times as fast; {ratio * fast['tried'] / slow['tried']:.1f} times for each set tried")


if __name__ == "__main__":
    main()
