import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

from reporter.parallel.machine import GC_THRESHOLDS

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")
# So that no test makes or reads the key in the user's own configuration.
os.environ["REPORTER_KEY"] = "tests"
# Each core has a worker of its own, and idle BLAS threads spin. numpy reads these as it loads.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
gc.set_threshold(*GC_THRESHOLDS)


@pytest.fixture(scope="session")
def shared():
    """The folder of reference material beside the checkout. Tests that use it skip when it is absent."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder


@pytest.fixture(scope="session")
def study_of():
    """From a DataFrame and settings to its study."""
    from reporter.settings import Settings
    from reporter.study.prepare import prepare
    from reporter.tables.read import read_table

    def make(frame, response="y", **options):
        chosen = Settings(response=response, **options)
        return prepare(read_table(chosen, frame), chosen)

    return make


@pytest.fixture(scope="session")
def result_of():
    """From a DataFrame and settings to its result, with the models in `--models` or else a quick pair."""
    from reporter import pipeline
    from reporter.parallel import tasks
    from reporter.settings import Settings, Supplied
    from reporter.tables.read import read_table

    def make(frame, response="y", models=("linear", "forest"), estimators=None, **options):
        chosen = Settings(response=response, models=models, **options)
        with tasks.workers(options.get("jobs", 1)):
            return pipeline.analyse(read_table(chosen, frame), chosen, Supplied(estimators=estimators or {})).result

    return make
