"""Scoring later, from a folder."""

import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import reporter
from benchmarks.scoring import awkward, scored_by, table
from reporter.cli.commands import run
from reporter.errors import InputError

QUICK = {"models": ["linear"], "jobs": 1, "save_model": True}
SMALL = {"forest.trees": 10, "bagging.trees": 5, "boosting.rounds": 10}
CASES = [
    *(("quantity", key) for key in ("tree", "smoother", "ridge")),
    *(("binary", key) for key in ("bagging", "blend")),
    ("multiclass", "forest"),
    ("count", "boosting"),
    ("ordinal", "linear"),
    ("duration", "linear"),
]


def test_a_fresh_process_writes_what_the_build_wrote(tmp_path):
    commands = []
    for kind, key in CASES:
        new, out = tmp_path / f"{kind}.csv", tmp_path / f"{kind}-{key}"
        awkward(table(kind, 30, 1)).to_csv(new, index=False)
        scored_by(key, kind, 150, new, set=SMALL, folds=3).save(out)
        commands.append(["predict", str(out), str(new), "--out", str(out / "later.csv")])
    script = f"from reporter.cli.commands import run\nassert not any(map(run, {commands!r}))"
    subprocess.run([sys.executable, "-c", script], check=True)
    for kind, key in CASES:
        out = tmp_path / f"{kind}-{key}"
        assert (out / "later.csv").read_bytes() == (out / "predictions.csv").read_bytes()


@pytest.fixture(scope="module")
def churn(tmp_path_factory):
    folder = tmp_path_factory.mktemp("churn")
    table("binary", 50, 1).to_csv(folder / "new.csv", index=False)
    reporter.analyze(table("binary", 400, 0), "y", predict=folder / "new.csv", threshold=0.3, **QUICK).save(
        folder / "r"
    )
    return folder


def test_the_threshold_is_saved_and_can_be_replaced(churn):
    analysis = reporter.load(churn / "r")
    for found, cut in ((analysis.predict(churn / "new.csv"), 0.3), (analysis.predict(churn / "new.csv", 0.8), 0.8)):
        assert ((found.prediction == "left") == (found.probability_left >= cut)).all()
    pd.testing.assert_frame_equal(analysis.predict(churn / "new.csv"), analysis.predictions, check_dtype=False)


