"""What cases/CASES.md says that models must find, through the whole analysis."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reporter

CASES = Path(__file__).parent / "cases"


def analysed(name, response, models="linear", **options):
    return reporter.analyze(
        CASES / name, response, models=models, **{"jobs": 1, "repeats": 1, "test_size": 0} | options
    )


def weights(analysis):
    return {(term.variable, term.level): term.estimate for term in analysis.models["linear"].coefficients}


def findings(analysis):
    return {finding.code: finding for finding in analysis.findings}


def left_out(analysis):
    return {column.name: column.reason for column in analysis.data.columns if column.reason}


@pytest.mark.parametrize(
    "name",
    [
        "csv_plain.csv",
        "csv_semicolon_decimal_comma.csv",
        "csv_r_write_csv_rownames.csv",
        "csv_r_write_table_short_header.txt",
    ],
)
def test_the_reference_effects(name):
    analysis = analysed(name, "score")
    assert set(weights(analysis)) == {(None, None), ("hours", None), ("city", "Málaga"), ("city", "Zürich")}
    assert weights(analysis)["hours", None] == pytest.approx(2, abs=0.15)
    assert weights(analysis)["city", "Zürich"] == pytest.approx(3, abs=0.7)
    assert analysis.models["linear"].summary.r2 == pytest.approx(0.93, abs=0.01)
    assert analysis.models["linear"].metrics.cv["r2"] > 0.9


@pytest.mark.parametrize(
    ("name", "level"), [("csv_na_is_north_america.csv", "NA"), ("csv_leading_zero_codes.csv", "04109")]
)
def test_a_level_that_is_easily_lost_keeps_its_effect(name, level):
    by_level = {key[1]: weight for key, weight in weights(analysed(name, "score")).items()}
    assert by_level[level] == pytest.approx(4, abs=1)


@pytest.mark.parametrize("name", ["r_duplicate_names.rds", "r_scale_matrix_columns.rds", "r_workspace_glm.RData"])
def test_x_leads_in_r_files(name):
    leading = analysed(name, "y").drivers[0]
    assert (leading.name, leading.direction) == ("x", "up")


def test_symbols_in_names_stop_no_model():
    analysis = analysed("names_symbols.csv", "Total score (%)", "linear,lasso,tree,forest,boosting,cubist")
    assert {model.status for model in analysis.models.values()} == {"fitted"}
    dose = next(weight for (name, _), weight in weights(analysis).items() if name and name.startswith("Dose"))
    assert dose == pytest.approx(5, abs=0.6)


def test_age_leads_in_japanese():
    assert analysed("names_cjk.csv", "満足度").drivers[0].name == "年齢"


def test_yes_is_the_event():
    analysis = analysed("model_yes_no.csv", "passed", predictors=["hours"])
    assert analysis.response.event == "yes"
    assert weights(analysis)["hours", None] == pytest.approx(1.19, abs=0.005)


def test_a_separated_arm_has_no_odds_ratio():
    analysis = analysed("model_separation.csv", "event")
    arm = next(effect for effect in analysis.models["linear"].effects if effect.variable == "arm")
    assert [(contrast.level, contrast.size is None) for contrast in arm.contrasts] == [("b", False), ("c", True)]
    assert findings(analysis)["separation"].columns == ("arm",)


def test_a_class_of_one_row_is_left_out_and_every_score_is_real():
    analysis = analysed("model_rare_class.csv", "grade", "linear,tree", test_size=0.2, task="multiclass")
    assert analysis.data.rows_left_out == {"rare_class": 1}
    scores = [standing.cv.estimate for standing in analysis.comparison.ranking]
    assert len(scores) == 3 and all(0 < score < np.inf for score in scores)


def test_the_items_of_a_mean_are_a_leak():
    analysis = analysed("model_scale_mean_leak.csv", "scale_mean")
    items = ("q1", "q2", "q3", "q4", "q5")
    assert (findings(analysis)["leak"].columns, findings(analysis)["leak"].values["kind"]) == (items, "mean")
    assert left_out(analysis) == dict.fromkeys(items, "leak") | {
        "id": "identifier",
        "wave": "constant",
        "empty": "empty",
    }


def test_one_of_two_heights_is_dropped_and_named():
    analysis = analysed("model_collinear.csv", "weight")
    (aliased,) = analysis.models["linear"].aliased
    assert aliased.startswith("height") and findings(analysis)["collinearity"].values["aliased"] == [aliased]


def test_a_table_with_no_complete_row_keeps_every_row():
    analysis = analysed("model_scattered_missing.csv", "y", "lasso")
    assert analysis.data.rows_used == 120
    assert {driver.name for driver in analysis.drivers[:2]} == {"v00", "v01"}


def test_a_workbook_whose_dates_order_its_rows_is_tested_on_later_ones():
    analysis = analysed("xlsx_second_sheet_title_footer.xlsx", "yield")
    assert (analysis.data.rows_used, analysis.drivers[0].name) == (120, "water")
    assert (analysis.validation.related_by, analysis.validation.columns) == ("time", ("sown",))


@pytest.mark.parametrize("without", [[], ["site"]])
def test_repeated_sites_show_no_skill_at_a_new_site(without):
    frame = pd.read_csv(CASES / "model_repeated_sites.csv").drop(columns=without)
    analysis = reporter.analyze(frame, "bfi", models="forest", jobs=1, repeats=1)
    assert (analysis.validation.related_by, analysis.validation.units) == ("group", 60)
    assert (analysis.best_model, analysis.drivers) == ("baseline", ())
    assert analysis.structure.contrast.flattered
