"""Each kind of response against R: tests/fixtures/linear/kinds.R."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from reporter.study.kinds import Amount, Count, Duration, Ordinal, Proportion, Quantity, plain_kind
from reporter.study.sample import Fold, Sample, Training, Variable
from tests.models.linear.samples import fit, values

FOLDER = Path(__file__).parents[2] / "fixtures" / "linear"
R = json.loads((FOLDER / "kinds.json").read_text())
D = {name: column.to_numpy() for name, column in pd.read_csv(FOLDER / "kinds.csv").items()}
X = np.column_stack([D["a"], np.unique(D["g"].astype(str), return_inverse=True)[1]])
VARIABLES = (Variable("a", "a", "numeric"), Variable("g", "g", "categorical", ("p", "q", "r")))
SURVEY = {"weights": D["weight"] * 1.0, "weight_kind": "survey", "strata": D["stratum"], "psus": D["psu"]}
TIMES = {"recorded": D["time"] * 1.0, "censored": D["event"] == 0}
DURATION, BINARY = Duration.learn(*TIMES.values(), None, 15), plain_kind(("no", "yes"))
CASES = {
    "poisson": (D["poisson"] / D["exposure"], Count(), {"exposure": D["exposure"] * 1.0}),
    "negative_binomial": (D["overdispersed"] / D["exposure"], Count(), {"exposure": D["exposure"] * 1.0}),
    "gamma": (D["amount"], Amount(variance_power=2), {}),
    "quasibinomial": (D["share"], Proportion(scale=100), {}),
    "proportional_odds": (D["step"], Ordinal(tuple("ABCD")), {}),
    "cox": (D["time"], DURATION, TIMES),
    "censored_lognormal": (D["level"], Amount(), {"recorded": D["level"], "censored": D["detected"] == 0}),
    "frequency": (D["yes"], BINARY, {"weights": D["weight"] * 1.0, "weight_kind": "frequency"}),
    "survey_quantity": (D["quantity"], Quantity(), SURVEY),
    "survey_binary": (D["yes"], BINARY, SURVEY),
    "survey_cox": (D["time"], DURATION, TIMES | SURVEY),
}


def training(y, kind, extras, x=X):
    rows = np.arange(len(y))
    folds = tuple(Fold(rows[rows % 2 != k], rows[rows % 2 == k]) for k in range(2))
    return Training(Sample(x, y * 1.0, VARIABLES, rows, kind, **extras), folds, True)


@pytest.mark.parametrize("case", CASES)
def test_the_coefficient_table_is_rs(case):
    rows, r = training(*CASES[case]), R[case]
    fitted = fit("linear", rows)
    found = fitted.result
    assert [row.term for row in found.coefficients] == r["term"]
    for field in {"estimate", "std_error", "p_value"} & set(r):
        assert_allclose(values(found.coefficients, field), r[field], rtol=1e-4)
    assert "aic" not in r or found.summary.aic == pytest.approx(r["aic"])
    assert found.distribution == case or rows.sample.weights is not None

    predicted, (low, high) = fitted.predict(X + np.array([50, 0])), rows.sample.kind.range
    assert ((low <= predicted) & (predicted <= high)).all()
    assert rows.sample.error(fitted.predict(X)) < rows.sample.error(np.array([rows.sample.prior()] * len(X)))


def test_the_rest_of_the_summaries():
    cox, counts, gamma = (
        fit("linear", training(*CASES[case])).result for case in ("cox", "negative_binomial", "gamma")
    )
    assert_allclose([entry.test.statistic for entry in cox.diagnostics.proportionality], R["cox"]["zph"], rtol=1e-4)
    assert counts.summary.theta == pytest.approx(R["negative_binomial"]["theta"], rel=1e-4)
    assert gamma.diagnostics.influential[0].cooks_distance == pytest.approx(R["gamma"]["cooks"], rel=1e-4)
    assert (cox.scale, counts.scale, gamma.scale) == ("hazard_ratio", "rate_ratio", "mean_ratio")


@pytest.mark.parametrize(("spread", "failed"), [(1, ()), (2.5, ("g",))])
def test_odds_are_not_proportional_when_groups_differ_in_spread(spread, failed):
    random, x = np.random.default_rng(1), np.tile(X, (5, 1))
    latent = 0.2 * (x[:, 0] - 5) + random.logistic(size=len(x)) * np.where(x[:, 1] == 1, spread, 1)
    rows = training(np.digitize(latent, [-1.5, 0, 1.5]), Ordinal(tuple("ABCD")), {}, x)
    assert fit("linear", rows).result.diagnostics.disproportionate == failed


def test_a_level_with_no_events_is_separated_and_still_predicted():
    fitted = fit("linear", training(np.where(X[:, 1] == 2, 0, D["poisson"]), Count(), {}))
    assert fitted.result.separated == ("g",)
    assert (fitted.predict(X)[X[:, 1] == 2] < 0.01).all()


def test_a_fold_that_lacks_a_step_of_the_scale_gives_it_no_probability():
    rows = training(*CASES["proportional_odds"])
    lacking = Fold(np.flatnonzero(D["step"] != 1), np.flatnonzero(D["step"] == 1))
    (predicted,) = fit("linear", replace(rows, folds=(lacking,))).held_out
    assert_allclose(predicted.sum(axis=1), 1)
    assert predicted[:, 1].max() == 0