def test_rendering_again_keeps_the_model_and_puts_every_row_in_the_workbook(churn, tmp_path, capsys):
    shutil.copytree(churn / "r", tmp_path / "r")
    assert run(["render", str(tmp_path / "r"), "--format", "xlsx", "--title", "Churn", "--jobs", "1"]) == 0
    assert "holds every new row" in capsys.readouterr().err
    cells = CalamineWorkbook.from_path(tmp_path / "r/report.xlsx")
    _, _, header, *rows = cells.get_sheet_by_name("predictions", load_merged_cells=False).to_python()
    sheet = pd.DataFrame(rows, columns=header)
    found = reporter.load(tmp_path / "r").predict(churn / "new.csv")
    assert sheet.customer_id.tolist() == found.customer_id.tolist()
    assert sheet.probability_left.to_numpy() == pytest.approx(found.probability_left)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["r", "new.csv", "--out", "new.csv"], "holds the new rows"),
        (["r", "new.csv", "--out", "r/predictions.csv"], "belongs to the report"),
        (["r", "new.csv", "--out", "nowhere/out.csv"], "folder that exists"),
        (["r", "new.csv", "--out", "out.xlsx"], "should end in .csv"),
        (["r", "new.csv", "--threshold", "2"], "--threshold"),
        (["r", "r/predictions.csv"], "has no column 'size'"),
        (["r", "absent.csv"], "absent.csv"),
        ([".", "new.csv"], "reporter build"),
    ],
)
def test_bad_input_gets_one_message(churn, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(churn)
    assert run(["predict", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert not (churn / "predictions.csv").exists()


def test_a_report_without_a_model_says_how_to_get_one(churn, tmp_path, capsys):
    shutil.copy(churn / "r/result.json", tmp_path)
    assert run(["predict", str(tmp_path), str(churn / "new.csv")]) == 2
    assert "--save-model" in capsys.readouterr().err
    with pytest.raises(InputError, match="save_model"):
        reporter.load(tmp_path).predict(churn / "new.csv")


def test_under_by_every_new_row_is_in_one_file(tmp_path):
    frame, new = table("quantity", 300, 0), table("quantity", 40, 1)
    frame["zone"] = np.where(frame.index < 4, "S", np.where(frame.index % 2, "N", "E"))
    new.loc[0, "zone"] = None
    new.to_csv(tmp_path / "new.csv", index=False)
    with pytest.warns(UserWarning, match="No report|got no prediction"):
        reporter.build(frame, "y", by="zone", predict=tmp_path / "new.csv", out=tmp_path / "r", format="html", **QUICK)
    found, served = pd.read_csv(tmp_path / "r/predictions.csv"), new.zone.isin(["N", "E"])
    assert found.customer_id.tolist() == new.customer_id.tolist()
    assert found.prediction.notna().tolist() == found.no_prediction.isna().tolist() == served.tolist()
    assert found.no_prediction[0] == "zone is blank"
    assert found["rank"][served].tolist() == found.prediction[served].rank(ascending=False).tolist()
    north = pd.read_csv(tmp_path / "r/n/predictions.csv")
    assert found.prediction[north.row - 1].tolist() == north.prediction.tolist()
    assert run(["predict", str(tmp_path / "r"), str(tmp_path / "new.csv"), "--out", str(tmp_path / "later.csv")]) == 0
    assert (tmp_path / "later.csv").read_bytes() == (tmp_path / "r/predictions.csv").read_bytes()


def test_a_saved_model_forecasts_later_periods(tmp_path):
    months = pd.date_range("2021-01-01", periods=51, freq="MS")
    sales = 100 + np.random.default_rng(0).normal(size=51).cumsum() + 20 * np.sin(np.arange(51) * np.pi / 6)
    frame = pd.DataFrame({"month": months, "sales": sales})
    given = {"time": "month", "predict": frame[["month"]][48:], **QUICK, "models": ["linear", "forecaster"]}
    analysis = reporter.analyze(frame[:48], "sales", **given)
    analysis.save(tmp_path)
    found = reporter.load(tmp_path).predict(frame[["month"]][48:])
    pd.testing.assert_frame_equal(found, analysis.predictions)
    assert found.prediction.to_numpy() == pytest.approx(sales[48:], abs=8)


@pytest.mark.parametrize("name", ["parts/b.csv", "train.csv", "annotated.csv", "parts/scored.csv"])
def test_no_file_but_earlier_predictions_is_replaced(churn, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "parts").mkdir()
    new, scored = pd.read_csv(churn / "new.csv"), pd.read_csv(churn / "r/predictions.csv")
    new[:20].to_csv("parts/a.csv", index=False)
    new[20:].to_csv("parts/b.csv", index=False)
    table("binary", 400, 0).to_csv("train.csv", index=False)
    scored.assign(called="yes").to_csv("annotated.csv", index=False)
    scored.to_csv("earlier.csv", index=False)
    assert run(["predict", str(churn / "r"), "parts/*.csv", "--out", "earlier.csv"]) == 0
    shutil.copy("earlier.csv", "parts/scored.csv")
    before = (tmp_path / name).read_bytes()
    assert run(["predict", str(churn / "r"), "parts/*.csv", "--out", name]) == 2
    assert (tmp_path / name).read_bytes() == before


def test_a_model_from_another_report_is_refused(churn, tmp_path, capsys):
    reporter.analyze(table("binary", 400, 2), "y", **QUICK).save(tmp_path)
    shutil.copy(churn / "r/model/model.zip", tmp_path / "model")
    assert run(["predict", str(tmp_path), str(churn / "new.csv"), "--out", str(tmp_path / "out.csv")]) == 2
    assert "another report" in capsys.readouterr().err
    shutil.rmtree(tmp_path / ".reporter")
    with pytest.raises(InputError, match="another report"):
        reporter.load(tmp_path).predict(churn / "new.csv")
