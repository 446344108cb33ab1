"""The model file: what a release wrote stays readable, and a damaged one is refused."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reporter.analyses.forecasting.outlook import forecast_rows
from reporter.analyses.prediction.saved import load_scorer, save_scorer
from reporter.analyses.prediction.scoring import score
from reporter.errors import InputError

SAVED = Path(__file__).parents[2] / "fixtures" / "saved"


def predicted(scorer):
    if scorer.forecaster:
        new = scorer.forecaster.layout.read(str(SAVED / "new.csv"))
        return forecast_rows(scorer.forecaster.outlook, new)[["prediction", "lower", "upper"]]
    return score(scorer, scorer.scoring.layout.read(str(SAVED / "new.csv"))).predicted


@pytest.mark.parametrize("path", sorted(SAVED.glob("*.zip")), ids=lambda path: path.stem)
def test_a_released_model_predicts_what_it_did(path, tmp_path):
    scorer, expected = load_scorer(path), pd.read_csv(path.with_suffix(".csv")).select_dtypes("number")
    np.testing.assert_allclose(predicted(scorer), expected, rtol=1e-6)
    save_scorer(scorer, tmp_path / "again.zip")
    np.testing.assert_array_equal(predicted(load_scorer(tmp_path / "again.zip")), predicted(scorer))


def as_member(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def changed_nodes(field, value):
    def change(stored, members):
        name = stored["model"]["nodes"][field]
        members[name] = as_member(np.full_like(np.load(io.BytesIO(members[name])), value))

    return change


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda stored, members: stored.update(format_version=2), "newer version"),
        (lambda stored, members: stored.pop("scoring"), "damaged"),
        (lambda stored, members: stored["model"].update(family="net"), "damaged"),
        (lambda stored, members: stored["scoring"]["variables"].pop(), "damaged"),
        (lambda stored, members: members.pop(stored["model"]["values"]), "damaged"),
        (lambda stored, members: members.update({stored["model"]["prior"]: as_member(np.array([{}]))}), "damaged"),
        (changed_nodes("child", 10**6), "outside its tree"),
        (changed_nodes("child", 0), "outside its tree"),
        (changed_nodes("variable", 99), "outside its tree"),
    ],
)
def test_an_altered_model_gets_one_message(change, message, tmp_path):
    with zipfile.ZipFile(SAVED / "binary-forest.zip") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    stored = json.loads(members["model.json"])
    change(stored, members)
    with zipfile.ZipFile(tmp_path / "model.zip", "w") as archive:
        for name, content in (members | {"model.json": json.dumps(stored)}).items():
            archive.writestr(name, content)
    with pytest.raises(InputError, match=message):
        load_scorer(tmp_path / "model.zip")


def test_damaged_bytes_never_change_a_prediction(tmp_path):
    whole = (SAVED / "multiclass-boosting.zip").read_bytes()
    expected, refused = predicted(load_scorer(SAVED / "multiclass-boosting.zip")), 0
    for at in np.random.default_rng(0).integers(len(whole), size=40):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :]):
            (tmp_path / "model.zip").write_bytes(damaged)
            try:
                np.testing.assert_array_equal(predicted(load_scorer(tmp_path / "model.zip")), expected)
            except InputError:
                refused += 1
    assert refused > 60
