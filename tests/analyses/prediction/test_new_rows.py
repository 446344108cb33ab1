import csv

import numpy as np
import pandas as pd
import pytest

from benchmarks.checks import clean
from benchmarks.scoring import table
from reporter import pipeline
from reporter.errors import InputError
from reporter.models import suite
from reporter.render.text.plain import render_text
from reporter.render.writers.csv import write_csv
from reporter.settings import Settings
from reporter.tables.read import read_table


@pytest.fixture
def predict(tmp_path):
    def run(frame, new, response="y", models=("linear",), **options):
        new.to_csv(tmp_path / "new.csv", index=False)
        settings = Settings(response=response, models=models, predict=str(tmp_path / "new.csv"), **options)
        return pipeline.analyse(read_table(settings, frame), settings)

    return run


def test_predictions_are_those_of_least_squares_on_all_rows_in_the_order_given(predict):
    frame, new = clean(0)[["a", "b", "y"]], clean(1, 2000)
    found = predict(frame, new[["b", "a"]]).predictions
    weights = np.linalg.lstsq(frame.assign(y=1), frame.y)[0]
    assert found.prediction.to_numpy() == pytest.approx(new[["a", "b"]].assign(one=1).to_numpy() @ weights)
    assert found.row.tolist() == list(range(1, 2001))
    assert 0.86 < new.y.between(found.lower, found.upper).mean() < 0.94


def test_each_kind_of_strange_row_is_flagged(predict):
    frame = clean(0)
    new = pd.DataFrame([{**dict.fromkeys("abcdef", 0.0), "region": "north", "team": "p"}] * 4)
    new.loc[1, "a"], new.loc[2, "region"], new.loc[3, "b"] = 40, "moon", np.nan
    outcome = predict(frame, new)
    found = outcome.predictions
    assert found.outside_range.tolist() == found.unlike_training.tolist() == [False, True, False, False]
    assert found.unseen_level.tolist() == [False, False, True, False]
    assert found.filled.tolist() == [False, False, False, True]
    assert found.flagged.tolist() == [False, True, True, False]
    assert found.flag_columns.tolist() == ["", "a", "region", ""]
    assert found.prediction.notna().all()
    text = render_text("sections/predictions.md.j2", outcome.result)
    assert "2 rows are flagged" in text
    assert "never saw, in region: 1 row" in text


def test_identifiers_come_back_as_written_and_stay_out_of_the_result(predict):
    frame = clean(0).assign(customer_id=np.arange(400))
    ids = ["007", "12345678901234567890", "zq-91"]
    outcome = predict(frame, frame[:3].assign(customer_id=ids, prediction=["x", "y", "z"]))
    assert outcome.predictions.customer_id.tolist() == ids
    assert outcome.predictions.prediction_input.tolist() == ["x", "y", "z"]
    assert "zq-91" not in outcome.result.model_dump_json()


def test_classes_get_probabilities(predict):
    found = predict(clean(0, classes=True), clean(1, 50)).predictions
    assert (found.probability_yes + found.probability_no).to_numpy() == pytest.approx(1)
    assert found.prediction.tolist() == np.where(found.probability_yes > 0.5, "yes", "no").tolist()


def test_the_only_model_asked_for_predicts_even_without_skill(predict):
    frame = clean(0)[["e", "f", "y"]]
    alone, both = predict(frame, frame), predict(frame, frame, models=("linear", "tree"))
    assert alone.predictions.prediction.nunique() > 1 == both.predictions.prediction.nunique()
    assert "not shown to beat guessing" in render_text("sections/predictions.md.j2", alone.result)


def test_a_transform_is_undone(predict):
    frame = clean(0)
    found = predict(frame, frame, transform="log").predictions
    assert found.prediction.mean() == pytest.approx(frame.y.mean(), rel=0.01)


def test_a_level_predicts_only_its_own_rows(predict):
    frame, new = clean(0), clean(1, 40)
    west = frame[frame.region == "west"]
    found = predict(west, new, by="region").predictions
    assert found.row.tolist() == (new.index[new.region == "west"] + 1).tolist()
    assert set(found.region) == {"west"}
    assert predict(west, new[new.region != "west"], by="region").predictions is None


def test_a_missing_column_is_named_before_any_fitting(predict, monkeypatch):
    monkeypatch.setattr(suite, "fit_all", lambda *arguments: pytest.fail("fitted first"))
    with pytest.raises(InputError, match="no column 'b', 'team'"):
        predict(clean(0), clean(1).drop(columns=["b", "team"]))


