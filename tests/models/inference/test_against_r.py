"""The core's contrasts against R: tests/fixtures/inference/make.R. The findings' own tests have every kind."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reporter.models.inference.contrasts import GroupContrasts, limits
from reporter.models.inference.regression import INTERACTION
from reporter.study.kinds import Duration, Quantity
from tests.models.inference.studies import fit
from tests.models.linear.samples import fit as fit_model
from tests.models.linear.samples import training
from tests.models.linear.test_kinds import BINARY, CASES, X
from tests.models.linear.test_kinds import D as K

FOLDER = Path(__file__).parents[2] / "fixtures" / "inference"
R = json.loads((FOLDER / "contrasts.json").read_text())
D = {name: column.to_numpy() for name, column in pd.read_csv(FOLDER / "rows.csv").items()}
G, SITES = X[:, 1].astype(int), {"site": D["site"]}
KINDS = CASES | {
    "quantity": (K["quantity"], Quantity(), {}),
    "binary": (K["yes"], BINARY, {}),
}


def interval(wald):
    return limits(wald).ravel()


def test_a_gap_between_groups_beside_a_spline_is_emmeans():
    gap = GroupContrasts(fit(K["quantity"], {"a": X[:, 0], "g": G}), (1,), G).difference(0, 1, 0)
    assert [gap.estimate, gap.lower, gap.upper] == pytest.approx(R["spline"])


@pytest.mark.parametrize("case", R["alone"])
def test_one_column_alone_gets_the_textbook_test(case):
    y, kind, extras = KINDS[case]
    # Where the likelihood ratio is a little smaller than the score, it is taken.
    assert R["alone"][case] * 0.99 < fit(y, {"g": G}, kind, **extras).test(0) < R["alone"][case] * 1.4


def test_a_balanced_design_is_lme4s_in_both_strata():
    found = fit(D["y"], {"given": D["given"], "arm": D["arm"]}, strata=SITES)
    assert interval(found.slope(0)) == pytest.approx(R["between"], rel=1e-5)
    assert interval(found.slope(1)) == pytest.approx(R["within"], rel=1e-5)

    crossed = found.with_interaction(0, 1)
    cells = [{0: crossed.basis(0, [a])[0], 1: crossed.basis(1, [b])[0]} for b in (0, 1) for a in (0, 1)]
    assert interval(crossed.compare(cells, [1, -1, -1, 1])) == pytest.approx(R["interaction"], rel=1e-5)
    assert crossed.test(INTERACTION) == pytest.approx(crossed.compare(cells, [1, -1, -1, 1]).p_value[0])
    simple = crossed.compare(cells[2:], [-1, 1])
    assert [simple.estimate[0], simple.std_error[0]] == pytest.approx(R["simple"][0], rel=1e-5)


def test_a_callers_own_product_is_a_difference_in_differences():
    terms = {"after": D["arm"], "treated": D["given"] * D["arm"]}
    found = fit(D["y"], {"x": D["x"]}, strata=SITES, options={"terms": terms, "covariates": ()})
    assert interval(found.slope("treated")) == pytest.approx(R["interaction"], rel=1e-5)


def test_an_interaction_in_shares_is_emmeans():
    crossed = fit(D["yes"], {"x": D["x"], "arm": D["arm"]}, BINARY, options={"straight": [0]}).with_interaction(0, 1)
    cells = [{0: crossed.basis(0, [a])[0], 1: crossed.basis(1, [b])[0]} for b in (0, 1) for a in (0, 1)]
    found = crossed.compare(cells, [1, -1, -1, 1])
    # R's variance lacks the factor n/(n − k).
    assert [found.estimate[0], found.std_error[0] * np.sqrt(156 / 160)] == pytest.approx(R["cells"][0], abs=1e-3)


def test_uneven_spread_gets_the_sandwich_with_bell_and_mccaffreys_interval():
    found = fit(D["uneven"], {"x": D["x"], "rare": D["rare"]}, options={"straight": [0]}).slope(1)
    assert [found.estimate[0], found.std_error[0]] == pytest.approx(R["hc2"])
    assert interval(found) == pytest.approx(R["uneven"], abs=0.01 * found.margin[0])


@pytest.mark.parametrize(("case", "y", "x", "fixed"), [("varying", "varying", "x", True), ("raw", "y", "given", False)])
def test_clusters_get_about_clubsandwichs_interval(case, y, x, fixed):
    found = fit(D[y], {x: D[x]}, strata=SITES, options={"straight": [0], "fixed_effects": fixed}).slope(0)
    assert found.estimate[0] == pytest.approx(R[case][0])
    assert interval(found) == pytest.approx(R[case], abs=0.02 * found.margin[0])


def test_a_surveys_groups_are_its_sampling_units_in_the_findings_and_the_table():
    survey = {"weights": D["weight"], "weight_kind": "survey"}
    found = fit(D["y"], {"given": D["given"]}, strata=SITES, **survey).slope(0)
    assert [found.estimate[0], found.std_error[0]] == pytest.approx(R["villages"], rel=0.04)
    rows = training({"given": D["given"]}, D["y"], units=D["site"])
    row = fit_model("linear", replace(rows, sample=replace(rows.sample, **survey))).result.coefficients[1]
    assert [row.estimate, row.std_error] == pytest.approx(R["villages"])


def test_delayed_entry_is_coxphs():
    times = {"recorded": D["exit"] * 1.0, "censored": D["event"] == 0, "entry": D["entry"] * 1.0}
    kind, columns = Duration.learn(D["exit"], times["censored"], None, 20), {"arm": D["arm"], "x": D["x"]}
    found = fit(D["exit"], columns, kind, options={"straight": [1]}, **times)
    assert interval(found.slope(0)) == pytest.approx(R["entry"], abs=1e-3)
    maximum = found.stages[None].first.maximum
    pulls = np.bincount(D["site"], (maximum.bread @ maximum.likelihood.scores(maximum.parameters))[1])
    assert np.linalg.norm(pulls) == pytest.approx(R["entry_robust"], rel=1e-3)
