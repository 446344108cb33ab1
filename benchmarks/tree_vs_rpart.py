"""How often the whole complexity table agrees with rpart's to 1e-6, over many simulated tables.

python benchmarks/tree_vs_rpart.py [--rscript PATH] [--tables 600]
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from reporter.models.trees import tree
from tests.models.simulated import FIXTURES, cp_rows, fit, from_r


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--tables", default="600")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "cases.json"
        subprocess.run([options.rscript, FIXTURES / "make_rpart.R", path, options.tables, "100", "1500"], check=True)
        cases = json.loads(path.read_text())
    tried, agreed = Counter(), Counter()
    for case in cases:
        training = from_r(case)
        ours, theirs = cp_rows(fit(tree, training, True, split=case["split"]).result), np.array(case["cp_table"])
        tried[training.sample.task] += 1
        agreed[training.sample.task] += ours.shape == theirs.shape and np.allclose(ours, theirs, 1e-6, 0)
    for task, count in tried.items():
        print(f"{task}: {agreed[task]} of {count}")


if __name__ == "__main__":
    main()