def test_the_tree_write_up_s_predictions_at_age_70(predict, shared):
    frame = pd.read_csv(shared / "data" / "bmd.csv")[["age", "bmd"]]
    parameters = {"tree.minsplit": 1, "tree.minbucket": 1, "tree.cp": 0.02}
    outcome = predict(
        frame, pd.DataFrame({"age": [70]}), "bmd", ("linear", "tree"), test_size=0, preview=True, parameters=parameters
    )
    by_model = outcome.result.predictions.by_model
    assert (by_model["tree"][0], by_model["linear"][0]) == pytest.approx((0.8070857, 0.7567922), abs=1e-7)
    assert "Decision tree | 0.807" in render_text("sections/predictions.md.j2", outcome.result)


@pytest.mark.parametrize("model", ["linear", "boosting"])
def test_intervals_cover_rows_with_and_without_the_main_driver(predict, model):
    new = table("quantity", 4000, 1)
    new.loc[2000:, "size"] = np.nan
    outcome = predict(table("quantity", 1500, 0), new, models=(model,), parameters={"boosting.rounds": 100})
    found, summary = outcome.predictions, outcome.result.predictions
    covered = new.y.between(found.lower, found.upper)
    assert (covered[:2000].mean(), covered[2000:].mean()) == pytest.approx((0.9, 0.9), abs=0.03)
    assert found.prediction[2000:].mean() == pytest.approx(new.y[2000:].mean(), abs=1.5)
    assert not found.reason_1[2000:].str.startswith("size").any()
    assert (summary.widened.rows, summary.widened.columns) == (2000, ("size",))


def test_page_1_gives_the_total_and_the_list_and_the_file_gives_ranks_and_reasons(predict):
    new = table("binary", 1000, 1)
    outcome = predict(table("binary", 1500, 0), new)
    found, result = outcome.predictions, outcome.result
    (total,) = result.predictions.totals
    assert total.expected == pytest.approx(found.probability_left.sum())
    assert total.lower < (new.y == "left").sum() < total.upper
    assert found.sort_values("rank").probability_left.is_monotonic_decreasing
    reasons = found.reason_1 + "|" + found.reason_2 + "|" + found.reason_3
    assert reasons.str.contains(r"plan is Monthly: \+\d+ points").sum() > 100
    assert not reasons.str.contains("plan is Monthly: −").any()
    sizes = found.filter(like="reason_").apply(lambda own: own.str.extract(r"([\d.]+) point")[0].astype(float))
    assert (sizes.fillna(0).diff(axis=1).iloc[:, 1:] <= 0).all(axis=None)

    top, whole = result.gains.points[result.gains.quoted], result.gains.points[-1]
    assert top.at_random == pytest.approx(whole.found * top.rows / 1500)
    assert top.found / top.rows == pytest.approx((new.y[found["rank"] <= 200] == "left").mean(), abs=0.07)
    page = render_text("sections/summary.md.j2", result)
    assert f"Among the 1,000 new customers, expect about {total.expected:.0f}" in page
    assert f"The 20% of customers ranked likeliest hold {top.found / whole.found:.0%}" in page
    assert not result.predictions.first
    assert not result.predictions.differences


def test_a_column_in_other_units_reaches_page_1(predict):
    new = table("quantity", 200, 1)
    result = predict(table("quantity", 400, 0), new.assign(size=new["size"] / 12)).result
    (finding,) = (finding for finding in result.findings if finding.code == "new_rows_differ")
    assert (finding.severity, finding.columns) == ("critical", ("size",))
    assert "size is about 12 times smaller than usual" in render_text("sections/summary.md.j2", result)


def test_counts_are_for_each_row_s_exposure(predict):
    new = table("count", 3, 1).loc[[0, 0, 0]].assign(years=[1, 4, np.nan])
    found = predict(table("count", 400, 0), new, task="count", exposure="years").predictions
    assert found.prediction[1] == pytest.approx(4 * found.prediction[0])
    assert found.no_prediction.tolist() == ["", "", "years is blank or negative"]


def test_a_threshold_needs_two_classes(predict):
    with pytest.raises(InputError, match="--threshold"):
        predict(clean(0), clean(1), threshold=0.3)


def test_text_never_becomes_a_formula(tmp_path):
    cells = ["=1+1", " @SUM(A1)", "-2+3", "+x", "-4.5", "a\r=b", None]
    write_csv(pd.DataFrame({"=name": cells, "number": -1.5}), tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8") as file:
        texts, numbers = zip(*csv.reader(file), strict=True)
    assert texts == ("'=name", "'=1+1", "' @SUM(A1)", "'-2+3", "'+x", "-4.5", "a\r=b", "")
    assert set(numbers[1:]) == {"-1.5"}
