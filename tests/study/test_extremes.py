import numpy as np
import pandas as pd
import pytest

from benchmarks.extremes import RESPONSES, trial


@pytest.fixture
def frame():
    rng = np.random.default_rng(3)
    dose = rng.uniform(1, 10, 150).round(1)
    return pd.DataFrame({"dose": dose, "ph": rng.normal(7, 0.4, 150), "y": 20 + 3 * dose + rng.normal(0, 4, 150)})


def slip(frame, column, *rows, factor=100):
    return frame.assign(**{column: frame[column].mask(frame.index.isin(rows), factor * frame[column])})


def wild(study):
    return [(f.columns, f.values["rows"]) for f in study.findings if f.code == "extreme_value"]


@pytest.mark.parametrize("name", ["normal", "counts", "log-normal, SD 0.5"])
def test_a_slip_is_found_wherever_it_is(name):
    assert sum([row] == rows for row, rows in (trial(name, 150, seed, 100) for seed in range(20))) >= 19


def test_long_tails_are_not_wild():
    assert sum(bool(trial(name, 150, seed)[1]) for name in RESPONSES for seed in range(25)) <= 2


def test_a_wild_response_is_left_out_and_named_by_its_row_in_the_file(study_of, frame):
    frame = slip(frame, "y", 40, 99).assign(y=lambda f: f.y.mask(f.index < 5))
    study = study_of(frame, where=("dose>1.05",))
    assert wild(study) == [(("y",), [41, 100])]
    assert study.data.rows_left_out["extreme_value"] == 2 and study.sample.y.max() < 100
    assert study.findings[0].values["each"] == [{"column": "y", "rows": [41, 100], "high": True, "power": 2}]


@pytest.mark.parametrize("factor", [100, -10])
def test_a_wild_predictor_loses_only_its_cell(study_of, frame, factor):
    study = study_of(slip(frame, "ph", 7, factor=factor))
    assert wild(study) == [(("ph",), [8])]
    assert np.argwhere(np.isnan(study.sample.x)).tolist() == [[7, 1]]


@pytest.mark.parametrize("options", [{"keep": ("y",)}, {"models": ("workshop",)}])
def test_keep_and_the_workshop_preset_use_every_row(study_of, frame, options):
    study = study_of(slip(frame, "y", 40), **options)
    assert not wild(study) and len(study.sample) == 150


def test_a_giant_is_no_slip(study_of, frame):
    assert not wild(study_of(slip(slip(frame, "y", 40, factor=30), "dose", 40, factor=30)))


def test_findings_do_not_rest_on_a_wild_value(result_of, frame):
    slipped, without = (result_of(f, models=("linear",)) for f in (slip(frame, "y", 40), frame.drop(index=40)))
    assert [driver.name for driver in slipped.drivers] == ["dose"]
    assert slipped.associations == without.associations
    assert slipped.comparison.headline == without.comparison.headline
    assert f"{100 * frame.y[40]:.1f}"[:-1] not in slipped.model_dump_json()
