from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from reporter.analyses.first_look import overview
from reporter.analyses.first_look.correlation import correlations, relationships
from reporter.settings import Settings
from reporter.study.kinds import plain_kind
from reporter.study.sample import Sample, Variable


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(3)
    down, hump, noise = rng.normal(size=(3, 1500))
    y = -2 * down + hump**2 + rng.normal(size=1500)
    return pd.DataFrame(
        {
            "name": [f"Person {i}" for i in range(1500)],
            "y": y,
            "down": down,
            "hump": hump,
            "noise": np.where(rng.random(1500) < 0.2, np.nan, noise),
            "twin": -noise + rng.normal(0, 0.3, 1500),
            "g": np.where(rng.random(1500) < 0.1 + 0.1 * (y > 1), None, rng.choice(["a", "b"], 1500)),
        }
    )


def test_planted_relationships(study_of, frame):
    found = overview.describe(study_of(frame, "y"), Settings())
    down, hump, *rest = found.relationships
    assert (down.name, down.shape, hump.name, hump.shape) == ("down", "falling", "hump", "curved")
    assert down.share == pytest.approx(4 / 7, abs=0.05)
    assert down.correlation == pytest.approx(frame.y.corr(frame.down))
    assert not any(item.clear for item in rest)
    assert [(pair.first, pair.second) for pair in found.correlated] == [("noise", "twin")]
    assert [(gap.name, gap.informative) for gap in found.gaps] == [("noise", False), ("g", True)]
    assert found.complete_rows == len(frame.dropna())
    assert sum(found.distribution.counts) == len(frame)


def test_the_preview_has_no_identifier_even_when_kept_and_must_be_asked_for(study_of, frame):
    study = study_of(frame, "y", keep=("name",))
    found = overview.describe(study, Settings(preview=True))
    assert found.preview.rows[0][:2] == (frame.y[0], frame.down[0])
    assert "Person" not in found.model_dump_json()
    assert overview.describe(study, Settings()).preview is None


def test_a_large_table_is_sampled_and_says_so(study_of, frame, monkeypatch):
    monkeypatch.setattr(overview, "_MOST_CELLS", 0)
    monkeypatch.setattr(overview, "_FEWEST_ROWS", 500)
    found = overview.describe(study_of(frame, "y"), Settings())
    assert (found.sampled_rows, found.relationships[0].rows) == (500, 500)


def test_a_weight_counts_like_repeating_the_row():
    rng = np.random.default_rng(0)
    x, times = rng.normal(size=(2000, 1)), rng.integers(1, 6, 2000)
    sample = Sample(x, x[:, 0] * (times - 2) + rng.normal(size=2000), (Variable("x", "x", "numeric"),), np.arange(2000))
    (weighted,) = relationships(replace(sample, weights=times.astype(float)))
    (repeated,) = relationships(sample.take(np.repeat(np.arange(2000), times)))
    assert weighted.correlation == pytest.approx(repeated.correlation)
    assert weighted.correlation > relationships(sample)[0].correlation + 0.1


def test_correlations_are_pairwise_complete(frame):
    numbers = frame.select_dtypes("number") + 1e6
    np.testing.assert_allclose(correlations(numbers.to_numpy()), numbers.corr(), atol=1e-8)


@pytest.mark.parametrize("classes", [(), ("a", "b"), ("a", "b", "c")])
def test_noise_seldom_looks_related(classes):
    rng = np.random.default_rng(0)
    variables = tuple(Variable(f"x{j}", f"x{j}", "numeric") for j in range(10))
    claims = 0
    for _ in range(100):
        y = rng.integers(len(classes), size=100).astype(float) if classes else rng.normal(size=100)
        sample = Sample(rng.normal(size=(100, 10)), y, variables, np.arange(100), plain_kind(classes))
        claims += any(item.clear for item in relationships(sample))
    assert claims <= 4
