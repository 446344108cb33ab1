"""Results of release 0.3.0, the first to store the plan of page 1, load whole and are worded with the same figures.

fixtures/release-0.3.tar.xz has one result each of a quantity, a duration, a series and an experiment, all simulated.
"""

import json
import tarfile
from pathlib import Path

import pytest

import reporter
from reporter.render.text.document import compose_report
from reporter.render.text.plain import as_text
from tests.runs.test_released_schema_2 import lost

FIXTURE = Path(__file__).parent / "fixtures" / "release-0.3.tar.xz"


@pytest.mark.parametrize("name", ["spend", "time", "sales", "score"])
def test_a_stored_plan_is_kept_and_worded(tmp_path, name):
    with tarfile.open(FIXTURE) as archive:
        archive.extractall(tmp_path, filter="data")
    path = tmp_path / name / "result.json"
    stored, result = json.loads(path.read_bytes()), reporter.load(path).result
    assert lost(stored, result.model_dump(mode="json")) == []
    text = as_text(compose_report(result))
    figures = [key["figure"] for key in stored["page"]["figures"]]
    assert figures and all(f"{abs(own['value']):.{max(own['decimals'], 0)}f}" in text for own in figures)
